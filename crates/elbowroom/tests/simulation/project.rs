//! The repository that the agents work on. Every line in it carries a number that no other line has.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use fastrand::Rng;

use crate::common::Lab;

pub(crate) const CHANGELOG: &str = "src/CHANGELOG.md";
const MODULES: usize = 24;
const FUNCTIONS: usize = 4;

/// How often each numbered line occurs.
pub(crate) type Lines = BTreeMap<usize, usize>;

/// Programs whose effects no hook can foresee.
const TOOLS: [(&str, &str); 4] = [
    ("check", "echo \"$1\" > deps.lock"),
    ("format", "sed -i \"s/ *= */$1=$1/\" src/*.js"),
    ("regenerate", "git show \"HEAD:$1\" > \"$1\""),
    ("resolve", "sed -i '/^<<<<<<< /d; /^=======$/d; /^>>>>>>> /d' src/* deps.lock; git reset -q"),
];

pub(crate) fn module(random: &mut Rng) -> String {
    format!("src/module{}.js", random.usize(..MODULES))
}

/// Commits the project, with lines from `new_line`.
pub(crate) fn create(mut new_line: impl FnMut() -> String) -> Lab {
    let lab = Lab::empty();
    for module in 0..MODULES {
        let function = |name| format!("function f{name}() {{\n{}\n{}\n}}\n\n", new_line(), new_line());
        lab.write(&format!("src/module{module}.js"), (0..FUNCTIONS).map(function).collect::<String>());
    }
    lab.write(CHANGELOG, "# Changes\n");
    lab.write("deps.lock", "0\n");
    for (name, script) in TOOLS {
        lab.write(&format!("tools/{name}"), format!("#!/bin/sh\n{script}\n"));
    }
    lab.sh("chmod +x tools/* && git init -q && git add . && git commit -qm start");
    lab
}

pub(crate) fn line(number: usize) -> String {
    let mut random = Rng::with_seed(number as u64);
    let mut word = || (0..6).map(|_| random.lowercase()).collect::<String>();
    format!("  {} = {}({}, line{number});", word(), word(), word())
}

pub(crate) fn lines_in(text: &str) -> Lines {
    let mut lines = Lines::new();
    for number in text.split(|c: char| !c.is_ascii_alphanumeric()).filter_map(|word| word.strip_prefix("line")) {
        if let Ok(number) = number.parse() {
            *lines.entry(number).or_default() += 1;
        }
    }
    lines
}

pub(crate) fn lines_on_disk(root: &Path) -> Lines {
    let files = fs::read_dir(root.join("src")).unwrap();
    lines_in(&files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect::<String>())
}

/// `text` with `lines` put in at `place`, which runs from 0 for the top to 1 for the end.
pub(crate) fn inserted(text: &str, lines: &[String], place: f32) -> String {
    let mut all: Vec<&str> = text.lines().collect();
    let at = (all.len() as f32 * place) as usize;
    all.splice(at..at, lines.iter().map(String::as_str));
    all.iter().map(|line| format!("{line}\n")).collect()
}
