//! With more active sessions than are counted, short lists stay true and say that they go on.

use elbowroom_engine::session::CROWD;

use crate::common::{Lab, Standin};

/// Each session holds the item of its own number, and the first has the process `client`.
fn crowded(client: &Standin) -> Lab {
    let lab = Lab::new();
    let beads = (0..CROWD + 30).map(|n| format!("{{\"id\":\"t{n:03}\",\"title\":\"Task\",\"status\":\"open\"}}\n"));
    lab.write("../plan.jsonl", beads.collect::<String>());
    lab.run("s0", "item import ../plan.jsonl").exits(0);
    lab.run("s0", &format!("claim --next --pid {}", client.pid())).says("t000");
    for n in 1..CROWD {
        lab.run(&format!("s{n}"), "claim --next").says(&format!("t{n:03}"));
    }
    lab
}

#[test]
fn counts_are_exact_up_to_a_crowd_and_left_out_beyond_it() {
    let client = Standin::start();
    let lab = crowded(&client);
    let status = lab.elbow("status").says("100 sessions, 100 live claims").says("30 ready, 100 claimed, 0 waiting");
    assert_eq!(status.out.matches("… and 80 more").count(), 2);
    lab.elbow("item list --status ready").says("t100").says("… and 10 more");

    lab.advance("1s");
    lab.run("last", "claim --repo").exits(0);
    let status = lab.elbow("status").says("Over 100 sessions").says("130 ready or claimed").says("Sessions\n  last");
    assert_eq!(status.out.matches("… and more").count(), 2);
    for (list, first) in
        [("owners", "repo"), ("item list --status ready", "t100"), ("item list --status claimed", "t000")]
    {
        let (short, whole) = (lab.elbow(list).says("… and more").out, lab.elbow(&format!("{list} --full")).out);
        let start = |list: &str| list.lines().take(20).flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
        assert!(short.trim_start().starts_with(first) && start(&short) == start(&whole), "{short}");
    }
    lab.run("last", "item edit t099 --priority 0").exits(0);
    assert!(lab.elbow("item list --status claimed").out.trim_start().starts_with("t099"));
    lab.elbow("status --full").says("101 sessions, 101 live claims");
    assert_eq!(lab.elbow("status --json").json()["board"]["claimed"], 100);

    drop(client);
    assert!(!lab.elbow("owners").out.contains("t000"));
    assert!(lab.elbow("item list --status ready").out.trim_start().starts_with("t000"));

    // With little left to list, nothing is said to be left out.
    lab.run("last", "item edit t099 --list mine").exits(0);
    assert_eq!(lab.elbow("item list --status claimed --list mine").says("t099").out.lines().count(), 1);
    assert_eq!(lab.elbow("item list --status ready --list mine").out, "No item matches.\n");
}

#[test]
fn the_latest_sessions_are_found_behind_any_number_of_dead_ones() {
    let (client, doomed) = (Standin::start(), Standin::start());
    let lab = crowded(&client);
    lab.advance("1s");
    lab.run("last", "claim --repo").exits(0);
    lab.advance("1s");
    for n in 0..50 {
        lab.claude(&format!("dead{n}")).with_env("CLAUDE_PID", doomed.pid()).prompt();
    }
    drop(doomed);
    let status = lab.elbow("status").says("Sessions\n  last").out;
    let listed = status.lines().skip_while(|line| *line != "Sessions").take_while(|line| !line.is_empty());
    assert_eq!(listed.filter(|line| line.contains("active")).count(), 20, "{status}");
}
