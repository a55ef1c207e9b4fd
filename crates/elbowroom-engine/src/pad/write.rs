//! Making a pad, and changing its text or title.

use serde::{Deserialize, Serialize};

use super::revision::{Packed, lines};
use super::{Action, Pad, PadState, Revision, checked_title, cleaned, lifecycle, markdown, within_limit};
use crate::engine::Tx;
use crate::memo::Named;
use crate::session::Session;
use crate::text::quote;
use crate::{Caller, Engine, Error, Request, Result, change};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CreatePad {
    pub title: String,
    pub body: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct WritePad {
    /// Its id or its title.
    pub pad: String,
    pub edit: Edit,
    pub guard: Guard,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Edit {
    /// Adds to the end of the pad or of a section. It overwrites nothing, so no guard applies.
    Append {
        text: String,
        section: Option<String>,
    },
    Replace {
        body: String,
    },
    /// Goes ahead on an old revision too, if the section has not changed since.
    Section {
        section: String,
        text: String,
    },
    Rename {
        title: String,
    },
}

/// What protects a write against changes that its author has not seen.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Guard {
    /// A write that replaces text is refused.
    #[default]
    Missing,
    /// The revision that the author read.
    Revision(u32),
    Skipped,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Written {
    #[serde(flatten)]
    pub pad: Pad,
    pub body: String,
    /// `None` if the pad read that way already, so that no revision was made.
    pub change: Option<Revision>,
}

impl Request for CreatePad {
    type Reply = Written;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Written> {
        let (title, body) = (checked_title(&self.title)?, cleaned(&self.body)?);
        engine.write_durably_as(caller, |tx, me| {
            let pad = Pad {
                id: Pad::free_id(tx, title)?,
                title: title.to_owned(),
                state: PadState::Active,
                revision: 0,
                bytes: 0,
                created_at: tx.now,
                updated_at: tx.now,
                updated_by: String::new(),
            };
            pad.revise(tx, me, "", body.clone(), Action::Created, None)
        })
    }
}

impl Request for WritePad {
    type Reply = Written;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Written> {
        let text = match &self.edit {
            Edit::Append { text, .. } | Edit::Replace { body: text } | Edit::Section { text, .. } => cleaned(text)?,
            Edit::Rename { title } => checked_title(title)?.to_owned(),
        };
        if matches!(self.edit, Edit::Section { .. } | Edit::Append { .. }) && markdown::is_left_open(&text) {
            return Err(Error::bad_input("The text leaves a code fence or a comment open. Nothing was written.")
                .hint("Close it, or the sections after it would become a part of it."));
        }
        engine.write_durably_as(caller, |tx, me| {
            let mut pad = Pad::load(tx, &self.pad)?;
            pad.require_active()?;
            let (old, old_title) = (pad.body_at(tx, pad.revision)?, pad.title.clone());
            let (new, action, section) = match &self.edit {
                Edit::Append { .. } if text.trim().is_empty() => {
                    return Err(Error::bad_input("There is no text to append."));
                }
                Edit::Append { section: None, .. } => (markdown::appended(&old, &text), Action::Appended, None),
                Edit::Append { section: Some(typed), .. } => {
                    let section = markdown::find(&old, typed)?;
                    (section.extended(&old, &text)?, Action::Appended, Some(section.name))
                }
                Edit::Replace { .. } => {
                    pad.guard(self.guard.required()?)?;
                    (text.clone(), Action::Replaced, None)
                }
                Edit::Section { section: typed, .. } => {
                    pad.guard_section(tx, self.guard.required()?, &old, typed)?;
                    let section = markdown::find(&old, typed)?;
                    (section.replaced(&old, &text)?, Action::Edited, Some(section.name))
                }
                Edit::Rename { .. } => {
                    pad.guard(self.guard.revision())?;
                    pad.title.clone_from(&text);
                    lifecycle::reattach(tx, &pad.id, Some(&pad.name()))?;
                    (old.clone(), Action::Renamed, None)
                }
            };
            within_limit(&new)?;
            if new == old && pad.title == old_title {
                return Ok(Written { pad, body: new, change: None });
            }
            pad.supersede(tx, &old, &new)?;
            pad.revise(tx, me, &old, new, action, section)
        })
    }
}

impl Guard {
    pub fn new(revision: Option<u32>, force: bool) -> Self {
        if force { Self::Skipped } else { revision.map_or(Self::Missing, Self::Revision) }
    }

    pub(super) fn revision(self) -> Option<u32> {
        if let Self::Revision(read) = self { Some(read) } else { None }
    }

    fn required(self) -> Result<Option<u32>> {
        match self {
            Self::Missing => {
                Err(Error::bad_input("Replacing text needs the revision that you read. Nothing was written.")
                    .hint("Read the pad and give its revision, or append instead."))
            }
            _ => Ok(self.revision()),
        }
    }
}

impl Pad {
    pub(super) fn guard(&self, read: Option<u32>) -> Result<()> {
        match read.filter(|read| *read != self.revision) {
            Some(read) => Err(Error::stale(&format!("Pad {}", self.id), read, self.revision)),
            None => Ok(()),
        }
    }

    fn guard_section(&self, tx: &Tx, read: Option<u32>, body: &str, typed: &str) -> Result<()> {
        let Some(read) = read.filter(|read| (1..self.revision).contains(read)) else { return self.guard(read) };
        let text_in = |body: &str| markdown::find(body, typed).ok().map(|found| found.text(body).trim_end().to_owned());
        if text_in(&self.body_at(tx, read)?) == text_in(body) {
            return Ok(());
        }
        Err(Error::stale(&format!("Section {} has changed: pad {}", quote(typed), self.id), read, self.revision))
    }

    fn revise(
        mut self,
        tx: &Tx,
        me: &Session,
        old: &str,
        body: String,
        action: Action,
        section: Option<String>,
    ) -> Result<Written> {
        (self.revision, self.bytes) = (self.revision + 1, body.len());
        (self.updated_at, self.updated_by) = (tx.now, me.name.clone());
        let hunks = change::diff(&lines(old), &lines(&body));
        let about = Revision {
            revision: self.revision,
            action,
            title: self.title.clone(),
            section,
            by: me.name.clone(),
            at: tx.now,
            added: hunks.iter().map(|hunk| hunk.new.len()).sum(),
            deleted: hunks.iter().map(|hunk| hunk.old.len()).sum(),
            diff: None,
        };
        self.insert_revision(tx, &about, &Packed::new(self.revision, &body, None)?)?;
        self.save(tx, &me.id, action.as_ref())?;
        Ok(Written { pad: self, body, change: Some(about) })
    }
}
