//! Pads: shared Markdown with every revision kept.

mod history;
mod lifecycle;
mod markdown;
mod portable;
mod read;
mod revision;
pub(crate) mod salvage;
mod write;

pub use history::{History, PadHistory};
pub use lifecycle::{MovePad, Moved, Transition, UsePad, Using};
pub use markdown::Section;
pub(crate) use portable::PackedPad;
pub use portable::PadRecord;
pub use read::{ListPads, Listed, Pads, Part, ReadPad, Reading};
pub use revision::{Action, Revision};
use serde::{Deserialize, Serialize};
use strum::{AsRefStr, EnumString};
pub use write::{CreatePad, Edit, Guard, WritePad, Written};

use crate::engine::Tx;
use crate::memo::{Memo, Named};
use crate::text::{self, quote};
use crate::{Error, Result, Time, activity};

pub const MAX_PAD_BYTES: usize = 1 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, AsRefStr, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive, parse_err_ty = Error, parse_err_fn = unknown_state)]
pub enum PadState {
    Active,
    Archived,
    Trash,
}

fn unknown_state(text: &str) -> Error {
    Error::bad_input(format!("{} is not a state of a pad: use active, archived or trash.", quote(text)))
}

/// What is known of a pad without reading its text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Pad {
    pub id: String,
    pub title: String,
    pub state: PadState,
    /// Counts changes of the text and of the title, from 1.
    pub revision: u32,
    pub bytes: usize,
    pub created_at: Time,
    pub updated_at: Time,
    /// The shown name of the last revision's author.
    pub updated_by: String,
}

/// Enough to mention a pad.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PadName {
    pub id: String,
    pub title: String,
}

impl Memo for Pad {
    const TOPIC: &'static str = "pad";
}

impl Named for Pad {
    const PREFIX: char = 'P';
}

impl Pad {
    pub fn name(&self) -> PadName {
        PadName { id: self.id.clone(), title: self.title.clone() }
    }

    /// The most recently changed first.
    fn every(tx: &Tx) -> Result<Vec<Self>> {
        let mut pads: Vec<Self> = Self::all(tx)?.into_iter().map(|kept| kept.memo).collect();
        pads.sort_by_key(|pad| std::cmp::Reverse(pad.updated_at));
        Ok(pads)
    }

    /// By its id, or by a title that only one pad has, or only one active pad.
    fn load(tx: &Tx, typed: &str) -> Result<Self> {
        if let Some(pad) = Self::find(tx, typed)? {
            return Ok(pad);
        }
        let title = typed.trim().to_lowercase();
        let (mut titled, mut others): (Vec<_>, Vec<_>) =
            Self::every(tx)?.into_iter().partition(|pad| pad.title.to_lowercase() == title);
        if titled.iter().any(|pad| pad.state == PadState::Active) {
            titled.retain(|pad| pad.state == PadState::Active);
        }
        others.retain(|pad| pad.state == PadState::Active);
        let some = |pads: &[Self]| {
            pads.iter().take(5).map(|pad| format!("{} {}", pad.id, quote(&pad.title))).collect::<Vec<_>>().join(", ")
        };
        let message = match titled.len() {
            1 => return Ok(titled.remove(0)),
            0 if others.is_empty() => format!("There is no pad {}, and no pad is active.", quote(typed)),
            0 => format!("There is no pad {}. Some active pads: {}.", quote(typed), some(&others)),
            _ => format!("Several pads have that title; give the id of one: {}.", some(&titled)),
        };
        Err(Error::bad_input(message))
    }

    pub fn require_active(&self) -> Result<()> {
        let (place, way_back) = match self.state {
            PadState::Active => return Ok(()),
            PadState::Archived => ("archived", "Restore"),
            PadState::Trash => ("in the trash", "Recover"),
        };
        Err(Error::bad_input(format!("Pad {} is {place}.", self.id)).hint(format!("{way_back} it first.")))
    }

    fn save(&self, tx: &Tx, session: &str, deed: &str) -> Result<()> {
        self.keep(tx, &self.id)?;
        activity::record(tx, Some(session), "pad", None, &format!("{} {deed}: {}", self.id, self.title))
    }
}

fn checked_title(title: &str) -> Result<&str> {
    text::name("title", title.trim())
}

/// Text as it is kept: with no byte order mark, and with `\n` for every line's end.
fn cleaned(text: &str) -> Result<String> {
    if text.contains('\0') {
        return Err(Error::bad_input("The text holds a NUL character. Nothing was written.").hint("Save it as UTF-8."));
    }
    let clean = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    within_limit(&clean).map(|()| clean)
}

fn within_limit(body: &str) -> Result<()> {
    if body.len() > MAX_PAD_BYTES {
        let message = format!("The pad would hold {} bytes, over its limit of 1 MiB. Nothing was written.", body.len());
        return Err(Error::bad_input(message).hint("Start another pad."));
    }
    Ok(())
}
