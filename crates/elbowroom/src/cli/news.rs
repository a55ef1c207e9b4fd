use elbowroom_engine::Result;
use elbowroom_engine::news::{News, ReadNews};
use elbowroom_engine::notice::Ticket;
use elbowroom_engine::time::Ttl;

use super::patience::Patience;
use super::{Context, Exit};
use crate::render::Page;

/// Show what has changed since you last looked: messages, lost claims, others' claims, items that are ready
#[derive(clap::Args)]
pub(super) struct Args {
    /// Wait until there is some, and exit 1 if none comes [default: 10m]
    #[arg(long, value_name = "DURATION", num_args = 0..=1, default_missing_value = "10m")]
    wait: Option<Ttl>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let (patience, ticket) = (Patience::new(context, self.wait), Ticket::default());
        let mut news: News = context.run(ReadNews { joins: self.wait.is_some(), ticket })?;
        while news.news.is_empty()
            && let Some(pause) = patience.pause()
        {
            std::thread::sleep(pause);
            news = context.run(ReadNews { joins: true, ticket })?;
        }
        context.deliver(&context.compose(&news, &[], Page::news)?, news.news.clone())?;
        Ok(Exit::contended_if(self.wait.is_some() && news.news.is_empty()))
    }
}
