//! Two servers, four clones, one winner.

use std::collections::BTreeSet;

use crate::common::{Lab, Ran, Team, TeamServer};

fn four() -> (Team, [TeamServer; 2], Vec<Lab>) {
    let team = Team::new();
    let servers = [team.serve(), team.serve()];
    let member = |(at, person)| team.member(person, &servers[at % 2]);
    let clones = ["alice", "bob", "carol", "alice"].into_iter().enumerate().map(member).collect();
    (team, servers, clones)
}

/// Three sessions in each clone run a script at once. Every clone has sessions of the same names.
fn race(clones: &[Lab], script: &str) -> Vec<Ran> {
    let scripts = || (0..3).map(|n| format!("export ELBOW_SESSION=w{n}; {script}"));
    let children: Vec<_> = clones.iter().flat_map(|lab| lab.start_together(scripts())).collect();
    children.into_iter().map(|child| child.wait_with_output().unwrap().into()).collect()
}

fn codes(runs: &[Ran]) -> Vec<i32> {
    let mut codes: Vec<i32> = runs.iter().map(|ran| ran.code).collect();
    codes.sort_unstable();
    codes
}

#[test]
fn one_claimant_wins_and_again_once_that_has_expired() {
    let (team, servers, clones) = four();
    clones[0].run("a", "item add Task --key task").exits(0);
    for round in 0..2 {
        for subject in ["task", "--repo", "--resource deploy --team"] {
            let runs = race(&clones, &format!("elbow claim {subject} --ttl 1m"));
            assert_eq!(codes(&runs), [vec![0], vec![1; 11]].concat(), "{subject}, round {round}: {runs:#?}");
        }
        team.advance("61s", &servers[0], &clones.iter().collect::<Vec<_>>());
        team.restart(&servers[1]);
    }
}

#[test]
fn each_task_is_done_once_and_each_number_issued_once() {
    let (_team, _servers, clones) = four();
    let plan: String = (0..30).map(|n| format!("- [ ] Task {n}\n")).collect();
    Ran::with_input(&mut clones[0].elbow_command("item import - --session a"), plan).exits(0);
    let runs = race(&clones, "elbow run --next --loop --wait 1m -- sh -c 'echo did $ELBOW_ITEM'");
    assert_eq!(codes(&runs), [0; 12], "{runs:#?}");
    let done: Vec<&str> = runs.iter().flat_map(|ran| ran.out.lines()).filter(|line| line.starts_with("did")).collect();
    assert_eq!((done.len(), done.iter().collect::<BTreeSet<_>>().len()), (30, 30));

    let numbers = |flags: &str| -> BTreeSet<u64> {
        let runs = race(&clones, &format!("elbow claim --json --resource {flags}"));
        runs.iter().map(|ran| ran.json()["number"].as_u64().unwrap()).collect()
    };
    assert_eq!(numbers("migration --from 1 --once --team"), (1..=12).collect());
    assert_eq!(numbers("port --from 3000"), (3000..3003).collect(), "each machine has its own ports");
}

#[test]
fn writes_at_once_all_stand_and_one_revision_has_one_successor() {
    let (_team, _servers, clones) = four();
    clones[0].run("a", "pad create Log --from a").exits(0);
    assert_eq!(codes(&race(&clones, "elbow item add Same && echo line | elbow pad append Log --from -")), [0; 12]);
    assert_eq!(crate::titles(&clones[1]).len(), 12);
    assert_eq!(clones[2].elbow("pad read Log --json").json()["body"].as_str().unwrap().matches("line").count(), 12);
    let runs = race(&clones, "echo $$ | elbow pad replace Log --from - --revision 13");
    assert_eq!(codes(&runs), [vec![0], vec![3; 11]].concat());
}

#[test]
fn a_skewed_clock_changes_no_expiry() {
    for (is_ahead, skew) in [(true, "3h"), (false, "3h"), (true, "400d")] {
        let (team, server, alice, bob) = crate::pair();
        let skew = skew.parse().unwrap();
        alice.set_clock(if is_ahead { alice.now() + skew } else { alice.now() - skew });
        for key in ["hers", "his", "hooked"] {
            bob.run("b", &format!("item add {key} --key {key}")).exits(0);
        }
        alice.run("a", "claim hers docs/** --ttl 10m").exits(0);
        bob.run("b", "claim his src/** --ttl 10m").exits(0);
        let (url, mut tools) = (&server.url, alice.mcp_as("m"));
        tools.call("claim", serde_json::json!({ "key": "hooked" })).exits(0);
        drop(tools);

        let is_held = |lab: &Lab, key: &str| !lab.elbow(&format!("item show {key} --json")).json()["holder"].is_null();
        let overlaps = |lab: &Lab, path: &str| lab.elbow(&format!("check {path} --json")).rows("overlaps", &["name"]);
        team.advance("9m", &server, &[&alice, &bob]);
        bob.run("b", "claim hers").exits(1);
        alice.run("a", "claim his").exits(1);
        assert_eq!([overlaps(&bob, "docs/x"), overlaps(&alice, "src/x")], [["a@alice"], ["b@bob"]], "{url}");
        team.advance("2m", &server, &[&alice, &bob]);
        assert!(overlaps(&bob, "docs/x").is_empty() && overlaps(&alice, "src/x").is_empty());
        assert_eq!([is_held(&bob, "hers"), is_held(&alice, "his"), is_held(&bob, "hooked")], [false, false, true]);
        team.advance("20m", &server, &[&alice, &bob]);
        assert!(!is_held(&alice, "hooked"), "its session has gone quiet");
    }
}
