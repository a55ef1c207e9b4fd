//! `elbow`: the surfaces. They translate to and from the engine's requests, and hold no rules.
#![cfg_attr(not(test), no_main)]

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

use std::ffi::{CStr, OsStr, OsString, c_char, c_int};
use std::os::unix::ffi::OsStrExt;

/// Stands in for Rust's own start, which reads `/proc/self/maps` to find the stack and so costs a hook a thirtieth of its
/// time. The rest of what that does is done here.
#[expect(unsafe_code, reason = "this is the C entry point")]
#[cfg_attr(not(test), unsafe(no_mangle))]
extern "C" fn main(count: c_int, words: *const *const c_char) -> c_int {
    // SAFETY: the system passes `count` strings that last as long as the process, and the calls take no pointer but a literal.
    let arguments: Vec<OsString> = unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
        // A closed stream's number would go to the next file opened.
        for _ in (0..3).filter(|stream| libc::fcntl(*stream, libc::F_GETFD) == -1) {
            libc::open(c"/dev/null".as_ptr(), libc::O_RDWR);
        }
        (1..count as usize).map(|at| OsStr::from_bytes(CStr::from_ptr(*words.add(at)).to_bytes()).to_owned()).collect()
    };
    // Unlike a return from here, this flushes standard output.
    std::process::exit(std::panic::catch_unwind(|| run(&arguments)).unwrap_or(101).into())
}

fn run(arguments: &[OsString]) -> u8 {
    match arguments {
        [command, client, flag] if command == "hook" && flag == "--plugin" => plugin::hook(client),
        [command, name] if command == "hook" && name == "wake" => wake::listener::run(),
        // Hooks run around every tool call, so they skip the argument parser. They must also never exit 2.
        [command, rest @ ..] if command == "hook" && !rest.iter().any(|word| word == "--help" || word == "-h") => {
            hook::run(rest)
        }
        _ => cli::run(arguments),
    }
}
