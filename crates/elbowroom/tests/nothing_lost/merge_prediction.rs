use insta::assert_snapshot;

use crate::common::Lab;

const FINGERPRINT: &str = "cd .. && find repo other -type f -not -path '*/elbow/*' -exec cksum {} + | sort";

#[test]
fn it_predicts_what_git_merge_then_does_and_touches_nothing() {
    for (theirs, conflicts) in [
        ("sed -i s/one/theirs/ a", true),
        ("sed -i s/three/theirs/ a", false),
        ("sed -i s/one/ours/ a", false),
        ("rm a", true),
        ("git mv a moved", false),
        ("git mv a moved && sed -i s/one/theirs/ moved", true),
        ("echo theirs > new", true),
        ("echo theirs >> b", false),
    ] {
        for their_state in ["true", "git add -A", "git add -A && git commit -qm theirs"] {
            let lab = Lab::new();
            lab.sh(&format!("seq 20 >> a && git commit -qam longer && git worktree add -q ../other && cd ../other && {theirs} && {their_state}"));
            for (step, source) in [
                ("sed -i s/one/ours/ a && echo ours > new", "."),
                ("git add -A", "--staged"),
                ("git commit -qm ours", "--base HEAD~1"),
            ] {
                lab.sh(step);
                let before = lab.sh(FINGERPRINT);
                lab.elbow(&format!("preflight {source} --fail-on merge")).exits(conflicts.into());
                lab.elbow(&format!("preflight {source}")).exits(0);
                assert_eq!(lab.sh(FINGERPRINT), before);
            }
            let merge = lab.try_sh("git -C ../other add -A; git -C ../other commit -qm theirs; git merge other");
            assert_eq!(merge.code != 0, conflicts, "{theirs}");
        }
    }
}

#[test]
fn it_names_the_file_and_the_worktree() {
    let lab = Lab::new();
    lab.sh("git worktree add -q ../other && echo theirs | tee ../other/a ../other/b && echo ours | tee a b");
    assert_snapshot!(lab.elbow("preflight a --fail-on merge").exits(1).out, @r"
    a would conflict on merging with the work in worktree other.
    Preflight failed. Do not wait and retry: agree on those lines, or tell the user.
    ");
}
