//! Checking a write against the edit that reports it, by making that edit again.

use elbowroom_shell::Replacement;
use memchr::memmem;

use super::{Content, OnConflict, Support, merge};
use crate::change::MAX_FILE;

/// Each is a pass over the file.
const MOST_REPLACEMENTS: usize = 100;

/// Clients also match loosely. An edit that cannot be made again exactly supports nothing, and sets nothing apart.
pub(crate) fn replay(edit: &[Replacement], old: &Content, new: &Content) -> Support {
    let before_it = || {
        let expected = apply(edit, old)?;
        let before = Content::from_lines(&merge(&expected.lines(), &new.lines(), &old.lines(), OnConflict::Fail)?);
        (apply(edit, &before)? == *new).then_some(before)
    };
    let before = (edit.len() <= MOST_REPLACEMENTS).then(before_it).flatten();
    Support { has_run: before.is_some(), may_hold_more: false, earlier: before.filter(|before| before != old) }
}

/// A text that occurs more than once was to be replaced everywhere, or the edit would have failed.
fn apply(edit: &[Replacement], content: &Content) -> Option<Content> {
    let is_crlf = content.uses_crlf() == Some(true);
    let as_in_file =
        |text: &str| if is_crlf { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text.to_owned() };
    let mut body = content.body().to_vec();
    for Replacement { old, new, .. } in edit {
        let (old, new) = (as_in_file(old), as_in_file(new));
        let (mut replaced, mut passed) = (Vec::new(), 0);
        for at in memmem::find_iter(&body, &old) {
            (!old.is_empty() && replaced.len() as u64 <= MAX_FILE).then_some(())?;
            replaced.extend([&body[passed..at], new.as_bytes()].concat());
            passed = at + old.len();
        }
        (passed > 0).then_some(())?;
        body = [&replaced, &body[passed..]].concat();
    }
    Some(Content::new(content.form()?, &body))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::change::text::Form;

    #[test]
    fn what_the_edit_does_not_explain_came_before_it() {
        for ending in ["\n", "\r\n"] {
            let file = |lines: &str| Content::new(Form::File, format!("{lines},").replace(',', ending).as_bytes());
            for (from, to, old, new, expected) in [
                ("30", "60", "30,x,300", "60,x,600", Some(None)),
                ("a\nb", "a\nc\nb", "a,b", "a,c,b", Some(None)),
                ("a", "A", "a,b,c", "A,B,c", Some(Some("a,B,c"))),
                ("a", "A", "a,x + 1", "A,x - 1,позже", Some(Some("a,x - 1,позже"))),
                ("a", "A", "a,b,peer", "A,b", Some(Some("a,b"))),
                ("a", "A", "a,b,a", "A,b,a", None),
                ("a", "A", "a,b", "A tweaked,b", None),
                ("  a", "  A", "a,b", "A,typed", None),
                ("", "A", "a", "a,A", None),
            ] {
                let edit = [Replacement { path: "f".into(), old: from.to_owned(), new: to.to_owned() }];
                let found = replay(&edit, &file(old), &file(new));
                assert_eq!(found.has_run.then_some(found.earlier), expected.map(|it| it.map(file)), "{old} to {new}");
            }
        }
    }
}
