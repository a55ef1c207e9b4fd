//! What became of the wish to wake a message's recipients.

use elbowroom_engine::wake::{Outcome, Waking};

use super::Page;
use super::words::{name, plain};

const PENDING: &str = "The message is pending until its next turn.";

impl Page {
    pub(crate) fn wakings(&mut self, wakings: &[Waking]) {
        if wakings.is_empty() {
            self.line("There is no open session to wake, so the message is pending.");
        }
        self.list(wakings, |page, waking| {
            let who = name(&waking.name);
            match &waking.outcome {
                Outcome::Woken => format!("{who} has been woken."),
                Outcome::Busy => format!("{who} is at work, and hears it at its next step."),
                Outcome::Summoned { .. } => {
                    format!("{who} was called, but has not started a turn yet. The message is pending until it does.")
                }
                Outcome::TooSoon { until } => {
                    format!("{who} was woken lately, and cannot be again for {}. {PENDING}", page.left(Some(*until)))
                }
                Outcome::Unsupported => {
                    format!("{who} cannot be woken: only Claude Code, Codex and opencode in this clone can. {PENDING}")
                }
                Outcome::Failed { reason } => format!("{who} could not be woken. {PENDING} {}", plain(reason)),
            }
        });
    }
}
