//! Making pads out of the revisions that a repair has saved.

use std::collections::BTreeSet;

use super::revision::Packed;
use super::{Pad, PadState, Revision};
use crate::Result;
use crate::compression::decompress;
use crate::engine::Tx;
use crate::memo::{Memo, Named};
use crate::repair::Losses;
use crate::store::Json;

/// Fails unless every revision of every pad can be read.
pub(crate) fn verify(tx: &Tx) -> Result<()> {
    Pad::every(tx)?.iter().try_for_each(|pad| {
        pad.body_at(tx, pad.revision)?;
        pad.walk_back(tx, pad.revision, |_, _| Ok(true))
    })
}

pub(crate) fn mend(tx: &Tx, lost: &mut Losses) -> Result<()> {
    let mut ids = BTreeSet::from_iter(Pad::every(tx)?.into_iter().map(|pad| pad.id));
    ids.extend(tx.db.all("SELECT DISTINCT pad FROM revisions WHERE pad IS NOT NULL", [], |row| row.get::<String>(0))?);
    for id in ids {
        let (known, mut abouts) = (Pad::find(tx, &id)?, Vec::new());
        each_readable(tx, &id, |about, body| {
            abouts.push((about, body.len()));
            Ok(())
        })?;
        let (revision, mut later, mut texts) = (abouts.len() as u32, None, Vec::new());
        each_readable(tx, &id, |_, body| {
            texts.push(Packed::new(revision - texts.len() as u32, body, later.as_deref())?);
            later = Some(body.to_owned());
            Ok(())
        })?;
        tx.db.execute("DELETE FROM revisions WHERE pad = ?1", [&id])?;
        let (Some((newest, bytes)), Some((oldest, _))) = (abouts.first().cloned(), abouts.last()) else {
            Pad::remove(tx, &id.to_lowercase(), "")?;
            lost.pads.insert(id);
            continue;
        };
        if revision < newest.revision.max(known.as_ref().map_or(0, |pad| pad.revision)) {
            lost.pad_revisions.insert(id.clone());
        }
        let (state, created_at) = known.map_or((PadState::Active, oldest.at), |pad| (pad.state, pad.created_at));
        let Revision { title, at: updated_at, by: updated_by, .. } = newest;
        let pad = Pad { id, title, state, revision, bytes, created_at, updated_at, updated_by };
        for (number, ((about, _), text)) in (1..=revision).rev().zip(abouts.into_iter().zip(texts)) {
            pad.insert_revision(tx, &Revision { revision: number, ..about }, &text)?;
        }
        pad.keep(tx, &pad.id)?;
    }
    Ok(())
}

/// Visits the revisions whose text can be had, newest first.
fn each_readable(tx: &Tx, id: &str, mut visit: impl FnMut(Revision, &str) -> Result<()>) -> Result<()> {
    let mut later: Option<(u32, String)> = None;
    tx.db.each("SELECT about, size, whole, data FROM revisions WHERE pad = ?1 ORDER BY number DESC", [id], |row| {
        let Ok((Json::<Revision>(about), size, is_whole, data)) = <(_, u32, bool, Vec<u8>)>::try_from(row) else {
            return Ok(());
        };
        let next = later.take().filter(|(number, _)| number.checked_sub(1) == Some(about.revision));
        let basis = if is_whole { Some(String::new()) } else { next.map(|(_, body)| body) };
        let bytes = basis.and_then(|basis| decompress(&data, size, basis.as_bytes()));
        later = bytes.and_then(|bytes| String::from_utf8(bytes).ok()).map(|body| (about.revision, body));
        later.as_ref().map_or(Ok(()), |(_, body)| visit(about, body))
    })
}
