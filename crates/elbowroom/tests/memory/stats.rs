//! `stats` counts what really happened.

use serde_json::{Value, json};

use crate::common::{Agent, Lab};

fn stats(lab: &Lab, flags: &str) -> Value {
    lab.elbow(&format!("stats --json {flags}")).exits(0).json()
}

#[test]
fn overlaps_stops_and_losses_are_counted_once_each() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    a.change("a", |text| text + "four\nfive\n").silent();
    a.edit("b").silent();
    b.edit("b").told("leased");
    b.edit("b");
    let call = Agent::bash("rm b");
    for _ in 0..2 {
        b.fire("PreToolUse", call.clone()).stopped("b");
    }
    b.insist("git restore a");
    a.elbow("restore a").exits(0);
    let counted = stats(&lab, "");
    assert_eq!(["sessions", "overlaps_told", "stops", "stops_repeated"].map(|name| &counted[name]), [2, 1, 2, 1]);
    assert_eq!([&counted["lost"], &counted["restored"]], [&json!({ "times": 1, "lines": 2 }); 2]);
    assert!(counted["store_bytes"].as_u64() > counted["version_bytes"].as_u64() && counted["version_bytes"] != 0);
    lab.elbow("stats").says("2, of which 1 repeated").says("1 time (2 lines)");

    lab.advance("2h");
    let lately = stats(&lab, "--since 1h");
    assert_eq!([&lately["stops"], &lately["context"]["hooks"]["replies"]], [0, 0]);
}

#[test]
fn an_item_waits_from_when_it_could_be_taken() {
    let lab = Lab::new();
    for (line, then) in [
        ("item add One --key e1", "1s"),
        ("item add Two --key e2 --after e1", "59s"),
        ("claim e1", "10m"),
        ("claim e1", "10m"),
        ("item tick e1", "2m"),
        ("claim --next", "10m"),
        ("item fail e2", "5m"),
        ("claim e2", "1s"),
    ] {
        lab.run("ada", line).exits(0);
        lab.advance(then);
    }
    assert_eq!(stats(&lab, "")["pickup"], json!({ "count": 3, "median_seconds": 120, "longest_seconds": 300 }));
    assert_eq!(stats(&lab, "--since 1m")["pickup"]["median_seconds"], 300);
}

#[test]
fn the_characters_counted_are_those_that_reached_a_model() {
    let lab = Lab::new();
    let a = lab.claude("A");
    a.edit("a").silent();
    assert!(!lab.dump().contains("context"));

    lab.run("ada", "fact add Ünïcode --path b").exits(0);
    let heard = a.announce("b").told("Ünïcode").text;
    let mut server = lab.mcp_as("bob");
    let replies = [server.call("fact", json!({})).exits(0), server.call("tick", json!({ "key": "none" })).exits(1)];
    server.close();
    let expected = json!({
        "hooks": { "replies": 1, "characters": heard.chars().count() },
        "mcp": { "replies": 2, "characters": replies.iter().map(|reply| reply.out.chars().count()).sum::<usize>() },
    });
    assert_eq!(stats(&lab, "")["context"], expected);
}
