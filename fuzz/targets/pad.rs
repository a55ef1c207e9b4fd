//! A pad, then a NUL, then a text to put in each of its sections.
#![no_main]

/// It is private to the engine, so it is compiled in here.
#[allow(dead_code, reason = "the engine uses the rest")]
#[path = "../../crates/elbowroom-engine/src/pad/markdown.rs"]
mod markdown;

mod text {
    pub fn quote(text: &str) -> String {
        format!("{text:?}")
    }
}

use elbowroom_engine::{Error, Result};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| elbowroom_fuzz::check(bytes, 1 << 11, properties));

fn properties(input: &str) {
    // A pad is cleaned of these before its sections are looked for.
    let input = input.replace(['\r', '\u{feff}'], "");
    let mut parts = input.split('\0');
    let (body, text) = (parts.next().unwrap_or_default(), parts.next().unwrap_or("text"));
    assert!(body.contains(markdown::tail(body, 2)));

    let sections = markdown::outline(body);
    // A title may change with the definition of a link in it, so headings are told apart by their level and first line.
    let headings = |body: &str, sections: &[markdown::Section]| -> Vec<(u8, Option<String>)> {
        sections.iter().map(|section| (section.level, section.text(body).lines().next().map(str::to_owned))).collect()
    };
    for (index, section) in sections.iter().enumerate().take(4) {
        assert_eq!(markdown::find(body, &section.name).as_ref(), Ok(section), "its name selects it");
        assert_eq!(section.text(body).lines().count(), section.lines);
        let next = index + 1 + sections[index + 1..].iter().take_while(|inner| inner.level > section.level).count();
        let (before, after) = (headings(body, &sections[..index]), headings(body, &sections[next..]));
        for edited in [section.replaced(body, text), section.extended(body, text)].into_iter().flatten() {
            let now = headings(&edited, &markdown::outline(&edited));
            let is_rest_kept = now.starts_with(&before) && now.ends_with(&after);
            assert!(is_rest_kept && edited.contains(text.trim()), "{body:?} became {edited:?}");
        }
    }
}
