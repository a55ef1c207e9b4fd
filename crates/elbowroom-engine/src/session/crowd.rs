//! A process that dies writes nothing, so an exact count of live claims must look at every session. In a crowd, a short
//! list judges only what it shows and leaves the rest uncounted.

use crate::Result;
use crate::engine::Tx;

/// With more active sessions than this, there is a crowd. At twice as many, counting would be half of what `status` does.
pub const CROWD: usize = 100;

/// The limit of a list, if it is short: a page of text, rather than all that a program or the board may want.
pub(crate) fn short(limit: Option<usize>) -> Option<usize> {
    limit.filter(|limit| *limit < CROWD)
}

/// The same, if there is also a crowd.
pub(crate) fn short_in_crowd(tx: &Tx, limit: Option<usize>) -> Result<Option<usize>> {
    let Some(limit) = short(limit) else { return Ok(None) };
    let sql = format!("SELECT 1 FROM sessions WHERE ended_at IS NULL AND quiet_at > ?1 LIMIT 1 OFFSET {CROWD}");
    tx.db.one(&sql, [tx.now], |_| Ok(limit))
}
