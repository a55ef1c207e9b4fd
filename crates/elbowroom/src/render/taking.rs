//! Claiming an item: what comes with it, why it was refused, and why there is no next one.

use elbowroom_engine::item::{Assignment, HUMAN, Idle, ItemStatus, Obstacle, Outlook, Refusal};

use super::Page;
use super::item::{keys, mention, short_commit};
use super::moves::Move;
use super::words::{self, count, name, some_of};

impl Page {
    pub(super) fn assignment(&mut self, Assignment { details, predecessor, lacking }: &Assignment) {
        self.contents(details);
        if !details.entry.waits_on.is_empty() {
            self.line(format!("It still waits on {}.", keys(&details.entry.waits_on)));
        }
        self.list(lacking, |_, lacking| {
            let (key, commit) = (name(&lacking.key), short_commit(&lacking.commit));
            format!("Your checkout lacks commit {commit}, at which {key} was done. Merge it before you build on it.")
        });
        let Some(former) = predecessor else { return };
        let left = match former.uncommitted.as_slice() {
            [] => String::new(),
            files => format!(". Uncommitted there: {}", some_of(files, 8, |file| name(file))),
        };
        self.line(format!("{} worked on it in {}{left}.", name(&former.who.name), words::worktree(&former.worktree)));
        if former.messages > 0 {
            self.line(format!("{} came along.", count(former.messages, "unread message")));
        }
    }

    pub(super) fn refusal(&mut self, Refusal { item, obstacle, free }: &Refusal, forced: bool) {
        let (it, key) = (mention(&item.brief()), &*item.key);
        let steal = self.spell(Move::Steal(key));
        let anyway = format!("take it over anyway, if the user agrees: {steal}");
        let (cause, mut ways) = match obstacle {
            Obstacle::Held { claim } => {
                let write = format!("write to its holder: {}", self.spell(Move::Message(key)));
                (
                    format!("{it} is held by {}.", self.tenure(claim)),
                    vec![write, format!("take it over, if the user agrees: {steal}")],
                )
            }
            Obstacle::HeldByEarlierSession { claim, active_since } => {
                let (sign, way) = match active_since {
                    false => (
                        "was last active before yours began, so it may be you before a restart",
                        "if so, take it over with its unread messages",
                    ),
                    true => (
                        "has been active since yours began, so it is probably at work",
                        "take it over, if the user agrees",
                    ),
                };
                let (agent, holder) = (name(&claim.holder.agent), self.tenure(claim));
                let write = format!("write to its holder: {}", self.spell(Move::Message(key)));
                let mut ways = vec![format!("{way}: {steal}"), write];
                ways.rotate_left(usize::from(*active_since));
                (format!("{it} is held by {holder}. That is an earlier session of {agent}, and {sign}."), ways)
            }
            Obstacle::ForAnother => {
                let owner = item.audience.as_deref().filter(|name| *name != HUMAN).map_or("the human".to_owned(), name);
                (format!("{it} is for {owner}."), vec![anyway])
            }
            Obstacle::Parked => {
                let read = format!("read why: {}", self.spell(Move::Show(key)));
                (format!("{it} is parked for the human."), vec![read, anyway])
            }
            Obstacle::Closed => {
                let reopen = format!("reopen it, if there is more to do: {}", self.spell(Move::Reopen(key)));
                (format!("{it} is {}.", item.status.as_ref()), vec![reopen])
            }
            Obstacle::Question { waiting } => {
                let task = waiting.iter().map(|task| {
                    format!("claim {}, which needs the answer: {}", mention(task), self.spell(Move::Claim(&task.key)))
                });
                let assume = (item.status != ItemStatus::Assumed)
                    .then(|| format!("assume an answer for now: {}", self.spell(Move::Assume(key))));
                let read = (item.status == ItemStatus::Assumed)
                    .then(|| format!("read what was assumed: {}", self.spell(Move::Show(key))));
                (
                    format!("{it} is a question, which is the human's to decide."),
                    task.chain(assume).chain(read).collect(),
                )
            }
        };
        if let Some(free) = free {
            let is_restart = matches!(obstacle, Obstacle::HeldByEarlierSession { active_since: false, .. });
            let way = format!("claim {}, which is free: {}", mention(free), self.spell(Move::Claim(&free.key)));
            ways.insert(usize::from(is_restart), way);
        }
        self.line(cause);
        self.line(format!("{} You can:", nothing_claimed(forced)));
        ways.iter().for_each(|way| self.line(format!("- {way}")));
    }

    pub(super) fn idle(&mut self, Idle { outlook, left, is_bare, on, worth_waiting }: &Idle) {
        let (word, left) = (outlook.as_ref(), count(*left, "item"));
        self.line(match outlook {
            Outlook::Drained if *is_bare => format!("Nothing is ready: {word}. The board has no items yet."),
            Outlook::Drained => format!("Nothing is ready: {word}. All is done."),
            Outlook::Waiting => format!("Nothing is ready: {word} on work in hand, with {left} left."),
            Outlook::Stuck => format!("Nothing is ready: {word}, with {left} left and none in hand."),
        });
        self.list(on, |page, entry| format!("- {}: {}", mention(&entry.item.brief()), page.standing(entry)));
        match outlook {
            Outlook::Drained => {}
            Outlook::Waiting if *worth_waiting => self.line("Do other work, and try again later."),
            Outlook::Waiting => self.line("Finish what you hold first."),
            Outlook::Stuck => self.line("Tell the user."),
        }
    }
}

pub(super) fn nothing_claimed(forced: bool) -> &'static str {
    if forced { "Nothing was claimed. --force never takes a live claim." } else { "Nothing was claimed." }
}
