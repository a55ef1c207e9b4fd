//! Real processes, let loose at the same instant.

use std::collections::BTreeSet;

use crate::common::Lab;
use crate::{board, item, keys, together};

#[test]
fn exactly_one_of_64_wins_a_task_and_again_once_it_has_expired() {
    let lab = board(&["e1"]);
    for round in 0..2 {
        let ran = together(&lab, (0..64).map(|racer| format!("exec elbow claim e1 --session r{round}-{racer}")));
        assert!(ran.iter().all(|ran| ran.code <= 1), "{ran:#?}");
        assert_eq!((ran.iter().filter(|ran| ran.code == 0).count(), lab.claims().len()), (1, 1));
        lab.advance("2h");
    }
}

#[test]
fn a_status_change_and_notes_that_race_all_persist() {
    let lab = board(&["e1"]);
    let mut scripts: Vec<_> = (0..10).map(|n| format!("exec elbow item edit e1 --note n{n} --session r{n}")).collect();
    scripts.insert(5, "exec elbow item tick e1 --session A".to_owned());
    together(&lab, scripts).into_iter().for_each(|ran| drop(ran.exits(0)));
    let e1 = item(&lab, "e1");
    assert!(e1["status"] == "done" && e1["revision"] == 12 && e1["notes"].as_array().unwrap().len() == 10, "{e1}");
}

#[test]
fn a_hundred_items_added_at_once_from_four_worktrees_get_a_hundred_keys() {
    let lab = Lab::new();
    lab.sh("for n in 0 1 2 3; do git worktree add -q ../w$n; done");
    let scripts = (0..100).map(|n| format!("cd ../w{} && exec elbow item add Same --json --session r{n}", n % 4));
    let given: BTreeSet<String> = together(&lab, scripts)
        .into_iter()
        .map(|ran| ran.exits(0).json()["key"].as_str().unwrap().to_owned())
        .collect();
    assert_eq!(given.len(), 100);
    assert_eq!(keys(&lab, "").split(' ').map(str::to_owned).collect::<BTreeSet<_>>(), given);
}

/// 40 tasks, each after the one whose number is half its own.
pub(crate) fn tree_of_tasks() -> Lab {
    let lab = Lab::new();
    let task = |n: usize| {
        let after: Vec<_> =
            (n > 1).then(|| serde_json::json!({ "depends_on_id": format!("t{}", n / 2) })).into_iter().collect();
        serde_json::json!({ "id": format!("t{n}"), "title": "Task", "dependencies": after }).to_string() + "\n"
    };
    lab.write("plan.jsonl", (1..=40).map(task).collect::<String>());
    lab.run("planner", "item import plan.jsonl").exits(0);
    lab
}

/// Each line of `log` is the key of a task that was worked on.
#[track_caller]
pub(crate) fn assert_each_once_and_in_order(lab: &Lab) {
    let order: Vec<usize> = lab.read("log").lines().map(|key| key[1..].parse().unwrap()).collect();
    assert_eq!((order.len(), order.iter().collect::<BTreeSet<_>>().len()), (40, 40), "{order:?}");
    assert!(order.iter().enumerate().all(|(at, n)| *n == 1 || order[..at].contains(&(n / 2))), "{order:?}");
    assert_eq!(keys(lab, ""), "");
}

#[test]
fn eight_agents_that_loop_on_next_and_tick_do_each_task_once() {
    let lab = tree_of_tasks();
    let script = |agent| {
        format!(
            r#"export ELBOW_SESSION=a{agent}
            while reply=$(elbow claim --next --wait 1h); do
              key=$(echo "$reply" | sed -n 's/^Claimed \(t[0-9]*\) .*/\1/p')
              echo $key >> log
              elbow item tick $key --if-held > /dev/null || exit 9
            done
            echo "$reply""#
        )
    };
    together(&lab, (0..8).map(script)).into_iter().for_each(|ran| drop(ran.exits(0).says("drained")));
    assert_each_once_and_in_order(&lab);
}

#[test]
fn worktrees_that_want_a_port_or_a_migration_number_get_different_ones() {
    let lab = Lab::new();
    lab.sh("git worktree add -q ../w0 && git worktree add -q ../w1");
    let numbers = |flags: &str| -> Vec<u64> {
        let scripts = (0..8).map(|n| format!("cd ../w{} && exec elbow claim {flags} --json --session r{n}", n % 2));
        let ran = together(&lab, scripts).into_iter();
        ran.map(|ran| ran.exits(0).json()["number"].as_u64().unwrap()).collect::<BTreeSet<_>>().into_iter().collect()
    };
    assert_eq!(numbers("--resource port --from 3000"), (3000..3008).collect::<Vec<_>>());
    assert_eq!(numbers("--resource migration --from 42 --once"), (42..50).collect::<Vec<_>>());

    lab.run("A", "release --resource port:3002 --steal").exits(0);
    lab.run("A", "claim --resource port --from 3000").exits(0).says("Claimed resource port:3002");
    lab.advance("90d");
    lab.elbow("gc").exits(0);
    lab.run("A", "claim --resource port --from 3000").exits(0).says("port:3000");
    lab.run("A", "claim --resource migration --from 42 --once").exits(0).says("migration:50");
}
