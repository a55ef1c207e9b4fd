//! Finding old rows where no index orders them by age. Each step looks at a stretch of rows, and the next goes on from
//! there, so that a step costs the same however many there are.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::engine::Tx;
use crate::memo::Memo;
use crate::store::{Param, params};
use crate::{Result, Time};

/// So many rows of each kind make a stretch. It is several times what is written between two steps.
const STRETCH: i64 = 512;

/// For each topic or table, the key and the session at which the next stretch starts. With none, it starts at the beginning.
#[derive(Default, Serialize, Deserialize)]
struct Places(BTreeMap<String, (String, String)>);

impl Memo for Places {
    const TOPIC: &'static str = "swept";
}

pub(crate) struct Broom<'a> {
    tx: &'a Tx<'a>,
    places: Places,
    stretch: i64,
}

impl<'a> Broom<'a> {
    pub(crate) fn for_a_step(tx: &'a Tx<'a>) -> Result<Self> {
        Ok(Self { tx, places: Places::get(tx, "", "")?.unwrap_or_default(), stretch: STRETCH })
    }

    pub(crate) fn for_all(tx: &'a Tx<'a>) -> Self {
        Self { tx, places: Places::default(), stretch: i32::MAX.into() }
    }

    /// Removes the memos that are older than `before` in the next stretch of a topic.
    pub(crate) fn memos(&mut self, topic: &str, before: Time) -> Result<()> {
        const ONWARDS: &str = "FROM memos WHERE topic = ?1 AND (key, session) >= (?2, ?3)";
        let (db, (key, session)) = (self.tx.db, self.places.0.remove(topic).unwrap_or_default());
        let sql = format!("SELECT key, session {ONWARDS} ORDER BY key, session LIMIT 1 OFFSET ?4");
        let next: Option<(String, String)> =
            db.one(&sql, params![topic, key, session, self.stretch], |row| row.try_into())?;
        let sql = format!("DELETE {ONWARDS} AND at < ?4");
        let Some(next) = next else { return db.execute(&sql, params![topic, key, session, before]).map(drop) };
        db.execute(
            &format!("{sql} AND (key, session) < (?5, ?6)"),
            params![topic, key, session, before, next.0, next.1],
        )?;
        self.places.0.insert(topic.to_owned(), next);
        Ok(())
    }

    /// The ids of at most `limit` rows that are ripe, in the next stretch of a part of a table. Both are SQL conditions,
    /// and `times` are the second's from `?3` on.
    pub(crate) fn ripe(
        &mut self,
        id: &str,
        table: &str,
        part: &str,
        is_ripe: &str,
        times: &[Time],
        limit: usize,
    ) -> Result<Vec<String>> {
        let (_, first) = self.places.0.remove(table).unwrap_or_default();
        let (mut found, mut seen, rows) = (Vec::new(), 0, self.stretch + 1);
        let sql =
            format!("SELECT {id}, ({is_ripe}) IS TRUE FROM {table} WHERE {part} AND {id} >= ?1 ORDER BY {id} LIMIT ?2");
        let params: Vec<&dyn Param> =
            [&first as &dyn Param, &rows].into_iter().chain(times.iter().map(|at| at as _)).collect();
        self.tx.db.each_while(&sql, params, |row| {
            if seen == self.stretch || found.len() == limit {
                self.places.0.insert(table.to_owned(), (String::new(), row.get(0)?));
                return Ok(false);
            }
            seen += 1;
            found.extend(row.get::<bool>(1)?.then(|| row.get::<String>(0)).transpose()?);
            Ok(true)
        })?;
        Ok(found)
    }

    pub(crate) fn put_away(self) -> Result<()> {
        self.places.put(self.tx, "", "")
    }
}
