//! Files come back byte for byte, whatever is in them and however git is set up.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::START;
use crate::common::{Agent, Lab};

/// Has B destroy A's work and A restore it, then commit it.
#[track_caller]
fn lose_restore_and_commit(lab: &Lab, a: &Agent, b: &Agent, check: impl Fn()) {
    b.insist("git reset -q --hard && git clean -qfd");
    assert_eq!(lab.sh("git status --short"), "");
    a.elbow("restore --lost").exits(0);
    check();
    a.elbow("undo --all").exits(0);
    assert_eq!(lab.sh("git diff; git ls-files --others"), "");
    a.elbow("restore .").exits(0);
    check();
    a.elbow("commit -m mine").exits(0);
    check();
    assert_eq!((lab.sh("git diff HEAD; git ls-files --others"), lab.changes()), (String::new(), vec![]));
}

#[test]
fn any_content_in_a_new_file_or_over_an_old_one() {
    let utf16 =
        |text: &str| [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let pairs: [(Vec<u8>, Vec<u8>); 8] = [
        (b"one\r\ntwo\r\n".into(), b"one\r\n2\r\nmixed\nend\r\n".into()),
        (b"one\ntwo".into(), b"one\ntwo\nthree".into()),
        (b"one\ntwo\n".into(), b"one\ntwo".into()),
        (b"caf\xe9\n".into(), b"caf\xe9\nna\xefve\n".into()),
        (utf16("one\r\n"), utf16("one\r\nzwei \u{20ac}\r\n")),
        ((0..=255).collect(), (0..=255).rev().collect()),
        (b"text\n".into(), Vec::new()),
        (Vec::new(), b"\n\n\r".into()),
    ];
    let lab = Lab::new();
    for (index, (old, _)) in pairs.iter().enumerate() {
        lab.write(&format!("old{index}"), old);
    }
    lab.sh("git add . && git commit -qm old");
    let (a, b) = lab.pair();
    let files = || {
        pairs
            .iter()
            .enumerate()
            .flat_map(|(index, pair)| ["old", "new"].map(|kind| (format!("{kind}{index}"), &pair.1)))
    };
    files().for_each(|(name, content)| a.write(&name, content).silent());
    lose_restore_and_commit(&lab, &a, &b, || {
        files().for_each(|(name, content)| assert_eq!(&fs::read(lab.repo.join(&name)).unwrap(), content, "{name}"));
    });
}

#[test]
fn any_name() {
    let names = [
        "with space",
        " leading",
        "it's \"quoted\"",
        "new\nline",
        "tab\there",
        "caf\u{e9}",
        "cafe\u{301}2",
        "-dash",
        "[id]/*.ts",
        ":colon",
        "back\\slash",
    ];
    let lab = Lab::new();
    names.iter().for_each(|name| lab.write(name, START));
    lab.sh("git add . && git commit -qm names");
    let (a, b) = lab.pair();
    for name in names {
        a.edit(name).silent();
        a.write(&format!("{name}.new"), "new\n").silent();
    }
    lose_restore_and_commit(&lab, &a, &b, || {
        names.iter().for_each(|name| {
            assert_eq!(lab.read(name) + &lab.read(&format!("{name}.new")), format!("{START}by A\nnew\n"))
        });
    });
}

#[test]
fn the_executable_bit_and_links() {
    let lab = Lab::new();
    lab.sh("ln -s a link && git add . && git commit -qm link");
    let (a, b) = lab.pair();
    a.shell("chmod +x a && echo run > script && chmod +x script && rm link b && ln -s src link && ln -s nowhere b")
        .silent();
    lose_restore_and_commit(&lab, &a, &b, || {
        assert!(
            ["a", "script"]
                .iter()
                .all(|file| lab.repo.join(file).metadata().unwrap().permissions().mode() & 0o100 != 0)
        );
        assert_eq!(lab.sh("readlink link b; cat a"), format!("src\nnowhere\n{START}"));
    });
}

#[test]
fn line_ending_conversion_and_clean_filters() {
    for (setup, ending, stored) in [
        ("git config core.autocrlf true && rm a && git restore a", "\r\n", "one\ntwo\nthree\nby A\n"),
        ("git config core.autocrlf true", "\n", "one\ntwo\nthree\nby A\n"),
        ("git config core.autocrlf input && sed -i 's/$/\\r/' a && git add a", "\r\n", "one\ntwo\nthree\nby A\n"),
        (
            "git config filter.rot.clean 'tr a-z n-za-m' && git config filter.rot.smudge 'tr a-z n-za-m' \
             && echo 'a filter=rot' > .git/info/attributes && git add --renormalize a && git commit -qm rot",
            "\n",
            "bar\ngjb\nguerr\nol A\n",
        ),
    ] {
        let lab = Lab::new();
        lab.sh(setup);
        let (a, b) = lab.pair();
        a.change("a", |text| format!("{text}by A{ending}")).silent();
        let written = lab.read("a");
        b.insist("git restore a");
        a.elbow("restore a").exits(0);
        assert_eq!(lab.read("a"), written, "{setup}");

        b.change("a", |text| format!("by B{ending}{text}"));
        assert_eq!(lab.changes(), ["present a A certain", "present a B certain"], "{setup}");
        a.elbow("commit -m mine").exits(0);
        assert_eq!(
            (lab.sh("git cat-file blob HEAD:a"), lab.changes()),
            (stored.to_owned(), vec!["present a B certain".to_owned()]),
            "{setup}"
        );
    }
}

#[test]
fn a_script_that_changes_line_endings_has_made_a_change_wherever_git_sees_one() {
    const TO_CRLF: &str = r"sed -i 's/$/\r/' a";
    const TO_LF: &str = r"sed -i 's/\r$//' a";
    let stored_with_crlf = format!("{TO_CRLF} && git commit -qam crlf");
    for (setup, script, is_change) in [
        ("true", TO_CRLF, true),
        (&stored_with_crlf, TO_LF, true),
        (&format!("{stored_with_crlf} && git config core.autocrlf true"), TO_LF, true),
        ("git config core.autocrlf true && echo 'a -text' > .git/info/attributes", TO_CRLF, true),
        ("git config core.autocrlf input", TO_CRLF, false),
        ("git config core.autocrlf true && rm a && git restore a", TO_LF, false),
        ("echo '* text=auto' > .git/info/attributes", TO_CRLF, false),
        ("echo 'a eol=lf' > .git/info/attributes", TO_CRLF, false),
    ] {
        let lab = Lab::new();
        lab.sh(setup);
        let (a, before) = (lab.claude("A"), lab.read("a"));
        a.around(Agent::bash("make endings"), || drop(lab.sh(script))).silent();
        assert_eq!(lab.sh("git diff --quiet 2>/dev/null; echo $?") == "1\n", is_change, "{setup}");
        assert_eq!(lab.changes(), ["present a A likely"][..usize::from(is_change)], "{setup}");
        if is_change {
            let written = lab.read("a");
            a.elbow("undo").exits(0);
            assert_eq!(lab.read("a"), before, "{setup}");
            a.elbow("restore a").exits(0);
            a.elbow("commit -m endings a").exits(0);
            assert_eq!(lab.sh("git cat-file blob HEAD:a"), written, "{setup}");
        }
    }
}

#[test]
fn a_private_file_stays_private() {
    let lab = Lab::new();
    let a = lab.claude("A");
    a.edit("a").silent();
    lab.sh("git restore a && chmod 600 a");
    a.elbow("restore a").exits(0);
    assert_eq!(lab.repo.join("a").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_repository_with_no_commit_yet() {
    let lab = Lab::empty();
    lab.sh("git init -q");
    let (a, b) = lab.pair();
    a.edit("a").silent();
    b.insist("git clean -fd");
    a.elbow("restore a").exits(0);
    b.edit("b");
    a.elbow("commit -m first").exits(0);
    assert_eq!(lab.sh("git show HEAD:a; git status --short"), "by A\n?? b\n");
}

#[test]
fn a_sparse_checkout() {
    for options in ["", "--sparse-index"] {
        let lab = Lab::new();
        lab.sh(&format!("mkdir docs && echo text > docs/guide && git add . && git commit -qm docs && git sparse-checkout set {options} src"));
        let (a, b) = lab.pair();
        a.edit("src/a.mjs").silent();
        lose_restore_and_commit(&lab, &a, &b, || assert_eq!(lab.read("src/a.mjs"), format!("{START}by A\n")));
        assert_eq!(lab.sh("git show HEAD:docs/guide; git status --short; ls"), "text\na\nb\nsrc\n");
    }
}

#[test]
fn submodules() {
    let lab = Lab::new();
    lab.sh("git clone -q . ../library && git submodule -q add ../library lib && git commit -qm library");
    let (a, b) = lab.pair();
    a.edit("lib/a").silent();
    a.edit("lib/new").silent();
    b.shell("git reset --hard").silent();
    b.insist("cd lib && git reset --hard && git clean -fd").says("lib/a (1 line), lib/new (1 line)");
    a.elbow("restore lib").exits(0);
    b.edit("lib/a");
    a.elbow("commit -m mine").exits(1).says("Commit from there");
    a.at("lib").elbow("commit -m mine").exits(0);
    assert_eq!(lab.sh("git -C lib show HEAD:a HEAD:new"), format!("{START}by A\nby A\n"));
    assert_eq!(lab.changes(), ["present lib/a B certain"]);
}
