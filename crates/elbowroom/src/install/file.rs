//! Reading and replacing other people's files without disturbing how they are saved.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::{Result, unusable};

pub(super) const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Where the content of `path` is, or would be: links are followed even if their target does not exist yet.
pub(super) fn resolve(path: &Path) -> Result<PathBuf> {
    match (fs::canonicalize(path), path.parent(), path.file_name()) {
        (Ok(real), ..) => Ok(real),
        (Err(error), Some(parent), Some(name)) if error.kind() == ErrorKind::NotFound => match fs::read_link(path) {
            Ok(target) => resolve(&parent.join(target)),
            Err(_) => Ok(resolve(parent)?.join(name)),
        },
        (Err(error), ..) => Err(unusable(path, error)),
    }
}

/// The file's text, or `None` if there is no such file.
pub(super) fn read(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Ok(text) => Ok(Some(text)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) if error.kind() == ErrorKind::InvalidData => Err(unusable(path, "it is not UTF-8")),
        Err(error) => Err(unusable(path, error)),
    }
}

/// Applies `edit` to the text without its byte order mark and CRLF line ends, and puts those back.
pub(super) fn edit_plainly<E>(text: &str, edit: impl FnOnce(&str) -> Result<String, E>) -> Result<String, E> {
    let (mark, body) = text.strip_prefix(BYTE_ORDER_MARK).map_or(("", text), |body| (BYTE_ORDER_MARK, body));
    let only_crlf = body.contains('\n') && body.matches('\n').count() == body.matches("\r\n").count();
    let edited = if only_crlf { edit(&body.replace("\r\n", "\n"))?.replace('\n', "\r\n") } else { edit(body)? };
    Ok(format!("{mark}{edited}"))
}

/// Writes `text` beside `path`, with that file's permissions, ready to be renamed over it.
pub(super) fn stage(path: &Path, text: &str, mode_if_new: u32) -> io::Result<NamedTempFile> {
    let folder = path.parent().expect("a resolved file is in a folder");
    fs::create_dir_all(folder)?;
    let mut staged = tempfile::Builder::new().permissions(Permissions::from_mode(mode_if_new)).tempfile_in(folder)?;
    if let Ok(existing) = fs::metadata(path) {
        staged.as_file().set_permissions(existing.permissions())?;
    }
    staged.write_all(text.as_bytes())?;
    staged.as_file().sync_all()?;
    Ok(staged)
}
