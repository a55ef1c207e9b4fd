use elbowroom_engine::Result;
use elbowroom_engine::message::{ListMessages, Receipt, SendMessage};
use elbowroom_engine::wake::Waking;
use serde::Serialize;

use super::{Context, Exit};
use crate::render::Page;
use crate::render::words::plain;
use crate::wake::wake;

/// Send a message; with no arguments, list yours and whether they have arrived
#[derive(clap::Args)]
pub(super) struct Args {
    /// A session, an agent such as codex, an item (its holder, now or next), a path (who is on it), human or all
    #[arg(requires = "text")]
    to: Option<String>,
    /// What to say
    text: Vec<String>,
    /// Start a turn in each recipient that is idle: Claude Code, Codex or opencode
    #[arg(long, requires = "to")]
    wake: bool,
}

#[derive(Serialize)]
struct Sent {
    #[serde(flatten)]
    receipt: Receipt,
    #[serde(skip_serializing_if = "Option::is_none")]
    wakings: Option<Vec<Waking>>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let Some(to) = self.to else {
            return context.report(&context.run(ListMessages { limit: context.limit() })?, Page::messages);
        };
        let receipt = context.run(SendMessage { to, text: self.text.join(" ") })?;
        let (engine, is_sent) = (context.engine()?, !receipt.waiting_for.is_empty());
        // The message is on disk by now. An error would have it sent again.
        let wakings =
            (self.wake && is_sent).then(|| wake(engine, &context.caller, &receipt.waiting_for)).and_then(|woken| {
                woken
                    .map_err(|error| {
                        context.remark(|page| page.line(format!("Waking failed: {}", plain(&error.message))))
                    })
                    .ok()
            });
        context.report_with_news(&Sent { receipt, wakings }, |page, Sent { receipt, wakings }| {
            page.sent(receipt);
            wakings.iter().for_each(|wakings| page.wakings(wakings));
        })?;
        Ok(Exit::contended_if(!is_sent))
    }
}
