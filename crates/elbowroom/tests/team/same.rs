//! A joined clone's commands and tools do what they do in any other.

use serde_json::json;

use crate::common::{Lab, Ran, Team};

/// Each line is a session and its command.
const SCRIPT: &str = r#"
a item add "Log in" --key login --paths src/auth --paths 'docs/*.md' --body "The form" --list web
a item add "Log out" --key logout --after login --paths src/auth --list web
a item add "Which colour?" --key colour --kind question
a item add Again --key login
a item add Outside --key out --paths ../elsewhere
b item list
b item list --find form
b item show logout
a claim login --reason first
b claim login
b claim colour
b claim nothing
b check src/auth/login.ts
b claim --next
b claim src/auth
b message login "Mind the cookie"
b message src/auth "And the header"
b message nobody Hello
b message human "A question waits"
a news
a news
b message
a claim logout
a item tick login --note "Done well"
a owners
a release logout
a owners
b release src/auth
b claim --next --list web
a item edit logout --title "Sign out" --revision 1
a item edit logout --title "Leave" --revision 1
b news
b item fail logout --note Broken
a item assume colour blue
human item answer colour red
a news
a claim --repo --file a
b claim --repo --file b
b claim --resource port --from 3000 --file a
b claim --resource port --from 3000
a news
a claim --resource migration --from 1 --once --team
a release --resource migration:1
b claim --resource migration --from 1 --once --team
a claim --resource port --from 3000
b release --repo
b release --repo --steal
a news
a release --all
b done
a owners
a run --next -- true
a run --next -- true
a item list --status all
a item archive logout
a item reopen logout
a pad create Plan --from a
a pad append Plan --from b
a pad use Plan
b pad trash Plan
b pad replace Plan --from a --revision 1
b pad read Plan
b pad history Plan
b pad find three
a fact add "Tokens expire hourly" --path src/auth --tag auth
b fact add "Tokens expire hourly" --path ./src/auth/
b fact list --path src
b check src/auth/login.ts
b item show login
b intent Testing
b integrity
"#;

/// Without the person's name, and what is made up afresh each time.
fn plain(Ran { code, out, err }: Ran) -> String {
    let text = format!("exit {code}\n{out}{err}").replace("@alice", "");
    let word = |word: &str| if word.contains("run#") { "RUN".to_owned() } else { word.to_owned() };
    text.lines().map(|line| line.split_whitespace().map(word).collect::<Vec<_>>().join(" ") + "\n").collect()
}

fn labs(team: &Team, url: &str) -> [Lab; 2] {
    let labs = [Lab::new(), Lab::new()];
    // The same commit in both, since a tick records it.
    labs.iter().for_each(|lab| {
        drop(lab.sh("GIT_COMMITTER_DATE=2027-01-01T00:00Z git commit -q --amend -m x --date 2027-01-01T00:00Z"))
    });
    labs[1].join(url, &team.token("alice")).exits(0);
    labs
}

#[test]
fn commands_reply_alike() {
    let team = Team::new();
    let server = team.serve();
    let labs = labs(&team, &server.url);
    let mut differences = String::new();
    for (session, line) in SCRIPT.lines().filter_map(|line| line.split_once(' ')) {
        let [alone, joined] = labs.each_ref().map(|lab| plain(lab.run(session, line)));
        assert!(!alone.contains("Usage:") && !alone.contains("exit 4"), "{line}: {alone}");
        if alone != joined {
            differences += &format!("$ {session} {line}\nalone: {alone}joined: {joined}\n");
        }
    }
    assert!(differences.is_empty(), "{differences}");
    assert_eq!(labs[1].database().query_row("SELECT count(*) FROM items", [], |row| row.get::<_, i64>(0)), Ok(0));
}

#[test]
fn tools_reply_alike() {
    let team = Team::new();
    let server = team.serve();
    let labs = labs(&team, &server.url);
    let mut servers = labs.each_ref().map(|lab| [lab.mcp_as("a"), lab.mcp_as("b")]);
    for (who, tool, arguments) in [
        (0, "add", json!({ "title": "Log in", "key": "login", "paths": ["src/auth"] })),
        (0, "claim", json!({ "next": true })),
        (1, "claim", json!({ "key": "login" })),
        (1, "check", json!({ "paths": ["src"] })),
        (1, "message", json!({ "to": "a", "text": "Hello" })),
        (0, "list", json!({ "key": "login" })),
        (1, "claim", json!({ "key": "login", "force": true })),
        (0, "tick", json!({ "key": "login", "if_held": true })),
        (1, "tick", json!({ "key": "login" })),
        (0, "fact", json!({ "text": "It is so", "pin": true })),
        (0, "pad", json!({ "action": "create", "title": "Plan", "text": "# One\n" })),
        (1, "pad", json!({ "id": "Plan" })),
        (1, "claim", json!({ "resource": "deploy", "team": true })),
        (1, "claim", json!({ "release": true })),
        (1, "edit", json!({ "key": "nothing", "note": "x" })),
    ] {
        let [alone, joined] = servers.each_mut().map(|pair| plain(pair[who].call(tool, arguments.clone())));
        assert_eq!(alone, joined, "{tool} {arguments}");
    }
}

#[test]
fn reports_cover_the_clone_and_the_team() {
    let (_team, _server, alice, bob) = crate::pair();
    bob.run("b", "item add Theirs --key theirs").exits(0);
    bob.run("b", "claim theirs").exits(0);
    alice.run("a", "log note a 'Looked at it'").exits(0);
    alice.elbow("status").exits(0).says("as @alice").says("b@bob").says("in a clone of @bob").says("1 claimed");
    alice.elbow("activity").exits(0).says("Looked at it").says("item theirs Theirs");
    assert_eq!(alice.elbow("stats --json").json()["pickup"]["count"], 1);
    let picture = alice.elbow("watch --json").exits(0).json();
    assert_eq!(picture["columns"]["claimed"]["items"][0]["holder"]["name"], "b@bob");
    let export = alice.elbow("export").exits(0).says("Looked at it").says("Theirs").out;
    Ran::with_input(&mut bob.elbow_command("import - --session b"), export).exits(0).says("Imported 1 logged note");
}
