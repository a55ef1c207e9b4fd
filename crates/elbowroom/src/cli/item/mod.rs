//! `elbow item …`

mod fields;
mod import;

use clap::Subcommand;
use elbowroom_engine::Result;
use elbowroom_engine::item::{AddItem, Fields, Filter, ItemKind, ListItems, Outcome, ShowItem, Step, UpdateItem};

use super::{Context, Exit};
use crate::render::Page;

/// Add, list and finish the board's tasks, questions and requests
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Add an item
    Add {
        /// What is to be done or decided, in a line
        title: String,
        /// A key of your own [default: one like B-xtkv]
        #[arg(long)]
        key: Option<String>,
        /// task, question (the human's to decide) or request (the human's to do)
        #[arg(long, default_value = "task")]
        kind: ItemKind,
        /// An item that is to wait on this one
        #[arg(long, value_name = "KEY", value_delimiter = ',')]
        blocks: Vec<String>,
        #[command(flatten)]
        fields: fields::Args,
    },
    /// List items, by priority and then the oldest first
    List {
        /// open, ready, claimed, blocked, human, parked, assumed, done, archived or all [default: open; all with --find]
        #[arg(long)]
        status: Option<Filter>,
        /// Only items that hold all of these words
        #[arg(long, value_name = "WORDS")]
        find: Option<String>,
        /// Only this list
        #[arg(long, value_name = "NAME")]
        list: Option<String>,
    },
    /// Show an item with its body and notes
    Show {
        /// The item's key
        key: String,
    },
    /// Change an item, or add a note to it. Empty text clears a field
    Edit {
        #[command(flatten)]
        target: Target,
        /// A new title
        #[arg(long)]
        title: Option<String>,
        /// An item that it is to wait on no longer
        #[arg(long, value_name = "KEY", value_delimiter = ',')]
        not_after: Vec<String>,
        #[command(flatten)]
        fields: fields::Args,
    },
    /// Mark an item done, which ends its claim
    Tick(Target),
    /// Record a failed attempt and give the item up. The third parks it for the human
    Fail(Target),
    /// Open an item that is done, archived or parked, and forget its failed attempts
    Reopen(Target),
    /// Drop an item. Nothing waits on it any longer
    Archive(Target),
    /// Give a question a provisional answer, so that what waits on it can go ahead
    Assume(Answer),
    /// Answer a question, as or for the human. Whoever asked or assumed is told
    Answer(Answer),
    /// Import a Markdown checklist, or the JSON Lines of `bd export`. Importing again doubles nothing
    Import(import::Args),
}

#[derive(clap::Args)]
#[group(skip)]
struct Target {
    /// The item's key
    key: String,
    /// Add this to the item's notes
    #[arg(long, visible_alias = "reason", value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<String>,
    /// Exit 1 and change nothing unless you still hold the item
    #[arg(long)]
    if_held: bool,
    /// Exit 3 and change nothing if the item has changed since this revision
    #[arg(long, value_name = "N")]
    revision: Option<u32>,
    /// Skip the revision guard
    #[arg(long)]
    force: bool,
}

#[derive(clap::Args)]
struct Answer {
    #[command(flatten)]
    target: Target,
    /// The answer
    #[arg(required = true)]
    text: Vec<String>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let (target, step) = match self.command {
            Command::Add { title, key, kind, blocks, fields } => {
                let fields = Fields { title: Some(title), ..fields.into() };
                return context.report_with_news(&context.run(AddItem { key, kind, fields, blocks })?, Page::added);
            }
            Command::List { status, find, list } => {
                let request = ListItems { status, list, find, limit: context.limit() };
                return context.report(&context.run(request)?, Page::items);
            }
            Command::Show { key } => return context.report(&context.run(ShowItem { key })?, Page::details),
            Command::Import(args) => return args.run(context),
            Command::Edit { target, title, not_after, fields } => {
                (target, Step::Edit(Fields { title, not_after, ..fields.into() }))
            }
            Command::Tick(target) => (target, Step::Tick),
            Command::Fail(target) => (target, Step::Fail),
            Command::Reopen(target) => (target, Step::Reopen),
            Command::Archive(target) => (target, Step::Archive),
            Command::Assume(Answer { target, text }) => (target, Step::Assume(text.join(" "))),
            Command::Answer(Answer { target, text }) => (target, Step::Answer(text.join(" "))),
        };
        let Target { key, note, if_held, revision, force } = target;
        let updated = context.run(UpdateItem { key, step, note, revision: revision.filter(|_| !force), if_held })?;
        context.report_with_news(&updated, Page::updated)?;
        Ok(Exit::contended_if(updated.outcome == Outcome::NotHeld))
    }
}
