//! What a person does from the board.

use serde_json::json;

use crate::common::Team;
use crate::{Board, Lab, each, new_item};

#[test]
fn the_page_acts_as_the_human_at_the_root_wherever_it_was_started() {
    let lab = Lab::new();
    let mut command = lab.elbow_command("board --json --port 0");
    command.current_dir(lab.repo.join("src")).env("ELBOW_SESSION", "maple").env("CLAUDE_CODE_SESSION_ID", "A");
    let (board, mut item) = (Board::start(&mut command), new_item("Fix login"));
    item["fields"]["paths"] = json!(["src/auth"]);
    assert_eq!(board.ask("add", item)["paths"], json!(["src/auth"]));
    assert_eq!(lab.elbow("status --json").rows("sessions", &["name", "agent"]), ["human human"]);
    assert_eq!(board.picture()["sessions"], json!([]));
}

#[test]
fn releasing_ends_only_the_claim_that_was_picked() {
    let lab = Lab::new();
    lab.run("maple", "claim src").exits(0);
    lab.run("oak", "claim src").exits(1);
    let board = Board::of(&lab);
    let claim = json!({ "session": "maple", "kind": "area", "subject": "src", "worktree": "." });
    assert_eq!(board.ask("revoke", claim.clone())["name"], "maple");
    assert_eq!(lab.claims(), ["area src oak"]);
    lab.run("maple", "news").says("human");

    let before = lab.dump();
    assert!(board.ask("revoke", claim).is_null());
    assert_eq!(lab.dump(), before);
}

#[test]
fn work_is_restored_in_the_worktree_that_lost_it() {
    let lab = Lab::new();
    lab.sh("git worktree add -q ../side");
    lab.claude("A").at("../side").edit("a");
    lab.sh("git -C ../side restore a");
    let board = Board::of(&lab);
    let in_side = |name, request| board.post(name, &json!({ "request": request, "worktree": "side" }).to_string());
    assert_eq!(in_side("scan", json!({})).status, 200);
    let lost = &board.picture()["lost"];
    assert_eq!(each(lost, "worktree"), ["side"]);
    assert_eq!(in_side("restore", json!({ "wanted": { "Ids": [lost[0]["id"]] } })).status, 200);
    assert_eq!([lab.read("../side/a"), lab.read("a")], ["one\ntwo\nthree\nby A\n", "one\ntwo\nthree\n"]);
}

#[test]
fn a_tick_of_what_has_changed_since_it_was_shown_is_a_conflict() {
    let lab = Lab::new();
    lab.run("maple", "item add Old --key e1").exits(0);
    lab.run("maple", "item edit e1 --title New").exits(0);
    let tick = json!({ "request": { "key": "e1", "step": "Tick", "revision": 1, "if_held": false } });
    assert_eq!(Board::of(&lab).post("update", &tick.to_string()).status, 409);
    assert_eq!(lab.elbow("item show e1 --json").json()["status"], "open");
}

#[test]
fn messages_return_to_the_inbox_if_the_board_dies_before_the_page_has_its_reply() {
    let team = Team::new();
    let server = team.serve();
    for lab in [Lab::new(), team.member("alice", &server)] {
        let board = Board::of(&lab);
        for (ticket, text) in [(1, "Lost on the way"), (2, "Read")] {
            lab.run("A", &format!("message human '{text}'")).exits(0);
            assert_eq!(each(&board.ask("news", json!({ "joins": false, "ticket": ticket }))["news"], "text"), [text]);
        }
        board.ask("delivered", json!(2));
        assert_eq!(board.picture()["board"]["unread"], json!([]));

        drop(board);
        let board = Board::of(&lab);
        assert_eq!(each(&board.picture()["board"]["unread"], "text"), ["Lost on the way"]);
        board.ask("news", json!({ "joins": false, "ticket": 3 }));
        board.ask("delivered", json!(3));
        drop(board);
        assert_eq!(lab.elbow("status --json").json()["board"]["unread"], json!([]));
    }
}
