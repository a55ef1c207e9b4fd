//! Listing and searching the record.

use serde::{Deserialize, Serialize};

use super::{Event, OWN_KINDS};
use crate::engine::Tx;
use crate::session::Session;
use crate::store::{Row, params};
use crate::text::{self, mentions};
use crate::workspace::Scope;
use crate::{Caller, Engine, Request, Result, Span, Time};

/// How many ids one query covers, since a team's database fetches all the rows of a query.
const PAGE: i64 = 2000;
/// A clock that was set back for fewer events than this hides nothing from `since`.
const OUT_OF_ORDER: u32 = 1000;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Since {
    Ago(Span),
    At(Time),
}

impl Since {
    pub(crate) fn time(&self, now: Time) -> Time {
        match *self {
            Self::Ago(span) => now - span,
            Self::At(time) => time,
        }
    }
}

/// Lists events, newest first. Every filter that is given must hold.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ListActivity {
    pub words: Vec<String>,
    pub path: Option<String>,
    pub kind: Option<String>,
    pub since: Option<Since>,
    pub limit: Option<usize>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Activity {
    pub events: Vec<Event>,
    /// How many more events match. With no filter and thousands left, it may count a few that have been pruned.
    pub more: usize,
}

impl Request for ListActivity {
    type Reply = Activity;

    fn apply(self, engine: &Engine, _: &Caller) -> Result<Activity> {
        let scope = self.path.as_deref().map(|typed| engine.workspace.scope(typed)).transpose()?;
        let (words, limit) = (text::search_words(&self.words.join(" ")), self.limit.unwrap_or(usize::MAX));
        engine.read(|tx| {
            let since = self.since.as_ref().map(|since| since.time(tx.now));
            let (oldest, mut newest) = ids_since(tx, since)?;
            let rows = "events WHERE id BETWEEN ?1 AND ?2 AND (?3 IS NULL OR kind = ?3) AND (?4 IS NULL OR at >= ?4)";
            let (mut events, mut more) = (Vec::new(), 0);
            let sql_does_it_all = words.is_empty() && scope.is_none();
            while newest >= oldest && !(sql_does_it_all && events.len() == limit) {
                let (first, last) = (oldest.max(newest - PAGE), newest);
                newest = first - 1;
                let sql = format!("SELECT * FROM {rows} ORDER BY id DESC");
                tx.db.each_while(&sql, params![first, last, self.kind, since], |row| {
                    if events.len() == limit && sql_does_it_all {
                        newest = row.get(0)?;
                        return Ok(false);
                    }
                    if is_in(tx, row, scope.as_ref())? && holds_all(tx, row, &words)? {
                        if events.len() < limit { events.push(Event::read(tx, row)?) } else { more += 1 }
                    }
                    Ok(true)
                })?;
            }
            if self.kind.is_none() && since.is_none() && newest - oldest > PAGE {
                return Ok(Activity { events, more: (newest - oldest + 1) as usize });
            }
            let sql = format!("SELECT count(*) FROM {rows}");
            let rest = tx.db.one(&sql, params![oldest, newest, self.kind, since], |row| row.get::<u32>(0))?;
            Ok(Activity { events, more: more + rest.unwrap_or_default() as usize })
        })
    }
}

/// The first and last ids that need a look. The engine's own events are in the order of time; imported ones are not.
fn ids_since(tx: &Tx, since: Option<Time>) -> Result<(i64, i64)> {
    let sql = "SELECT coalesce((SELECT min(id) FROM events), 1), coalesce((SELECT max(id) FROM events), 0)";
    let (oldest, newest) = tx.db.one(sql, [], |row| row.try_into())?.unwrap_or((1, 0));
    let Some(since) = since else { return Ok((oldest, newest)) };
    let own = OWN_KINDS.join("', '");
    let sql = format!(
        "SELECT id FROM events WHERE at < ?1 AND kind IN ('{own}') ORDER BY id DESC LIMIT 1 OFFSET {OUT_OF_ORDER}"
    );
    Ok((tx.db.one(&sql, [since], |row| row.get(0))?.unwrap_or(oldest), newest))
}

fn text_at<'a>(row: &'a Row, column: usize) -> Result<Option<&'a str>> {
    Ok(row.get_ref(column)?.as_str().ok())
}

/// Whether each word is in the event's kind, path, summary or session's name.
fn holds_all(tx: &Tx, row: &Row, words: &[String]) -> Result<bool> {
    let (id, texts) = (text_at(row, 2)?, [text_at(row, 3)?, text_at(row, 4)?, text_at(row, 5)?]);
    for word in words.iter().filter(|word| !texts.iter().flatten().any(|text| mentions(text, word))) {
        let Some(id) = id else { return Ok(false) };
        if !mentions(Session::load(tx, id)?.as_ref().map_or(id, |session| &session.name), word) {
            return Ok(false);
        }
    }
    Ok(true)
}

fn is_in(tx: &Tx, row: &Row, scope: Option<&Scope>) -> Result<bool> {
    let (Some(scope), Some(worktree)) = (scope, &tx.workspace.worktree) else { return Ok(true) };
    Ok(text_at(row, 4)?.is_some_and(|path| path == scope.subject || scope.pattern.matches(&worktree.fold(path))))
}
