//! Small typed facts in one table, since every hook process pays for each table in the schema.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::engine::Tx;
use crate::store::{Json, Params, params, readable_time};
use crate::{Result, Time};

/// A fact that is kept under a key and a session, either of which may be empty.
pub(crate) trait Memo: Serialize + DeserializeOwned {
    const TOPIC: &'static str;

    fn get(tx: &Tx, key: &str, session: &str) -> Result<Option<Self>> {
        let sql = "SELECT body FROM memos WHERE topic = ?1 AND key = ?2 AND session = ?3";
        tx.db.one(sql, [Self::TOPIC, key, session], |row| Ok(row.get::<Json<Self>>(0)?.0))
    }

    fn under(tx: &Tx, key: &str) -> Result<Vec<Kept<Self>>> {
        select(tx, "AND key = ?2", [Self::TOPIC, key])
    }

    fn all(tx: &Tx) -> Result<Vec<Kept<Self>>> {
        select(tx, "ORDER BY key, session", [Self::TOPIC])
    }

    /// Those whose keys sort between two texts.
    fn between(tx: &Tx, first: &str, past: &str) -> Result<Vec<Kept<Self>>> {
        select(tx, "AND key > ?2 AND key < ?3", [Self::TOPIC, first, past])
    }

    /// The greatest key from one text to another.
    fn last_key(tx: &Tx, least: &str, most: &str) -> Result<Option<String>> {
        let sql = "SELECT key FROM memos WHERE topic = ?1 AND key >= ?2 AND key <= ?3 ORDER BY key DESC LIMIT 1";
        tx.db.one(sql, [Self::TOPIC, least, most], |row| row.get(0))
    }

    /// Those whose JSON holds a text. The others are not parsed.
    fn holding(tx: &Tx, text: &str) -> Result<Vec<Kept<Self>>> {
        select(tx, "AND instr(body, ?2) > 0 ORDER BY key, session", [Self::TOPIC, text])
    }

    fn put(&self, tx: &Tx, key: &str, session: &str) -> Result<()> {
        self.put_at(tx, key, session, Some(tx.now))
    }

    fn put_at(&self, tx: &Tx, key: &str, session: &str, at: Option<Time>) -> Result<()> {
        let sql = "REPLACE INTO memos VALUES (?1, ?2, ?3, ?4, ?5)";
        tx.db.execute(sql, params![Self::TOPIC, key, session, at, Json(self)]).map(drop)
    }

    fn remove(tx: &Tx, key: &str, session: &str) -> Result<()> {
        tx.db
            .execute("DELETE FROM memos WHERE topic = ?1 AND key = ?2 AND session = ?3", [Self::TOPIC, key, session])
            .map(drop)
    }

    fn clear(tx: &Tx) -> Result<()> {
        tx.db.execute("DELETE FROM memos WHERE topic = ?1", [Self::TOPIC]).map(drop)
    }

    fn pass_on(tx: &Tx, from: &str, to: &str) -> Result<()> {
        let sql = "REPLACE INTO memos SELECT topic, key, ?3, at, body FROM memos WHERE topic = ?1 AND session = ?2";
        tx.db.execute(sql, [Self::TOPIC, from, to])?;
        let sql = "DELETE FROM memos WHERE topic = ?1 AND session = ?2 AND session <> ?3";
        tx.db.execute(sql, [Self::TOPIC, from, to]).map(drop)
    }
}

/// A memo that people name by a made-up id, such as `F-xtkvbq`. Ids are not counted up, so that two stores can be merged.
pub(crate) trait Named: Memo {
    const PREFIX: char;

    /// Case does not tell two ids apart.
    fn find(tx: &Tx, id: &str) -> Result<Option<Self>> {
        Self::get(tx, &id.trim().to_lowercase(), "")
    }

    fn keep(&self, tx: &Tx, id: &str) -> Result<()> {
        self.put(tx, &id.to_lowercase(), "")
    }

    fn free_id(tx: &Tx, seed: &str) -> Result<String> {
        // Six letters from the start, so that two stores seldom choose the same.
        let mut attempt = 8;
        loop {
            let id = crate::text::made_up_key(Self::PREFIX, &format!("{} {seed}", tx.now), attempt);
            if Self::find(tx, &id)?.is_none() {
                return Ok(id);
            }
            attempt += 1;
        }
    }
}

pub(crate) struct Kept<M> {
    pub(crate) key: String,
    pub(crate) session: String,
    pub(crate) at: Option<Time>,
    pub(crate) memo: M,
}

fn select<M: Memo>(tx: &Tx, rest: &str, params: impl Params) -> Result<Vec<Kept<M>>> {
    tx.db.all(&format!("SELECT key, session, at, body FROM memos WHERE topic = ?1 {rest}"), params, |row| {
        Ok(Kept { key: row.get(0)?, session: row.get(1)?, at: readable_time(row, 2)?, memo: row.get::<Json<M>>(3)?.0 })
    })
}
