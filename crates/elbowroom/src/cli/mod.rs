//! The command line: a file for each command.

mod activity;
mod adopt;
mod board;
mod changes;
mod check;
mod claim;
mod commit;
mod completions;
mod config;
mod context;
mod deinit;
mod doctor;
mod done;
mod exchange;
mod export;
mod fact;
mod gc;
mod git_hook;
mod import;
mod init;
mod input;
mod integrity;
mod intent;
mod item;
mod join;
mod leave;
mod log;
#[cfg(test)]
mod manual;
mod mcp;
mod message;
mod news;
mod owners;
mod pad;
mod patience;
mod preflight;
mod release;
mod restore;
mod run;
mod server;
mod stats;
mod status;
mod subjects;
mod undo;
mod usage;
mod watch;

use std::ffi::OsString;

use clap::{Parser, Subcommand};
use context::{Context, Exit};
use elbowroom_engine::Result;

/// Lets several coding agents share one repository without overwriting each other.
#[derive(Parser)]
#[command(name = "elbow", version, args_override_self = true, after_help = EXIT_CODES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten, next_help_heading = "Options for every command")]
    globals: Globals,
}

const EXIT_CODES: &str = "Exit codes: 0 done or clear; 1 contention or findings; 2 bad input; 3 revision conflict; 4 store or server trouble.";

#[derive(clap::Args, Default)]
struct Globals {
    /// Act as this session [default: ELBOW_SESSION, the agent's conversation, or the terminal]
    #[arg(long, global = true, value_name = "NAME")]
    session: Option<String>,
    /// Print one JSON object
    #[arg(long, global = true)]
    json: bool,
    /// Do not cut long lists short
    #[arg(long, global = true)]
    full: bool,
}

#[derive(Subcommand)]
enum Command {
    Status(status::Args),
    Watch(watch::Args),
    Board(board::Args),
    Intent(intent::Args),
    Claim(claim::Args),
    #[command(visible_alias = "unclaim")]
    Release(release::Args),
    Run(run::Args),
    Item(item::Args),
    Message(message::Args),
    News(news::Args),
    Fact(fact::Args),
    Pad(pad::Args),
    Check(check::Args),
    Preflight(preflight::Args),
    Changes(changes::Args),
    Commit(commit::Args),
    Restore(restore::Args),
    Undo(undo::Args),
    Adopt(adopt::Args),
    Done(done::Args),
    Owners(owners::Args),
    Activity(activity::Args),
    Stats(stats::Args),
    Log(log::Args),
    Config(config::Args),
    Integrity(integrity::Args),
    Gc(gc::Args),
    Export(export::Args),
    Import(import::Args),
    Join(join::Args),
    Leave(leave::Args),
    Server(server::Args),
    #[command(hide = true)]
    Exchange(exchange::Args),
    Init(init::Args),
    Deinit(deinit::Args),
    Doctor(doctor::Args),
    GitHook(git_hook::Args),
    Completions(completions::Args),
    Mcp(mcp::Args),
    /// Answer a client's hook: read its payload on standard input. Always exits 0
    Hook {
        /// claude, codex, gemini, opencode, cursor or copilot
        client: OsString,
    },
}

pub(crate) fn run(arguments: &[OsString]) -> u8 {
    let words: Vec<String> = arguments.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    let json = words.iter().take_while(|word| *word != "--").any(|word| word == "--json");
    let outcome = match Cli::try_parse_from([OsString::from("elbow")].iter().chain(arguments)) {
        Ok(cli) => Context::new(cli.globals, words)
            .and_then(|context| cli.command.run(&context).inspect(|_| context.mention_missed())),
        Err(error) => usage::explain(&error, &words),
    };
    outcome.unwrap_or_else(|error| context::report_error(error, json)).into()
}

impl Command {
    fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Status(args) => args.run(context),
            Self::Watch(args) => args.run(context),
            Self::Board(args) => args.run(context),
            Self::Intent(args) => args.run(context),
            Self::Claim(args) => args.run(context),
            Self::Release(args) => args.run(context),
            Self::Run(args) => args.run(context),
            Self::Item(args) => args.run(context),
            Self::Message(args) => args.run(context),
            Self::News(args) => args.run(context),
            Self::Mcp(args) => args.run(context),
            Self::Fact(args) => args.run(context),
            Self::Pad(args) => args.run(context),
            Self::Stats(args) => args.run(context),
            Self::Export(args) => args.run(context),
            Self::Import(args) => args.run(context),
            Self::Check(args) => args.run(context),
            Self::Preflight(args) => args.run(context),
            Self::Changes(args) => args.run(context),
            Self::Commit(args) => args.run(context),
            Self::Restore(args) => args.run(context),
            Self::Undo(args) => args.run(context),
            Self::Adopt(args) => args.run(context),
            Self::Done(args) => args.run(context),
            Self::Owners(args) => args.run(context),
            Self::Activity(args) => args.run(context),
            Self::Log(args) => args.run(context),
            Self::Completions(args) => args.run(),
            Self::Config(args) => args.run(context),
            Self::Integrity(args) => args.run(context),
            Self::Gc(args) => args.run(context),
            Self::Join(args) => args.run(context),
            Self::Leave(args) => args.run(context),
            Self::Server(args) => args.run(context),
            Self::Exchange(args) => args.run(context),
            Self::Init(args) => args.run(context),
            Self::Deinit(args) => args.run(context),
            Self::Doctor(args) => args.run(context),
            Self::GitHook(args) => args.run(context),
            Self::Hook { client } => crate::hook::run(&[client]),
        }
    }
}
