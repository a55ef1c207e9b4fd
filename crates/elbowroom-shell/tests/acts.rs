//! The exact impacts and upheavals of lines, which `lines.txt` judges only as harmful or not.

#![cfg(unix)]

mod support;

use std::path::Path;

use elbowroom_shell::{Act, Forecast, Impact, Upheaval, forecast, patch_impacts, patch_replacements};
use support::Scratch;

fn describe(impacts: &[Impact], root: &Path) -> Vec<String> {
    let name = |path: &Path| path.strip_prefix(root).unwrap_or(path).display().to_string();
    let describe_one = |Impact { path, act }: &Impact| match act {
        Act::MoveTo(to) => format!("Move {} {}", name(path), name(to)),
        Act::Discard { keeps_staged: true } => format!("DiscardUnstaged {}", name(path)),
        Act::Discard { keeps_staged: false } => format!("Discard {}", name(path)),
        Act::Commit { from_worktree: true } => format!("CommitWorktree {}", name(path)),
        Act::Commit { from_worktree: false } => format!("CommitIndex {}", name(path)),
        plain => format!("{plain:?} {}", name(path)),
    };
    impacts.iter().map(describe_one).collect()
}

fn summary(forecast: &Forecast, root: &Path) -> String {
    let upheavals = forecast.upheavals.iter().map(|upheaval| match upheaval {
        Upheaval::SwitchBranch { to, .. } => format!("switch {to}"),
        Upheaval::RemoveWorktree { worktree, .. } => format!("remove {worktree}"),
        Upheaval::TakeStash { entry, .. } => format!("take {entry:?}"),
        Upheaval::PushStash { .. } => "push".to_owned(),
    });
    let opaque = forecast.opaque.then(|| "opaque".to_owned());
    describe(&forecast.impacts, root).into_iter().chain(upheavals).chain(opaque).collect::<Vec<_>>().join(", ")
}

fn check(scratch: &Scratch, cases: &[(&str, &str)]) {
    let found = cases
        .iter()
        .map(|&(line, expected)| (line, expected, summary(&forecast(line, &scratch.repo, scratch), &scratch.repo)));
    let wrong: Vec<_> = found.filter(|(_, expected, found)| expected != found).collect();
    assert!(wrong.is_empty(), "line, expected, found: {wrong:#?}");
}

#[test]
fn a_read_is_content_that_the_caller_sees() {
    check(
        &Scratch::new(),
        &[
            ("cat README.md src/peer.rs no-such-file src", "Read README.md, Read src/peer.rs"),
            ("cd src && head -n 5 peer.rs ../README.md", "Read src/peer.rs, Read README.md"),
            ("nl -ba src/peer.rs | sed -n 1,9p", "Read src/peer.rs"),
            ("tail -5 < README.md", "Read README.md"),
            ("cat README.md 2>/dev/null; cat README.md", "Read README.md"),
            ("for f in src/peer*; do less $f; done", "Read src/peer.rs, Read src/peer_new.rs"),
            ("cat src/peer.rs | wc -l", ""),
            ("cat src/peer.rs | grep x | head", ""),
            ("cat src/peer.rs >/dev/null", ""),
            ("x=$(cat src/peer.rs)", ""),
            ("grep x src/peer.rs; wc src/peer.rs; ls src", ""),
            ("cat src/peer.rs > copy", "Overwrite copy"),
        ],
    );
}

#[test]
fn writers_name_each_file_and_act() {
    check(
        &Scratch::new(),
        &[
            ("echo >> a; echo > b 2>&1; tee -a c < /dev/null", "Edit a, Overwrite b, Edit c"),
            ("sed -i '' 's/a/b/' src/peer.rs", "Edit src/peer.rs"),
            ("sed -ni.old p README.md", "Edit README.md, Overwrite README.md.old"),
            ("sed -i \"$SCRIPT\" README.md", "Edit README.md, opaque"),
            ("perl -0777 -i -pe 's/a/b/gs' README.md", "Edit README.md"),
            ("gawk -i inplace '{ print }' README.md", "Edit README.md"),
            ("jq . package.json > t && mv t package.json", "Overwrite t, Move t package.json, Edit package.json"),
            ("echo > t && mv t package.json", "Overwrite t, Move t package.json, Overwrite package.json"),
            ("mv notes docs", "Move notes docs/notes, Overwrite docs/notes"),
            ("mv -t docs README.md", "Move README.md docs/README.md, Overwrite docs/README.md"),
            ("mv notes n && rm n/*", "Move notes n, Overwrite n, opaque"),
            ("rm -r notes/ && rm notes/plan.md", "Remove notes"),
            ("rm README.md $MORE", "Remove README.md, opaque"),
            ("cd \"$DIR\" && rm README.md", "opaque"),
            ("touch f{08..10} {a..c..2}", "Edit f08, Edit f09, Edit f10, Edit a, Edit c"),
            (
                "f=src/peer.rs; touch ${f##*/} ${f%.*}.md ${f/peer/x} ${g:-y}",
                "Edit peer.rs, Edit src/peer.md, Edit src/x.rs, opaque",
            ),
            ("touch \"$(dirname src/a.rs)/$(basename x/b.rs .rs)\" $'t\\tu'", "Edit src/b, Edit t\tu"),
            ("i=0; while sleep 1; do touch f$i; ((i++)); done", "Edit f0, opaque"),
            ("F=a; F=b true; touch $F; (F=c); echo | F=d; touch $F", "Edit a"),
            ("F=a; sh -c 'touch $F'", "opaque"),
            (
                "cd src && apply_patch <<'E'\n*** Begin Patch\n*** Delete File: peer.rs\n*** End Patch\nE",
                "Remove src/peer.rs",
            ),
        ],
    );
}

#[test]
fn git_follows_the_index_through_the_line() {
    check(
        &Scratch::new(),
        &[
            ("git restore app src", "DiscardUnstaged app/[id]/page.tsx, Discard src/mine.rs, Discard src/peer.rs"),
            ("git checkout HEAD app src/staged.rs", "Discard app/[id]/page.tsx, Discard src/staged.rs"),
            ("git clean -f -e tests", "Discard src/peer_new.rs"),
            ("git reset -q src tests && git commit -m x", "CommitIndex app/[id]/page.tsx, opaque"),
            (
                "git reset && git add app && git commit",
                "Stage app/[id]/page.tsx, CommitWorktree app/[id]/page.tsx, opaque",
            ),
            ("git commit -m x app", "CommitWorktree app/[id]/page.tsx, opaque"),
            ("echo >> src/staged.rs && git add src/staged.rs", "Edit src/staged.rs, Stage src/staged.rs"),
            ("git stash --staged", "Hide app/[id]/page.tsx, Hide src/staged.rs, Hide tests/mine_staged.rs, push"),
            ("git stash -k -- app src/staged.rs", "Hide app/[id]/page.tsx, push"),
            ("git stash -- app && git checkout HEAD -- app", "Hide app/[id]/page.tsx, push"),
            ("git stash -- app && git stash drop", "Hide app/[id]/page.tsx, Discard app/[id]/page.tsx, push"),
            ("git stash -- app && git stash pop stash@{2}", "Hide app/[id]/page.tsx, push, take Some(1), opaque"),
            ("git stash drop; git stash drop; git stash clear", "take Some(0), take Some(1), take None"),
            ("git rm -r scripts", "Remove scripts"),
            ("git rm -rf tests/*_staged.rs", "Remove tests/mine_staged.rs"),
            ("git mv README.md docs", "Move README.md docs/README.md, Overwrite docs/README.md"),
            ("git add --p .", "opaque"),
            ("git add ':(attr:x)' .", "opaque"),
            ("git switch -c topic", "switch topic"),
            ("git checkout -b \"fix-$(date +%s)\"", "switch ?"),
            ("git checkout -t origin/remote-only", "switch origin/remote-only, opaque"),
            ("git rebase main feature", "switch feature, opaque"),
            ("gh pr checkout 12", "switch 12, opaque"),
            ("git worktree remove -f ../wt", "remove ../wt, opaque"),
            ("git -c core.fsmonitor=./x status", "opaque"),
            ("GIT_EXTERNAL_DIFF=./x git diff", "opaque"),
            ("git log $RANGE", "opaque"),
        ],
    );
}

#[test]
fn giving_up_a_merge_discards_what_is_staged() {
    let scratch = Scratch::new();
    let script = "git stash -uq && git merge -q --no-ff --no-commit feature && echo x >>README.md";
    assert!(scratch.command("sh", &scratch.repo).args(["-c", script]).output().unwrap().status.success());
    check(&scratch, &[("git merge --abort", "Discard docs/guide.md, opaque"), ("git revert --abort", "opaque")]);
}

#[test]
fn a_patch_names_its_files_whatever_its_line_ends() {
    let patch = "*** Begin Patch\n  *** Add File: new file.rs\n+*** Delete File: added text\n*** Update File: ./a.rs\n\
        *** Move to: b/c.rs\n@@\n *** Delete File: context\n-old\n*** End of File\n*** Delete File: /else/d.rs\n*** End Patch";
    let expected = ["Overwrite new file.rs", "Edit a.rs", "Move a.rs b/c.rs", "Overwrite b/c.rs", "Remove /else/d.rs"];
    for text in [patch.to_owned(), patch.replace('\n', "\r\n")] {
        assert_eq!(describe(&patch_impacts(&text, Path::new("/repo")), Path::new("/repo")), expected);
    }
    let huge = format!("*** Add File: a\n{}*** Delete File: b\n", format!("+{}\n", "x".repeat(1022)).repeat(64 << 10));
    assert_eq!(describe(&patch_impacts(&huge, Path::new("/repo")), Path::new("/repo")), ["Overwrite a", "Remove b"]);
}

#[test]
fn a_patchs_hunks_are_read_with_their_context() {
    let patch = "*** Begin Patch\n*** Update File: a\n@@ fn one\n keep\n-old\n+new\n\n@@\n-gone\n*** End of File\n\
                 *** Add File: b\n+made\n*** Update File: c\n+more\n*** End Patch";
    let hunks = patch_replacements(patch, Path::new("/"));
    let hunks: Vec<_> = hunks.iter().map(|hunk| (hunk.path.to_str().unwrap(), &*hunk.old, &*hunk.new)).collect();
    assert_eq!(hunks, [("/a", "keep\nold\n\n", "keep\nnew\n\n"), ("/a", "gone\n", ""), ("/c", "", "more\n")]);
}
