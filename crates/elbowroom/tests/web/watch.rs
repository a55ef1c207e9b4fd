//! `watch` into a pipe. The live screen is tested under tmux, in `tests/browser`.

use crate::Lab;
use crate::common::Ran;

#[test]
fn it_prints_the_picture_once() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    for line in ["item add 'Fix login' --key e1", "item add Ship --key e2 --after e1", "claim e1", "intent Logins"] {
        a.elbow(line).exits(0);
    }
    a.edit("a");
    lab.advance("5m");
    b.edit("a");
    b.elbow("item add 'Which port?' --kind question --key q1").exits(0);
    let out = lab.elbow("watch").exits(0).out;
    insta::assert_snapshot!(out, @r"
    Elbowroom · repo  2 sessions · 2 claims · guard mode

    Needs you
      question  q1  Which port?

    Overlaps
      a  claude#A, codex#B

    Sessions
      ● codex#B             active 0 s ago
          holds    a
          changed  a        +1 −0
      ● claude#A   Logins   active 5 min ago
          holds    item e1
          changed  a        +1 −0

    Items  1 in hand · 0 ready · 1 blocked · 0 done
      in hand  e1  Fix login  claude#A
      blocked  e2  Ship       waits on e1

    Timeline
      0 s ago    codex#B   add   item q1 Which port?
      0 s ago    codex#B   edit  a
      0 s ago    codex#B   tell  a of claude#A
      5 min ago  claude#A  edit  a
    ");
}

#[test]
fn words_cannot_drive_the_terminal() {
    let lab = Lab::new();
    let sly = "x\x1b[2J\u{9b}1m\r\n\u{202e}y";
    lab.claude("A").edit(sly);
    for line in ["intent", "item add", "item add --kind question", "message human"] {
        Ran::of(lab.elbow_command(line).arg(sly).env("ELBOW_SESSION", "A")).exits(0);
    }
    let out = lab.elbow("watch").exits(0).says("x[2J1m  y").out;
    assert!(!out.contains(['\x1b', '\u{9b}', '\r', '\u{202e}']), "{out:?}");
}

#[test]
fn a_failed_hook_is_shown() {
    let lab = Lab::new();
    lab.run("maple", "intent here").exits(0);
    Ran::with_input(&mut lab.elbow_command("hook claude"), "{ broken").exits(0);
    lab.elbow("watch").exits(0).says("A hook failed");
}
