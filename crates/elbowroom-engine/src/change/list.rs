//! Listing changes.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

use super::row::Row;
use super::stake::Owned;
use super::text::{Content, Hunk, Line, Patch, diff, is_header};
use super::{Change, State, Unsaved, scan};
use crate::engine::Tx;
use crate::git::Statuses;
use crate::session::Session;
use crate::text::quote;
use crate::workspace::Scope;
use crate::{Caller, Engine, Error, Request, Result, Worktree};

const CONTEXT: usize = 3;

/// Scans the worktree and lists its changes: lost ones, then present ones, then the past.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ListChanges {
    /// Paths or patterns, as typed; none means all.
    pub paths: Vec<String>,
    pub mine: bool,
    /// Only this session's.
    pub of: Option<String>,
    pub lost: bool,
    /// Committed and superseded ones too.
    pub past: bool,
    pub diff: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Changes {
    pub changes: Vec<Change>,
    pub unsaved: Unsaved,
}

impl Request for ListChanges {
    type Reply = Changes;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Changes> {
        let caller = &caller.as_author(engine)?;
        let worktree = engine.workspace.require_worktree()?;
        let scopes = Within::typed(engine, &self.paths)?;
        let session = engine.read(|tx| match &self.of {
            Some(name) => named_session(tx, name).map(|session| Some(session.id.clone())),
            None => self.mine.then(|| caller.identify(tx).map(|me| me.id)).transpose(),
        })?;
        let unsaved = refresh(engine)?;
        engine.read(|tx| {
            let states = if self.lost {
                "state = 'lost'"
            } else if self.past {
                "TRUE"
            } else {
                "state IN ('lost', 'present')"
            };
            let mut rows = Row::select(tx, &format!("{states} AND (?1 IS NULL OR session = ?1)"), [&session])?;
            // What was lost with a whole worktree can only be listed from another.
            rows.retain(|row| {
                scopes.holds(worktree, &row.path)
                    && (row.worktree == worktree.key || tx.workspace.has_lost(&row.worktree))
            });
            rows.sort_by(|a, b| (a.state, &a.session, &a.path, a.id).cmp(&(b.state, &b.session, &b.path, b.id)));
            let with_diff = |row: &Row| {
                Ok(Change { diff: self.diff.then(|| diff_of(tx, row)).transpose()?.flatten(), ..row.shown(tx)? })
            };
            Ok(Changes { changes: rows.iter().map(with_diff).collect::<Result<_>>()?, unsaved })
        })
    }
}

/// Scans for a command that only reads: it makes no store, and does without where it cannot write.
pub(super) fn refresh(engine: &Engine) -> Result<Unsaved> {
    let worktree = engine.workspace.require_worktree()?;
    match engine.existing_store()?.map(|_| scan::scan(engine, worktree, &Statuses::default(), None)) {
        Some(Err(error)) if !error.code.bars_only_writing() => Err(error),
        scanned => Ok(scanned.and_then(Result::ok).unwrap_or_default()),
    }
}

pub(super) fn named_session(tx: &Tx, name: &str) -> Result<std::rc::Rc<Session>> {
    let unknown = || {
        Error::bad_input(format!("There is no session {}.", quote(name)))
            .hint("`elbow changes` shows whose work is here.")
    };
    Session::find_other(tx, name)?.ok_or_else(unknown)
}

/// The paths that a command was limited to. With none, it covers everything.
pub(super) struct Within(Vec<Scope>);

impl Within {
    pub(super) fn typed(engine: &Engine, paths: &[String]) -> Result<Self> {
        let here = engine.workspace.worktree_key();
        let scope =
            |typed: &String| match engine.workspace.scope_keeping_link(typed)? {
                scope if scope.worktree == here => Ok(scope),
                _ => Err(Error::bad_input(format!("{} is in another worktree.", quote(typed)))
                    .hint("Run the command there.")),
            };
        paths.iter().map(scope).collect::<Result<_>>().map(Self)
    }

    pub(super) fn holds(&self, worktree: &Worktree, path: &str) -> bool {
        self.0.is_empty()
            || self.0.iter().any(|scope| scope.subject == path || scope.pattern.matches(&worktree.fold(path)))
    }
}

/// What the change alone does to the file, with everything else in place.
pub(crate) fn diff_of(tx: &Tx, row: &Row) -> Result<Option<String>> {
    let versions = match &row.remains {
        Some(remains) => remains.versions(tx, &row.path)?.map(|(base, before)| {
            (
                Content::from_lines(&Patch::without(&[&remains.patch], &base.content.lines(), &before.content.lines())),
                before.content,
            )
        }),
        None if row.state == State::Present => Owned::load(tx, &row.worktree, &row.path)?
            .map(|file| (file.with_only(|label| label != row.id), file.content)),
        None => None,
    };
    Ok(versions.map(|(old, new)| unified(&row.path, &old, &new)))
}

fn unified(path: &str, old: &Content, new: &Content) -> String {
    let side = |prefix, content: &Content| {
        content.form().map_or("/dev/null".to_owned(), |_| format!("{prefix}/{}", path.escape_debug()))
    };
    let mut text = format!("--- {}\n+++ {}\n", side("a", old), side("b", new));
    if let Some((from, to)) = old.form().zip(new.form()).filter(|(from, to)| from != to) {
        text = format!("old mode {}\nnew mode {}\n{text}", from.git_mode(), to.git_mode());
    }
    if old.is_binary() || new.is_binary() {
        return text + "Binary files differ\n";
    }
    let [old, new] =
        [old, new].map(|content| content.lines().into_iter().filter(|line| !is_header(line)).collect::<Vec<Line>>());
    text + &unified_hunks(&old, &new)
}

/// A unified diff without its file names.
pub(crate) fn unified_hunks(old: &[Line], new: &[Line]) -> String {
    let mut text = String::new();
    for group in diff(old, new).chunk_by(|a, b| b.old.start - a.old.end <= 2 * CONTEXT) {
        let (first, last) = (&group[0], &group[group.len() - 1]);
        let (above, below) = (first.old.start.min(CONTEXT), (old.len() - last.old.end).min(CONTEXT));
        let range = |start: usize, end: usize| {
            format!("{},{}", start - above + usize::from(end + below > start - above), end + below + above - start)
        };
        let _ =
            writeln!(text, "@@ -{} +{} @@", range(first.old.start, last.old.end), range(first.new.start, last.new.end));
        let mut show = |sign: char, lines: &[Line]| {
            for line in lines.iter().flat_map(|line| line.split_inclusive(|&byte| byte == b'\n')) {
                let ending = if line.ends_with(b"\n") { "" } else { "\n\\ No newline at end of file\n" };
                let _ = write!(text, "{sign}{}{ending}", String::from_utf8_lossy(line));
            }
        };
        let mut shown = first.old.start - above;
        for Hunk { old: removed, new: added } in group {
            show(' ', &old[shown..removed.start]);
            show('-', &old[removed.clone()]);
            show('+', &new[added.clone()]);
            shown = removed.end;
        }
        show(' ', &old[shown..shown + below]);
    }
    text
}
