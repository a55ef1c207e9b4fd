//! Listing, searching and reading pads.

use serde::{Deserialize, Serialize};

use super::{Pad, PadState, Section, lifecycle, markdown};
use crate::session::Who;
use crate::{Caller, Engine, Error, Request, Result, text};

const MAX_EXCERPT: usize = 160;

/// Lists pads, the most recently changed first.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ListPads {
    /// With none, the active ones; a search takes in the archived ones too.
    pub states: Vec<PadState>,
    /// Words that must all be in the title or the text.
    pub find: Option<String>,
    pub limit: Option<usize>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Pads {
    pub pads: Vec<Listed>,
    /// How many the limit left out.
    pub more: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Listed {
    #[serde(flatten)]
    pub pad: Pad,
    /// The active sessions that are attached to it.
    pub attached: Vec<Who>,
    /// In a search, the first place in the text with one of the words.
    pub excerpt: Option<String>,
}

impl Request for ListPads {
    type Reply = Pads;

    fn apply(self, engine: &Engine, _: &Caller) -> Result<Pads> {
        let words = text::search_words(self.find.as_deref().unwrap_or_default());
        let is_wanted = |pad: &Pad| match self.states[..] {
            [] => pad.state == PadState::Active || (pad.state == PadState::Archived && !words.is_empty()),
            _ => self.states.contains(&pad.state),
        };
        engine.read(|tx| {
            let (mut reply, readers) = (Pads::default(), lifecycle::readers(tx)?);
            for pad in Pad::every(tx)?.into_iter().filter(is_wanted) {
                let body = if words.is_empty() { String::new() } else { pad.body_at(tx, pad.revision)? };
                let whole = format!("{} {}\n{body}", pad.id, pad.title).to_lowercase();
                if !words.iter().all(|word| whole.contains(word)) {
                    continue;
                }
                if self.limit == Some(reply.pads.len()) {
                    reply.more += 1;
                    continue;
                }
                let excerpt = body.lines().find_map(|line| excerpt(line.trim(), &words));
                reply.pads.push(Listed { attached: lifecycle::attached(&readers, &pad.id), pad, excerpt });
            }
            Ok(reply)
        })
    }
}

fn excerpt(line: &str, words: &[String]) -> Option<String> {
    let lower = line.to_lowercase();
    let hit = words.iter().filter_map(|word| lower.find(word)).min()?;
    let skipped = lower[..hit].chars().count().saturating_sub(MAX_EXCERPT / 2);
    let rest: String = line.chars().skip(skipped).collect();
    Some(format!("{}{}", if skipped > 0 { "…" } else { "" }, text::cut(&rest, MAX_EXCERPT)))
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ReadPad {
    /// Its id or its title. `None` is the pad that the caller is attached to.
    pub pad: Option<String>,
    /// `None` is the newest.
    pub revision: Option<u32>,
    pub part: Part,
}

/// By default, the whole text.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Part {
    /// No text, only the outline.
    pub outline: bool,
    pub section: Option<String>,
    /// Only so many last lines, of the pad or the section.
    pub tail: Option<usize>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Reading {
    /// As it was at the revision that was read, but in its present state.
    #[serde(flatten)]
    pub pad: Pad,
    pub current_revision: u32,
    /// The part that was asked for; `None` for an outline.
    pub body: Option<String>,
    /// Whether `body` is all of the text.
    pub is_whole: bool,
    /// Always of the whole pad.
    pub outline: Vec<Section>,
    pub attached: Vec<Who>,
}

impl Request for ReadPad {
    type Reply = Reading;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Reading> {
        engine.read(|tx| {
            let typed = match &self.pad {
                Some(typed) => typed.clone(),
                None => caller.session(tx)?.and_then(|me| Some(me.pad.as_ref()?.id.clone())).ok_or_else(|| {
                    Error::bad_input("No pad was named, and you are attached to none.").hint("Give a pad's id.")
                })?,
            };
            let now = Pad::load(tx, &typed)?;
            let revision = self.revision.unwrap_or(now.revision);
            let (whole, mut pad) = (now.body_at(tx, revision)?, now.clone());
            if let Some(then) = now.revisions(tx, revision, Some(1))?.pop() {
                pad = Pad {
                    revision,
                    bytes: whole.len(),
                    title: then.title,
                    updated_at: then.at,
                    updated_by: then.by,
                    ..pad
                };
            }
            let section = self.part.section.as_deref().map(|typed| markdown::find(&whole, typed)).transpose()?;
            let text = section.map_or(&*whole, |section| section.text(&whole));
            let text = self.part.tail.map_or(text, |lines| markdown::tail(text, lines));
            Ok(Reading {
                current_revision: now.revision,
                body: (!self.part.outline).then(|| text.to_owned()),
                is_whole: !self.part.outline && text.len() == whole.len(),
                outline: markdown::outline(&whole),
                attached: lifecycle::attached(&lifecycle::readers(tx)?, &pad.id),
                pad,
            })
        })
    }
}
