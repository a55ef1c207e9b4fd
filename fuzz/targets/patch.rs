//! The text of an `apply_patch` call.
#![no_main]

use std::path::Path;

use elbowroom_shell::{Act, Impact, patch_impacts, patch_replacements};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| elbowroom_fuzz::check(bytes, 1 << 14, properties));

fn properties(text: &str) {
    let read = |patch: &str| patch_impacts(patch, Path::new("/repo"));
    let impacts = read(text);
    assert!(impacts.len() <= 2 * text.lines().count());
    for (index, impact) in impacts.iter().enumerate() {
        assert!(impact.path.is_absolute() && impact.act != Act::Read);
        if let Act::MoveTo(to) = &impact.act {
            assert_eq!(impacts[index + 1], Impact { path: to.clone(), act: Act::Overwrite });
        }
    }
    for hunk in patch_replacements(text, Path::new("/repo")) {
        assert!(hunk.old != hunk.new && impacts.contains(&Impact { path: hunk.path, act: Act::Edit }));
    }
    assert_eq!(read(&text.replace('\n', "\r\n")), impacts);
    // Nothing before a header hides it, and a file's content is never taken for one.
    assert_eq!(read(&format!("{text}\n*** Delete File: a")).pop().map(|last| last.path), Some("/repo/a".into()));
    for (header, mark) in [("Add", '+'), ("Update", '+'), ("Update", '-'), ("Update", ' ')] {
        let content: String = text.split('\n').map(|line| format!("{mark}{line}\n")).collect();
        assert_eq!(read(&format!("*** {header} File: a\n{content}")).len(), 1);
    }
}
