//! Which lines a session commits.

use std::collections::BTreeMap;
use std::path::Path;

use super::{Committed, Refusal};
use crate::change::Certainty;
use crate::change::list::Within;
use crate::change::row::Row;
use crate::change::stake::Owned;
use crate::change::survey::by_checkout;
use crate::change::text::Content;
use crate::engine::Tx;
use crate::session::{Session, Who};
use crate::{Result, Worktree};

/// The files to commit, by their names in the repository or submodule: HEAD's version with the session's lines.
pub(super) struct Selection(pub(super) Vec<(String, Content)>);

impl Selection {
    pub(super) fn make(
        tx: &Tx,
        worktree: &Worktree,
        checkout: &Path,
        me: &str,
        within: &Within,
        with_likely: bool,
    ) -> Result<(Self, Committed)> {
        let mut own = BTreeMap::<String, Vec<Row>>::new();
        for row in Row::select(tx, "worktree = ?1 AND session = ?2 AND state = 'present'", [&worktree.key, me])? {
            if within.holds(worktree, &row.path) {
                own.entry(row.path.clone()).or_default().push(row);
            }
        }
        let paths: Vec<&str> = own.keys().map(String::as_str).collect();
        let names: BTreeMap<&str, &str> =
            by_checkout(worktree, &paths).remove(checkout).unwrap_or_default().into_iter().collect();
        let session = Session::load(tx, me)?;
        let (mut files, mut reply) = (Vec::new(), Committed::default());
        for (path, rows) in &own {
            let name = names.get(&**path);
            let (chosen, left): (Vec<&Row>, Vec<&Row>) =
                rows.iter().partition(|row| name.is_some() && (with_likely || row.certainty == Certainty::Certain));
            reply.left_out.extend(left.iter().map(|row| row.shown(tx)).collect::<Result<Vec<_>>>()?);
            let Some((name, file)) = name.filter(|_| !chosen.is_empty()).zip(Owned::load(tx, &worktree.key, path)?)
            else {
                continue;
            };
            for peer in chosen.iter().filter_map(|row| row.replaces.as_deref()) {
                if session.as_ref().map(|me| me.has_beside_it(tx, peer)).transpose()? == Some(true) {
                    reply.refusal = Some(Refusal::ReplacesPeer { path: path.clone(), peer: Who::of(tx, peer)?.name });
                }
            }
            files.push(((*name).to_owned(), file.with_only(|label| chosen.iter().any(|row| row.id == label))));
            reply.changes.extend(chosen.iter().map(|row| row.shown(tx)).collect::<Result<Vec<_>>>()?);
            reply.shared.extend((file.rows.len() > rows.len()).then(|| path.clone()));
        }
        reply.refusal = reply.refusal.or(files.is_empty().then_some(Refusal::NothingToCommit));
        Ok((Self(files), reply))
    }
}
