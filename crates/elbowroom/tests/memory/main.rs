//! Facts, pads, `export`, `import` and `stats`, through the real binary.

#[path = "../common/mod.rs"]
mod common;
mod editor;
mod export;
mod facts;
mod markdown;
mod mcp;
mod pads;
mod stats;

use common::{Lab, Ran};

/// A repository with one pad, called Plan, which `ada` wrote.
fn with_pad(body: impl AsRef<[u8]>) -> Lab {
    let lab = Lab::new();
    feed(&lab, "ada", "pad create Plan -", body).exits(0);
    lab
}

/// Runs `elbow` as a named session, with something on standard input.
fn feed(lab: &Lab, session: &str, line: &str, input: impl AsRef<[u8]>) -> Ran {
    Ran::with_input(lab.elbow_command(line).env("ELBOW_SESSION", session), input)
}

/// The text that `pad read Plan` gives with these flags.
#[track_caller]
fn text(lab: &Lab, flags: &str) -> String {
    lab.elbow(&format!("pad read Plan --raw {flags}")).exits(0).out
}

/// Runs a command as `ada`, and returns the id in its reply.
#[track_caller]
fn id_from(lab: &Lab, line: &str) -> String {
    lab.run("ada", &format!("{line} --json")).exits(0).json()["id"].as_str().unwrap().to_owned()
}
