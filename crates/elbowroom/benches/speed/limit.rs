//! What a row may cost.

use crate::timing::Timed;

const EDIT: f64 = 4.0;
const EDIT_TAIL: f64 = 3.0;
const EVERYDAY: f64 = 10.0;
/// Room in a growth for deeper indexes and colder caches.
const SLACK: f64 = 1.5;

pub(crate) const SHELL: &str = "For scale: `sh -c :`";
pub(crate) const GIT_STATUS: &str = "For scale: `git status`";

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Limit {
    /// The hook before an edit, whose slowest calls are limited too.
    Edit,
    /// The same, on top of the row [`SHELL`].
    EditInShell,
    #[default]
    Everyday,
    /// An everyday command, on top of so many times the row [`GIT_STATUS`].
    Git(f64),
    /// It may have to read all of the store, and must grow no faster than that.
    Linear,
    /// It is there for comparison.
    None,
}

impl Limit {
    pub(crate) fn label(self) -> String {
        match self {
            Self::Edit => format!("{EDIT}"),
            Self::EditInShell => format!("{EDIT} + sh"),
            Self::Everyday => format!("{EVERYDAY}"),
            Self::Git(times) => format!("{EVERYDAY} + {times} git"),
            Self::Linear => "linear".to_owned(),
            Self::None => String::new(),
        }
    }

    /// The ways in which `row` misses this limit. `others` ran beside it.
    pub(crate) fn misses(self, row: &Timed, others: &[Timed]) -> Vec<&'static str> {
        let ratio_of = |name| others.iter().find(|other| other.name == name).expect(name).ratio();
        let most = match self {
            Self::Edit => EDIT,
            Self::EditInShell => EDIT + ratio_of(SHELL),
            Self::Everyday => EVERYDAY,
            Self::Git(times) => EVERYDAY + times * ratio_of(GIT_STATUS),
            Self::Linear | Self::None => f64::INFINITY,
        };
        let has_long_tail = matches!(self, Self::Edit | Self::EditInShell) && row.p99() > EDIT_TAIL * row.median();
        [("time", row.ratio() > most), ("p99", has_long_tail)].iter().filter(|way| way.1).map(|way| way.0).collect()
    }

    pub(crate) fn allows_growth(self, large: &Timed, tenfold: &Timed) -> bool {
        let most = match self {
            Self::Git(_) | Self::Linear => 10.0,
            Self::None => f64::INFINITY,
            _ => (tenfold.bytes as f64 / large.bytes.max(1) as f64).max(1.0),
        };
        // Less than a process's start is too little to tell growth from noise.
        tenfold.ratio() <= large.ratio().max(1.0) * most * SLACK
    }
}
