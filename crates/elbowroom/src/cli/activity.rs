use elbowroom_engine::Result;
use elbowroom_engine::activity::{ListActivity, Since};

use super::{Context, Exit};

const SHOWN: usize = 50;

/// List what happened, newest first
#[derive(clap::Args)]
pub(super) struct Args {
    /// Only events that hold all of these
    words: Vec<String>,
    /// Only events on this path or pattern
    #[arg(long)]
    path: Option<String>,
    /// Only this kind, such as claim, edit or deny
    #[arg(long)]
    kind: Option<String>,
    /// Only since then: a duration such as 2h, or a time such as 2027-01-02T15:04:05Z
    #[arg(long, value_name = "WHEN", value_parser = since)]
    since: Option<Since>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let Self { words, path, kind, since } = self;
        let limit = (!context.full).then_some(SHOWN);
        let activity = context.run(ListActivity { words, path, kind: kind.clone(), since, limit })?;
        context.report(&activity, |page, activity| page.activity(activity, kind.as_deref()))
    }
}

pub(super) fn since(text: &str) -> Result<Since> {
    if text.trim_start_matches('-').contains('-') { text.parse().map(Since::At) } else { text.parse().map(Since::Ago) }
}
