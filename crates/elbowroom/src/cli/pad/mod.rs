//! `elbow pad …`

mod editor;

use std::path::{Path, PathBuf};

use clap::Subcommand;
use elbowroom_engine::pad::{
    CreatePad, Edit, Guard, ListPads, MAX_PAD_BYTES, MovePad, PadHistory, PadState, Part, ReadPad, Transition, UsePad,
    WritePad,
};
use elbowroom_engine::{Error, Result};

use super::context::print;
use super::input::read_text;
use super::{Context, Exit};
use crate::render::Page;

/// Read and write shared Markdown notes. A pad is named by its id or its title
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Start a pad
    Create {
        /// What the pad is about
        title: String,
        #[command(flatten)]
        content: Content,
    },
    /// List the active pads, the most recently changed first
    List(States),
    /// Search the titles and text of active and archived pads
    Find {
        /// Words that must all be there
        #[arg(required = true)]
        words: Vec<String>,
        #[command(flatten)]
        states: States,
    },
    /// Show a pad, or a part of it
    Read {
        /// The pad's id or title [default: the one that you are attached to]
        pad: Option<String>,
        /// Only its headings
        #[arg(long, conflicts_with_all = ["section", "tail", "raw"])]
        outline: bool,
        /// Only this section
        #[arg(long, value_name = "HEADING")]
        section: Option<String>,
        /// Only the last N lines
        #[arg(long, value_name = "N")]
        tail: Option<usize>,
        /// As it was at this revision
        #[arg(long, value_name = "N")]
        revision: Option<u32>,
        /// Print the text alone, byte for byte
        #[arg(long)]
        raw: bool,
    },
    /// Attach yourself to a pad, so that whoever meets your claims is pointed to it
    Use {
        /// The pad's id or title
        #[arg(required_unless_present = "none")]
        pad: Option<String>,
        /// Detach
        #[arg(long, conflicts_with = "pad")]
        none: bool,
    },
    /// Add text at the end. Appends never conflict, so they need no revision
    Append {
        /// The pad's id or title
        pad: String,
        // Agents pass these by analogy with the other writes, which is no reason to refuse their text.
        #[arg(long, hide = true)]
        revision: Option<u32>,
        #[arg(long, hide = true)]
        force: bool,
        #[command(flatten)]
        content: Content,
        /// At the end of this section
        #[arg(long, value_name = "HEADING")]
        section: Option<String>,
    },
    /// Replace all the text. Needs --revision
    Replace {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        content: Content,
    },
    /// Replace one section. Needs --revision, which may be old if the section has not changed since
    EditSection {
        #[command(flatten)]
        target: Target,
        /// The section's heading
        heading: Option<String>,
        #[command(flatten)]
        content: Content,
        /// Another way to give the heading
        #[arg(long, value_name = "HEADING")]
        section: Option<String>,
    },
    /// Give a pad another title
    Rename {
        #[command(flatten)]
        target: Target,
        /// The new title
        title: String,
    },
    /// Edit a pad in $VISUAL or $EDITOR. If it cannot be saved, the draft is kept
    Edit {
        /// The pad's id or title
        pad: String,
        /// Only this section, so that others can change the rest meanwhile
        #[arg(long, value_name = "HEADING")]
        section: Option<String>,
    },
    /// List a pad's revisions with their authors, newest first
    History {
        /// The pad's id or title
        pad: String,
        /// Show what each changed
        #[arg(long)]
        diff: bool,
        /// Only this revision, with what it changed
        #[arg(long, value_name = "N")]
        revision: Option<u32>,
    },
    /// Put a pad away. It can still be read and found
    Archive(PutAway),
    /// Bring a pad back from the archive
    Restore(Target),
    /// Put a pad in the trash
    Trash(PutAway),
    /// Bring a pad back from the trash
    Recover(Target),
}

#[derive(clap::Args)]
#[group(skip)]
struct Target {
    /// The pad's id or title
    pad: String,
    /// The revision that you read. Exit 3 and change nothing if the pad has changed since
    #[arg(long, value_name = "N")]
    revision: Option<u32>,
    /// Skip the revision guard
    #[arg(long)]
    force: bool,
}

#[derive(clap::Args)]
#[group(skip)]
struct Content {
    /// Markdown, or - for standard input
    #[arg(conflicts_with = "from", allow_hyphen_values = true, value_parser = not_a_flag)]
    text: Option<String>,
    /// Take the Markdown from this file, or with - from standard input
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
}

#[derive(clap::Args)]
#[group(skip)]
struct States {
    /// active, archived or trash
    #[arg(long, value_delimiter = ',')]
    state: Vec<PadState>,
    /// Pads in any state
    #[arg(long, conflicts_with = "state")]
    all: bool,
}

#[derive(clap::Args)]
struct PutAway {
    #[command(flatten)]
    target: Target,
    /// Go ahead although others are attached to it, and detach them
    #[arg(long)]
    steal: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        match self.command {
            Command::Create { title, content } => {
                let body = content.optional()?.unwrap_or_default();
                context.report_with_news(&context.run(CreatePad { title, body })?, Page::pad_written)
            }
            Command::List(states) => states.list(context, None),
            Command::Find { words, states } => states.list(context, Some(words.join(" "))),
            Command::Read { pad, outline, section, tail, revision, raw } => {
                let reading = context.run(ReadPad { pad, revision, part: Part { outline, section, tail } })?;
                if raw && !context.json {
                    print(reading.body.unwrap_or_default())
                } else {
                    context.report(&reading, Page::pad)
                }
            }
            Command::Use { pad, .. } => context.report_with_news(&context.run(UsePad { pad })?, Page::pad_used),
            Command::Append { pad, revision, force, content, section } => {
                Target { pad, revision, force }.write(context, Edit::Append { text: content.required()?, section })
            }
            Command::Replace { target, content } => target.write(context, Edit::Replace { body: content.required()? }),
            Command::EditSection { target, heading, content, section } => {
                let (section, content) = match (section, heading) {
                    (Some(section), None) | (None, Some(section)) => (section, content),
                    (Some(section), text) if content.text.is_none() && content.from.is_none() => {
                        (section, Content { text, from: None })
                    }
                    _ => return Err(Error::bad_input("Give one heading, and then the text or --from FILE.")),
                };
                target.write(context, Edit::Section { section, text: content.required()? })
            }
            Command::Rename { target, title } => target.write(context, Edit::Rename { title }),
            Command::Edit { pad, section } => editor::edit(context, pad, section),
            Command::History { pad, diff, revision } => {
                let limit = revision.map_or(context.limit(), |_| Some(1));
                let request = PadHistory { pad, from: revision, limit, diff: diff || revision.is_some() };
                context.report(&context.run(request)?, Page::pad_history)
            }
            Command::Archive(PutAway { target, steal }) => target.put(context, Transition::Archive, steal),
            Command::Restore(target) => target.put(context, Transition::Restore, false),
            Command::Trash(PutAway { target, steal }) => target.put(context, Transition::Trash, steal),
            Command::Recover(target) => target.put(context, Transition::Recover, false),
        }
    }
}

impl Target {
    fn write(self, context: &Context, edit: Edit) -> Result<Exit> {
        let request = WritePad { pad: self.pad, edit, guard: Guard::new(self.revision, self.force) };
        context.report_with_news(&context.run(request)?, Page::pad_written)
    }

    fn put(self, context: &Context, transition: Transition, steal: bool) -> Result<Exit> {
        let moved =
            context.run(MovePad { pad: self.pad, transition, guard: Guard::new(self.revision, self.force), steal })?;
        context.report_with_news(&moved, Page::pad_moved)?;
        Ok(Exit::contended_if(!moved.in_use_by.is_empty()))
    }
}

impl Content {
    fn optional(self) -> Result<Option<String>> {
        match self.text {
            Some(text) if text == "-" => read_markdown(Path::new("-")).map(Some),
            Some(text) => Ok(Some(text)),
            None => self.from.as_deref().map(read_markdown).transpose(),
        }
    }

    fn required(self) -> Result<String> {
        let missing =
            || Error::bad_input("No text was given.").hint("Give the text, --from FILE, or - for standard input.");
        self.optional()?.ok_or_else(missing)
    }
}

impl States {
    fn list(self, context: &Context, find: Option<String>) -> Result<Exit> {
        let states = if self.all { vec![PadState::Active, PadState::Archived, PadState::Trash] } else { self.state };
        context.report(&context.run(ListPads { states, find, limit: context.limit() })?, Page::pads)
    }
}

/// A list item starts with a hyphen, but a mistyped flag must not end up in the pad.
fn not_a_flag(text: &str) -> Result<String> {
    if text.starts_with('-') && text.trim_start_matches('-').starts_with(char::is_alphabetic) {
        return Err(Error::bad_input(format!("There is no flag {}.", crate::render::words::quoted(text))));
    }
    Ok(text.to_owned())
}

/// Saved with CRLF and a byte order mark, a full pad can take twice the room.
fn read_markdown(file: &Path) -> Result<String> {
    read_text(file, MAX_PAD_BYTES, MAX_PAD_BYTES + 3)
}
