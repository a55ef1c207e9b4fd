//! The requests of the web board's page, each timed from request to reply on a board that is running.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::commands::ROUNDS;
use crate::filling::{item, peer};
use crate::limit::Limit;
use crate::scene::Scene;
use crate::timing::{Case, Sample, Timed, compare};

pub(crate) struct Board {
    child: Child,
    url: String,
    browser: ureq::Agent,
}

impl Board {
    pub(crate) fn start(scene: &Scene) -> Self {
        let mut child = scene.elbow(["board", "--port", "0", "--json"]).stdout(Stdio::piped()).spawn().unwrap();
        let said: Value =
            BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap().parse().unwrap();
        let browser = ureq::Agent::config_builder().proxy(None).build().into();
        Self { child, url: said["url"].as_str().unwrap().to_owned(), browser }
    }

    pub(crate) fn ask(&self, name: &str, request: &Value) -> Sample {
        let post = self.browser.post(format!("{}api/{name}", self.url)).content_type("application/json");
        let body = json!({ "request": request }).to_string();
        Sample::of(|| post.send(body).unwrap().body_mut().read_to_string().unwrap())
    }
}

impl Drop for Board {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

pub(crate) fn requests(scene: &Scene) -> Vec<Timed> {
    let board = &Board::start(scene);
    // `KEY` is the round's own name.
    let ask = |name: &'static str, request: Value, says| {
        let filled = move |round| request.to_string().replace("KEY", &format!("{name}-{round}")).parse().unwrap();
        Case::sampled(format!("`{name}`"), move |round| board.ask(name, &filled(round))).saying(says)
    };
    let first =
        |line: &'static str| move |round: usize| drop(scene.ask("page", &line.replace('N', &round.to_string())));
    let page = |_| Sample::of(|| board.browser.get(&board.url).call().unwrap().body_mut().read_to_string().unwrap());
    let cases = vec![
        Case::sampled("The page", page).saying("<script"),
        ask("picture", json!({ "limit": 20 }), "columns").within(Limit::Linear),
        ask("map", json!({ "folder": "" }), "children").within(Limit::Linear),
        ask("diffs", json!({ "of": { "Author": null }, "limit": 20 }), "@@"),
        ask("activity", json!({ "words": [""], "limit": 50 }), "events"),
        ask("item", json!({ "key": item(12) }), "waits_on"),
        ask(
            "add",
            json!({ "kind": "task", "fields": { "title": "More", "after": [], "not_after": [] }, "blocks": [] }),
            "More",
        ),
        ask("update", json!({ "key": "KEY", "step": "Tick", "if_held": false }), "done")
            .after(first("item add Task --key update-N")),
        ask("message", json!({ "to": peer(1), "text": "hello" }), "waiting_for"),
        ask("news", json!({ "joins": false }), "news"),
        ask("revoke", json!({ "session": "page", "kind": "file", "subject": "KEY", "worktree": "." }), "true")
            .after(first("claim --file revoke-N")),
        ask("pads", json!({ "states": ["active"], "limit": 20 }), "revision"),
        ask("pad", json!({ "pad": "Notes", "part": { "outline": false } }), "Plan"),
        ask("pad-history", json!({ "pad": "Notes", "limit": 1, "diff": true }), "@@"),
        ask("pad-create", json!({ "title": "KEY", "body": "" }), "revision"),
        ask(
            "pad-write",
            json!({ "pad": "KEY", "edit": { "replace": { "body": "new" } }, "guard": { "revision": 1 } }),
            "revision",
        )
        .after(first("pad create pad-write-N")),
        ask(
            "pad-move",
            json!({ "pad": "KEY", "transition": "archive", "guard": "missing", "steal": false }),
            "archived",
        )
        .after(first("pad create pad-move-N")),
    ];
    compare(ROUNDS, cases)
}
