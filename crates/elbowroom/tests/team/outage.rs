//! A server that dies, hangs or loses its database.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rustix::process::Signal;
use serde_json::Value;

use crate::common::{Lab, Ran, Team, TeamServer};
use crate::{eventually, pair, titles};

/// Passes requests on to a server, and hangs up in place of as many answers as it is told to lose.
fn lossy(server: &TeamServer) -> (String, Arc<AtomicUsize>) {
    let (listener, to_lose) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(AtomicUsize::new(0)));
    let (url, behind) = (format!("http://{}", listener.local_addr().unwrap()), server.url.replace("http://", ""));
    let count = to_lose.clone();
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let (mut upstream, count) = (TcpStream::connect(&behind).unwrap(), count.clone());
            let (mut from, mut to) = (client.try_clone().unwrap(), upstream.try_clone().unwrap());
            std::thread::spawn(move || std::io::copy(&mut from, &mut to).and_then(|_| to.shutdown(Shutdown::Both)));
            std::thread::spawn(move || {
                let mut buffer = [0; 65536];
                while let Ok(size @ 1..) = upstream.read(&mut buffer)
                    && count.try_update(Ordering::SeqCst, Ordering::SeqCst, |left| left.checked_sub(1)).is_err()
                    && client.write_all(&buffer[..size]).is_ok()
                {}
                client.shutdown(Shutdown::Both)
            });
        }
    });
    (url, to_lose)
}

#[test]
fn a_write_whose_answer_is_lost_is_applied_once() {
    let (team, server, _, bob) = pair();
    let ((url, to_lose), alice) = (lossy(&server), Lab::new());
    alice.join(&url, &team.token("alice")).exits(0);
    to_lose.store(2, Ordering::SeqCst);
    alice.run("a", "item add First").exits(0);
    assert_eq!(titles(&bob).len(), 1);

    to_lose.store(99, Ordering::SeqCst);
    alice.run("a", "item add Second").exits(4).says("applied once");
    to_lose.store(0, Ordering::SeqCst);
    alice.run("a", "item add Second").exits(0);
    assert_eq!(titles(&bob).len(), 2);
    alice.run("a", "item add Second").exits(0);
    assert_eq!(titles(&bob).len(), 3, "once it has been answered, the same command is a new one");

    bob.run("b", "message a 'Not to be lost'").exits(0);
    to_lose.store(1, Ordering::SeqCst);
    assert!(!alice.run("a", "news").exits(0).out.contains("lost"));
    alice.advance("1m");
    alice.run("a", "news").says("Not to be lost");
    assert!(!alice.run("a", "news").out.contains("lost"));
}

#[test]
fn a_join_whose_answer_is_lost_can_be_repeated() {
    let team = Team::new();
    let (server, alice, token) = (team.serve(), Lab::new(), team.token("alice"));
    alice.run("a", "item add Task").exits(0);
    alice.run("a", "pad create Plan --from a").exits(0);
    alice.sh("cp -a .git/elbow ../before");
    alice.join(&server.url, &token).exits(0);
    // As if it had been killed once the server had everything.
    alice.sh("sed 's/\"is_settled\":true/\"is_settled\":false/' .git/elbow/team > ../before/team");
    alice.sh("rm -r .git/elbow && mv ../before .git/elbow");
    alice.run("a", "item add More").exits(4).says("elbow join");
    alice.join(&server.url, &token).exits(0).says("Moved 0 items, 0 facts, 0 pads");
    assert_eq!(titles(&alice).len(), 1);
}

/// Sessions in two clones each add items and append lines, repeating a command until it is acknowledged, while
/// `disturb` is done again and again.
fn write_through(team: &Team, server: &TeamServer, mut disturb: impl FnMut()) {
    let clones = [team.member("alice", server), team.member("bob", server)];
    clones[0].run("a", "pad create Log --from /dev/null").exits(0);
    let script = |name: String| {
        format!(
            "export ELBOW_SESSION={name}; insist() {{ until \"$@\" >/dev/null; do [ $? = 4 ] || exit 1; done; }}; i=0
             until [ -e ../stop ]; do i=$((i+1)); echo {name}-$i > ../{name}
               insist elbow item add {name}-$i; insist elbow pad append Log --from ../{name}; echo {name}-$i
             done 2>/dev/null"
        )
    };
    let start = |(at, lab): (usize, &Lab)| lab.start_together((0..2).map(|n| script(format!("w{at}{n}"))));
    let writers: Vec<_> = clones.iter().enumerate().flat_map(start).collect();
    for _ in 0..6 {
        let count = || {
            Some(clones[0].elbow("item list --json"))
                .filter(|ran| ran.code == 0)
                .map(|ran| ran.rows("items", &[]).len())
        };
        let before = eventually(count);
        eventually(|| count().filter(|now| *now > before + 2));
        disturb();
    }
    clones.iter().for_each(|lab| std::fs::write(lab.dir.join("stop"), "").unwrap());
    let said: String =
        writers.into_iter().map(|child| Ran::from(child.wait_with_output().unwrap()).exits(0).out).collect();
    let sorted = |mut lines: Vec<String>| {
        lines.retain(|line| !line.is_empty());
        lines.sort();
        lines
    };
    let acknowledged = sorted(said.lines().map(str::to_owned).collect());
    assert_eq!(sorted(clones[1].elbow("item list --json").exits(0).rows("items", &["title"])), acknowledged);
    let body = clones[1].elbow("pad read Log --json").json()["body"].clone();
    assert_eq!(sorted(body.as_str().unwrap().lines().map(str::to_owned).collect()), acknowledged);
}

#[test]
fn a_server_killed_in_mid_request_loses_and_doubles_nothing() {
    let team = Team::new();
    let server = team.serve();
    write_through(&team, &server, || team.restart(&server));
}

#[test]
#[ignore = "crashes PostgreSQL: tests/team/run runs it alone"]
fn a_postgresql_that_crashes_loses_and_doubles_nothing() {
    let (team, crash) = (Team::new(), std::env::var("TEST_DATABASE_CRASH").unwrap());
    let server = team.serve();
    write_through(&team, &server, || drop(Ran::of(std::process::Command::new("sh").args(["-c", &crash])).exits(0)));
    assert!(server.log().contains("\"status\":503"), "no request met the crash");
}

fn link(lab: &Lab) -> Value {
    let body: String =
        lab.database().query_row("SELECT body FROM memos WHERE topic = 'link'", [], |row| row.get(0)).unwrap();
    serde_json::from_str(&body).unwrap()
}

#[test]
fn with_the_server_hung_or_gone_the_clone_is_still_protected() {
    for (signal, reason) in [(Signal::STOP, "did not answer"), (Signal::KILL, "cannot be reached")] {
        let (team, server, alice, bob) = pair();
        let (a, b) = (alice.claude("A"), alice.codex("B"));
        alice.run("s", "item add Task --key task").exits(0);
        alice.run("s", "claim task").exits(0);
        server.signal(signal);
        a.prompt();
        // Hooks wait no more, once one has waited in vain or the exchange has failed.
        eventually(|| Some(link(&alice)).filter(|link| link["is_slow"] == true || !link["away"].is_null()));
        b.prompt();
        a.replace("a", "one", "mine");
        b.announce("a").told("claude#A");
        b.insist("git checkout -- a");
        a.elbow("restore a").exits(0);
        assert!(alice.read("a").contains("mine"));

        assert_eq!(alice.run("s", "item add More --json").exits(4).says(reason).json()["error"]["code"], "unavailable");
        alice.run("s", "claim src --resource port").exits(0).says("out of date");
        alice.elbow("status").exits(0).says("task  s").says("board cannot be shown").says(reason);
        alice.elbow("check b").exits(0).says("It is left alone for another ");
        alice.elbow("preflight b").exits(0);
        alice.run("s", "done").exits(0);

        team.advance("2m", &server, &[&alice, &bob]);
        alice.elbow("item list").exits(0);
        bob.run("b", "claim task").exits(0);
    }
}

#[test]
fn several_lost_answers_double_nothing_and_a_claim_that_is_gone_is_not_recalled() {
    let (team, server, _, bob) = pair();
    let ((url, to_lose), alice) = (lossy(&server), Lab::new());
    alice.join(&url, &team.token("alice")).exits(0);
    bob.run("b", "item add Task --key task").exits(0);
    let lines = ["item add One", "item add Two", "claim task"];
    to_lose.store(99, Ordering::SeqCst);
    lines.iter().for_each(|line| drop(alice.run("a", line).exits(4)));
    to_lose.store(0, Ordering::SeqCst);
    bob.run("b", "claim task --steal").exits(0).says("a@alice");
    assert_eq!(lines.map(|line| alice.run("a", line).code), [0, 0, 1]);
    assert_eq!(titles(&bob).len(), 3);
}

#[test]
fn a_run_and_a_wait_outlast_an_outage() {
    let (team, server, alice, bob) = pair();
    bob.run("b", "item add Task --key task").exits(0);
    let script = "run task --session a -- sh -c 'touch ../started; until [ -e ../go ]; do sleep 0.05; done'";
    let run = alice.elbow_command(script).spawn().unwrap();
    eventually(|| alice.dir.join("started").exists().then_some(()));
    server.kill();
    let wait = bob.elbow_command("claim --repo --wait 1m --session b").spawn().unwrap();
    std::fs::write(alice.dir.join("go"), "").unwrap();
    [&alice, &bob].iter().for_each(|lab| eventually(|| (!link(lab)["away"].is_null()).then_some(())));
    team.restart(&server);
    Ran::from(run.wait_with_output().unwrap()).exits(0).says("Ticked task");
    Ran::from(wait.wait_with_output().unwrap()).exits(0);
}
