//! The board: tasks with one holder, and questions and requests for the human.

mod add;
mod aftermath;
mod checkout;
mod columns;
mod conclude;
mod counts;
mod fields;
mod graph;
mod held;
mod import;
mod key;
mod list;
mod next;
mod overview;
mod portable;
mod query;
mod reconcile;
mod record;
pub(crate) mod salvage;
mod show;
mod taking;
mod update;

pub use add::AddItem;
pub use aftermath::Overruled;
pub(crate) use checkout::{head, look_around};
pub use columns::Columns;
pub(crate) use columns::columns;
pub use conclude::Conclude;
pub(crate) use counts::recount;
pub use fields::Fields;
pub use import::{ImportItems, Imported, MAX_PLAN_BYTES, Remark};
pub(crate) use key::is_key;
pub use list::{Filter, Items, ListItems};
pub use next::{Idle, Next, Outlook};
pub(crate) use next::{idle, pick};
pub use overview::Overview;
pub(crate) use overview::overview;
pub use portable::ItemRecord;
pub(crate) use portable::connect_imported;
pub(crate) use record::{Stored, unknown};
use serde::{Deserialize, Serialize};
pub use show::{Details, ShowItem};
use strum::{AsRefStr, EnumString};
pub use taking::{Assignment, Lacking, Obstacle, Predecessor, Refusal};
pub(crate) use taking::{admit, areas, assign, end_areas, follow_areas, refuse_held, rekey_areas};
pub use update::{ItemNotice, MAX_ATTEMPTS, Outcome, Step, UpdateItem, Updated};

use crate::claim::Claim;
use crate::text::quote;
use crate::{Error, Time};

/// In `for`, as a recipient, and as the agent name of a person's terminal.
pub const HUMAN: &str = "human";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, AsRefStr, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive, parse_err_ty = Error, parse_err_fn = unknown_kind)]
pub enum ItemKind {
    #[default]
    Task,
    /// The human's to decide.
    Question,
    /// The human's to do.
    Request,
}

fn unknown_kind(text: &str) -> Error {
    Error::bad_input(format!("{} is not a kind of item: use task, question or request.", quote(text)))
        .hint("An epic is a task that others name as their parent.")
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, AsRefStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ItemStatus {
    Open,
    /// Set aside for the human, as after too many failed attempts.
    Parked,
    /// A question with a provisional answer.
    Assumed,
    Done,
    Archived,
}

/// An item's own facts. Its body and notes are kept apart, so that lists need not read them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub key: String,
    pub revision: u32,
    pub title: String,
    pub status: ItemStatus,
    pub kind: ItemKind,
    /// 0 comes first.
    pub priority: u8,
    pub list: Option<String>,
    /// An agent's or a session's name, or `human`.
    #[serde(rename = "for")]
    pub audience: Option<String>,
    pub parent: Option<String>,
    pub after: Vec<String>,
    /// Repo-relative patterns.
    pub paths: Vec<String>,
    /// Failed attempts since it was last opened.
    pub attempts: u32,
    /// How often a run has ended with it blocked or handed on, since it was last opened.
    #[serde(default)]
    pub times_put_off: u32,
    pub answer: Option<String>,
    /// HEAD where it was ticked.
    pub commit: Option<String>,
    /// The sessions that asked this question or assumed its answer, or made this request.
    pub askers: Vec<String>,
    pub last_holder: Option<Tenure>,
    /// A digest of its place in the plan that it was imported from.
    pub origin: Option<String>,
    pub created_at: Time,
    pub updated_at: Time,
}

/// Who claimed an item, where and when. It outlasts the claim.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tenure {
    pub session: String,
    pub worktree: String,
    pub since: Time,
}

/// An item as it stands at one moment, for one viewer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    #[serde(flatten)]
    pub item: Item,
    /// Open, unclaimed, waiting on nothing, and not for someone else.
    pub ready: bool,
    /// The first few unfinished items that it waits on.
    pub waits_on: Vec<String>,
    /// The live claim on it.
    pub holder: Option<Claim>,
}

/// Enough to mention an item.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Brief {
    pub key: String,
    pub title: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Note {
    /// The author's shown name.
    pub by: String,
    pub at: Time,
    pub text: String,
}

impl Item {
    pub fn brief(&self) -> Brief {
        Brief { key: self.key.clone(), title: self.title.clone() }
    }

    pub fn is_closed(&self) -> bool {
        matches!(self.status, ItemStatus::Done | ItemStatus::Archived)
    }
}
