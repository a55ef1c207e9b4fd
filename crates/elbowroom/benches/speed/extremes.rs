//! The most that one hook may be asked to save, and how the store grows under many edits.

use serde_json::json;

use crate::filling;
use crate::report::{Report, figure};
use crate::scene::{Scene, bash, source};
use crate::timing::run;

const EDITS: usize = 1000;

pub(crate) fn all(report: &mut Report) {
    saving(report);
    growth(report);
}

fn saving(report: &mut Report) {
    let about =
        "One hook before `git clean -fd`, which must answer within its deadline. It says what it could not save.";
    report.table("Much to save at once", about, &["Not saved yet", "ms", "MB", "Met"]);
    let mut clean = |title: &str, scene: &Scene| {
        let sample = run(scene.hook("claude", "cleaner", "PreToolUse", bash("git clean -fd")));
        let verdict = report.verdict(if sample.has_failed_open() { &["failed open"] } else { &[] });
        let [time, memory] = [sample.time.as_secs_f64() * 1000.0, sample.megabytes].map(Some).map(figure);
        report.row(&[title, &time, &memory, &verdict]);
    };
    let dirty = Scene::new();
    filling::files(&dirty, 2000);
    clean("200 changed files of 5 KB", &dirty);
    for (title, files, size) in [
        ("20,000 untracked files of 1 KB", 20_000, 1 << 10),
        ("20,000 untracked files of 50 KB", 20_000, 50 << 10),
        ("An untracked file of 2 GB", 1, 2 << 30),
    ] {
        let (scene, text) = (Scene::new(), source(4, size.min(50 << 10)));
        for file in 0..files {
            let path = format!("src/app/junk{file}");
            scene.write(&path, format!("{file}\n{text}"));
            std::fs::File::options().write(true).open(scene.repo.join(path)).unwrap().set_len(size as u64).unwrap();
        }
        clean(title, &scene);
    }
}

fn growth(report: &mut Report) {
    report.table("The store's growth", "Each edit changes one line.", &[&format!("{EDITS} edits to"), "MB"]);
    for (title, has_turns) in [("A 50 KB file, in one turn", false), ("The same, each in a turn of its own", true)] {
        let scene = Scene::new();
        scene.write("edited.ts", source(0, 50 << 10));
        scene.sh("git add . && git commit -qm file");
        for edit in 1..=EDITS {
            if has_turns {
                scene.fire("claude", "editor", "Stop", json!({}));
            }
            scene.whole_edit("editor", "edited.ts", edit);
        }
        report.row(&[title, &figure(Some(scene.store_megabytes()))]);
    }
    let scene = Scene::new();
    scene.write("pad.md", source(0, 500 << 10));
    scene.ask("editor", "pad create Notes --from pad.md");
    for edit in 1..=EDITS {
        scene.change_a_line("pad.md", edit);
        scene.ask("editor", &format!("pad replace Notes --from pad.md --revision {edit}"));
    }
    report.row(&["A 500 KB pad", &figure(Some(scene.store_megabytes()))]);
}
