//! Items, messages, news, `run` and the MCP server, through the real binary.

#[path = "../common/mod.rs"]
mod common;
mod import;
mod items;
mod mcp;
mod messages;
mod next;
mod races;
mod refusals;
mod run;
mod safety;

use common::Lab;

/// A repository whose board has these items: each is a key, and then any flags. The title is "Do KEY".
fn board(items: &[&str]) -> Lab {
    let lab = Lab::new();
    for item in items {
        let key = item.split(' ').next().unwrap();
        lab.run("planner", &format!("item add 'Do {key}' --key {item}")).exits(0);
    }
    lab.run("planner", "done").exits(0);
    lab
}

/// The keys that `item list` gives with these flags, joined by spaces.
#[track_caller]
fn keys(lab: &Lab, flags: &str) -> String {
    lab.elbow(&format!("item list --json {flags}")).exits(0).rows("items", &["key"]).join(" ")
}

#[track_caller]
fn item(lab: &Lab, key: &str) -> serde_json::Value {
    lab.elbow(&format!("item show {key} --json")).exits(0).json()
}

/// Starts a shell for each script, all at one instant, and waits for them.
fn together(lab: &Lab, scripts: impl IntoIterator<Item = String>) -> Vec<common::Ran> {
    let children = lab.start_together(scripts.into_iter());
    children.into_iter().map(|child| child.wait_with_output().unwrap().into()).collect()
}
