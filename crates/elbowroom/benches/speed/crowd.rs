//! Many agents editing at once, with no pause between their calls.

use std::time::{Duration, Instant};

use serde_json::json;

use crate::report::{Report, figure};
use crate::scene::{Scene, source};
use crate::timing::{percentile, run};

const AGENTS: usize = 32;
const EDITS: usize = 50;
const FILES: usize = 5;

pub(crate) fn editing(scene: &Scene, report: &mut Report) {
    let path = |agent: usize, edit: usize| format!("src/app/crowd{agent}_{}.ts", edit % FILES);
    (0..AGENTS * FILES).for_each(|n| scene.write(&path(n / FILES, n), source(n, 20 << 10)));
    scene.sh("git add src/app && git commit -qm crowd && sync");
    scene.fire("claude", "crowd0", "UserPromptSubmit", json!({}));

    // A failure is shown only once while it is on record, so the record is what counts.
    let has_failed_open = || std::fs::remove_file(scene.store().join("hook-failure.json")).is_ok();
    let agent = |agent: usize| {
        let hook = |event, edit| {
            let sample = run(scene.hook("claude", &format!("crowd{agent}"), event, scene.edit(&path(agent, edit))));
            (sample.time, has_failed_open())
        };
        let edit = |edit| {
            let before = hook("PreToolUse", edit);
            scene.change_a_line(&path(agent, edit), 1000 + edit);
            [before, hook("PostToolUse", edit)]
        };
        (0..EDITS).flat_map(edit).collect::<Vec<_>>()
    };
    let start = Instant::now();
    let (times, failures): (Vec<Duration>, Vec<bool>) = std::thread::scope(|threads| {
        let agents: Vec<_> = (0..AGENTS).map(|n| threads.spawn(move || agent(n))).collect();
        agents.into_iter().flat_map(|agent| agent.join().unwrap()).unzip()
    });
    let (rate, failed) =
        (times.len() as f64 / start.elapsed().as_secs_f64(), failures.iter().filter(|it| **it).count());

    let about =
        format!("On the large store, each makes {EDITS} edits to files of 20 KB with no pause. No hook may fail open.");
    let columns = ["Hooks", "A second", "Median ms", "p99 ms", "Slowest ms", "Failed open", "Met"];
    report.table(&format!("{AGENTS} agents at once"), &about, &columns);
    let mut cells = vec![times.len().to_string(), figure(Some(rate))];
    cells.extend([50, 99, 100].map(|percent| figure(Some(percentile(&times, percent)))));
    cells.extend([failed.to_string(), report.verdict(if failed > 0 { &["failed open"] } else { &[] })]);
    report.row(&cells);
}
