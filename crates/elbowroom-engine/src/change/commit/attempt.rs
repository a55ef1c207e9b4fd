//! One try at making a commit on top of a pinned HEAD.
//!
//! Handing a temporary index to `git commit` would undo a peer's fresh commit, take a peer's lines when a hook
//! runs `git add`, and itself be undone by the next plain commit. So each of its steps is taken here.

use std::fs;
use std::path::Path;

use super::{Commit, Committed, Refusal, Selection};
use crate::change::author::Call;
use crate::change::scan::scan;
use crate::change::stake::Owned;
use crate::change::text::{Content, OnConflict, merge};
use crate::git::{self, Blob, Git, IndexLock, Scratch, Statuses};
use crate::memo::Memo;
use crate::session::Who;
use crate::{Engine, Error, Result, Worktree};

const CALL: &str = "commit";

pub(super) struct Attempt<'a> {
    pub(super) engine: &'a Engine,
    pub(super) worktree: &'a Worktree,
    pub(super) checkout: &'a Path,
    pub(super) git_dir: &'a Path,
    pub(super) me: &'a str,
    pub(super) head: Option<String>,
    pub(super) request: &'a Commit,
}

impl Attempt<'_> {
    /// Fills in the reply's commit or its refusal.
    pub(super) fn run(&self, selection: &Selection, reply: &mut Committed) -> Result<()> {
        // The user's hooks may change any file, as any script may.
        let call = Call { roams: vec![self.worktree.key.clone()], ..Call::default() };
        self.engine.write(|tx| call.put(tx, CALL, self.me))?;
        let outcome = self.commit(selection, &mut reply.hook_output);
        let recorded = self.scan().and_then(|()| self.engine.write(|tx| Call::remove(tx, CALL, self.me)));
        match outcome? {
            Ok(commit) => reply.commit = Some(commit),
            Err(refusal) => reply.refusal = Some(recorded.map(|()| refusal)?),
        }
        Ok(())
    }

    fn commit(&self, selection: &Selection, hook_output: &mut String) -> Result<Result<String, Refusal>> {
        let scratch = Scratch::of(self.git_dir)?;
        let (index, message_file) = (scratch.index(), scratch.file("COMMIT_EDITMSG"));
        let git = |args: &[&str]| Git::new(self.checkout, args).index(Some(&index));
        // Starting from a copy keeps what git knows of unchanged files, and of a sparse checkout.
        git(&["read-tree"]).args(self.head.as_ref().map_or(vec!["--empty"], |head| vec!["--reset", head])).bytes()?;
        let old_tree = git(&["write-tree"]).line()?;
        git::set_entries(self.checkout, Some(&index), &self.entries(selection, &index)?)?;
        let own_tree = git(&["write-tree"]).line()?;
        if own_tree == old_tree {
            return Ok(Err(Refusal::NothingToCommit));
        }

        fs::write(&message_file, format!("{}\n", self.request.message))
            .map_err(|error| Error::io(&message_file, &error))?;
        let file = message_file.to_string_lossy();
        let hooks = [("pre-commit", &[][..]), ("prepare-commit-msg", &[&*file, "message"]), ("commit-msg", &[&*file])];
        for (hook, arguments) in
            hooks.into_iter().filter(|(hook, _)| !self.request.no_verify || hook.starts_with("prepare"))
        {
            if !self.hook(hook, arguments, Some(&index), hook_output)? {
                return Ok(Err(Refusal::HookFailed { hook: hook.to_owned() }));
            }
        }
        let tree = git(&["write-tree"]).line()?;
        if let Some(refusal) = self.foreign_lines(&own_tree, &tree)? {
            return Ok(Err(refusal));
        }

        let message = git(&["stripspace"])
            .input(fs::read(&message_file).map_err(|error| Error::io(&message_file, &error))?)
            .bytes()?;
        let signs = git(&["config", "--type=bool", "commit.gpgSign"]).answer()?.as_deref() == Some("true");
        let parent = self.head.iter().flat_map(|head| ["-p", head]);
        let commit =
            git(&["commit-tree", &tree]).args(parent).args(signs.then_some("-S")).input(message.clone()).line()?;
        if !self.publish(&commit, &old_tree, &String::from_utf8_lossy(&message))? {
            return Ok(Err(Refusal::HeadKeepsMoving));
        }
        // As with git, nothing that this hook does or fails to do changes the outcome.
        let _ = self.hook("post-commit", &[], None, hook_output);
        Ok(Ok(commit))
    }

    /// Where the file system has no executable bit to go by, a file keeps the mode that git has for it.
    fn entries<'s>(&self, selection: &'s Selection, index: &Path) -> Result<Vec<(&'s str, Content)>> {
        let mut entries: Vec<(&str, Content)> =
            selection.0.iter().map(|(name, content)| (&**name, content.clone())).collect();
        if Git::new(self.checkout, &["config", "--type=bool", "core.fileMode"]).answer()?.as_deref() == Some("false") {
            let known =
                Blob::staged(self.checkout, Some(index), &entries.iter().map(|entry| entry.0).collect::<Vec<_>>())?;
            for (name, content) in &mut entries {
                *content = std::mem::take(content).with_file_mode(known.get(*name).map(|blob| blob.form));
            }
        }
        Ok(entries)
    }

    fn hook(&self, name: &str, arguments: &[&str], index: Option<&Path>, output: &mut String) -> Result<bool> {
        let hook = Git::new(self.checkout, &["hook", "run", "--ignore-missing", name, "--"]).args(arguments);
        // This commit holds only the caller's lines, which is what our own git hook would send it here for.
        let ran = hook.index(index).env("GIT_EDITOR", ":").env(crate::gate::SWITCH, "off").for_user_hooks().output()?;
        *output += &String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat());
        Ok(ran.status.success())
    }

    fn scan(&self) -> Result<()> {
        scan(self.engine, self.worktree, &Statuses::default(), None).map(drop)
    }

    fn changed(&self, from: &str, to: &str) -> Result<Vec<String>> {
        Git::new(self.checkout, &["diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to]).records()
    }

    fn content(&self, blob: Option<&Blob>) -> Result<Content> {
        Ok(git::contents(self.checkout, blob.as_slice())?.pop().unwrap_or_default())
    }

    /// The first file into which the hooks have put lines of somebody else's.
    fn foreign_lines(&self, own_tree: &str, tree: &str) -> Result<Option<Refusal>> {
        if own_tree == tree {
            return Ok(None);
        }
        self.scan()?;
        let names = self.changed(own_tree, tree)?;
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        let (before, after) =
            (git::tree_blobs(self.checkout, own_tree, &names)?, git::tree_blobs(self.checkout, tree, &names)?);
        self.engine.read(|tx| {
            for name in names {
                let path = self.worktree.relative(&self.checkout.join(name)).unwrap_or_default();
                let Some(file) = Owned::load(tx, &self.worktree.key, &path)? else { continue };
                let (before, after) = (self.content(before.get(name))?, self.content(after.get(name))?);
                let is_added = |id| file.held(id, &after) > file.held(id, &before);
                if let Some(row) =
                    file.rows.iter().find(|row| row.session.as_deref() != Some(self.me) && is_added(row.id))
                {
                    let owner = row.session.as_deref().map(|id| Who::of(tx, id)).transpose()?.map(|who| who.name);
                    return Ok(Some(Refusal::HookAddedOthers { path, owner }));
                }
            }
            Ok(None)
        })
    }

    /// Moves HEAD and merges the commit into the shared index, as one step for other gits. False if HEAD has moved.
    fn publish(&self, commit: &str, old_tree: &str, message: &str) -> Result<bool> {
        let names = self.changed(old_tree, commit)?;
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        let (old, new) =
            (git::tree_blobs(self.checkout, old_tree, &names)?, git::tree_blobs(self.checkout, commit, &names)?);
        let lock = IndexLock::take(self.git_dir)?;
        let shared = Scratch::of(self.git_dir)?;
        let index = shared.index();
        let staged = Blob::staged(self.checkout, Some(&index), &names)?;
        let (mut untouched, mut merged) = (String::new(), Vec::new());
        for name in names {
            let [old, staged, new] = [&old, &staged, &new].map(|blobs| blobs.get(name));
            if staged.map(Blob::key) == old.map(Blob::key) {
                untouched += &format!("{name}\0");
            } else if staged.map(Blob::key) != new.map(Blob::key) {
                // Somebody has staged other lines of this file, and they stay staged.
                let [old, staged, new] = [self.content(old)?, self.content(staged)?, self.content(new)?];
                let lines = merge(&old.lines(), &staged.lines(), &new.lines(), OnConflict::TakeTheirs);
                merged.push((name, Content::from_lines(&lines.unwrap_or_default())));
            }
        }
        if !untouched.is_empty() {
            let reset = [
                "--literal-pathspecs",
                "reset",
                "-q",
                "--no-refresh",
                "--pathspec-from-file=-",
                "--pathspec-file-nul",
                commit,
            ];
            Git::new(self.checkout, &reset).index(Some(&index)).input(untouched).bytes()?;
        }
        git::set_entries(self.checkout, Some(&index), &merged)?;

        let reason = format!("commit: {}", message.lines().next().unwrap_or_default());
        let moved = Git::new(
            self.checkout,
            &["update-ref", "-m", &reason, "HEAD", commit, self.head.as_deref().unwrap_or_default()],
        )
        .bytes();
        match moved {
            Ok(_) => lock.replace_with(&shared).map(|()| true),
            Err(_) if git::commit_id(self.checkout, "HEAD")? != self.head => Ok(false),
            Err(error) => Err(error),
        }
    }
}
