//! The events that a verdict leaves in the record. A hook with nothing to say leaves none.

use super::memory::Matter;
use crate::change::ChangeNotice;
use crate::engine::Tx;
use crate::notice::Notice;
use crate::session::Session;
use crate::store::params;
use crate::{Result, activity};

/// `notices` give the reasons. A hook that fires twice for one call has stopped it once.
pub(super) fn stopped(tx: &Tx, me: &Session, call: Option<&str>, path: Option<&str>, notices: &[Notice]) -> Result<()> {
    if call.map(|call| Matter::new("denied", call).tell_once(tx, &me.id)).transpose()? == Some(false) {
        return Ok(());
    }
    let summary = first_peer(notices).map(|peer| format!("for the sake of {peer}"));
    activity::record(tx, Some(&me.id), "deny", path, &summary.unwrap_or_default())
}

pub(super) fn told(tx: &Tx, me: &Session, path: Option<&str>, notices: &[Notice]) -> Result<()> {
    first_peer(notices).map_or(Ok(()), |peer| activity::record(tx, Some(&me.id), "tell", path, &format!("of {peer}")))
}

/// One stop lets several calls through, and only the first of them counts.
pub(super) fn repeated(tx: &Tx, me: &Session, path: Option<&str>) -> Result<()> {
    let sql = "SELECT kind FROM events WHERE id > (SELECT max(id) FROM events) - 2000 AND session = ?1 \
               AND kind IN ('deny', 'repeat') AND coalesce(path, '') = ?2 ORDER BY id DESC LIMIT 1";
    match tx.db.one(sql, params![me.id, path.unwrap_or_default()], |row| row.get::<String>(0))?.as_deref() {
        Some("repeat") => Ok(()),
        _ => activity::record(tx, Some(&me.id), "repeat", path, "went ahead after a stop"),
    }
}

fn first_peer(notices: &[Notice]) -> Option<&str> {
    notices.iter().find_map(|notice| match notice {
        Notice::Overlap { overlap, .. } => Some(&*overlap.holder.name),
        Notice::Change(ChangeNotice::Hazard(hazard)) => hazard.peers.first().map(|stake| &*stake.who.name),
        _ => None,
    })
}
