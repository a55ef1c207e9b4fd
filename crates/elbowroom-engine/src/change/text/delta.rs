//! What one write did to a file's lines.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::carry::{Group, Likeness, carried};
use super::{Hunk, Line};

pub(crate) struct Delta<'a> {
    pub(crate) old: &'a [Line<'a>],
    pub(crate) new: &'a [Line<'a>],
    pub(crate) hunks: &'a [Hunk],
    /// Few writes need this, and some ask for it once for each change in the file.
    kinship: OnceCell<Kinship>,
}

/// The added lines that are new forms of removed ones.
#[derive(Default)]
pub(crate) struct Kinship {
    pub(crate) groups: Vec<Group>,
    /// The lines that have only been reformatted, before and after.
    pub(crate) reformatted_old: HashSet<usize>,
    pub(crate) reformatted_new: HashSet<usize>,
}

impl<'a> Delta<'a> {
    pub(crate) fn new(old: &'a [Line], new: &'a [Line], hunks: &'a [Hunk]) -> Self {
        Self { old, new, hunks, kinship: OnceCell::new() }
    }

    pub(crate) fn kinship(&self) -> &Kinship {
        self.kinship.get_or_init(|| {
            let mut found = Kinship { groups: carried(self.old, self.new, self.hunks), ..Kinship::default() };
            for group in found.groups.iter().filter(|group| group.likeness == Likeness::Reformatted) {
                found.reformatted_old.extend(&group.old);
                found.reformatted_new.extend(&group.new);
            }
            found
        })
    }

    pub(crate) fn is_added(&self, line: usize) -> bool {
        let hunk = self.hunks.get(self.hunks.partition_point(|hunk| hunk.new.end <= line));
        hunk.is_some_and(|hunk| hunk.new.contains(&line))
    }
}
