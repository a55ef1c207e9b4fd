use crate::common::Lab;
use crate::{START, lose_work};

#[test]
fn after_a_jump_back_a_claim_has_the_time_left_that_it_had() {
    for jump in ["1h", "400d"] {
        let lab = Lab::new();
        lab.run("A", "claim --resource lapsed --ttl 1m").exits(0);
        lab.advance("5m");
        lab.run("A", "claim --resource live --ttl 10m").exits(0);
        lab.rewind(jump);
        assert_eq!(lab.claims(), ["resource live A"]);
        lab.run("B", "claim --resource live").exits(1);
        lab.advance("9m");
        lab.run("B", "claim --resource live").exits(1);
        lab.advance("1m");
        lab.run("B", "claim --resource live --resource lapsed").exits(0);
    }
}

#[test]
fn after_a_jump_back_a_silent_agent_still_gives_up_its_task_and_its_lease() {
    let lab = Lab::new();
    let (a, b) = (lab.codex("A"), lab.codex("B").with_env("ELBOW_MODE", "enforce"));
    a.elbow("item add Task --key task").exits(0);
    a.elbow("claim task").exits(0);
    a.edit("a").silent();
    lab.rewind("400d");
    b.edit("a").stopped("codex#A");
    lab.advance("2m");
    assert!(!b.edit("a").denied);
    b.elbow("claim task").exits(1);
    lab.advance("28m");
    b.elbow("claim task").exits(0);
}

#[test]
fn after_a_jump_back_a_predecessor_is_no_peer_and_a_peer_still_is() {
    let lab = Lab::new();
    let earlier = lab.codex("earlier");
    earlier.edit("b").silent();
    earlier.event("SessionEnd").silent();
    lab.advance("2h");
    lab.elbow("gc").exits(0);
    let (a, b) = lab.pair();
    a.edit("a").silent();
    b.shell("git restore a").stopped("claude#A");
    lab.rewind("1h");
    lab.claude("later").shell("git restore b").told("written by codex#earlier");
    lab.advance("5m");
    b.shell("git restore a").stopped("claude#A");
}

#[test]
fn a_jump_forwards_ends_claims_as_a_nights_sleep_does_and_they_stay_ended() {
    let lab = Lab::new();
    let a = lab.claude("A");
    a.elbow("claim --resource db").exits(0);
    lab.advance("400d");
    a.prompt().told("db");
    lab.rewind("400d");
    assert!(lab.claims().is_empty());
    lab.run("B", "claim --resource db").exits(0);
}

#[test]
fn a_jump_forwards_prunes_nothing_until_it_has_stood_for_a_day() {
    for is_put_right in [true, false] {
        let lab = Lab::new();
        let a = lab.claude("A");
        lose_work(&lab, &a);
        lab.run("B", "log note a remembered").exits(0);
        lab.advance("400d");
        lab.sh("for step in $(seq 70); do elbow log note b --session B; done");
        a.prompt().silent();
        if is_put_right {
            lab.rewind("400d");
        }
        lab.elbow("activity remembered").says("remembered");
        assert_eq!(lab.changes(), ["lost a A certain"]);
        for _ in 0..2 {
            lab.advance("13h");
            a.prompt().silent();
        }
        lab.elbow("restore --lost");
        assert_eq!(lab.read("a"), format!("{START}{}", if is_put_right { "by A\n" } else { "" }));
    }
}

#[test]
fn a_file_edited_by_hand_after_a_jump_back_is_not_taken_for_clean() {
    let lab = Lab::new();
    let a = lab.claude("A");
    a.prompt().silent();
    // File times follow the system's clock, which a test cannot set. So the last scan is moved ahead of it.
    let ahead = "UPDATE memos SET body = json_set(body, '$.began.secs_since_epoch', unixepoch() + 3600) \
                 WHERE topic = 'scan'";
    assert_eq!(lab.database().execute(ahead, []), Ok(1));
    lab.write("a", "by hand\n");
    a.write("a", "by A\n").told("written by a person");
    lab.elbow("restore a --print").says("by hand");
}
