//! Counting claims without reading each one.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::{Record, is_stale};
use crate::engine::Tx;
use crate::session::{Session, State};
use crate::store::{Json, among, borrowed_text, params};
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

/// The sessions that have claims, each found by one step in the index.
const HOLDERS: &str = "WITH RECURSIVE holders (id) AS (\
      SELECT min(session) FROM claims \
      UNION ALL SELECT (SELECT min(session) FROM claims WHERE session > id) FROM holders WHERE id IS NOT NULL\
    ) SELECT id FROM holders WHERE id IS NOT NULL";

#[derive(Default)]
pub(crate) struct Census {
    /// How many claims of a session are over, if any are.
    lapsed: HashMap<String, usize>,
}

impl Census {
    /// `visit` gets to see every claim that is over by `until`, all those of sessions that are not active, and perhaps others.
    pub(crate) fn take(tx: &Tx, until: Time, mut visit: impl FnMut(Doubtful)) -> Result<Self> {
        Session::foresee_holders(tx, "TRUE", [])?;
        let mut census = Self::default();
        // One query runs inside the other, and finds the pages that it needs still at hand.
        tx.db.each(HOLDERS, [], |row| census.add(tx, borrowed_text(row, 0)?, until, &mut visit))?;
        Ok(census)
    }

    /// One of these sessions alone, which can say only what they hold.
    pub(crate) fn of(tx: &Tx, sessions: &[&str]) -> Result<Self> {
        let mut census = Self::default();
        sessions.iter().try_for_each(|id| census.add(tx, id, tx.now, &mut |_| {})).map(|()| census)
    }

    fn add(&mut self, tx: &Tx, id: &str, until: Time, visit: &mut dyn FnMut(Doubtful)) -> Result<()> {
        static DOUBTFUL: LazyLock<String> = LazyLock::new(|| {
            format!(
                "SELECT renewed_at, ttl, lapsed_at, process, automatic FROM claims WHERE session = ?1 AND {SURE_UNTIL} <= ?2"
            )
        });
        let vitals = Session::load(tx, id)?.as_deref().map(Session::vitals);
        let stays = vitals.is_some_and(|it| it.state == State::Active && it.quiet_at > Some(until));
        tx.db.each(&DOUBTFUL, params![id, if stays { until.millis() } else { i64::MAX }], |row| {
            let (lifetime, process) = Record::read_lifetime(row, 0)?;
            let live = lifetime.lapse(vitals, process.as_ref(), tx.now).is_none();
            if !live {
                *self.lapsed.entry(id.to_owned()).or_default() += 1;
            }
            visit(Doubtful {
                session: id,
                live,
                stale: is_stale(live, row.get(4)?),
                ends_at: lifetime.ends_at(vitals),
            });
            Ok(())
        })
    }

    pub(crate) fn lapsed_count(&self) -> usize {
        self.lapsed.values().sum()
    }

    pub(crate) fn live_count(&self, tx: &Tx) -> Result<usize> {
        let all = tx.db.one("SELECT count(*) FROM claims", [], |row| row.get::<u32>(0))?;
        Ok(all.unwrap_or_default() as usize - self.lapsed_count())
    }

    /// How many live claims each of these sessions holds, if any.
    pub(crate) fn live_counts(&self, tx: &Tx, sessions: &[&str]) -> Result<HashMap<String, usize>> {
        let sql = format!("SELECT session, count(*) FROM claims WHERE session {} GROUP BY session", among("?1"));
        let totals = tx.db.all(&sql, [Json(sessions)], |row| <(String, u32)>::try_from(row))?;
        let live = |(id, all): (String, u32)| {
            let lapsed = self.lapsed.get(&id).copied().unwrap_or_default();
            (id, all as usize - lapsed)
        };
        Ok(totals.into_iter().map(live).collect())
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
