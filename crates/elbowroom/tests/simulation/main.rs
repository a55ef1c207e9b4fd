//! Does it help? Scripted agents work through a plan in one checkout, and make the mistakes that real ones make.
//!
//! The hooks, git and the files are real. The clock and the order of events come from a seed.

mod call;
#[path = "../common/mod.rs"]
mod common;
mod oracle;
mod project;
mod run;
mod script;
mod worker;

use run::{Setup, Tally};

const MODES: [Option<&str>; 4] = [None, Some("warn"), Some("guard"), Some("enforce")];

fn short(mode: Option<&'static str>, agents: usize) -> Tally {
    Setup { mode, agents, tasks: 20, seed: 1 }.run()
}

#[test]
fn in_the_default_mode_no_line_is_lost_no_task_done_twice_and_no_stop_false() {
    let tally = short(Some("guard"), 8);
    assert!(tally.stops > 0 && tally.recoveries > 0, "nothing went wrong, so nothing was shown: {tally:#?}");
    let Tally { lost_for_good, done_twice, left_undone, false_stops, failed_hooks, .. } = tally;
    assert_eq!([lost_for_good, done_twice, left_undone, false_stops, failed_hooks], [0; 5], "{tally:#?}");
}

#[test]
fn without_the_product_the_oracle_sees_each_kind_of_harm() {
    let tally = short(None, 8);
    assert!(tally.lost_for_good > 0 && tally.foreign_committed > 0 && tally.done_twice > 0, "{tally:#?}");
}

#[test]
fn the_oracle_counts_a_denied_edit_that_would_have_harmed_nothing() {
    let tally = Setup { mode: Some("enforce"), agents: 8, tasks: 8, seed: 1 }.run();
    assert!(tally.false_stops > 0 && tally.lost_for_good == 0, "{tally:#?}");
}

/// `AGENTS`, `MODE`, `FIRST_SEED` and `SEEDS` choose other rows. `TRACE=1` prints every call, and
/// `KEEP=FOLDER` saves the repository at each false stop and at the end.
#[test]
#[ignore = "prints the table in docs/testing.md, which takes minutes"]
fn table() {
    let setting = |name| std::env::var(name).ok();
    let number = |name| setting(name).map(|text| text.parse::<usize>().unwrap());
    let first = number("FIRST_SEED").unwrap_or(1);
    println!("{}", Tally::HEADING);
    for agents in number("AGENTS").map_or(vec![2, 8, 32], |agents| vec![agents]) {
        for mode in MODES {
            let name = mode.unwrap_or("off");
            if setting("MODE").is_none_or(|wanted| wanted == name) {
                let seeds = first..first + number("SEEDS").unwrap_or(1);
                let total: Tally = seeds.map(|seed| Setup { mode, agents, tasks: 96, seed: seed as u64 }.run()).sum();
                println!("| {agents} | {name} | {total} |");
            }
        }
    }
}
