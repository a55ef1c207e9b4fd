//! Turning a command line that did not parse into an error with a way on.

use clap::CommandFactory;
use clap::error::{ContextKind, ErrorKind};
use elbowroom_engine::{Error, Result};

use super::Cli;
use super::context::{Exit, print};
use crate::render::words::shell_word;

/// Flags that agents invent for what is really a plain argument.
const INVENTED: [&str; 8] = ["--id", "--key", "--item", "--path", "--paths", "--pattern", "--area", "--text"];
const MAX_SHOWN: usize = 400;

pub(super) fn explain(error: &clap::Error, words: &[String]) -> Result<Exit> {
    let text = error.render().to_string();
    match error.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => return print(&text),
        ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand if words.is_empty() => return print(&text),
        _ => {}
    }
    let mut root = Cli::command();
    root.build();
    let command = words.iter().fold(&root, |command, word| command.find_subcommand(word).unwrap_or(command));
    let name = command.get_bin_name().unwrap_or("elbow");
    let see_help = format!("See `{name} --help`.");

    if matches!(error.kind(), ErrorKind::MissingSubcommand | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand) {
        let offered = command.get_subcommands().filter(|sub| !sub.is_hide_set() && sub.get_name() != "help");
        let offered: Vec<&str> = offered.map(clap::Command::get_name).collect();
        let cause = format!("`{name}` needs a command: {}.", offered.join(", "));
        return Err(Error::bad_input(cause).hint(see_help));
    }
    let unknown = error.get(ContextKind::InvalidArg).map(ToString::to_string);
    if let Some(flag) = unknown.filter(|flag| error.kind() == ErrorKind::UnknownArgument && flag.starts_with('-')) {
        let flags: Vec<String> =
            command.get_arguments().filter_map(|arg| Some(format!("--{}", arg.get_long()?))).collect();
        let error = Error::bad_input(format!("`{name}` has no flag {}. It accepts {}.", cut(&flag), flags.join(", ")));
        if !INVENTED.contains(&&*flag) {
            return Err(error);
        }
        let kept = words.iter().filter(|word| **word != flag);
        let meant: Vec<String> =
            kept.map(|word| shell_word(word.strip_prefix(&format!("{flag}=")).unwrap_or(word))).collect();
        return Err(error.hint(format!("You meant: elbow {}", cut(&meant.join(" ")))));
    }
    let cause = match std::error::Error::source(error).zip(error.get(ContextKind::InvalidArg)) {
        Some((cause, argument)) => format!("{argument}: {cause}"),
        None => {
            let paragraphs = text.trim_start_matches("error: ").split("\n\n");
            let said = paragraphs.take_while(|text| !text.starts_with("Usage:") && !text.starts_with("For more"));
            said.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
        }
    };
    Err(Error::bad_input(cut(&cause)).hint(see_help))
}

fn cut(text: &str) -> String {
    elbowroom_engine::text::cut(text, MAX_SHOWN)
}
