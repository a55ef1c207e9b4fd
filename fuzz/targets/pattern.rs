//! Two patterns and a path, a line each.
#![no_main]

use elbowroom_pattern::Pattern;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| elbowroom_fuzz::check(bytes, 960, properties));

fn properties(text: &str) {
    let mut lines = text.split('\n');
    let Some(Ok(ours)) = lines.next().map(Pattern::parse) else { return };
    let theirs = lines.next().and_then(|line| Pattern::parse(line).ok()).unwrap_or_else(|| ours.clone());
    let path = lines.next().filter(|path| is_normal(path));
    assert_eq!(Pattern::decode(&ours.encode()).as_ref(), Ok(&ours));

    let example = ours.overlap(&theirs);
    assert_eq!(example.is_some(), theirs.overlap(&ours).is_some());
    if let Some(example) = &example {
        assert!(is_normal(example) && ours.matches(example) && theirs.matches(example), "{example:?}");
    }
    for path in example.as_deref().into_iter().chain(path) {
        assert_eq!(ours.matches(path), ours.overlap(&Pattern::literal(path)).is_some(), "{path:?}");
        if ours.matches(path) {
            assert!(example.is_some() || !theirs.matches(path), "the overlap at {path:?} was missed");
            // Claims are looked up by these, so a match without them would never be found.
            let head = ours.head();
            assert!(head.is_empty() || format!("{path}/").starts_with(&format!("{head}/")), "{path:?}");
            assert!(path.contains(&ours.needle()) && path.ends_with(&ours.ending()), "{path:?}");
        }
    }
}

fn is_normal(path: &str) -> bool {
    !path.contains('\0') && path.split('/').all(|name| !["", ".", ".."].contains(&name))
}
