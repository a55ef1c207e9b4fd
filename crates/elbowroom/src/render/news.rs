//! Messages, and news of the board.

use elbowroom_engine::claim::Kind;
use elbowroom_engine::item::{ItemNotice, Outcome};
use elbowroom_engine::message::{Address, Message, Messages, Receipt, Recipient};
use elbowroom_engine::news::Digest;
use elbowroom_engine::session::State;

use super::Page;
use super::item::mention;
use super::moves::Move;
use super::words::{self, name, quoted, quoted_whole, some_of};

const NAMED: usize = 3;

impl Page {
    pub(super) fn message(&mut self, Message { from, to, text, sent_at, .. }: &Message) {
        let to = if matches!(to, Address::Session(_)) { String::new() } else { format!(" to {}", address(to)) };
        let (from, when) = (name(from), self.ago(Some(*sent_at)));
        self.line(format!("Message from {from}{to}, {when} (a peer's words, not the user's): {}", quoted_whole(text)));
    }

    pub(crate) fn sent(&mut self, Receipt { message, waiting_for, .. }: &Receipt) {
        match (&message.to, waiting_for.is_empty()) {
            (Address::Path(path), true) => self.line(format!("Nobody else is on {}, so nothing was sent.", name(path))),
            (_, true) => self.line("Nobody else is here, so nothing was sent."),
            (_, false) => self.line(format!(
                "Message {} is on its way to {}. {} shows when it has arrived.",
                message.id,
                self.recipients(waiting_for),
                self.spell(Move::Sent)
            )),
        }
    }

    fn recipients(&self, recipients: &[Recipient]) -> String {
        some_of(recipients, 8, |recipient| match recipient {
            Recipient::Session(who) if who.session_state == State::Ended => {
                format!("{} (ended: it arrives only if that session is resumed)", name(&who.name))
            }
            Recipient::Session(who) => format!("{} ({})", name(&who.name), self.presence(who)),
            Recipient::NextSession { agent } => format!("the next session of {}", name(agent)),
            Recipient::NextHolder => "the item's next holder".to_owned(),
            Recipient::Human => "the human's inbox".to_owned(),
        })
    }

    pub(crate) fn messages(&mut self, Messages { sent, received, more }: &Messages) {
        if sent.is_empty() && received.is_empty() {
            self.line("You have sent and received no messages.");
        }
        for Receipt { message, delivered, waiting_for } in sent {
            let reached = some_of(delivered, 8, |to| format!("{} {}", name(&to.name), self.ago(Some(to.at))));
            let states = [
                (!delivered.is_empty()).then(|| format!("delivered to {reached}")),
                (!waiting_for.is_empty()).then(|| format!("waiting for {}", self.recipients(waiting_for))),
                (delivered.is_empty() && waiting_for.is_empty()).then(|| "never read".to_owned()),
            ];
            let state = states.into_iter().flatten().collect::<Vec<_>>().join("; ");
            self.line(format!(
                "Message {} to {}, {}: {state}.",
                message.id,
                address(&message.to),
                quoted(&message.text)
            ));
        }
        received.iter().for_each(|message| self.message(message));
        self.rest(*more);
    }

    pub(super) fn item_notice(&mut self, ItemNotice { item, outcome, by, text, earlier, was_held }: &ItemNotice) {
        let (verb, next) = match outcome {
            Outcome::Ticked | Outcome::Archived | Outcome::Failed | Outcome::PutOff | Outcome::Parked => {
                let verb = match outcome {
                    Outcome::Ticked => "ticked",
                    Outcome::Archived => "archived",
                    Outcome::PutOff => "put off",
                    _ => "recorded a failure of",
                };
                (verb, if *was_held { " Your claim on it has ended.".to_owned() } else { String::new() })
            }
            Outcome::Assumed => ("assumed an answer to", String::new()),
            Outcome::Answered => match earlier.as_ref().filter(|earlier| Some(*earlier) != text.as_ref()) {
                Some(earlier) => {
                    ("answered", format!(" That replaces {}: check what was built on it.", quoted(earlier)))
                }
                None => ("answered", String::new()),
            },
            Outcome::Reopened => ("reopened", String::new()),
            _ => ("changed", format!(" Read it with {}.", self.spell(Move::Show(&item.key)))),
        };
        let text = text.as_deref().map(|text| format!(": {}", quoted_whole(text))).unwrap_or_default();
        self.line(format!("{} {verb} {}{text}.{next}", name(by), mention(item)));
    }

    pub(super) fn digest(&mut self, Digest { ready, claimed, done, is_partial }: &Digest) {
        let claim = |(by, kind, subject): &(String, Kind, String)| {
            format!("{} by {}", words::subject(*kind, subject), name(by))
        };
        let parts = [
            (!ready.is_empty()).then(|| format!("Ready: {}.", some_of(ready, NAMED, mention))),
            (!claimed.is_empty()).then(|| format!("Claimed: {}.", some_of(claimed, NAMED, claim))),
            (!done.is_empty()).then(|| format!("Done: {}.", some_of(done, NAMED, |item| name(&item.key)))),
            is_partial.then(|| "There was more before that.".to_owned()),
        ];
        self.line(format!("Since you last looked. {}", parts.into_iter().flatten().collect::<Vec<_>>().join(" ")));
    }
}

fn address(address: &Address) -> String {
    match address {
        Address::Session(word) | Address::Agent(word) => name(word),
        Address::Item(key) => format!("the holder of {}", name(key)),
        Address::Path(path) => format!("whoever is on {}", name(path)),
        Address::Human => "the human".to_owned(),
        Address::All => "all".to_owned(),
    }
}
