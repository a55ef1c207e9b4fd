//! The shell reader's table of command lines, judged by the real hook with real sessions' work at stake.
#![cfg(target_os = "linux")]

use serde_json::json;

use crate::common::{Agent, Lab};

const SHELL_TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../elbowroom-shell/tests");

#[test]
fn every_harmful_line_is_stopped_and_no_harmless_one() {
    let lab = Lab::empty();
    let fixture = |step: &str| format!("cd .. && sh {SHELL_TESTS}/fixture.sh {step}");
    lab.sh(&format!(
        "cd .. && mv home/.gitconfig . && rmdir home repo && sh {SHELL_TESTS}/fixture.sh base && mv .gitconfig home"
    ));
    let (peer, me) = lab.pair();
    for (agent, step, named) in [
        (
            &peer,
            "peer",
            "touch README.md; git stash; touch src/peer.rs src/staged.rs 'docs/user guide.md' 'app/[id]/page.tsx' src/peer_new.rs notes/plan.md",
        ),
        (
            &me,
            "own",
            "touch src/mine.rs tests/mine_{test,staged,new}.rs tests/{old.orig,gone.rs} tmp/scratch.txt; make",
        ),
    ] {
        agent.around(Agent::call("Bash", json!({ "command": named })), || drop(lab.sh(&fixture(step))));
    }
    lab.claude("elsewhere").at("../wt").prompt();
    // With the leases gone, only uncommitted work can stop a call. `enforce` stops it every time it is asked.
    lab.advance("3m");
    let me = me.with_env("ELBOW_MODE", "enforce");

    let table = std::fs::read_to_string(format!("{SHELL_TESTS}/lines.txt")).unwrap();
    let cases: Vec<(&str, &str)> =
        table.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(' ')).collect();
    let is_misjudged = |(verdict, command): &&(&str, &str)| {
        let call = Agent::call("Bash", json!({ "command": command.trim_start().replace('⏎', "\n") }));
        let denied = me.fire("PreToolUse", call).denied;
        me.event("Interrupt");
        denied != (*verdict == "harm")
    };
    assert_eq!(cases.iter().filter(is_misjudged).collect::<Vec<_>>(), [&("", ""); 0]);
    assert!(
        cases.len() >= 300
            && cases.iter().filter(|case| case.0 == "harm" || case.0 == "unseen").count() * 2 <= cases.len()
    );
}
