//! Counting claims without reading each one.

use std::collections::HashMap;

use super::{Record, is_stale};
use crate::engine::Tx;
use crate::session::{Session, State};
use crate::store::params;
use crate::{Result, Time};

/// Until when a claim is sure to be live if its session is active; zero for one that must always be judged. It must read
/// as in the index `claims_by_session`.
const SURE_UNTIL: &str = "CASE WHEN process IS NULL AND lapsed_at IS NULL AND ttl IS NULL THEN 9000000000000000 \
    WHEN process IS NULL AND ttl BETWEEN 1 AND 604800000 AND renewed_at < 9000000000000 THEN renewed_at + ttl \
    ELSE 0 END";

/// A claim that may be over, as judged now.
pub(crate) struct Doubtful<'a> {
    pub(crate) session: &'a str,
    pub(crate) live: bool,
    pub(crate) stale: bool,
    pub(crate) ends_at: Option<Time>,
}

pub(crate) struct Census {
    /// How many live claims each session holds.
    pub(crate) live: HashMap<String, usize>,
    pub(crate) lapsed: usize,
}

impl Census {
    /// `visit` gets to see every claim that is over by `until`, and perhaps others.
    pub(crate) fn take(tx: &Tx, until: Time, mut visit: impl FnMut(Doubtful)) -> Result<Self> {
        let totals = "SELECT session, count(*) FROM claims GROUP BY session";
        let doubtful = format!(
            "SELECT renewed_at, ttl, lapsed_at, process, automatic FROM claims WHERE session = ?1 AND {SURE_UNTIL} <= ?2"
        );
        Session::foresee_holders(tx, "TRUE", [])?;
        let mut census = Self { live: HashMap::new(), lapsed: 0 };
        // One query runs inside the other, and finds the pages that it needs still at hand.
        tx.db.each(totals, [], |row| {
            let (id, total) = <(String, u32)>::try_from(row)?;
            let (session, mut lapsed) = (Session::load(tx, &id)?, 0);
            let stays = session.as_ref().is_some_and(|it| it.state == State::Active && it.quiet_at > Some(until));
            tx.db.each(&doubtful, params![id, if stays { until.millis() } else { i64::MAX }], |row| {
                let (lifetime, process) = Record::read_lifetime(row, 0)?;
                let live = lifetime.lapse(session.as_deref().map(Session::vitals), process.as_ref(), tx.now).is_none();
                let (stale, ends_at) =
                    (is_stale(live, row.get(4)?), lifetime.ends_at(session.as_deref().map(Session::vitals)));
                lapsed += usize::from(!live);
                visit(Doubtful { session: &id, live, stale, ends_at });
                Ok(())
            })?;
            census.lapsed += lapsed;
            census.live.insert(id, total as usize - lapsed);
            Ok(())
        })?;
        Ok(census)
    }

    pub(crate) fn live_count(&self) -> usize {
        self.live.values().sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::Store;

    #[test]
    fn doubtful_claims_are_found_by_the_index() {
        let sql = format!("EXPLAIN QUERY PLAN SELECT ttl FROM claims WHERE session = '' AND {SURE_UNTIL} <= 0");
        let plan: Vec<String> = Store::empty().unwrap().db().all(&sql, [], |row| row.get(3)).unwrap();
        assert!(plan[0].ends_with("claims_by_session (session=? AND <expr><?)"), "{plan:?}");
    }
}
