//! The command line, but for what asks git.

use crate::filling::{held_folder, item, peer};
use crate::limit::Limit;
use crate::scene::Scene;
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
    let cases = vec![
        plain("status", "Mode").within(Limit::Census),
        plain("owners", "more").within(Limit::Census),
        plain("intent 'Reworking login'", "Others now see"),
        plain("check src/app/other.ts", "Clear"),
        plain(&format!("check {}/a.ts", held_folder()), "claimed"),
        plain("preflight src/app/other.ts", "passed"),
        plain("claim --file src/app/N.ts", "Claimed"),
        plain("claim 'guide/N/*.md'", "Claimed").within(Limit::Census),
        plain("claim --resource port --from 3000", "Claimed"),
        plain("claim --next", "Claimed").within(Limit::Census),
        after(&[TASK], "claim --next --list later", "Claimed").within(Limit::Census),
        after(&[TASK, "item edit KEY --list mine"], "claim KEY", "Claimed"),
        after(&["claim --file src/lib/N.ts"], "release --all", "Released"),
        plain("run --resource database -- true", ""),
        after(&["claim --file src/ui/N.ts"], "done", "has ended"),
        plain("item add 'Fix the login form'", "Added"),
        plain("item list", "more"),
        plain("item list --status ready", "more").within(Limit::Census),
        plain("item list --status claimed", "t0").within(Limit::Census),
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
    ];
    linear(scene, &lines)
}

pub(crate) fn upkeep(scene: &Scene) -> Vec<Timed> {
    linear(scene, &[("export", "zeppelin"), ("integrity", "sound"), ("doctor", "tore"), ("gc", "Removed")])
}

fn linear(scene: &Scene, lines: &[(&str, &'static str)]) -> Vec<Timed> {
    compare(ROUNDS, lines.iter().map(|(line, says)| command(scene, line, says).within(Limit::Linear)).collect())
}
