use std::io::IsTerminal;

use elbowroom_engine::change::{Change, Print, Restore, Wanted};
use elbowroom_engine::{Error, Result};
use serde::Serialize;

use super::context::print;
use super::{Context, Exit};
use crate::render::{Page, words};

/// Bring lost work back, merging it into the files as they are now
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("wanted").required(true).multiple(true))]
pub(super) struct Args {
    /// What was lost in these paths or quoted patterns
    #[arg(group = "wanted", value_name = "PATH")]
    paths: Vec<String>,
    /// These changes, as `elbow changes --all` numbers them
    #[arg(long, group = "wanted", value_delimiter = ',', num_args = 1.., conflicts_with_all = ["paths", "lost"])]
    id: Vec<i64>,
    /// All of your lost work, and what you removed of others'
    #[arg(long, group = "wanted")]
    lost: bool,
    /// Write nothing, and print the file as it was
    #[arg(long)]
    print: bool,
}

#[derive(Serialize)]
struct File<'a> {
    #[serde(flatten)]
    change: &'a Change,
    /// `None` unless it is UTF-8.
    content: Option<&'a str>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let wanted = match (self.paths.is_empty(), self.lost) {
            (false, _) => Wanted::Paths(self.paths),
            (_, true) => Wanted::Lost,
            _ => Wanted::Ids(self.id),
        };
        if self.print {
            return print_file(context, wanted);
        }
        let is_named = !matches!(wanted, Wanted::Lost);
        let restored = context.run(Restore { wanted })?;
        context.report_with_news(&restored, Page::restored)?;
        Ok(Exit::contended_if(!restored.conflicts.is_empty() || (is_named && restored.restored.is_empty())))
    }
}

fn print_file(context: &Context, wanted: Wanted) -> Result<Exit> {
    let printed = context.run(Print { wanted })?;
    match &printed.files[..] {
        files if context.json => {
            let files = files.iter().map(|(change, bytes)| File { change, content: str::from_utf8(bytes).ok() });
            context.report(&serde_json::json!({ "files": files.collect::<Vec<_>>() }), |_, _| ())
        }
        [] => Err(Error::bad_input("Nothing is lost there.").hint("`elbow changes --all` lists what is kept.")),
        [(_, bytes)] if std::io::stdout().is_terminal() => print(words::lines(&String::from_utf8_lossy(bytes))),
        [(_, bytes)] => print(bytes),
        _ => Err(Error::bad_input("--print shows one file at a time.").hint("Name one path, or one change with --id.")),
    }
}
