//! Saving versions, reading commands and scanning.

use std::cell::RefCell;
use std::fs;

use serde_json::{Value, json};

use crate::scene::Scene;
use crate::timing::{Case, compare};

const ME: &str = "de3498a1-0931-4595-81f6-5c6847eaefbb";

/// Text that compresses about as well as source code does.
fn source(random: &mut fastrand::Rng, bytes: usize) -> Vec<String> {
    let words: Vec<String> =
        (0..300).map(|_| std::iter::repeat_with(|| random.lowercase()).take(7).collect()).collect();
    let mut word = || &words[random.usize(..words.len())];
    let line = |_| format!("    let {} = {}.{}({});\n", word(), word(), word(), word());
    (0..bytes / 45).map(line).collect()
}

fn bash(command: &str) -> Value {
    json!({ "tool_name": "Bash", "tool_input": { "command": command }, "tool_use_id": "call" })
}

/// A committed 50 KB file that one line at a time is changed in.
struct Subject<'a> {
    scene: &'a Scene,
    path: &'static str,
    lines: RefCell<Vec<String>>,
}

impl<'a> Subject<'a> {
    fn new(scene: &'a Scene, path: &'static str) -> Self {
        let lines = source(&mut fastrand::Rng::with_seed(1), 50 << 10);
        fs::write(scene.repo.join(path), lines.concat()).unwrap();
        scene.sh("git add . && git commit -qm file");
        Self { scene, path, lines: lines.into() }
    }

    fn announce_and_edit(&self, round: usize) {
        self.scene.fire("claude", ME, "PreToolUse", self.call());
        let (mut lines, mut random) = (self.lines.borrow_mut(), fastrand::Rng::with_seed(round as u64));
        let at = random.usize(..lines.len());
        lines[at] = source(&mut random, 45).remove(0);
        fs::write(self.scene.repo.join(self.path), lines.concat()).unwrap();
    }

    fn call(&self) -> Value {
        self.scene.edit("claude", self.path)
    }
}

pub(crate) fn hooks() {
    const ROUNDS: usize = 400;
    let scene = &crate::claims::crowded();
    let mut random = fastrand::Rng::with_seed(2);
    for round in 0..ROUNDS {
        for (name, size) in [("small", 5 << 10), ("large", 50 << 10)] {
            fs::write(scene.repo.join(format!("src/app/{name}{round}.ts")), source(&mut random, size).concat())
                .unwrap();
        }
    }
    let (known, edited) = (Subject::new(scene, "src/app/known.ts"), Subject::new(scene, "src/app/edited.ts"));
    scene.fire("claude", ME, "UserPromptSubmit", json!({}));
    known.announce_and_edit(0);
    scene.fire("claude", ME, "PostToolUse", known.call());

    let hook = |event, fields| scene.hook("claude", ME, event, fields);
    let first = |name: &'static str| {
        move |round| hook("PreToolUse", scene.edit("claude", &format!("src/app/{name}{round}.ts")))
    };
    let read = json!({ "tool_name": "Read", "tool_input": { "file_path": scene.repo.join(known.path) } });
    let looking = "git log --oneline | head -5 && rg -n 'fn main' src; sed -n 1,40p README";
    let cases = vec![
        Case::new("before an edit: 50 KB file, saved already", |_| hook("PreToolUse", known.call())),
        Case::new("before an edit: 5 KB file, saved now", first("small")),
        Case::new("before an edit: 50 KB file, saved now", first("large")),
        Case::new("after an edit: 50 KB file", |round| {
            edited.announce_and_edit(round);
            hook("PostToolUse", edited.call())
        }),
        Case::new("after a read", |_| hook("PostToolUse", read.clone())),
        Case::new("before a read-only command", |_| hook("PreToolUse", bash(looking))),
        Case::new("after a read-only command", |_| hook("PostToolUse", bash(looking))),
    ];
    compare("Hooks that save and read, among 10,000 claims", ROUNDS, cases);
}

fn repository(files: usize) -> Scene {
    let scene = Scene::new();
    let mut random = fastrand::Rng::with_seed(3);
    for file in 0..files {
        let folder = scene.repo.join(format!("src/m{}/p{}", file % 40, file / 1000));
        fs::create_dir_all(&folder).unwrap();
        let text = if file < 200 { source(&mut random, 5 << 10).concat() } else { format!("file {file}\n") };
        fs::write(folder.join(format!("f{file}.ts")), text).unwrap();
    }
    // Git rereads files that are as young as its index, which is not how a repository usually is.
    scene.sh("find src -type f -exec touch -t 202001010000 {} + && git add . && git commit -qm files");
    scene
}

pub(crate) fn scans() {
    for (files, rounds) in [(2000, 200), (50_000, 60)] {
        let scene = &repository(files);
        scene.fire("claude", ME, "PreToolUse", bash("make"));
        let dirty = |file: usize| scene.repo.join(format!("src/m{}/p0/f{file}.ts", file % 40));
        let append =
            |file| fs::write(dirty(file), fs::read_to_string(dirty(file)).unwrap() + "one more line\n").unwrap();
        (0..200).for_each(append);
        let hook = |event, command| scene.hook("claude", ME, event, bash(command));
        compare(
            &format!("First scan of 200 dirty files in {files}"),
            1,
            vec![Case::new("after a script", |_| hook("PostToolUse", "make"))],
        );

        let status = |_| {
            let mut git = scene.command("git");
            git.args(["--no-optional-locks", "status", "--porcelain"]);
            (git, String::new())
        };
        let cases = vec![
            Case::new("git status", status).saying("f199.ts"),
            Case::new("a hook with no scan", |_| hook("PreToolUse", "ls")),
            Case::new("a hook with a scan", |_| hook("PreToolUse", "make")),
        ];
        let [git, plain, scan] = compare(&format!("Scan of {files} files, 200 dirty"), rounds, cases)[..] else {
            unreachable!()
        };
        println!("scan, less one hook, over git status: {:.2}", (scan - plain) / git);

        let command =
            |line: &'static str| move |_| (scene.elbow(line.split(' ').chain(["--session", ME])), String::new());
        let changed = |line: &'static str| {
            move |round| {
                let path = format!("src/m0/p0/f{}.ts", 40 * (round % 5));
                scene.fire("claude", ME, "PreToolUse", scene.edit("claude", &path));
                append(40 * (round % 5));
                scene.fire("claude", ME, "PostToolUse", scene.edit("claude", &path));
                command(line)(round)
            }
        };
        let cases = vec![
            Case::new("elbow changes", command("changes")).saying("uncommitted"),
            Case::new("elbow commit, one file", changed("commit -m one")).saying("Committed"),
            Case::new("elbow undo, one folder", changed("undo src/m0")).saying("Took back"),
        ];
        compare(&format!("Commands in {files} files"), 10, cases);
    }
}

pub(crate) fn growth() {
    for turns in [false, true] {
        let scene = Scene::new();
        let subject = Subject::new(&scene, "src/app/edited.ts");
        for round in 0..1000 {
            if turns {
                scene.fire("claude", ME, "Stop", json!({}));
            }
            subject.announce_and_edit(round);
            scene.fire("claude", ME, "PostToolUse", subject.call());
        }
        let bytes: u64 = fs::read_dir(scene.repo.join(".git/elbow"))
            .unwrap()
            .map(|entry| entry.unwrap().metadata().unwrap().len())
            .sum();
        let spread = if turns { "each in a turn of its own" } else { "in one turn" };
        println!("1,000 edits to a 50 KB file, {spread}: the store takes {:.1} MB", bytes as f64 / 1e6);
    }
}

pub(crate) fn extremes() {
    let mut random = fastrand::Rng::with_seed(4);
    for (title, files, size) in [
        ("20,000 untracked files of 1 KB", 20_000, 1 << 10),
        ("20,000 untracked files of 50 KB", 20_000, 50 << 10),
        ("A 2 GB file", 1, 2 << 30),
    ] {
        let scene = &Scene::new();
        let text = source(&mut random, size.min(50 << 10)).concat();
        for file in 0..files {
            let path = scene.repo.join(format!("src/app/junk{file}"));
            fs::write(&path, format!("{file}\n{text}")).unwrap();
            fs::File::options().write(true).open(path).unwrap().set_len(size as u64).unwrap();
        }
        for (name, command) in
            [("first scan, before `git clean -fd`", "git clean -fd"), ("second scan", "make"), ("third scan", "make")]
        {
            let case = Case::new(name, |_| scene.hook("claude", ME, "PreToolUse", bash(command))).shown();
            compare(title, 1, vec![case]);
        }
    }
}
