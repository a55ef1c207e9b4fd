//! Replies about the board's items.

use elbowroom_engine::item::{
    Brief, Details, Entry, HUMAN, Imported, Item, ItemKind, ItemStatus, Items, MAX_ATTEMPTS, Outcome, Overruled,
    Overview, Remark, Updated,
};

use super::Page;
use super::moves::Move;
use super::words::{self, count, name, quoted, quoted_whole, some_of};

impl Page {
    pub(crate) fn added(&mut self, entry: &Entry) {
        self.line(format!("Added {}: {}.", mention(&entry.item.brief()), self.standing(entry)));
    }

    pub(crate) fn items(&mut self, items: &Items) {
        if items.items.is_empty() {
            self.line("No item matches.");
        }
        self.entries(items);
    }

    fn entries(&mut self, Items { items, more, uncounted }: &Items) {
        self.table(items, |page, entry| {
            let Item { key, priority, title, list, .. } = &entry.item;
            let list = list.as_deref().map(|list| format!("in {}", name(list))).unwrap_or_default();
            [name(key), format!("P{priority}"), page.standing(entry), quoted(title), list]
        });
        self.rest_unless(*uncounted, *more);
    }

    /// Whose turn it is, in a few words.
    pub(super) fn standing(&self, Entry { item, waits_on, holder, .. }: &Entry) -> String {
        match (item.status, holder, item.audience.as_deref()) {
            (_, Some(claim), _) => format!("held by {}", name(&claim.holder.name)),
            (ItemStatus::Done, ..) if item.answer.is_some() => "answered".to_owned(),
            (ItemStatus::Assumed, ..) => "question, with an answer assumed".to_owned(),
            (ItemStatus::Parked, ..) if item.attempts > 0 => {
                format!("parked after {}", count(item.attempts as usize, "failure"))
            }
            (ItemStatus::Parked, ..) if item.times_put_off > 0 => {
                format!("parked after being put off {}", count(item.times_put_off as usize, "time"))
            }
            (ItemStatus::Open, ..) if !waits_on.is_empty() => format!("waits on {}", keys(waits_on)),
            (ItemStatus::Open, _, Some(HUMAN)) => format!("{} for the human", item.kind.as_ref()),
            (ItemStatus::Open, _, Some(agent)) => format!("ready for {}", name(agent)),
            (ItemStatus::Open, _, None) => "ready".to_owned(),
            (status, ..) => status.as_ref().to_owned(),
        }
    }

    pub(crate) fn details(&mut self, details: &Details) {
        let item = &details.entry.item;
        self.line(format!("{} {}: {}.", name(&item.key), quoted_whole(&item.title), self.standing(&details.entry)));
        let facts = [
            Some(format!("Revision {}, priority {}", item.revision, item.priority)),
            item.list.as_deref().map(|list| format!("in {}", name(list))),
            item.parent.as_deref().map(|parent| format!("part of {}", name(parent))),
            (!item.after.is_empty()).then(|| format!("after {}", self.all_or_some(&item.after))),
            (!details.blocks.is_empty()).then(|| format!("before {}", self.all_or_some(&details.blocks))),
            item.commit.as_deref().map(|commit| format!("ticked at commit {}", short_commit(commit))),
            Some(format!("changed {}", self.ago(Some(item.updated_at)))),
        ];
        self.line(facts.into_iter().flatten().collect::<Vec<_>>().join("; ") + ".");
        if !item.paths.is_empty() {
            self.line(format!("Paths: {}", item.paths.iter().map(|path| name(path)).collect::<Vec<_>>().join(" ")));
        }
        if let Some(claim) = &details.entry.holder {
            self.line(self.held(claim));
        }
        self.contents(details);
        self.list(&details.children, |_, child| {
            format!("Child {}: {}.", mention(&child.brief()), child.status.as_ref())
        });
    }

    /// The margin keeps a line of somebody's text from passing for a line of the reply.
    pub(crate) fn with_margin(&mut self, text: &str) {
        words::lines(text).lines().for_each(|line| self.line(format!("  | {line}")));
    }

    fn all_or_some(&self, list: &[String]) -> String {
        some_of(list, if self.full { usize::MAX } else { super::CAP }, |key| name(key))
    }

    /// What has been written about an item, and decided for it.
    pub(super) fn contents(&mut self, Details { entry, body, notes, prerequisites, .. }: &Details) {
        self.with_margin(body);
        for question in prerequisites.iter().chain([&entry.item]) {
            let Some(answer) = &question.answer else { continue };
            let how = if question.status == ItemStatus::Assumed { "Assumed for now" } else { "Answer" };
            self.line(format!("{how}, to {}: {}", mention(&question.brief()), quoted_whole(answer)));
        }
        let earlier = notes.len() - self.shown(notes).len();
        if earlier > 0 {
            self.line(format!("… after {}:", count(earlier, "earlier note")));
        }
        for note in &notes[earlier..] {
            self.line(format!("Note by {} {}: {}", name(&note.by), self.ago(Some(note.at)), quoted_whole(&note.text)));
        }
    }

    pub(crate) fn updated(&mut self, Updated { entry, outcome, unblocked, told, overruled, left_open }: &Updated) {
        let (item, it, standing) = (&entry.item, mention(&entry.item.brief()), self.standing(entry));
        self.line(match outcome {
            Outcome::Edited => format!("{it} is now at revision {}: {standing}.", item.revision),
            Outcome::Ticked => format!("Ticked {it}."),
            Outcome::Failed => {
                format!("Failure {} of {MAX_ATTEMPTS} is recorded for {it}, and nobody holds it.", item.attempts)
            }
            Outcome::PutOff => format!("Released {it} unfinished: {standing}."),
            Outcome::Parked => format!("{it} is {standing}, for the human to look at."),
            Outcome::Reopened => format!("Reopened {it}: {standing}."),
            Outcome::Archived => format!("Archived {it}."),
            Outcome::Assumed => format!("Your assumption stands for {it} until the human answers; you will be told."),
            Outcome::Answered => format!("Answered {it}."),
            Outcome::Unchanged => format!("Nothing was changed: {it} is as you ask ({standing})."),
            Outcome::NotHeld => format!(
                "You do not hold {it} ({standing}), so nothing was changed. See how it stands with {}.",
                self.spell(Move::Show(&item.key))
            ),
        });
        if let Some(Overruled { assumed, built_on_it }) = overruled {
            self.line(format!("That overrules the assumption {}.", quoted(assumed)));
            self.list(built_on_it, |page, item| {
                format!(
                    "{} was finished on it. To have it redone: {}",
                    mention(item),
                    page.spell(Move::Reopen(&item.key))
                )
            });
        }
        if !left_open.is_empty() {
            let parts = some_of(left_open, 5, mention);
            self.line(format!("Its unfinished parts stay on offer unless you archive them too: {parts}."));
        }
        if !unblocked.is_empty() {
            self.line(format!("No longer waiting: {}.", some_of(unblocked, 5, mention)));
        }
        if !told.is_empty() {
            self.line(format!("{} will be told.", some_of(told, 5, |who| name(who))));
        }
    }

    pub(crate) fn imported(&mut self, Imported { added, existing, remarks }: &Imported) {
        let existing = if *existing > 0 { format!("; {existing} already on the board") } else { String::new() };
        self.line(format!("Imported {}{existing}.", count(added.len(), "new item")));
        self.table(added, |_, item| [name(&item.key), quoted(&item.title)]);
        self.list(remarks, |page, remark| match remark {
            Remark::StillOpen { line, key } => {
                format!("Line {line} is ticked, but stays open on the board until {}.", page.spell(Move::Tick(key)))
            }
            Remark::Parked { line, key } => {
                format!("Line {line}: {} is not to be worked on yet, so it is parked.", name(key))
            }
            Remark::LinkLeftOut { line, key, to } => {
                format!(
                    "Line {line}: {} refers to {}, which is nowhere. That link is made if a later import brings it.",
                    name(key),
                    name(to)
                )
            }
        });
    }

    /// What only the human can move on.
    pub(super) fn inbox(&mut self, Overview { inbox, unread, .. }: &Overview) {
        if inbox.items.is_empty() && unread.is_empty() {
            return;
        }
        self.line("For the human");
        self.entries(inbox);
        self.list(unread, |page, message| {
            format!(
                "  From {} {}: {}",
                name(&message.from),
                page.ago(Some(message.sent_at)),
                quoted_whole(&message.text)
            )
        });
        let has = |is_it: fn(&Item) -> bool| inbox.items.iter().any(|entry| is_it(&entry.item));
        let ways = [
            has(|item| item.kind == ItemKind::Question).then_some("`elbow item answer KEY TEXT`"),
            has(|item| item.kind != ItemKind::Question && item.status == ItemStatus::Open)
                .then_some("`elbow item tick KEY`"),
            has(|item| item.status == ItemStatus::Parked).then_some("`elbow item reopen KEY`"),
            (!unread.is_empty()).then_some("`elbow news` to mark messages read"),
        ];
        self.line(format!("In their terminal: {}.", ways.into_iter().flatten().collect::<Vec<_>>().join(", ")));
        self.line("");
    }

    pub(super) fn board(&mut self, Overview { ready, claimed, blocked, done, uncounted, .. }: &Overview) {
        if ready + claimed + blocked + done > 0 {
            let next = if *ready > 0 && !uncounted {
                format!(" Take one with {}.", self.spell(Move::Next))
            } else {
                String::new()
            };
            let claimed = if *uncounted { " or".to_owned() } else { format!(", {claimed}") };
            self.line(format!("Board: {ready} ready{claimed} claimed, {blocked} waiting, {done} done.{next}"));
        }
    }
}

pub(super) fn mention(item: &Brief) -> String {
    format!("{} {}", name(&item.key), quoted(&item.title))
}

pub(super) fn keys(keys: &[String]) -> String {
    super::words::some_of(keys, 3, |key| name(key))
}

pub(super) fn short_commit(commit: &str) -> String {
    name(&commit.chars().take(10).collect::<String>())
}
