//! `join` and `leave`.

use std::os::unix::fs::PermissionsExt;

use crate::common::{Lab, Ran, Team};
use crate::{pair, titles};

fn furnish(lab: &Lab) {
    for line in [
        "item add 'Log in' --key login --paths src/auth --body 'The form'",
        "item add 'Log out' --key logout --after login",
        "item add Old --key old",
        "item tick old",
        "message logout 'For its holder'",
        "fact add 'Tokens expire hourly' --path src/auth",
        "pad create Plan --from a",
        "pad append Plan --from b",
        "claim --resource migration --from 1 --once",
        "claim login",
    ] {
        lab.run("a", line).exits(0);
    }
}

#[test]
fn join_says_what_is_shared_and_moves_the_board_whole() {
    let team = Team::new();
    let (server, alice, token) = (team.serve(), Lab::new(), team.token("alice"));
    furnish(&alice);
    let before = alice.dump();
    alice
        .join(&format!("{} --dry-run", server.url), &token)
        .exits(0)
        .says("3 items, 1 fact, 1 pad")
        .says("never leaves");
    assert!(alice.dump() == before && !alice.home.join(".config").exists());
    alice.join(&server.url, &token).exits(0).says("Moved 3 items, 1 fact, 1 pad and 1 message").says("never leaves");

    let bob = team.member("bob", &server);
    assert_eq!(titles(&bob), ["login Log in", "logout Log out", "old Old"]);
    bob.run("b", "claim login").exits(1).says("a@alice");
    assert_eq!(alice.tier("src/auth/login.ts"), "hard");
    bob.run("b", "claim logout").exits(0).says("For its holder");
    bob.elbow("check src/auth").says("Tokens expire hourly");
    assert_eq!(bob.elbow("pad read Plan --revision 1 --json").json()["body"], "one\ntwo\nthree\n");
    assert_eq!(bob.run("b", "claim --resource migration --from 1 --once --team --json").json()["number"], 2);
    alice.join(&server.url, &token).exits(0);
    alice.run("a", "item tick login --if-held").exits(0);
    assert_eq!(titles(&alice).len(), 3);
}

#[test]
fn two_boards_merge_without_loss_or_doubling() {
    let team = Team::new();
    let (server, alice, bob) = (team.serve(), Lab::new(), Lab::new());
    bob.advance("1s");
    for lab in [&alice, &bob] {
        Ran::with_input(&mut lab.elbow_command("item import - --session a"), "- [ ] Shared plan\n").exits(0);
        lab.run("a", "fact add 'It is so'").exits(0);
    }
    alice.run("a", "item add Hers --key t1").exits(0);
    alice.run("a", "run --next -- true").exits(0);
    bob.run("b", "item add His --key t1").exits(0);
    bob.run("b", "item add Later --key t2 --after t1").exits(0);
    bob.run("b", "claim t1").exits(0);
    let key = titles(&bob)[0].split(' ').next().unwrap().to_owned();
    bob.run("b", &format!("item edit {key} --note 'His thought' --body 'His words'")).exits(0);
    alice.join(&server.url, &team.token("alice")).exits(0);
    bob.join(&server.url, &team.token("bob")).exits(0).says("yours is now t1-bob").says(&key);

    assert_eq!(titles(&alice), [&format!("{key} Shared plan"), "t1 Hers", "t1-bob His", "t2 Later"]);
    assert_eq!(alice.elbow("item show t2 --json").json()["after"][0], "t1-bob");
    let shared = alice.elbow(&format!("item show {key} --json")).says("His thought").says("His words").json();
    assert_eq!(shared["status"], "done");
    alice.run("a", "claim t1-bob").exits(1);
    assert_eq!(alice.elbow("fact list --json").rows("facts", &["text"]), ["It is so"]);
}

#[test]
fn leave_keeps_a_copy_and_joining_again_doubles_nothing() {
    let (team, server, alice, bob) = pair();
    furnish(&alice);
    bob.run("b", "pad create Other --from a").exits(0);
    bob.run("b", "message a 'Before you go'").exits(0);
    alice.elbow("leave").exits(0).says("3 items, 1 fact, 2 pads");
    alice.elbow("leave").exits(2);
    assert_eq!(std::fs::read_dir(alice.home.join(".config/elbow/teams")).unwrap().count(), 1, "only its .gitignore");
    alice.run("a", "news").says("Before you go");
    assert!(!alice.elbow("status").out.contains("@bob"));
    alice.run("c", "claim login").exits(1);
    assert_eq!(alice.tier("src/auth/login.ts"), "hard");
    assert_eq!(bob.elbow("owners --json").json()["quiescent"], true);

    team.advance("1m", &server, &[&alice, &bob]);
    alice.run("a", "item add Apart --key apart").exits(0);
    alice.run("a", "item edit logout --title 'Sign out' --after apart").exits(0);
    alice.run("a", "pad append Plan --from a").exits(0);
    alice.run("a", "pad append Other --from a").exits(0);
    bob.run("b", "pad append Other --from src/a.mjs --section Own").exits(2);
    Ran::with_input(&mut bob.elbow_command("pad append Other --from - --session b"), "his").exits(0);
    assert_eq!(titles(&bob).len(), 3);
    alice.join(&server.url, &team.token("alice")).exits(0).says("Moved 1 item, 0 facts, 2 pads and 0 messages");
    assert_eq!(titles(&bob), ["login Log in", "logout Sign out", "old Old", "apart Apart"]);
    let mut pads = bob.elbow("pad list --json").rows("pads", &["title", "revision"]);
    pads.sort();
    assert_eq!(pads, ["Other 2", "Other 2", "Plan 3"]);
}

#[test]
fn with_the_server_gone_only_a_forced_leave_works() {
    let team = Team::new();
    let (server, alice) = (team.serve(), Lab::new());
    furnish(&alice);
    alice.join(&server.url, &team.token("alice")).exits(0);
    server.kill();
    alice.elbow("leave").exits(4).says("--force");
    alice.elbow("leave --force").exits(0);
    assert_eq!(titles(&alice).len(), 3);
    alice.elbow("fact list").says("Tokens expire");
    alice.join(&server.url, &team.token("alice")).exits(4);
    assert_eq!(titles(&alice).len(), 3);
}

#[test]
fn nothing_written_during_a_join_is_lost() {
    let team = Team::new();
    let (server, alice, token) = (team.serve(), Lab::new(), team.token("alice"));
    alice.run("a", "item add First").exits(0);
    let adding =
        |n| format!("for i in $(seq 12); do elbow --session w{n} item add w{n}-$i >/dev/null && echo ok; done");
    let join = format!("ELBOW_TOKEN={token} elbow join {} >/dev/null", server.url);
    let children = alice.start_together((0..3).map(adding).chain([join]));
    let runs: Vec<Ran> = children.into_iter().map(|child| child.wait_with_output().unwrap().into()).collect();
    assert_eq!(runs[3].code, 0, "{runs:?}");
    assert_eq!(titles(&alice).len(), 1 + runs.iter().map(|ran| ran.out.lines().count()).sum::<usize>());
}

#[test]
fn an_unsafe_address_or_a_wrong_token_changes_nothing() {
    let team = Team::new();
    let (server, alice, token) = (team.serve(), Lab::new(), team.token("alice"));
    for (url, cause) in [
        ("http://team.invalid", "Plain HTTP"),
        ("http://127.0.0.1.invalid", "Plain HTTP"),
        ("team.invalid", "not a server's address"),
        (&format!("https://alice:{token}@team.invalid"), "password"),
    ] {
        assert!(!alice.join(url, &token).exits(2).says(cause).err.contains(&token));
    }
    alice.join(&server.url, "elbow_wrong").exits(4).says("does not know this token");
    alice.elbow(&format!("join {}", server.url)).exits(2).says("ELBOW_TOKEN");
    assert!(!alice.store().exists() && !alice.home.join(".config").exists());
    alice.join(&format!("{}/", server.url), &format!(" {token}\r\n")).exits(0);
    alice.join(&server.url, &team.token("bob")).exits(2).says("elbow leave");
}

#[test]
fn the_token_is_in_one_private_file_and_nowhere_else() {
    let team = Team::new();
    let (server, alice, token) = (team.serve(), Lab::new(), team.token("alice"));
    furnish(&alice);
    let mut said = alice.join(&server.url, &token).exits(0).out;
    said +=
        &["export", "status --json", "activity --full", "watch"].map(|line| alice.elbow(line).exits(0).out).concat();
    crate::http("GET", &format!("{}/{token}", server.url), &[], "");
    assert!(!(said + &server.log() + &team.admin("token list --json").out).contains(&token));
    let holders = alice.sh(&format!("grep -rl {token} {} {}", alice.dir.display(), team.host.dir.display()));
    assert!(holders.lines().count() == 1 && holders.contains("/home/.config/elbow/teams/"), "{holders}");
    assert_eq!(std::fs::metadata(holders.trim()).unwrap().permissions().mode() & 0o077, 0);
    assert!(!alice.sh("cd && git init -q && git status --porcelain -uall").contains("elbow"));
}

#[test]
fn a_moved_repository_stays_joined_and_a_copy_must_join_itself() {
    let team = Team::new();
    let (server, token) = (team.serve(), team.token("alice"));
    let alice = team.member("alice", &server);
    alice.run("a", "claim --repo").exits(0);
    alice.try_sh("cp -a . ../copy && cd ../copy && elbow --session a claim --repo").exits(4).says("is a copy");
    let joined =
        format!("cd ../copy && ELBOW_TOKEN={token} elbow join {} && elbow --session a claim --repo", server.url);
    alice.try_sh(&joined).exits(1);
    alice.sh("cd .. && mv repo moved && cd moved && elbow --session a claim --repo");
}

#[test]
fn each_sides_changes_to_one_item_stand() {
    let (team, server, alice, bob) = pair();
    for key in ["ticked", "edited", "reopened"] {
        alice.run("a", &format!("item add Task --key {key} --priority 1")).exits(0);
    }
    alice.run("a", "item tick reopened").exits(0);
    alice.run("a", "pad create Plan --from a").exits(0);
    bob.elbow("leave").exits(0);
    for line in [
        "item tick ticked",
        "item edit edited --title His --priority 2",
        "pad archive Plan",
        "item add Ship --key ship --for human",
    ] {
        bob.run("b", line).exits(0);
    }
    team.advance("1m", &server, &[&alice, &bob]);
    for line in [
        "item edit ticked --note Later",
        "item edit edited --title Hers",
        "item reopen reopened",
        "item add Ship --key ship",
    ] {
        alice.run("a", line).exits(0);
    }
    bob.join(&server.url, &team.token("bob")).exits(0).says("own: ticked, edited, ship.");
    assert_eq!(
        alice.elbow("item list --status all --json").rows("items", &["key", "title", "status", "priority", "for"]),
        ["ticked Task done 1 null", "reopened Task open 1 null", "edited Hers open 2 null", "ship Ship open 2 human"]
    );
    alice.elbow("item show edited").says("Overruled").says("His");
    assert_eq!(alice.elbow("pad read Plan --json").json()["state"], "archived");
}

#[test]
fn a_session_keeps_its_pad_and_its_renamed_items_areas_and_odd_text_moves_too() {
    let (team, server, alice, _) = pair();
    alice.run("a", "item add Hers --key auth").exits(0);
    let carol = Lab::new();
    carol.advance("1s");
    for line in ["item add Mine --key auth --paths src/auth", "claim auth", "pad create Plan --from a", "pad use Plan"]
    {
        carol.run("c", line).exits(0);
    }
    carol.mcp_as("m").call("add", serde_json::json!({ "title": "Odd", "body": "a\0b" })).exits(0);
    carol.join(&server.url, &team.token("carol")).exits(0).says("auth-carol");
    assert_eq!(carol.tier("src/auth/login.ts"), "hard");
    carol.run("c", "pad read").exits(0);
    Ran::with_input(&mut carol.elbow_command("import - --session c"), carol.elbow("export").out)
        .exits(0)
        .says("nothing");
    carol.elbow(&format!("join {}/board/", server.url)).exits(0);
    carol.elbow("deinit --purge --yes").exits(0);
    assert_eq!(std::fs::read_dir(carol.home.join(".config/elbow/teams")).unwrap().count(), 1, "only its .gitignore");
}

#[test]
fn a_reader_can_leave_and_join_again_unless_it_has_written() {
    let (team, server, alice, _) = pair();
    furnish(&alice);
    let (reader, token) = (Lab::new(), team.token("rita --read-only"));
    for _ in 0..2 {
        reader.join(&server.url, &token).exits(0);
        reader.elbow("leave").exits(0).says("3 items");
    }
    reader.run("r", "item tick logout").exits(0);
    reader.join(&server.url, &token).exits(4).says("only reads");
}
