//! A token gets what it should, and nothing else.

use serde_json::{Value, json};

use crate::common::{Lab, Team};
use crate::{http, pair, post, titles};

fn as_session(id: &str) -> Value {
    json!({ "me": { "id": id, "name": id, "agent": "cli", "worktree": "." }, "since": 0 })
}

#[test]
fn a_wrong_or_revoked_token_gets_nothing() {
    let (team, server, alice, bob) = pair();
    let spare = team.admin(&format!("token add alice --project {} --json", team.project)).exits(0).json();
    team.admin(&format!("token revoke {} --project {}", spare["id"].as_str().unwrap(), team.project)).exits(0);
    alice.run("a", "item add Secret").exits(0);
    for token in ["", "elbow_wrong", spare["token"].as_str().unwrap()] {
        for (method, path) in
            [("POST", "v1/item-list"), ("POST", "mcp"), ("GET", "board/"), ("POST", "board/api/picture")]
        {
            let (status, body) =
                http(method, &format!("{}/{path}", server.url), &[("authorization", &format!("Bearer {token}"))], "{}");
            assert!(status == 401 && !body.contains("Secret"), "{path}: {status} {body}");
        }
    }
    team.admin(&format!("token revoke @Alice --project {}", team.project)).exits(0);
    team.admin(&format!("token revoke alice --project {}", team.project)).exits(2);
    alice.elbow("item list").exits(4).says("revoked");
    alice.run("a", "claim src").exits(0).says("revoked");
    alice.elbow("doctor").exits(1).says("revoked");
    bob.elbow("doctor").says("knows you as @bob");
    assert_eq!(
        team.admin(&format!("token list --project {} --json", team.project)).rows("tokens", &["person"]),
        ["bob"]
    );
    assert_eq!(titles(&bob).len(), 1);
    alice.join(&server.url, &team.token("alice")).exits(0);
    assert_eq!(titles(&alice).len(), 1);
}

#[test]
fn a_read_only_token_sees_all_and_changes_nothing() {
    let (team, server, alice, _) = pair();
    let (token, reader) = (team.token("rita --read-only"), Lab::new());
    alice.run("a", "item add Task --key task").exits(0);
    alice.run("a", "claim src").exits(0);
    alice.run("a", "message human 'For a person'").exits(0);
    reader.join(&server.url, &token).exits(0).says("read-only");
    let before = alice.elbow("export").out + &alice.elbow("activity --json").out;

    reader.elbow("check src").exits(0).says("a@alice");
    reader.run("r", "claim --file a").exits(0);
    assert_eq!(reader.run("human", "news").exits(0).err, "");
    for line in
        ["item add More", "claim task", "item tick task", "message all Hi", "fact add So", "pad create P --from a"]
    {
        reader.run("r", line).exits(4).says("only reads");
    }
    // The server does not rely on the clone to hold back.
    let tick = json!({ "key": "task", "step": "Tick", "if_held": false });
    for (name, request) in [("item-update", tick), ("depart", json!(null)), ("sweep", json!(null))] {
        assert_eq!(post(&server, &token, name, request, as_session("r")).0, 403, "{name}");
    }
    let mut human = as_session("human");
    human["me"]["agent"] = json!("human");
    assert_eq!(post(&server, &token, "pull", json!({}), human).0, 403);
    assert_eq!(alice.elbow("export").out + &alice.elbow("activity --json").out, before);
    assert!(!alice.elbow("status").out.contains("rita"));
}

#[test]
fn another_projects_token_sees_its_own_project_only() {
    let (team, server, alice, _) = pair();
    let other = Team { database: team.database.clone(), ..Team::new() };
    for line in [
        "item add Secret --key task",
        "claim task src",
        "fact add Secret",
        "pad create Secret --from a",
        "message @alice Secret",
    ] {
        alice.run("a", line).exits(0);
    }
    let outsider = other.member("alice", &server);
    for line in ["status", "export", "activity", "check src", "news", "pad list", "fact list"] {
        let seen = outsider.run("a", line).exits(0).out;
        assert!(!seen.contains("Secret") && !seen.contains("task"), "{line}: {seen}");
    }
    outsider.run("a", "item tick task").exits(2);
    outsider.run("a", "message @bob Hello").exits(2);
    outsider.run("a", "item add Own --key task").exits(0);
    outsider.run("a", "claim task").exits(0);
}

#[test]
fn nobody_can_act_as_anothers_session() {
    let (team, server, alice, bob) = pair();
    alice.run("a", "item add Task --key task").exits(0);
    alice.run("a", "claim task").exits(0);
    bob.run("b", "message a Private").exits(0);
    let id = bob.elbow("owners --json").json()["claims"][0]["session"].as_str().unwrap().to_owned();
    let (token, clone) = (team.token("bob"), id.split(':').nth(1).unwrap());
    for session in ["a", &id] {
        let mut envelope = as_session(session);
        envelope["clone"] = json!(clone);
        let tick = json!({ "key": "task", "step": "Tick", "if_held": true });
        assert_eq!(post(&server, &token, "item-update", tick, envelope.clone()).1["reply"]["outcome"], "not_held");
        assert!(!post(&server, &token, "pull", json!({}), envelope).1.to_string().contains("Private"));
    }
    let forged = json!({
        "type": "message", "id": 1, "session": id, "from": "a@alice", "to": { "kind": "agent", "name": "@bob" },
        "text": "Forged", "sent_at": "2027-01-02T12:00:00Z", "delivered": [], "unread_by": [{ "kind": "agent", "name": "@alice" }],
    });
    assert_eq!(post(&server, &token, "import", json!({ "text": forged.to_string() }), as_session("b")).0, 200);
    alice.run("a", "news").says("Private").says("a@alice@bob");
}
