//! The README's transcript is what agents really read.

use crate::common::Lab;

#[test]
fn the_transcript_is_true() {
    let readme = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../README.md")).unwrap();
    let (transcript, _) = readme.split_once("```text\n").unwrap().1.split_once("```").unwrap();
    let lab = Lab::new();
    let claude = lab.claude("3f9a2c71-0931-4595-81f6-5c6847eaefbb");
    let codex = lab.codex("01a2d6c7-2417-7340-af2c-8c7b8b17e0d4");

    let mut replayed = String::new();
    for step in transcript.lines().filter(|line| !line.starts_with(' ')) {
        let (client, action) = step.split_once(' ').unwrap();
        let agent = if client.starts_with("claude") { &claude } else { &codex };
        let (heard, ran) = match action.strip_prefix("edits ") {
            Some(path) => (agent.edit(path), None),
            None => agent.shell_with_result(action),
        };
        let printed = ran.map(|ran| ran.exits(0).out).unwrap_or_default();
        replayed += &format!("{step}\n");
        replayed.extend(heard.text.lines().chain(printed.lines()).map(|line| format!("    {line}\n")));
    }

    assert!(replayed == transcript, "The README should say:\n{replayed}");
    assert!(lab.read("src/auth/login.ts").contains("by 3f9a2c71"), "the work is back in the end");
}
