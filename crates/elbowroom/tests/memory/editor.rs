//! `pad edit`.

use crate::common::{Lab, Ran};
use crate::{text, with_pad};

/// Runs `pad edit` with an editor that is this script, whose argument is the draft.
fn edit(lab: &Lab, flags: &str, script: &str) -> Ran {
    lab.write("my editor.sh", script);
    let mut command = lab.elbow_command(&format!("pad edit Plan --session ada {flags}"));
    Ran::of(command.env("VISUAL", "sh 'my editor.sh'").env("EDITOR", "false").env("TMPDIR", &lab.home))
}

fn drafts(lab: &Lab) -> Vec<Vec<u8>> {
    let files = std::fs::read_dir(&lab.home).unwrap().map(|file| file.unwrap().path());
    files
        .filter(|path| path.extension().is_some_and(|end| end == "md"))
        .map(|path| std::fs::read(path).unwrap())
        .collect()
}

#[test]
fn what_the_editor_saves_becomes_a_revision() {
    let lab = with_pad("one\n");
    edit(&lab, "", "true").exits(0).says("stays at revision 1");
    edit(&lab, "", r#"printf 'two\r\n' > "$1.new"; mv "$1.new" "$1""#).exits(0).says("revision 2");
    assert_eq!((text(&lab, ""), drafts(&lab).len()), ("two\n".to_owned(), 0));
    lab.run("ada", "pad edit Plan").exits(2).says("Neither VISUAL nor EDITOR");
}

#[test]
fn the_draft_survives_every_failure() {
    for (after, code, kept) in [
        ("exit 1", 2, &b"one\nmine\n"[..]),
        (r#"printf '\377' >> "$1""#, 2, b"one\nmine\n\xff"),
        ("elbow pad archive Plan --session bob", 2, b"one\nmine\n"),
        ("elbow pad append Plan theirs --session bob", 3, b"one\nmine\n"),
    ] {
        let lab = with_pad("one\n");
        edit(&lab, "", &format!("echo mine >> \"$1\"; {after}")).exits(code).says("Your draft is kept in");
        assert_eq!(drafts(&lab), [kept]);
        assert!(!text(&lab, "").contains("mine"));
    }
}

#[test]
fn the_command_that_a_conflict_offers_saves_the_draft() {
    let lab = with_pad("# A\na\n\n# B\nb\n");
    edit(&lab, "--section A", r#"echo mine >> "$1"; elbow pad append Plan theirs --session bob"#).exits(0);
    let refused = edit(&lab, "--section B", r#"echo late >> "$1"; elbow pad append Plan more --session bob"#).exits(3);
    lab.sh(&format!("{} --session ada", refused.err.split_once("with: ").unwrap().1.trim()));
    assert_eq!(text(&lab, ""), "# A\na\n\nmine\n\n# B\nb\n\ntheirs\nlate\n");
}
