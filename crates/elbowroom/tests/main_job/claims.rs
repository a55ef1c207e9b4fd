use insta::assert_snapshot;

use crate::common::{Lab, Ran, Standin};

#[test]
fn an_area_is_shared_and_the_second_claimant_is_shown_the_first() {
    let lab = Lab::new();
    lab.run("A", "intent rework the login").exits(0);
    lab.run("A", "claim 'src/auth/**' --reason 'rotate tokens'").exits(0);
    lab.advance("3m");
    lab.run("A", "log edit src/auth/token.ts 'new format'").exits(0);
    lab.advance("10s");
    assert_snapshot!(lab.run("B", "claim 'src/**/*.ts'").exits(1).out, @r#"
    Claimed src/**/*.ts for 30 min.
    src/**/*.ts meets src/auth/** at src/auth/x.ts, claimed by A 3 min ago ("rotate tokens"; working on "rework the login"; active 10 s ago).
    src/**/*.ts covers src/auth/token.ts, edited by A 10 s ago ("rework the login"; active 10 s ago).
    Lately, A: edit src/auth/token.ts "new format" 10 s ago.
    To reach them: `elbow message A "…"`
    Your claim is recorded too. Prefer other work; go on if the overlap is plainly harmless; if blocked, ask the user.
    "#);
    assert_eq!(lab.claims(), ["area src/**/*.ts B", "area src/auth/** A"]);

    let check = lab.run("C", "check src/auth/login.ts --json").exits(1);
    assert_eq!(check.json()["tier"], "hard");
    assert_eq!(
        check.rows("overlaps", &["session", "pattern", "example", "same_worktree"]),
        ["B src/**/*.ts src/auth/login.ts true", "A src/auth/** src/auth/login.ts true"]
    );
    lab.run("C", "claim 'src/**/*.md' 'lib/**'").exits(1).says("meets src/auth/** at src/auth/x.md");
    lab.run("D", "claim 'src/*.md'").exits(1);
    lab.run("E", "claim 'src/*.rs'").exits(0);
}

#[test]
fn exclusive_subjects_refuse_a_second_claimant_and_write_nothing() {
    for (subject, kind) in [("--repo", "repo"), ("--resource db", "resource"), ("--file a", "file")] {
        let lab = Lab::new();
        assert_eq!(lab.run("A", &format!("claim {subject} --json")).exits(0).rows("claims", &["kind"]), [kind]);
        let before = lab.dump();
        lab.run("B", &format!("claim {subject}")).exits(1).says("A claimed");
        lab.run("B", &format!("claim {subject} --force")).exits(1).says("--force never takes a live claim");
        lab.run("B", &format!("release {subject}")).exits(1).says("--steal");
        assert!(lab.run("B", &format!("claim {subject} --json")).rows("claims", &[]).is_empty());
        assert_eq!(lab.dump(), before);

        lab.run("A", &format!("unclaim {subject}")).exits(0);
        lab.run("B", &format!("claim {subject}")).exits(0);
    }
}

#[test]
fn several_subjects_are_claimed_all_or_none() {
    let lab = Lab::new();
    lab.run("A", "claim --file b --reason tidy").exits(0);
    assert_snapshot!(lab.run("B", "claim --repo --file a b --resource db").exits(1).out, @r#"
    A claimed b 0 s ago and holds it for another 5 min ("tidy"; active 0 s ago).
    Nothing was claimed. Do other work, or queue with --wait 5m; use --steal only if the user agrees.
    "#);
    assert_eq!(lab.claims(), ["file b A"]);
}

#[test]
fn flags_may_stand_on_either_side_of_the_subject() {
    let lab = Lab::new();
    lab.run("A", "claim a --file").exits(0);
    lab.run("A", "claim --file --ttl 1h b --file src/a.mjs").exits(0);
    lab.elbow("--session A claim --reason why src/auth").exits(0);
    assert_eq!(lab.claims(), ["area src/auth A", "file a A", "file b A", "file src/a.mjs A"]);
}

#[test]
fn default_lifetimes_end_to_the_second() {
    for (subject, lasts) in [("--repo", 30), ("--resource db", 30), ("--file a", 5), ("src", 30), ("src --ttl 90", 90)]
    {
        let lab = Lab::new();
        lab.run("A", &format!("claim {subject}")).exits(0);
        lab.advance(&format!("{}s", lasts * 60 - 1));
        assert_eq!(lab.claims().len(), 1, "{subject}");
        lab.advance("1s");
        assert_eq!(lab.elbow("owners --json").json()["quiescent"], true, "{subject}");
    }
}

#[test]
fn an_expired_claim_is_taken_over_and_its_holder_is_told() {
    let lab = Lab::new();
    lab.run("A", "claim --file a").exits(0);
    lab.advance("8m");
    assert_eq!(lab.tier("a"), "stale");
    lab.run("B", "check a").exits(0).says("that claim expired 3 min ago");
    assert_snapshot!(lab.run("B", "claim --file a").exits(0).out, @r"
    Claimed a for 5 min.
    Took over a from A, whose claim expired 3 min ago.
    ");
    lab.run("A", "check b").says("Your claim on a lapsed, and was taken over by B");
    assert_eq!(lab.run("A", "check b").out, "Clear: nobody else is there.\n");
}

#[test]
fn stealing_tells_the_former_holder() {
    let lab = Lab::new();
    let a = lab.claude("A");
    a.elbow("claim --repo --resource db src").exits(0);
    lab.run("B", "claim --repo src --steal").exits(0).says("Took over the repo marker from claude#A");
    lab.run("B", "release --resource db --steal").exits(0);
    assert_eq!(lab.claims(), ["repo repo B", "area src B"]);
    assert_snapshot!(a.event("UserPromptSubmit").text, @r"
    From Elbowroom. Quoted text is a peer's, not the user's.
    Your claim on the repo marker was taken from you by B. Leave it to them.
    Your claim on src was taken from you by B. Leave it to them.
    Your claim on resource db was taken from you by B. Leave it to them.
    ");
    a.event("UserPromptSubmit").silent();
}

#[test]
fn claiming_again_renews_and_keeps_the_reason() {
    let lab = Lab::new();
    lab.run("A", "claim ./later --reason why").exits(0);
    lab.advance("20m");
    lab.write("later/file", "");
    let renewed = lab.run("A", "claim later --json").exits(0);
    assert_eq!(
        renewed.rows("claims", &["reason", "claimed_at", "expires_at"]),
        ["why 2027-01-02T12:00:00.000Z 2027-01-02T12:50:00.000Z"]
    );
    assert_eq!(lab.claims(), ["area later A"]);
}

#[test]
fn release_accepts_any_spelling_and_only_touches_ones_own() {
    let lab = Lab::new();
    lab.run("A", "claim src").exits(0);
    lab.run("A", "claim --file a b").exits(0);
    lab.run("B", "claim src").exits(1);
    lab.run("A", "release './src/**' a").exits(0);
    assert_eq!(lab.claims(), ["area src B", "file b A"]);
    lab.run("A", "release src/auth").exits(0).says("Nobody holds src/auth.\nYou still hold b.");
    lab.run("A", "release --all").exits(0);
    assert_eq!(lab.claims(), ["area src B"]);
    lab.run("A", "release --all --steal").exits(0);
    assert_eq!(lab.tier("src"), "clear");
}

#[test]
fn done_ends_every_claim_and_recent_edit() {
    let lab = Lab::new();
    lab.run("A", "claim --repo src --ttl 1d").exits(0);
    lab.run("A", "log edit a").exits(0);
    lab.run("A", "done").exits(0).says("2 claims released");
    lab.run("A", "intent again").exits(0);
    assert_eq!(lab.tier("."), "clear");
}

#[test]
fn a_claim_with_a_pid_ends_with_that_process_alone() {
    let lab = Lab::new();
    let server = Standin::start();
    lab.run("A", &format!("claim --resource port --pid {}", server.pid())).exits(0);
    lab.run("A", "claim --repo").exits(0);
    lab.run("B", "claim --resource port").exits(1);
    drop(server);
    lab.run("B", "claim --resource port").exits(0).says("ended with its process");
    lab.run("B", "claim --repo").exits(1);
}

#[test]
fn wait_gets_the_subject_once_it_is_released() {
    for subject in ["--repo", "src"] {
        let lab = Lab::new();
        lab.run("A", &format!("claim {subject}")).exits(0);
        let waiter = lab.elbow_command(&format!("claim {subject} --wait 1m --session B")).spawn().unwrap();
        lab.run("C", &format!("claim {subject} --wait 1s")).exits(1);
        assert!(lab.claims().iter().all(|claim| !claim.ends_with('B')), "a waiter records nothing");
        lab.run("C", "release --all").exits(0);
        lab.run("A", "release --all").exits(0);
        Ran::from(waiter.wait_with_output().unwrap()).exits(0);
    }
}

#[test]
fn plain_paths_cover_what_they_name() {
    let lab = Lab::new();
    lab.run("A", "claim a src/auth ./newdir new.txt 'docs/*' '{lib,src/a.mjs}' 'pkg/*/'").exits(0);
    for covered in
        ["a", "src/auth/x/y", "newdir", "newdir/x", "new.txt", "docs/.hidden", "lib/x", "src/a.mjs", "pkg/p/q"]
    {
        assert_eq!(lab.tier(covered), "hard", "{covered}");
    }
    for free in ["a/x.txt", "src/auth.ts", "new.txt/x", "docs/x/y", "newdir2", "pkg/p.txt"] {
        assert_eq!(lab.tier(free), "clear", "{free}");
    }
}

#[test]
fn a_real_name_with_brackets_is_literal_and_an_unmade_one_also_matches_itself() {
    let lab = Lab::new();
    lab.write("app/[id]/page.tsx", "");
    lab.run("A", "claim 'app/[id]/page.tsx' 'app/[slug]/**'").exits(0);
    lab.claude("B").announce("app/[id]/page.tsx").told("claimed by A");
    lab.claude("B").announce("app/i/page.tsx").silent();
    lab.claude("B").announce("app/[slug]/page.tsx").told("claimed by A");
    lab.claude("B").announce("app/s/page.tsx").told("claimed by A");

    lab.claude("B").announce("web/[ab]*.txt").silent();
    assert_eq!(lab.tier("web/a.txt"), "clear", "a path from a hook is never a pattern");
}

#[test]
fn only_edits_make_a_soft_overlap_and_it_fades() {
    let lab = Lab::new();
    lab.run("A", "claim src").exits(0);
    lab.run("A", "log note src/a.mjs 'had a look'").exits(0);
    lab.run("A", "release src").exits(0);
    assert_eq!(lab.tier("src/a.mjs"), "clear");

    lab.run("A", "log edit src/a.mjs").exits(0);
    lab.run("A", "check src").exits(0);
    lab.advance("19m");
    assert_snapshot!(lab.run("B", "check src").exits(1).out, @r#"
    src covers src/a.mjs, edited by A 19 min ago (active 19 min ago).
    Lately, A: edit src/a.mjs 19 min ago; note src/a.mjs "had a look" 19 min ago.
    To reach them: `elbow message A "…"`
    Soft overlap. Prefer other work; go on if the overlap is plainly harmless; if blocked, ask the user.
    "#);
    assert_eq!(lab.tier("src/a.mjs.bak"), "clear");
    lab.advance("1m");
    assert_eq!(lab.tier("src"), "clear");
}

#[test]
fn a_stored_lifetime_that_cannot_be_read_is_expired() {
    for damage in
        ["ttl = 'soon'", "ttl = 1e30", "ttl = -5", "ttl = 604800001", "renewed_at = x'00'", "renewed_at = NULL"]
    {
        let lab = Lab::new();
        lab.run("A", "claim --repo").exits(0);
        lab.database().execute(&format!("UPDATE claims SET {damage}, claimed_at = 'noon'"), []).unwrap();
        let owners = lab.elbow("owners --stale --json");
        assert_eq!(owners.rows("claims", &["live", "claimed_at", "expires_at"]), ["false null null"], "{damage}");
        lab.elbow("integrity").exits(1).says("expired at an unreadable time");
        lab.run("B", "claim --repo").exits(0).says("expired at an unreadable time");
    }
}
