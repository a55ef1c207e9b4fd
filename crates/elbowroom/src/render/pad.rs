//! Pads.

use elbowroom_engine::pad::{Action, History, Listed, Moved, Pad, PadState, Pads, Reading, Revision, Using, Written};
use elbowroom_engine::session::Who;
use elbowroom_engine::text::cut;

use super::Page;
use super::moves::Move;
use super::words::{count, name, quoted, quoted_whole, size, some_of};

/// A longer text would crowd a model's context, so it is cut unless all is asked for.
const MAX_SHOWN: usize = 24_000;
const MAX_OUTLINE: usize = 200;

impl Page {
    pub(crate) fn pad_written(&mut self, Written { pad, change, .. }: &Written) {
        let Some(change) = change else {
            return self.line(format!(
                "{} reads that way already, and stays at revision {}.",
                mention(pad),
                pad.revision
            ));
        };
        let verb = match change.action {
            Action::Created => "Created",
            Action::Appended => "Appended to",
            Action::Replaced => "Replaced the text of",
            Action::Edited => "Replaced",
            Action::Renamed => "Renamed",
        };
        let section = change.section.as_deref().map(|section| format!(" section {} of", quoted(section)));
        self.line(format!("{verb}{} pad {}: revision {}.", section.unwrap_or_default(), mention(pad), pad.revision));
    }

    pub(crate) fn pads(&mut self, Pads { pads, more }: &Pads) {
        if pads.is_empty() {
            let create = self.either("`elbow pad create TITLE`", "`pad {action: \"create\", title}`");
            self.line(format!("No pad fits. {create} starts one."));
        }
        for Listed { pad, attached, excerpt } in pads {
            self.line(format!("{}: {}", mention(pad), self.pad_standing(pad, attached)));
            excerpt.iter().for_each(|excerpt| self.with_margin(excerpt));
        }
        self.rest(*more);
    }

    fn pad_standing(&self, pad: &Pad, attached: &[Who]) -> String {
        let state = match pad.state {
            PadState::Active if attached.is_empty() => String::new(),
            PadState::Active => format!("; in use by {}", some_of(attached, 3, |who| name(&who.name))),
            PadState::Archived => "; archived".to_owned(),
            PadState::Trash => "; in the trash".to_owned(),
        };
        let (by, when) = (name(&pad.updated_by), self.ago(Some(pad.updated_at)));
        format!("revision {} by {by} {when}, {}{state}.", pad.revision, size(pad.bytes as u64))
    }

    pub(crate) fn pad(&mut self, reading: &Reading) {
        let Reading { pad, current_revision, body, attached, .. } = reading;
        let newest = (*current_revision != pad.revision).then(|| format!(" The newest is {current_revision}."));
        self.line(format!("Pad {}: {}{}", mention(pad), self.pad_standing(pad, attached), newest.unwrap_or_default()));
        match body {
            None => self.outline(reading),
            Some(body) if self.text_in_margin(body) => {}
            Some(_) => self.outline(reading),
        }
    }

    /// Says whether all of it was shown.
    fn text_in_margin(&mut self, text: &str) -> bool {
        let shown = cut(text, if self.full { usize::MAX } else { MAX_SHOWN });
        self.with_margin(&shown);
        if shown != text {
            let way = self.either("Read a --section or a --tail, or all with --full", "Read a section or a tail");
            self.line(format!(
                "That is only the start of {}, so do not write it back. {way}.",
                size(text.len() as u64)
            ));
        }
        shown == text
    }

    fn outline(&mut self, Reading { outline, .. }: &Reading) {
        if outline.is_empty() {
            self.line("It has no headings.");
        }
        let shown = if self.full { outline.len() } else { outline.len().min(MAX_OUTLINE) };
        for section in &outline[..shown] {
            let (indent, lines) = ("  ".repeat(section.level.into()), count(section.lines, "line"));
            self.line(format!("{indent}{} at line {}, {lines}", quoted(&section.name), section.line));
        }
        self.rest(outline.len() - shown);
    }

    pub(crate) fn pad_history(&mut self, History { pad, revisions, more }: &History) {
        self.line(format!("Pad {}:", mention(pad)));
        for Revision { revision, action, title, section, by, at, added, deleted, diff } in revisions {
            let what = match (action, section) {
                (Action::Renamed, _) => format!(" to {}", quoted(title)),
                (_, Some(section)) => format!(" in {} (+{added} -{deleted})", quoted(section)),
                (_, None) => format!(" (+{added} -{deleted})"),
            };
            self.line(format!(
                "Revision {revision}, {}{what} by {} {}.",
                action.as_ref(),
                name(by),
                self.ago(Some(*at))
            ));
            if let Some(diff) = diff {
                self.text_in_margin(diff);
            }
        }
        if revisions.first().is_some_and(|first| revisions.len() > 1 || first.diff.is_none()) {
            self.rest(*more);
        }
    }

    pub(crate) fn pad_used(&mut self, Using { pad }: &Using) {
        self.line(match pad {
            Some(pad) => format!("Attached to pad {}. Whoever meets your claims is pointed to it.", mention(pad)),
            None => "You are attached to no pad.".to_owned(),
        });
    }

    pub(crate) fn pad_moved(&mut self, Moved { pad, in_use_by }: &Moved) {
        let Some(first) = in_use_by.first() else {
            return self.line(match pad.state {
                PadState::Active => format!("Pad {} is active again.", mention(pad)),
                PadState::Archived => format!("Archived pad {}. It can be restored.", mention(pad)),
                PadState::Trash => format!("Pad {} is in the trash. It can be recovered.", mention(pad)),
            });
        };
        let users = some_of(in_use_by, 5, |who| format!("{} ({})", name(&who.name), self.presence(who)));
        self.line(format!("Pad {} is in use by {users}, so it stays as it is.", mention(pad)));
        let steal = self.either(", or detach them with --steal", "");
        self.line(format!("Ask with {}{steal}.", self.spell(Move::Message(&first.name))));
    }
}

fn mention(pad: &Pad) -> String {
    format!("{} {}", name(&pad.id), quoted_whole(&pad.title))
}
