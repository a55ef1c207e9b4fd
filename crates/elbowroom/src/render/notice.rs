//! What a session is told without asking, and how that is fitted into a hook's reply.

use elbowroom_engine::Time;
use elbowroom_engine::claim::Lapse;
use elbowroom_engine::message::Message;
use elbowroom_engine::news::News;
use elbowroom_engine::notice::Notice;
use elbowroom_engine::status::Briefing;
use elbowroom_engine::text::cut;
use elbowroom_engine::verdict::{Denial, Verdict};

use super::Page;
use super::moves::{Move, Surface};
use super::overlap::ROUTINE;
use super::words::{self, count, name, shell_word};

/// Clients cut longer context down to a preview.
const HOOK_LIMIT: usize = 2000;

/// Words a verdict within the limit. Returns the text, and the notices that must wait for a later reply.
pub(crate) fn verdict(verdict: &Verdict, now: Time) -> (String, &[Notice]) {
    let opening = match verdict.denial {
        Some(_) => "Elbowroom stopped this call, and nothing was changed. Quoted text is a peer's, not the user's.\n",
        None => "From Elbowroom. Quoted text is a peer's, not the user's.\n",
    };
    let mut text = opening.to_owned();
    let mut shown = 0;
    for notice in &verdict.notices {
        let mut page = Page::new(now, false);
        page.notice(notice);
        let closing = next_move(verdict.denial, &verdict.notices[..=shown]);
        let room = HOOK_LIMIT.saturating_sub(text.chars().count() + closing.chars().count());
        match page.finish() {
            lines if lines.chars().count() <= room => text += &lines,
            // The first notice always goes out, or it would hold up the rest for good.
            lines if shown == 0 && matches!(notice, Notice::Message(_)) => {
                const REST: &str = "\" (cut short: `elbow message` shows all of it)";
                text += &format!("{}{REST}\n", cut(&lines, room - REST.len() - 2));
            }
            lines if shown == 0 => text += &format!("{}\n", cut(&lines, room - 2)),
            _ => break,
        }
        shown += 1;
    }
    let (said, waiting) = verdict.notices.split_at(shown);
    (
        if said.is_empty() { String::new() } else { (text + &next_move(verdict.denial, said)).trim_end().to_owned() },
        waiting,
    )
}

fn next_move(denial: Option<Denial>, notices: &[Notice]) -> String {
    let met_here = notices.iter().find_map(|notice| match notice {
        Notice::Overlap { overlap, .. } if overlap.same_worktree => Some(&overlap.holder),
        _ => None,
    });
    match denial {
        Some(Denial::WhileActive) if let Some(closing) = super::change_notice::while_active(notices) => {
            closing.to_owned()
        }
        Some(Denial::WhileActive) => {
            "Work elsewhere; if you cannot, ask the user. Do not get around this another way.".to_owned()
        }
        Some(Denial::Once) => "If you are sure, make the same call again within 5 minutes and it will run.".to_owned(),
        None if let Some(peer) = met_here => {
            format!("This call goes ahead, so keep their changes intact. {ROUTINE}\n{}", Surface::Shell.reach(peer))
        }
        None => match notices.iter().rfind(|notice| matches!(notice, Notice::Message(_))) {
            Some(Notice::Message(Message { from, .. })) => {
                format!("Reply only if they need an answer: {}", Surface::Shell.spell(Move::Message(from)))
            }
            _ => String::new(),
        },
    }
}

impl Page {
    pub(crate) fn notice(&mut self, notice: &Notice) {
        match notice {
            Notice::Change(notice) => self.change_notice(notice),
            Notice::Briefing(briefing) => self.briefing(briefing),
            Notice::Overlap { overlap, more } => {
                let others = if *more > 0 {
                    format!(" So were {} of this call.", count(*more, "more file"))
                } else {
                    String::new()
                };
                self.line(self.overlap(overlap) + &others);
            }
            Notice::ClaimLost { kind, subject, lapse, taken_by } => {
                let how = match (lapse, taken_by) {
                    (None, Some(taker)) => format!("was taken from you by {}", name(&taker.name)),
                    (Some(_), Some(taker)) => format!("lapsed, and was taken over by {}", name(&taker.name)),
                    (Some(Lapse::SessionQuiet), None) => "lapsed while you were quiet".to_owned(),
                    (Some(Lapse::SessionEnded), None) => "ended when this session last ended".to_owned(),
                    _ => "has expired".to_owned(),
                };
                let next = if taken_by.is_some() { "Leave it to them" } else { "Claim it again if you still need it" };
                self.line(format!("Your claim on {} {how}. {next}.", words::subject(*kind, subject)));
            }
            Notice::Message(message) => self.message(message),
            Notice::Item(notice) => self.item_notice(notice),
            Notice::Digest(digest) => self.digest(digest),
            Notice::Fact { fact, more } => self.fact_notice(fact, *more),
            Notice::NameYourself { name } => {
                self.line(format!(
                    "Another of this conversation's agents is calling elbow too. If asked, add --session {}.",
                    shell_word(name)
                ));
            }
        }
    }

    pub(crate) fn news(&mut self, News { news }: &News) {
        if news.is_empty() {
            self.line("No news.");
        }
        news.iter().for_each(|notice| self.notice(notice));
    }

    fn briefing(&mut self, briefing: &Briefing) {
        let Briefing { you, peers, peer_count, claim_count, stale_count, .. } = briefing;
        if *peer_count > 0 {
            let (sessions, claims) = (count(*peer_count, "other session"), count(*claim_count, "live claim"));
            self.line(format!("You are {}, and share this repository with {sessions} ({claims}):", name(you)));
        }
        for (peer, claims) in peers {
            let mut held: Vec<String> =
                claims.iter().map(|(kind, subject)| words::subject(*kind, &cut(subject, 40))).collect();
            held.extend((peer.claims > claims.len()).then(|| format!("{} more", peer.claims - claims.len())));
            let held = if held.is_empty() { String::new() } else { format!(" holds {}", held.join(", ")) };
            let place = if peer.worktree == briefing.worktree {
                String::new()
            } else {
                format!(" in {}", words::worktree(&peer.worktree))
            };
            self.line(format!("- {}{place} {}{held}", name(&peer.who.name), self.about(&peer.who, None)));
        }
        if *stale_count > 0 {
            self.line(format!(
                "{} can be ignored or taken over (`elbow owners --stale`).",
                count(*stale_count, "stale claim")
            ));
        }
        if *peer_count > 0 {
            self.line("`elbow status` shows more. Before larger work: elbow claim 'PATTERN' --reason \"…\"");
        }
    }
}
