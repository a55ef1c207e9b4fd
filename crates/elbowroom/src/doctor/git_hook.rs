//! The git hook, where there is one.

use super::{Check, Exam, trial};
use crate::install::git_hook::inspect::{GitHook, find};

pub(super) const NAME: &str = "git hook";

pub(super) fn checks(exam: &Exam) -> Vec<Check> {
    let (Ok(site), false) = (&exam.site, exam.is_gate()) else { return Vec::new() };
    let hooks = match find(site) {
        Ok(hooks) => hooks,
        Err(error) => return vec![Check::error(NAME, error)],
    };
    let check = |GitHook { stage, file, obstacle, .. }: &GitHook| match obstacle {
        Some((why, fix)) => Check::fail(NAME, format!("{}: {why}", stage.name()), fix),
        None => Check::ok(NAME, format!("{} is in {}.", stage.name(), file.display())),
    };
    let binary = hooks.iter().filter(|hook| hook.obstacle.is_none()).find_map(|hook| hook.binary.as_deref());
    hooks.iter().map(check).chain(binary.map(|binary| trial::git_hook(site, binary))).collect()
}
