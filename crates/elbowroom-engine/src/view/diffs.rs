//! One author's uncommitted work in every worktree, as it was last recorded.

use serde::{Deserialize, Serialize};

use super::keep_first;
use crate::change::row::Row;
use crate::change::{Change, diff_of};
use crate::{Caller, Engine, Request, Result, text};

const MAX_DIFF: usize = 100_000;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Whose {
    /// The present changes of a session, by id; with none, those of people and of unknown authors.
    Author(Option<String>),
    /// One change, whatever its state.
    Change(i64),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct GetDiffs {
    pub of: Whose,
    pub limit: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Diffs {
    /// By path. A very long diff is cut, and ends in an ellipsis.
    pub changes: Vec<Change>,
    pub more: usize,
}

impl Request for GetDiffs {
    type Reply = Diffs;

    fn apply(self, engine: &Engine, _: &Caller) -> Result<Diffs> {
        engine.read(|tx| {
            let mut rows = match &self.of {
                Whose::Author(session) => Row::select(
                    tx,
                    "state = 'present' AND session IS NOT DISTINCT FROM ?1 ORDER BY path, id",
                    [session],
                ),
                Whose::Change(id) => Row::select(tx, "id = ?1", [id]),
            }?;
            let more = keep_first(&mut rows, self.limit);
            let with_diff = |row: &Row| {
                Ok(Change { diff: diff_of(tx, row)?.map(|diff| text::cut(&diff, MAX_DIFF)), ..row.shown(tx)? })
            };
            Ok(Diffs { changes: rows.iter().map(with_diff).collect::<Result<_>>()?, more })
        })
    }
}
