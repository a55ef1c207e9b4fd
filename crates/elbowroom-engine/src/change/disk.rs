//! Files in the worktree: noticing that they changed, reading them and writing them back.

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rustix::fs::OFlags;

use super::text::{Content, Form};
use crate::{Error, Result};

/// Larger files are not saved.
pub const MAX_FILE: u64 = 8 << 20;

/// What one `lstat` tells of a path. A folder counts as no file.
#[derive(Debug, Clone)]
pub(crate) struct Look(Option<Metadata>);

impl Look {
    pub(crate) fn at(path: &Path) -> Self {
        Self(path.symlink_metadata().ok().filter(|entry| entry.is_file() || entry.is_symlink()))
    }

    pub(crate) fn exists(&self) -> bool {
        self.0.is_some()
    }

    pub(crate) fn size(&self) -> u64 {
        self.0.as_ref().map_or(0, Metadata::len)
    }

    /// Whether the file is sure not to have been touched since `time`. File times come from a coarse clock.
    pub(crate) fn predates(&self, time: SystemTime) -> bool {
        self.0.as_ref().is_some_and(|entry| {
            let tick = Duration::from_millis(if entry.ctime_nsec() == 0 { 2000 } else { 20 });
            let changed = Duration::new(entry.ctime().unsigned_abs(), entry.ctime_nsec().unsigned_abs() as u32);
            SystemTime::UNIX_EPOCH.checked_add(changed + tick).is_some_and(|safe| safe < time)
        })
    }

    /// Equal stamps mean equal content. There is none while a second write could still get the same time.
    pub(crate) fn stamp(&self) -> Option<i64> {
        let Some(entry) = &self.0 else { return Some(0) };
        let facts =
            [entry.ctime(), entry.ctime_nsec(), entry.mtime(), entry.len().cast_signed(), entry.ino().cast_signed()];
        let digest = xxhash_rust::xxh3::xxh3_64(facts.map(i64::to_le_bytes).as_flattened());
        self.predates(SystemTime::now()).then_some(digest.cast_signed())
    }

    /// `None` if it is too large or cannot be read.
    pub(crate) fn read(&self, path: &Path) -> Option<Content> {
        let Some(entry) = &self.0 else { return Some(Content::default()) };
        if entry.is_symlink() {
            return Some(Content::new(Form::Link, fs::read_link(path).ok()?.as_os_str().as_bytes()));
        }
        let form = if entry.mode() & 0o100 == 0 { Form::File } else { Form::Executable };
        let mut bytes = Vec::with_capacity(usize::try_from(entry.len()).ok().filter(|_| entry.len() <= MAX_FILE)? + 8);
        bytes.extend(form.header());
        // It may have been swapped for a link or a pipe since the look.
        let flags = (OFlags::NOFOLLOW | OFlags::NONBLOCK).bits().cast_signed();
        let length = fs::File::options()
            .read(true)
            .custom_flags(flags)
            .open(path)
            .ok()?
            .take(MAX_FILE + 1)
            .read_to_end(&mut bytes);
        (length.ok()? as u64 <= MAX_FILE).then_some(Content(bytes))
    }
}

/// Whether something stands in the way of a file at `path`, even once the files in `leaving` are gone.
pub(crate) fn is_obstructed(path: &Path, leaving: &HashSet<&Path>) -> bool {
    let is_folder = |path: &Path| path.symlink_metadata().is_ok_and(|entry| entry.is_dir());
    if !is_folder(path) {
        return path.ancestors().skip(1).any(|above| Look::at(above).exists() && !leaving.contains(above));
    }
    let stays =
        |inner: PathBuf| if is_folder(&inner) { is_obstructed(&inner, leaving) } else { !leaving.contains(&*inner) };
    fs::read_dir(path).map_or(true, |mut entries| entries.any(|entry| entry.map_or(true, |entry| stays(entry.path()))))
}

/// Fails rather than remove any file, or follow a link.
fn remove_empty_folders(path: &Path) -> io::Result<()> {
    if path.symlink_metadata()?.is_dir() {
        fs::read_dir(path)?.try_for_each(|entry| remove_empty_folders(&entry?.path()))?;
    }
    fs::remove_dir(path)
}

/// Replaces or removes the file in one step.
pub(crate) fn write(path: &Path, content: &Content) -> Result<()> {
    replace(path, content).map_err(|error| Error::io(path, &error))
}

fn replace(path: &Path, content: &Content) -> io::Result<()> {
    let (Some(form), Some(folder)) = (content.form(), path.parent()) else {
        return fs::remove_file(path)
            .or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) });
    };
    fs::create_dir_all(folder)?;
    if path.symlink_metadata().is_ok_and(|entry| entry.is_dir()) {
        remove_empty_folders(path)?;
    }
    let mut drafts = tempfile::Builder::new();
    if form == Form::Link {
        let target = std::ffi::OsStr::from_bytes(content.body());
        return Ok(drafts.make_in(folder, |draft| std::os::unix::fs::symlink(target, draft))?.persist(path)?);
    }
    let wanted = if form == Form::Executable { 0o777 } else { 0o666 };
    let mut draft = drafts.permissions(fs::Permissions::from_mode(wanted)).tempfile_in(folder)?;
    if let Some(old) = Look::at(path).0.filter(Metadata::is_file) {
        // Whoever could read it can run it, or nobody; the rest stays as it was.
        let mode = old.mode() & 0o666;
        draft.as_file().set_permissions(fs::Permissions::from_mode(mode | (mode >> 2 & wanted & 0o111)))?;
    }
    draft.write_all(content.body())?;
    draft.persist(path)?;
    Ok(())
}
