//! Sections, in Markdown as people save it.

use crate::common::Lab;
use crate::{feed, text, with_pad};

const CLEAN: &str = "# Plan\n\nIntro.\n\n## C#\n\n```sh\n# not a heading\n```\n\n## Next `step`\n\nGo.\n";

fn outline(lab: &Lab) -> Vec<String> {
    lab.elbow("pad read Plan --outline --json").exits(0).rows("outline", &["level", "name"])
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    for saved in [CLEAN.replace('\n', "\r\n"), CLEAN.replace('\n', "\r"), format!("\u{feff}{CLEAN}")] {
        let lab = with_pad(&saved);
        assert_eq!(text(&lab, ""), CLEAN);
        feed(&lab, "ada", "pad replace Plan - --revision 1", &saved).says("stays at revision 1");
    }
}

#[test]
fn every_way_of_writing_a_heading_gives_the_same_outline() {
    for saved in [
        CLEAN.to_owned(),
        CLEAN.replace("# Plan", "Plan\n====").replace("## C#", "C#\n--"),
        CLEAN.replace("## C#", "   ##\tC# ##  ").replace("# Plan", "# **Plan**"),
        CLEAN.replace("```", "~~~").trim_end().to_owned(),
        format!("---\ntitle: Front matter\n---\n{CLEAN}"),
        format!("---\n{CLEAN}\n---\n"),
        format!("{CLEAN}\n> # quoted\n\n    # indented\n\n<!--\n# comment\n-->\n\n#hashtag\n\n- # listed\n"),
    ] {
        let lab = with_pad(&saved);
        assert_eq!(outline(&lab), ["1 Plan", "2 C#", "2 Next step"], "{saved}");
        lab.run("ada", "pad edit-section Plan c# 'New words' --revision 1").exits(0);
        assert_eq!(outline(&lab), ["1 Plan", "2 C#", "2 Next step"], "{saved}");
        assert_eq!(text(&lab, "--section 'C#' --tail 1"), "New words\n", "{saved}");
    }
}

#[test]
fn a_section_is_named_as_the_outline_shows_it_or_as_it_is_written() {
    let lab = with_pad(CLEAN);
    for typed in ["Next step", "next  STEP", "Next `step`", "## Next `step`"] {
        assert_eq!(text(&lab, &format!("--section '{typed}'")), "## Next `step`\n\nGo.\n");
    }
    lab.elbow("pad read Plan --section C").exits(2).says("It has `Plan`, `C#`, `Next step`");
    lab.elbow("pad read Plan --section 'not a heading'").exits(2);
    assert_eq!([text(&lab, "--tail 1"), text(&lab, "--tail 0"), text(&lab, "--tail 99")], ["Go.\n", "", CLEAN]);
}

#[test]
fn sections_with_one_title_are_numbered_and_never_guessed() {
    let lab = with_pad("# Notes\na\n# notes\nb\n");
    assert_eq!(outline(&lab), ["1 Notes (1)", "1 notes (2)"]);
    lab.run("ada", "pad edit-section Plan Notes x --revision 1").exits(2).says("`Notes (1)`, `notes (2)`");
    assert_eq!(text(&lab, "--section 'Notes (2)'"), "# notes\nb\n");
    assert_eq!(outline(&with_pad("# A\n# A\n# A (1)\n")), ["1 A (2)", "1 A (3)", "1 A (1)"]);
}

#[test]
fn new_text_may_bring_the_heading_and_never_runs_into_its_neighbours() {
    let lab = with_pad("Intro\n## A\nold\n\nB\n-\nb\n");
    for (new, titles) in
        [("## A\nnew", "2 A,2 B"), ("### Sub\nnew", "2 A,3 Sub,2 B"), ("A\n-\nnew", "2 A,2 B"), ("## Z", "2 Z,2 B")]
    {
        feed(&lab, "ada", "pad edit-section Plan A - --force", new).exits(0);
        assert_eq!(outline(&lab).join(","), titles, "{}", text(&lab, ""));
    }
    lab.run("ada", "pad append Plan -- ---").exits(0);
    assert_eq!(text(&lab, ""), "Intro\n\n## Z\n\nB\n-\nb\n\n---\n");
}

#[test]
fn an_edit_that_would_take_another_sections_heading_is_refused() {
    for (body, new) in [("---\nnote: never closed\n# B\n# A\n", "---"), ("# A\n[a]: b\n<span>\n===\n", "text")] {
        let lab = with_pad(body);
        feed(&lab, "ada", "pad edit-section Plan A - --force", new).exits(2).says("would lose its heading");
        assert_eq!(text(&lab, ""), body);
    }
}

#[test]
fn text_that_would_swallow_later_sections_is_refused() {
    let lab = with_pad("# A\na\n# B\nb\n");
    for open in ["```\ncode", "# A\n~~~~\n~~~", "<!-- note"] {
        for write in ["edit-section Plan A - --force", "append Plan -"] {
            feed(&lab, "ada", &format!("pad {write}"), open).exits(2).says("open");
        }
    }
    feed(&lab, "ada", "pad edit-section Plan A - --force", "---\n```\n# code\n```").exits(0);
    assert_eq!(outline(&lab), ["1 A", "1 B"]);
}
