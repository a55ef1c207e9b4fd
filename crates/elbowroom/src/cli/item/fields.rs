//! The flags that `item add` and `item edit` share.

use elbowroom_engine::item::Fields;

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Args {
    /// All that its holder needs to know
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    body: Option<String>,
    /// Only this agent, such as codex, or human
    #[arg(long = "for", value_name = "AGENT")]
    audience: Option<String>,
    /// An item that must be finished first
    #[arg(long, value_name = "KEY", value_delimiter = ',')]
    after: Vec<String>,
    /// The paths that it will touch, which its holder claims as areas
    #[arg(long, value_name = "PATTERN", num_args = 1.., action = clap::ArgAction::Append)]
    paths: Option<Vec<String>>,
    /// The list that it is in
    #[arg(long, value_name = "NAME")]
    list: Option<String>,
    /// 0 (first) to 9; a new item has 2
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    priority: Option<u32>,
    /// The epic that it is part of
    #[arg(long, value_name = "KEY")]
    parent: Option<String>,
}

impl From<Args> for Fields {
    fn from(Args { body, audience, after, paths, list, priority, parent }: Args) -> Self {
        Self { body, list, priority, audience, parent, after, paths, ..Self::default() }
    }
}
