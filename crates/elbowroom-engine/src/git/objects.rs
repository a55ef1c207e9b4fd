//! Reading files out of commits and the index, in the form that they have in a worktree.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use super::Git;
use crate::change::text::{Content, Form};
use crate::{Code, Error, Result};

/// Keeps a command line well within any system's limit.
const PATHS_PER_CALL: usize = 200;
/// A filter such as LFS may turn a small blob into a huge file.
const MOST_OUTPUT: u64 = 48 << 20;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Blob {
    pub(crate) path: String,
    pub(crate) form: Form,
    pub(crate) id: String,
    pub(crate) size: u64,
}

impl Blob {
    pub(crate) fn key(&self) -> String {
        format!("{} {}", self.form.git_mode(), self.id)
    }

    /// The files at `paths` in the worktree's index, or in another. Sizes are not known there.
    pub(crate) fn staged(checkout: &Path, index: Option<&Path>, paths: &[&str]) -> Result<HashMap<String, Self>> {
        listed(
            paths,
            || Git::new(checkout, &["--literal-pathspecs", "ls-files", "-z", "--stage"]).index(index),
            |fields| match fields {
                &[mode, id, "0"] => Some((mode, id, "0")),
                _ => None,
            },
        )
    }
}

/// The files at `paths` in a commit or tree.
pub(crate) fn tree_blobs(checkout: &Path, tree: &str, paths: &[&str]) -> Result<HashMap<String, Blob>> {
    listed(
        paths,
        || Git::new(checkout, &["--literal-pathspecs", "ls-tree", "-z", "--long", tree]),
        |fields| match fields {
            &[mode, _, id, size] => Some((mode, id, size)),
            _ => None,
        },
    )
}

fn listed(
    paths: &[&str],
    command: impl Fn() -> Git,
    columns: impl for<'a> Fn(&[&'a str]) -> Option<(&'a str, &'a str, &'a str)>,
) -> Result<HashMap<String, Blob>> {
    let blob = |record: &String| {
        let (fields, path) = record.split_once('\t')?;
        let (mode, id, size) = columns(&fields.split_whitespace().collect::<Vec<_>>())?;
        let blob = Blob {
            path: path.to_owned(),
            form: Form::from_git_mode(mode)?,
            id: id.to_owned(),
            size: size.parse().ok()?,
        };
        Some((path.to_owned(), blob))
    };
    let mut blobs = HashMap::new();
    for chunk in paths.chunks(PATHS_PER_CALL) {
        blobs.extend(command().args(["--"]).args(chunk).records()?.iter().filter_map(blob));
    }
    Ok(blobs)
}

/// The blobs' contents in order, after line-ending conversion and smudge filters.
pub(crate) fn contents(checkout: &Path, blobs: &[&Blob]) -> Result<Vec<Content>> {
    if blobs.is_empty() {
        return Ok(Vec::new());
    }
    // With filters, the size that git announces is that of the unfiltered blob, so a marker parts them instead.
    let marker = format!("{:016x}{:016x}", RandomState::new().hash_one(0), RandomState::new().hash_one(1));
    // The path only picks the filters. A link must get none, and a name cannot hold a newline here.
    let request = |blob: &&Blob| format!("{} {}\n", blob.id, blob.path.replace('\n', "?"));
    let (links, files): (Vec<&Blob>, Vec<&Blob>) = blobs.iter().partition(|blob| blob.form == Form::Link);
    let batch = |blobs: &[&Blob], filtered: bool| -> Result<Vec<Content>> {
        if blobs.is_empty() {
            return Ok(Vec::new());
        }
        let input: String =
            blobs.iter().map(|blob| if filtered { request(blob) } else { format!("{}\n", blob.id) }).collect();
        let git = Git::new(checkout, &["cat-file", &format!("--batch={marker}")]).args(filtered.then_some("--filters"));
        let output = git.input(input).at_most(MOST_OUTPUT).bytes()?;
        let starts: Vec<usize> = memchr::memmem::find_iter(&output, &marker).chain([output.len()]).collect();
        let bodies = starts.windows(2).filter_map(|pair| output.get(pair[0] + marker.len() + 1..pair[1] - 1));
        let contents: Vec<Content> =
            blobs.iter().zip(bodies).map(|(blob, body)| Content::new(blob.form, body)).collect();
        let complete = contents.len() == blobs.len();
        complete.then_some(contents).ok_or_else(|| Error::new(Code::Io, "git could not read a file from its history."))
    };
    let (mut links, mut files) = (batch(&links, false)?.into_iter(), batch(&files, true)?.into_iter());
    Ok(blobs.iter().filter_map(|blob| if blob.form == Form::Link { links.next() } else { files.next() }).collect())
}
