//! Which lines a session commits.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use super::{Committed, Refusal};
use crate::change::list::Within;
use crate::change::rewrite::Rewrite;
use crate::change::row::{Remains, Row};
use crate::change::stake::Owned;
use crate::change::survey::by_checkout;
use crate::change::text::{Content, Line, Op, Script, Step, indent};
use crate::change::{Certainty, State};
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
        let condition = "worktree = ?1 AND session = ?2 AND (state = 'present' OR (state = 'superseded' AND actor IS DISTINCT FROM ?2))";
        for row in Row::select(tx, condition, [&worktree.key, me])? {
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
            let Some(file) = Owned::load(tx, &worktree.key, path)? else { continue };
            let name = names.get(&**path);
            let rows = rows.iter().filter(|row| row.state == State::Present || is_built_upon(&file, row));
            let (chosen, left): (Vec<&Row>, Vec<&Row>) =
                rows.partition(|row| name.is_some() && (with_likely || row.certainty == Certainty::Certain));
            reply.left_out.extend(left.iter().map(|row| row.shown(tx)).collect::<Result<Vec<_>>>()?);
            let Some(name) = name.filter(|_| !chosen.is_empty()) else { continue };

            let mut content = file.with_only(|label| chosen.iter().any(|row| row.id == label));
            let mut needed = foundations(&file, &chosen);
            for replaced in chosen.iter().rev().filter(|row| row.state != State::Present) {
                match with_replaced(tx, &content, replaced)? {
                    Some(merged) => content = merged,
                    None => needed.extend(replaced.actor.as_deref()),
                }
            }
            for peer in needed {
                if session.as_ref().map(|me| me.has_beside_it(tx, peer)).transpose()? == Some(true) {
                    reply.refusal = Some(Refusal::BuildsOnPeer { path: path.clone(), peer: Who::of(tx, peer)?.name });
                }
            }
            files.push(((*name).to_owned(), content));
            reply.changes.extend(chosen.iter().map(|row| row.shown(tx)).collect::<Result<Vec<_>>>()?);
            reply.shared.extend(file.rows.iter().any(|row| row.session.as_deref() != Some(me)).then(|| path.clone()));
        }
        reply.refusal = reply.refusal.or(files.is_empty().then_some(Refusal::NothingToCommit));
        Ok((Self(files), reply))
    }
}

/// Whether another's uncommitted lines have replaced these. They are committed as they were written, which keeps
/// the commit whole and leaves the other's lines as a plain change on top.
fn is_built_upon(file: &Owned, replaced: &Row) -> bool {
    let is_heir =
        |row: &Row| row.replaces.is_some() && (row.replaces == replaced.session || row.session == replaced.actor);
    let is_current = |remains: &Remains| remains.base == file.track.base && remains.after != 0;
    replaced.remains.as_ref().is_some_and(is_current) && file.rows.iter().any(is_heir)
}

/// `content` with the replaced lines and no others; `None` if they do not fit in.
fn with_replaced(tx: &Tx, content: &Content, replaced: &Row) -> Result<Option<Content>> {
    let Some(remains) = &replaced.remains else { return Ok(None) };
    let Some((_, before)) = remains.versions(tx, &replaced.path)? else { return Ok(None) };
    let before = before.content.lines();
    let own: Vec<Line> = remains.patch.added().map(|at| before[at]).collect();
    if content.form().is_none() {
        return Ok(Some(Content::from_lines(&own)));
    }
    // A merge that is meant for restoring may bring the lines' surroundings along.
    let allowed: HashSet<Line> = content.lines().into_iter().chain(own).map(<[u8]>::trim_ascii_end).collect();
    let merged = Rewrite::merged(tx, content, std::slice::from_ref(replaced), false)?;
    Ok(merged.filter(|merged| merged.lines().iter().all(|line| allowed.contains(line.trim_ascii_end()))))
}

/// The sessions whose uncommitted lines the chosen changes would make no sense without.
fn foundations<'a>(file: &'a Owned, chosen: &[&'a Row]) -> BTreeSet<&'a str> {
    let is_new = file.base.form().is_none();
    let present = chosen.iter().filter(|row| row.state == State::Present);
    // Lines that came along in a rename need the rest of the file, which is the renamer's.
    let mut sessions: BTreeSet<&str> =
        present.flat_map(|row| [row.replaces.as_deref(), row.actor.as_deref().filter(|_| is_new)]).flatten().collect();

    // Indentation shows nesting in nearly any language. Each entry is an enclosing line, and its change if it is new.
    let mut enclosing: Vec<(usize, Option<&Row>)> = Vec::new();
    let (base, lines) = (file.base.lines(), file.content.lines());
    let steps: Vec<Step> = file.script.steps().collect();
    for block in Script::blocks(&steps) {
        let row = file.rows.iter().find(|row| Some(row.id) == block[0].op.label());
        let is_chosen = row.is_some_and(|row| chosen.iter().any(|own| own.id == row.id));
        // A line that only rewords one of HEAD's, such as a signature, encloses nothing that HEAD does not.
        let reworded = block
            .iter()
            .filter(|step| matches!(step.op, Op::Delete(_)))
            .filter_map(|step| indent(base[step.base]))
            .min();
        for step in block.iter().filter(|step| !matches!(step.op, Op::Delete(_)) && step.line > 0) {
            let Some(depth) = indent(lines[step.line]) else { continue };
            enclosing.truncate(enclosing.partition_point(|outer| outer.0 < depth));
            sessions.extend(enclosing.last().filter(|_| is_chosen).and_then(|outer| outer.1?.session.as_deref()));
            enclosing.push((depth, row.filter(|_| reworded.is_none_or(|old| old > depth))));
        }
    }
    sessions
}
