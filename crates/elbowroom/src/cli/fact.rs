use clap::Subcommand;
use elbowroom_engine::fact::{AddFact, FactFields, FactStep, ListFacts, UpdateFact};
use elbowroom_engine::{Error, Result};

use super::{Context, Exit};
use crate::render::Page;

/// Record and look up lasting facts about the repository
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Add a fact, or update one
    Add {
        /// The fact, in a sentence
        #[arg(required_unless_present = "update")]
        text: Vec<String>,
        /// The path or pattern that it is about. Whoever touches that is told
        #[arg(long, value_name = "PATTERN")]
        path: Vec<String>,
        /// A word to find it by
        #[arg(long, value_delimiter = ',')]
        tag: Option<Vec<String>>,
        /// Tell every session as it starts
        #[arg(long)]
        pin: bool,
        /// Take the pin off
        #[arg(long, conflicts_with = "pin")]
        unpin: bool,
        /// Supersede this fact. What is not restated stays, and an empty --path or --tag clears
        #[arg(long, value_name = "ID")]
        update: Option<String>,
    },
    /// List facts, pinned ones first and then the newest
    #[command(visible_alias = "search")]
    List {
        /// Only facts that hold all of these
        words: Vec<String>,
        /// Only facts about this path or pattern
        #[arg(long, value_name = "PATTERN")]
        path: Option<String>,
        /// Only facts with this tag
        #[arg(long, value_delimiter = ',')]
        tag: Vec<String>,
        /// List the forgotten facts instead
        #[arg(long)]
        forgotten: bool,
    },
    /// Retire a fact
    Forget {
        /// The fact's id
        id: String,
        /// Why it no longer holds
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        reason: String,
    },
    /// Take back a fact's last update, or its forgetting
    Undo {
        /// The fact's id
        id: String,
    },
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let noted = match self.command {
            Command::Add { path, .. } if path.len() > 1 => {
                Err(Error::bad_input("A fact has one --path.").hint("Join several with braces, as in '{src,lib}/**'."))
            }
            Command::Add { text, mut path, tag, pin, unpin, update } => {
                let text = (!text.is_empty()).then(|| text.join(" "));
                let fields = FactFields { text, path: path.pop(), tags: tag, pinned: (pin || unpin).then_some(pin) };
                match update {
                    Some(id) => context.run(UpdateFact { id, step: FactStep::Update(fields) }),
                    None => context.run(AddFact { fields }),
                }
            }
            Command::List { words, path, tag, forgotten } => {
                let request =
                    ListFacts { find: Some(words.join(" ")), path, tags: tag, forgotten, limit: context.limit() };
                return context.report(&context.run(request)?, Page::facts);
            }
            Command::Forget { id, reason } => context.run(UpdateFact { id, step: FactStep::Forget { reason } }),
            Command::Undo { id } => context.run(UpdateFact { id, step: FactStep::Undo }),
        };
        context.report_with_news(&noted?, Page::noted)
    }
}
