//! Claims as they are stored.

use elbowroom_pattern::Pattern;

use super::{Claim, Kind, Lapse, Lifetime, Subject};
use crate::engine::Tx;
use crate::filing::{Place, anchor_of, example, places_near};
use crate::process::Process;
use crate::session::{Session, Vitals, Who};
use crate::store::{Json, Params, Row, RowResult, Word, among, borrowed_text, params, readable_time};
use crate::team::{Topic, place_of, shown_worktree};
use crate::time::Ttl;
use crate::{Result, Span, Time};

/// An order of one session's claims.
pub(crate) const BY_HAND_FIRST: &str = "automatic, anchor, kind, key, worktree";

#[derive(Debug, Clone)]
pub(crate) struct Record {
    pub(crate) subject: Subject,
    pub(crate) session: String,
    pub(crate) reason: Option<String>,
    pub(crate) automatic: bool,
    pub(crate) claimed_at: Option<Time>,
    pub(crate) lifetime: Lifetime,
    pub(crate) process: Option<Process>,
}

/// What can be told of a claim without the cost of reading all of it.
pub(crate) struct Glance<'a> {
    pub(crate) live: bool,
    row: &'a Row<'a>,
}

impl Glance<'_> {
    /// Visits the claims of one kind, in order, for as long as `visit` says to go on.
    pub(crate) fn at(tx: &Tx, kind: Kind, mut visit: impl FnMut(&Glance) -> Result<bool>) -> Result<()> {
        let anchors = match kind {
            Kind::Repo => "anchor = '/repo'",
            Kind::Item | Kind::Resource => "anchor > '/' AND anchor < '0'",
            Kind::Area | Kind::File => "TRUE",
        };
        Session::foresee_holders(tx, &format!("{anchors} AND kind = ?1"), [kind.as_ref()])?;
        let sql =
            format!("SELECT * FROM claims WHERE {anchors} AND kind = ?1 ORDER BY anchor, kind, key, worktree, session");
        tx.db.each_while(&sql, [kind.as_ref()], |row| {
            let holder = Session::load(tx, borrowed_text(row, 4)?)?;
            visit(&Glance { live: Record::is_live(tx, row, 10, holder.as_deref().map(Session::vitals))?, row })
        })
    }

    pub(crate) fn claim(&self, tx: &Tx) -> Result<Claim> {
        Record::read(self.row)?.judge(tx)
    }
}

impl Record {
    /// Reads `renewed_at`, `ttl`, `lapsed_at` and `process`, from the column `first` on.
    pub(super) fn read_lifetime(row: &Row, first: usize) -> RowResult<(Lifetime, Option<Process>)> {
        let is_null = |column| row.get_ref(column).map(|value| value.as_i64_or_null() == Ok(None));
        let ttl = row.get_ref(first + 1)?.as_i64().ok().and_then(Span::from_millis).and_then(Ttl::new);
        let lifetime = match (readable_time(row, first)?.zip(ttl), readable_time(row, first + 2)?) {
            (Some((from, ttl)), _) => Lifetime::Fixed { from, ttl },
            (None, Some(at)) => Lifetime::WentQuiet(at),
            _ if is_null(first + 1)? && is_null(first + 2)? => Lifetime::WhileActive,
            _ => Lifetime::Unreadable,
        };
        Ok((lifetime, row.get::<Option<Json<Process>>>(first + 3)?.map(|json| json.0)))
    }

    /// Judges a claim by those columns alone.
    pub(crate) fn is_live(tx: &Tx, row: &Row, first: usize, holder: Option<Vitals>) -> Result<bool> {
        let (lifetime, process) = Self::read_lifetime(row, first)?;
        Ok(lifetime.lapse(holder, process.as_ref(), tx.now).is_none())
    }

    fn read(row: &Row) -> RowResult<Self> {
        let (lifetime, process) = Self::read_lifetime(row, 10)?;
        Ok(Self {
            subject: Subject {
                anchor: row.get(0)?,
                kind: row.get::<Word<Kind>>(1)?.0,
                key: row.get(2)?,
                worktree: row.get(3)?,
                needle: row.get(5)?,
                shown: row.get(6)?,
            },
            session: row.get(4)?,
            reason: row.get(7)?,
            automatic: row.get(8)?,
            claimed_at: readable_time(row, 9)?,
            lifetime,
            process,
        })
    }

    /// The claims, live or not, whose rows meet an SQL condition, copies among them.
    pub(crate) fn select(tx: &Tx, condition: &str, params: impl Params) -> Result<Vec<Self>> {
        tx.db.all(&format!("SELECT * FROM claims WHERE {condition}"), params, Self::read)
    }

    fn originals(tx: &Tx, condition: &str, params: impl Params) -> Result<Vec<Self>> {
        let mut records = Self::select(tx, condition, params)?;
        records.retain(|record| !record.is_copy(tx));
        Ok(records)
    }

    /// Whether it is kept in another store, and here only to be seen. No rule takes, renews or ends a copy.
    pub(crate) fn is_copy(&self, tx: &Tx) -> bool {
        is_copy(tx, self.subject.kind, &self.subject.worktree)
    }

    pub(crate) fn all(tx: &Tx) -> Result<Vec<Self>> {
        Self::originals(tx, "TRUE", [])
    }

    pub(crate) fn of_session(tx: &Tx, session: &str) -> Result<Vec<Self>> {
        Self::originals(tx, &format!("session = ?1 ORDER BY {BY_HAND_FIRST}"), [session])
    }

    /// Everyone's claims on this very subject.
    pub(crate) fn on(tx: &Tx, subject: &Subject) -> Result<Vec<Self>> {
        let mut records = Self::originals(tx, "anchor = ?1", [&subject.anchor])?;
        records.retain(|record| record.subject.is_same(subject));
        Ok(records)
    }

    /// The same for many items at once, given their keys.
    pub(crate) fn on_items(tx: &Tx, keys: &[String]) -> Result<Vec<Self>> {
        let (anchors, condition) = (Self::item_anchors(tx, keys), format!("anchor {} AND kind = 'item'", among("?1")));
        let records = Self::originals(tx, &condition, [&anchors])?;
        (records.len() > 1).then(|| Session::foresee_holders(tx, &condition, [&anchors])).transpose()?;
        Ok(records)
    }

    pub(crate) fn item_anchors(tx: &Tx, keys: &[String]) -> Json<Vec<String>> {
        Json(keys.iter().map(|key| Subject::item(key, tx.workspace).anchor).collect())
    }

    /// The claims on paths, in any worktree, that overlap `pattern`, each with a path that shows it.
    pub(crate) fn overlapping(tx: &Tx, pattern: &Pattern) -> Result<Vec<(Self, String)>> {
        let last = "SELECT anchor FROM claims WHERE anchor >= ?1 AND anchor <= ?2 ORDER BY anchor DESC LIMIT 1";
        let (path, mut near) = (pattern.as_path(), Vec::new());
        for place in places_near(pattern, |least, most| tx.db.one(last, [least, most], |row| row.get(0)))? {
            near.extend(match place {
                Place::At(anchor) => Self::select(tx, "anchor = ?1", [anchor])?,
                Place::Between(range) => Self::select(tx, "anchor > ?1 AND anchor < ?2", range)?,
            });
        }
        near.retain(|record| record.subject.kind.is_paths());
        let shown = |record: Self| example(&record.subject.key, pattern, path.as_deref()).map(|path| (record, path));
        Ok(near.into_iter().filter_map(shown).collect())
    }

    pub(crate) fn save(&self, tx: &Tx) -> Result<()> {
        let (renewed_at, ttl, lapsed_at) = match self.lifetime {
            Lifetime::Fixed { from, ttl } => (Some(from), Some(ttl.span().millis()), None),
            Lifetime::WhileActive => (None, None, None),
            Lifetime::WentQuiet(at) => (None, None, Some(at)),
            Lifetime::Unreadable => (None, Some(0), None),
        };
        let Subject { anchor, kind, key, worktree, needle, shown } = &self.subject;
        let process = self.process.as_ref().map(Json);
        tx.touch(Topic::Session, &self.session);
        tx.db.execute(
            "REPLACE INTO claims VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14)",
            params![
                anchor,
                Word(kind),
                key,
                worktree,
                self.session,
                needle,
                shown,
                self.reason,
                self.automatic,
                self.claimed_at,
                renewed_at,
                ttl,
                lapsed_at,
                process,
            ],
        )?;
        Ok(())
    }

    pub(crate) fn delete(&self, tx: &Tx) -> Result<()> {
        let Subject { anchor, kind, key, worktree, .. } = &self.subject;
        tx.touch(Topic::Session, &self.session);
        let sql = "DELETE FROM claims WHERE anchor = ?1 AND kind = ?2 AND key = ?3 AND worktree = ?4 AND session = ?5";
        tx.db.execute(sql, params![anchor, Word(kind), key, worktree, self.session]).map(drop)
    }

    /// Puts each claim on paths where its pattern belongs, as a repair must.
    pub(crate) fn refile(tx: &Tx) -> Result<()> {
        for mut record in Self::select(tx, "kind IN ('area', 'file')", [])? {
            let anchor = Pattern::decode(&record.subject.key).map(|pattern| anchor_of(&pattern));
            if let Some(anchor) = anchor.ok().filter(|anchor| *anchor != record.subject.anchor) {
                record.delete(tx)?;
                record.subject.anchor = anchor;
                record.save(tx)?;
            }
        }
        Ok(())
    }

    /// Why it is over, or `None` while it is live.
    pub(crate) fn lapse(&self, tx: &Tx) -> Result<Option<Lapse>> {
        Ok(self.lifetime.lapse(
            Session::load(tx, &self.session)?.as_deref().map(Session::vitals),
            self.process.as_ref(),
            tx.now,
        ))
    }

    pub(crate) fn judge(&self, tx: &Tx) -> Result<Claim> {
        let (session, lapse) = (Session::load(tx, &self.session)?, self.lapse(tx)?);
        Ok(Claim {
            kind: self.subject.kind,
            subject: self.subject.shown.clone(),
            holder: Who::of(tx, &self.session)?,
            worktree: shown_worktree(&self.subject.worktree).to_owned(),
            reason: self.reason.clone(),
            automatic: self.automatic,
            live: lapse.is_none(),
            lapse,
            while_active: matches!(self.lifetime, Lifetime::WhileActive | Lifetime::WentQuiet(_)),
            claimed_at: self.claimed_at,
            expires_at: self.lifetime.ends_at(session.as_deref().map(Session::vitals)),
        })
    }
}

/// A server keeps all but the paths of those who have a clone, and a clone only what has a worktree of its own.
fn is_copy(tx: &Tx, kind: Kind, worktree: &str) -> bool {
    place_of(worktree).is_some_and(|(_, clone)| tx.seat.is_none() || (kind.is_paths() && clone.is_some()))
}
