//! How many items there are of each sort. Writers keep count, so that no list has to pass over the board to say how
//! many it leaves out.

use crate::Result;
use crate::engine::Tx;
use crate::store::Params;

const SORT: &str = "lane, coalesce(audience, ''), coalesce(list, '')";

/// Counts the item's row, as it stands, in (`1`) or out (`-1`).
pub(super) fn adjust(tx: &Tx, id: i64, by: i64) -> Result<()> {
    let sql = format!(
        "INSERT INTO item_counts SELECT {SORT}, ?2 FROM items WHERE id = ?1 \
         ON CONFLICT (lane, audience, list) DO UPDATE SET size = item_counts.size + excluded.size"
    );
    tx.db.execute(&sql, [id, by]).map(drop)
}

/// Counts afresh, as is due whenever rows of `items` have come or gone other than through `Stored`.
pub(crate) fn recount(tx: &Tx) -> Result<()> {
    tx.db.execute("DELETE FROM item_counts", [])?;
    tx.db.execute(&format!("INSERT INTO item_counts SELECT {SORT}, count(*) FROM items GROUP BY 1, 2, 3"), []).map(drop)
}

/// How many items meet an SQL condition on their lane, audience and list.
pub(super) fn count(tx: &Tx, condition: &str, params: impl Params) -> Result<usize> {
    let sql = format!(
        "SELECT CAST(coalesce(sum(size), 0) AS BIGINT) FROM (\
           SELECT lane, nullif(audience, '') AS audience, nullif(list, '') AS list, size FROM item_counts\
         ) AS sorts WHERE {condition}"
    );
    Ok(tx.db.one(&sql, params, |row| row.get::<u32>(0))?.unwrap_or_default() as usize)
}
