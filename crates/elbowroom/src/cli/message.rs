use elbowroom_engine::Result;
use elbowroom_engine::message::{ListMessages, SendMessage};

use super::{Context, Exit};
use crate::render::Page;

/// Send a message; with no arguments, list yours and whether they have arrived
#[derive(clap::Args)]
pub(super) struct Args {
    /// A session, an agent such as codex, an item (its holder, now or next), a path (who is on it), human or all
    #[arg(requires = "text")]
    to: Option<String>,
    /// What to say
    text: Vec<String>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let Some(to) = self.to else {
            return context.report(&context.run(ListMessages { limit: context.limit() })?, Page::messages);
        };
        let receipt = context.run(SendMessage { to, text: self.text.join(" ") })?;
        context.report_with_news(&receipt, Page::sent)?;
        Ok(Exit::contended_if(receipt.waiting_for.is_empty()))
    }
}
