//! Pads under many edits, and hooks among many facts.

use std::process::Command;

use crate::scene::Scene;
use crate::timing::{Case, compare};

fn elbow(scene: &Scene, arguments: &[&str]) -> Command {
    let mut command = scene.elbow(arguments);
    command.env("ELBOW_SESSION", "writer");
    command
}

fn run(scene: &Scene, arguments: &[&str]) -> Vec<u8> {
    let output = elbow(scene, arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn store_megabytes(scene: &Scene) -> f64 {
    let files = std::fs::read_dir(scene.repo.join(".git/elbow")).unwrap();
    files.map(|file| file.unwrap().metadata().unwrap().len()).sum::<u64>() as f64 / 1e6
}

/// The text is random letters, which compress far worse than prose.
pub(crate) fn pads() {
    let (scene, mut random) = (Scene::new(), fastrand::Rng::with_seed(1));
    let mut line = || (0..79).map(|_| random.alphanumeric()).chain(['\n']).collect::<String>();
    let heading = |n: usize| format!("## Part {}\n", n / 50);
    let mut lines: Vec<String> = (0..6400).map(|n| if n % 50 == 0 { heading(n) } else { line() }).collect();
    std::fs::write(scene.repo.join("pad.md"), lines.concat()).unwrap();
    run(&scene, &["pad", "create", "Notes", "--from", "pad.md"]);
    let (kilobytes, before) = (lines.concat().len() / 1000, store_megabytes(&scene));

    let replace = Case::new("elbow pad replace, one line changed", |round| {
        lines[round * 37 % 128 * 50 + 1 + round % 49] = line();
        std::fs::write(scene.repo.join("pad.md"), lines.concat()).unwrap();
        let revision = (round + 1).to_string();
        (elbow(&scene, &["pad", "replace", "Notes", "--from", "pad.md", "--revision", &revision]), String::new())
    });
    compare(&format!("Edits to a pad of {kilobytes} KB"), 1000, vec![replace.saying("Replaced")]);
    println!("The store grew by {:.1} MB.", store_megabytes(&scene) - before);

    let export = run(&scene, &["export"]);
    println!("Its export takes {:.1} MB.", export.len() as f64 / 1e6);
    let case = |line: &'static str, expected| {
        let (scene, words) = (&scene, line.split(' ').collect::<Vec<_>>());
        Case::new(format!("elbow {line}"), move |_| (elbow(scene, &words), String::new())).saying(expected)
    };
    let cases = vec![
        case("pad read Notes --outline", "Part 99"),
        case("pad read Notes --tail 5 --revision 1", "revision 1 "),
        case("pad history Notes --diff", "@@"),
        case("pad find part", "Notes"),
        case("pad append Notes more", "Appended"),
    ];
    compare("The same pad, with 1,000 revisions", 20, cases);
}

/// Of the 1,000 patterns, a fifth start with a wildcard or lie along the edited path, where no index can pass them by.
pub(crate) fn facts() {
    let (none, many) = (Scene::new(), Scene::new());
    for n in 0..1000 {
        let pattern = match n % 10 {
            0 => format!("**/generated{n}/*.json"),
            1 => format!("src/**/widget{n}*.ts"),
            _ => format!("packages/p{n}/**"),
        };
        run(&many, &["fact", "add", &format!("Rule {n} holds here."), "--path", &pattern]);
    }
    let edit = |scene: &Scene, session: &str, path: &str| {
        scene.hook("claude", session, "PreToolUse", scene.edit("claude", path))
    };
    let cases = vec![
        Case::new("elbow hook claude, no facts", |round| edit(&none, "me", &format!("src/app/f{round}.ts"))),
        Case::new("elbow hook claude, 1,000 facts", |round| edit(&many, "me", &format!("src/app/f{round}.ts"))),
        Case::new("elbow hook claude, 1,000 facts, told of one", |round| {
            edit(&many, "me", &format!("packages/p{}/f.ts", round / 8 * 10 + 2 + round % 8))
        })
        .saying("holds here"),
    ];
    compare("The pre-edit hook among facts", 600, cases);
}
