//! The command line, but for what asks git.

use crate::filling::{held_folder, item, peer};
use crate::limit::Limit;
use crate::scene::{Scene, bash};
use crate::timing::{Case, Timed, compare};

pub(crate) const ROUNDS: usize = 30;

/// A command in a session of its own. `N` in the line stands for the round, and `KEY` for an item that is that round's.
pub(crate) fn command<'a>(scene: &'a Scene, line: &str, says: &'static str) -> Case<'a> {
    prepared(scene, &[], line, says)
}

/// The same, after some commands of that session that are not timed.
pub(crate) fn prepared<'a>(scene: &'a Scene, before: &'a [&str], line: &str, says: &'static str) -> Case<'a> {
    let session: String = line.chars().filter(char::is_ascii_lowercase).take(40).collect();
    let (name, line) = (format!("`{line}`"), line.to_owned());
    let prepare = move |round: usize| {
        let filled =
            |line: &str| line.replace("KEY", &format!("{session}-{round}")).replace("/N", &format!("/{round}"));
        before.iter().for_each(|line| drop(scene.ask(&session, &filled(line))));
        scene.typed(&session, &filled(&line))
    };
    Case::new(name, prepare).saying(says)
}

pub(crate) fn everyday(scene: &Scene) -> Vec<Timed> {
    const TASK: &str = "item add Task --key KEY --priority 9 --list later";
    const QUESTION: &str = "item add Which --key KEY --kind question";
    let (plain, after) =
        (|line: &str, says| command(scene, line, says), |before, line, says| prepared(scene, before, line, says));
    let by_pad = |line: &'static str, says| {
        let create = move |round| drop(scene.ask("writer", &format!("pad create '{line}{round}' --from ../pad.md")));
        let typed = move |round| scene.typed("writer", &line.replace("PAD", &format!("'{line}{round}'")));
        Case::new(format!("`{line}`"), typed).after(create).saying(says)
    };
    let forget = |_| {
        let added: serde_json::Value = scene.ask("writer", "fact add Wrong --json").parse().unwrap();
        scene.typed("writer", &format!("fact forget {} --reason wrong", added["id"]))
    };
    // It names no session, and is known by the hook before it.
    let by_agent = |round: usize| {
        let line = format!("claim --file src/app/agent{round}.ts");
        scene.fire("claude", "agent", "PreToolUse", bash(&format!("elbow {line}")));
        let mut command = scene.elbow(line.split(' '));
        command.env("CLAUDE_CODE_SESSION_ID", "agent");
        (command, String::new())
    };
    let cases = vec![
        plain("status", "Mode"),
        plain("owners", "more"),
        plain("intent 'Reworking login'", "Others now see"),
        plain("check src/app/other.ts", "Clear"),
        plain(&format!("check {}/a.ts", held_folder()), "claimed"),
        plain("preflight src/app/other.ts", "passed"),
        plain("claim --file src/app/N.ts", "Claimed"),
        Case::new("The same, from an agent's shell", by_agent).saying("Claimed"),
        plain("claim 'guide/N/*.md'", "Claimed"),
        plain("claim --resource port --from 3000", "Claimed"),
        plain("claim --next", "Claimed"),
        after(&[TASK], "claim --next --list later", "Claimed"),
        after(&[TASK, "item edit KEY --list mine"], "claim KEY", "Claimed"),
        after(&["claim --file src/lib/N.ts"], "release --all", "Released"),
        plain("run --resource database -- true", ""),
        after(&["claim --file src/ui/N.ts"], "done", "has ended"),
        plain("item add 'Fix the login form'", "Added"),
        plain("item list", "more"),
        plain("item list --status ready", "more"),
        plain("item list --status claimed", "t0"),
        plain("item list --status done", "more"),
        after(&[TASK], "item list --list later", "Task"),
        plain(&format!("item show {}", item(12)), "waits on"),
        after(&[TASK], "item edit KEY --note more", "revision 2"),
        after(&["item add Task --key KEY --for itemtick"], "item tick KEY", "Ticked"),
        after(&["item add Task --key KEY --for itemfail", "claim KEY"], "item fail KEY", "Failure"),
        after(&["item add Task --key KEY --for nobody"], "item archive KEY", "Archived"),
        after(&["item add Task --key KEY --for nobody", "item archive KEY"], "item reopen KEY", "Reopened"),
        after(&[QUESTION], "item assume KEY yes", "assumption"),
        after(&[QUESTION], "item answer KEY yes", "Answered"),
        Case::new("`message SESSION hello`", |_| scene.typed("writer", &format!("message {} hello", peer(1))))
            .saying("Message"),
        plain("message", "essage"),
        plain("news", ""),
        plain("fact add 'The form is generated.' --path 'form/N'", "Added"),
        plain("fact list --path packages/q2", "holds here"),
        Case::new("`fact forget ID`", forget).saying("Forgot"),
        plain("pad create KEY", "Created"),
        plain("pad list", "revision"),
        plain("pad read Notes", "Plan"),
        plain("pad use Notes", "Attached"),
        plain("pad append Notes more", "Appended"),
        plain("pad history Notes", "Revision"),
        by_pad("pad replace PAD --revision 1 --from README", "Replaced"),
        by_pad("pad archive PAD", "rchived"),
        plain("log note src/app/other.ts 'Looked at it'", "Logged"),
        plain("activity", "more"),
        plain("activity --since 10m", "ago"),
        plain("config", "mode"),
    ];
    compare(ROUNDS, cases)
}

pub(crate) fn searches(scene: &Scene) -> Vec<Timed> {
    let lines = [
        ("item list --find 'rework zeppelin'", "t00000777"),
        ("item list --find rework", "more"),
        ("fact list", "about"),
        ("pad find plan", "revision"),
        ("check '**/*.sql'", "meets"),
        ("activity benchmark", "claim"),
        ("activity zeppelin", ""),
        ("activity --path 'src/m7/**'", "src/m7/"),
        ("stats", "Sessions"),
        ("watch", "Sessions"),
        ("owners --json", "claims"),
        ("status --json", "stale_count"),
    ];
    let mut timed = linear(scene, &lines);
    // Each item that is ahead of the first free one must have its holder judged.
    let held: serde_json::Value = scene.ask("planner", "item list --status claimed --json").parse().unwrap();
    for item in held["items"].as_array().unwrap() {
        scene.ask("planner", &format!("item edit {} --list busy", item["key"]));
    }
    let last =
        prepared(scene, &["item add Task --key KEY --priority 9 --list busy"], "claim --next --list busy", "Claimed");
    timed.extend(compare(ROUNDS, vec![last.named("`claim --next`, behind every item in hand").within(Limit::Linear)]));
    timed
}

pub(crate) fn upkeep(scene: &Scene) -> Vec<Timed> {
    linear(scene, &[("export", "zeppelin"), ("integrity", "sound"), ("doctor", "tore"), ("gc", "Removed")])
}

fn linear(scene: &Scene, lines: &[(&str, &'static str)]) -> Vec<Timed> {
    compare(ROUNDS, lines.iter().map(|(line, says)| command(scene, line, says).within(Limit::Linear)).collect())
}
