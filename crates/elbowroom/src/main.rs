//! `elbow`: the surfaces. They translate to and from the engine's requests, and hold no rules.

mod cli;
mod doctor;
mod environment;
mod helper;
mod hook;
mod install;
mod mcp;
mod plugin;
mod render;
mod server;
mod team;
mod wake;
mod web;

use std::ffi::OsString;
use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    match arguments.as_slice() {
        [command, client, flag] if command == "hook" && flag == "--plugin" => plugin::hook(client),
        [command, name] if command == "hook" && name == "wake" => wake::listener::run(),
        // Hooks run around every tool call, so they skip the argument parser. They must also never exit 2.
        [command, rest @ ..] if command == "hook" && !rest.iter().any(|word| word == "--help" || word == "-h") => {
            hook::run(rest)
        }
        _ => cli::run(&arguments),
    }
}
