//! The `fact` and `pad` tools.

use serde_json::json;

use crate::common::{Lab, Server};
use crate::{text, with_pad};

#[test]
fn a_fact_goes_through_its_whole_life() {
    let lab = Lab::new();
    let mut server = lab.mcp_as("ada");
    server.call("fact", json!({ "text": "Old", "path": "src", "tags": ["db"], "pin": true })).exits(0);
    let id = lab.elbow("fact list --json").rows("facts", &["id"]).remove(0);
    server.call("fact", json!({ "id": id, "text": "New" })).exits(0).says("\"New\", pinned, about src, tagged db");
    server.call("fact", json!({ "id": id, "forget": "wrong", "text": "Lost" })).exits(1);
    server.call("fact", json!({ "id": id, "forget": "wrong" })).exits(0).says("undo: true");
    server.call("fact", json!({})).exits(0).says("No fact fits");
    server.call("fact", json!({ "id": id, "undo": true })).exits(0);
    server.call("fact", json!({ "find": "new", "path": "src/a.mjs" })).exits(0).says(&id);
}

#[test]
fn every_action_of_a_pad_works() {
    let lab = Lab::new();
    let mut server = lab.mcp_as("ada");
    for (mut arguments, expected) in [
        (json!({ "action": "create", "title": "Plan", "text": "# A\r\na\r\n# B\r\n" }), "revision 1"),
        (json!({ "action": "append", "text": "b" }), "revision 2"),
        (json!({ "action": "replace", "section": "A", "text": "new", "revision": 1 }), "Replaced section \"A\""),
        (json!({ "section": "A" }), "| new"),
        (json!({ "action": "read", "tail": 1 }), ".\n  | b"),
        (json!({ "action": "outline" }), "\"B\" at line 5"),
        (json!({ "action": "history", "revision": 3 }), "| +new"),
        (json!({ "action": "use" }), "Attached"),
        (json!({ "action": "list", "find": "new" }), "in use by ada"),
        (json!({ "action": "archive" }), "Archived"),
        (json!({ "action": "restore" }), "active again"),
        (json!({ "action": "trash" }), "in the trash"),
        (json!({ "action": "recover" }), "active again"),
        (json!({ "action": "replace", "text": "all", "revision": 3 }), "revision 4"),
        (json!({ "action": "rename", "title": "Other" }), "\"Other\": revision 5"),
    ] {
        arguments["id"] = "Plan".into();
        server.call("pad", arguments).exits(0).says(expected);
    }
}

#[test]
fn nothing_skips_the_revision_guard() {
    let lab = with_pad("one");
    lab.run("bob", "pad append Plan two").exits(0);
    let mut server = Server::start(&mut lab.elbow_command("mcp --json --session ada"), "tests");
    let stale = server.call("pad", json!({ "action": "replace", "id": "Plan", "text": "x", "revision": 1 })).exits(1);
    assert_eq!(stale.json()["error"]["current_revision"], 2);
    server.call("pad", json!({ "action": "replace", "id": "Plan", "text": "x" })).exits(1);
    server.call("pad", json!({ "action": "replace", "id": "Plan", "text": "x", "force": true })).exits(1);
    server.call("pad", json!({ "action": "replace", "id": "Plan", "revision": 2 })).exits(1).says("needs `text`");
    server.call("pad", json!({ "id": "Plan", "text": "x" })).exits(1).says("needs an action");
    assert_eq!(text(&lab, ""), "one\n\ntwo\n");
}
