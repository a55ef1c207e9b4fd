//! Writing index entries.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Git;
use crate::change::text::{Content, Form};
use crate::{Error, Result};

/// Puts contents, as they would be in the worktree, into the worktree's index or another. An empty one removes.
pub(crate) fn set_entries(checkout: &Path, index: Option<&Path>, entries: &[(&str, Content)]) -> Result<()> {
    let (mut lines, mut removed) = (String::new(), String::new());
    for (path, content) in entries {
        let Some(form) = content.form() else {
            removed += &format!("{path}\0");
            continue;
        };
        // Without its path, a file would skip its clean filter and its line-ending conversion.
        let filters = if form == Form::Link { "--no-filters".to_owned() } else { format!("--path={path}") };
        let id = Git::new(checkout, &["hash-object", "-w", "--stdin", &filters])
            .index(index)
            .input(content.body())
            .line()?;
        lines += &format!("{} {id}\t{path}\0", form.git_mode());
    }
    for (input, options) in
        [(removed, &["--force-remove", "--stdin"][..]), (lines, &["--add", "--replace", "--index-info"])]
    {
        if !input.is_empty() {
            Git::new(checkout, &["update-index", "-z"]).args(options).index(index).input(input).bytes()?;
        }
    }
    Ok(())
}

/// A private copy of an index, which git can work on without anyone noticing.
pub(crate) struct Scratch {
    folder: tempfile::TempDir,
}

impl Scratch {
    pub(crate) fn of(git_dir: &Path) -> Result<Self> {
        let scratch = Self { folder: tempfile::tempdir().map_err(|error| Error::io(&std::env::temp_dir(), &error))? };
        let index = git_dir.join("index");
        // Git trusts an entry only if it is older than the index, so the copy must keep that time.
        let copied = index.metadata().and_then(|original| {
            fs::copy(&index, scratch.index())?;
            File::options().write(true).open(scratch.index())?.set_modified(original.modified()?)
        });
        match copied {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(Error::io(&index, &error)),
            _ => Ok(scratch),
        }
    }

    pub(crate) fn index(&self) -> PathBuf {
        self.file("index")
    }

    /// A place for another file that lives as long.
    pub(crate) fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }
}

/// Git's own lock on a worktree's index.
pub(crate) struct IndexLock(tempfile::NamedTempFile);

impl IndexLock {
    /// Waits up to two seconds for another git to finish.
    pub(crate) fn take(git_dir: &Path) -> Result<Self> {
        let path = git_dir.join("index.lock");
        let mut tries = 0;
        loop {
            match File::create_new(&path).and_then(|file| Ok((file, tempfile::TempPath::try_from_path(&path)?))) {
                Ok((file, path)) => return Ok(Self(tempfile::NamedTempFile::from_parts(file, path))),
                Err(error) if error.kind() == ErrorKind::AlreadyExists && tries < 200 => tries += 1,
                Err(error) => {
                    return Err(Error::io(&path, &error).hint("Nothing was committed. Is another git running?"));
                }
            }
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    /// Makes `scratch` the index, and lets go.
    pub(crate) fn replace_with(mut self, scratch: &Scratch) -> Result<()> {
        let index = self.0.path().with_extension("");
        let copied = File::open(scratch.index()).and_then(|mut new| {
            io::copy(&mut new, &mut self.0)?;
            self.0.as_file().set_modified(new.metadata()?.modified()?)
        });
        copied.and_then(|()| Ok(self.0.persist(&index).map(drop)?)).map_err(|error| Error::io(&index, &error))
    }
}
