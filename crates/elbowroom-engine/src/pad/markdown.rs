//! A pad's text as sections. No store.

use std::collections::HashMap;
use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::text::quote;
use crate::{Error, Result};

/// A heading and all that follows it, up to the next heading of its level or above.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Section {
    /// The heading without its markup.
    pub title: String,
    /// What selects it: its title, numbered as in `Notes (2)` if others have the same.
    pub name: String,
    pub level: u8,
    /// Where its heading is, counting from 1.
    pub line: usize,
    pub lines: usize,
    #[serde(skip)]
    bytes: Range<usize>,
    #[serde(skip)]
    heading_end: usize,
}

/// Whether `text` leaves a code fence or a comment open, which would swallow any heading after it.
pub(super) fn is_left_open(text: &str) -> bool {
    let probe = format!("x\n\n{text}\n\n#\n");
    outline(&probe).last().is_none_or(|last| last.bytes.start < probe.len() - 2)
}

/// Headings inside quotes, lists, code and front matter start no section.
pub(super) fn outline(body: &str) -> Vec<Section> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    let skipped = front_matter(body);
    let line_starts: Vec<usize> = [0].into_iter().chain(body.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let line_of = |byte: usize| line_starts.partition_point(|start| *start <= byte);
    let (mut sections, mut depth, mut in_heading) = (Vec::<Section>::new(), 0, false);
    for (event, range) in Parser::new_ext(&body[skipped..], options).into_offset_iter() {
        match (&event, sections.last_mut().filter(|_| in_heading)) {
            (Event::Start(Tag::Heading { level, .. }), _) if depth == 0 => {
                let (line, heading_end) = (line_of(skipped + range.start), skipped + range.end);
                let (title, name, bytes) = (String::new(), String::new(), line_starts[line - 1]..body.len());
                sections.push(Section { title, name, level: *level as u8, line, lines: 0, bytes, heading_end });
                in_heading = true;
            }
            (Event::End(TagEnd::Heading(_)), _) => in_heading = false,
            (Event::Text(text) | Event::Code(text) | Event::InlineHtml(text), Some(open)) => open.title += text,
            (Event::SoftBreak | Event::HardBreak, Some(open)) => open.title.push(' '),
            _ => {}
        }
        depth += i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
    }

    let mut next_at_level = [body.len(); 7];
    for section in sections.iter_mut().rev() {
        section.bytes.end = next_at_level[usize::from(section.level)];
        next_at_level[usize::from(section.level)..].fill(section.bytes.start);
        section.lines = line_of(section.bytes.end - 1) + 1 - section.line;
    }
    give_names(&mut sections);
    sections
}

/// A number is passed over if it would spell another section's title.
fn give_names(sections: &mut [Section]) {
    let (mut totals, mut numbers) = (HashMap::<String, usize>::new(), HashMap::<String, usize>::new());
    sections.iter().for_each(|section| *totals.entry(folded(&section.title)).or_default() += 1);
    for Section { title, name, .. } in sections {
        let key = folded(title);
        name.clone_from(title);
        if totals[&key] > 1 {
            let number = numbers.entry(key).or_default();
            while totals.contains_key(&folded(name)) {
                *number += 1;
                *name = format!("{title} ({number})");
            }
        }
    }
}

/// How many bytes a YAML header takes. Its closing `---` would otherwise underline a heading.
fn front_matter(body: &str) -> usize {
    // Without a key on the next line, `---` is a rule, and a second one must not hide the sections between.
    let key = body.lines().nth(1).and_then(|line| line.split_once(':'));
    if !key.is_some_and(|(key, _)| key.starts_with(|c: char| c.is_alphanumeric() || "_\"'".contains(c))) {
        return 0;
    }
    match Parser::new_ext(body, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS).into_offset_iter().next() {
        Some((Event::Start(Tag::MetadataBlock(_)), range)) if range.start == 0 => range.end,
        _ => 0,
    }
}

fn folded(title: &str) -> String {
    title.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase().nfc().collect()
}

/// The one section that `typed` names, as the outline shows it or as the heading is written.
pub(super) fn find(body: &str, typed: &str) -> Result<Section> {
    let sections = outline(body);
    let as_heading = [typed.to_owned(), format!("# {typed}")].iter().find_map(|text| outline(text).into_iter().next());
    for wanted in [Some(folded(typed)), as_heading.map(|heading| folded(&heading.title))].into_iter().flatten() {
        let fits = |section: &&Section| folded(&section.name) == wanted || folded(&section.title) == wanted;
        match sections.iter().filter(fits).collect::<Vec<_>>()[..] {
            [] => {}
            [one] => return Ok(one.clone()),
            ref several => {
                return Err(Error::bad_input(format!("Several sections are called {}.", quote(typed)))
                    .hint(format!("Name one of {}.", names(several.iter().copied()))));
            }
        }
    }
    let known =
        if sections.is_empty() { "It has no headings".to_owned() } else { format!("It has {}", names(&sections)) };
    Err(Error::bad_input(format!("The pad has no section {}.", quote(typed))).hint(format!("{known}.")))
}

fn names<'a>(sections: impl IntoIterator<Item = &'a Section>) -> String {
    let mut sections = sections.into_iter();
    let shown: Vec<String> = sections.by_ref().take(12).map(|section| quote(&section.name)).collect();
    shown.join(", ") + if sections.next().is_some() { " and more" } else { "" }
}

impl Section {
    pub(super) fn text<'a>(&self, body: &'a str) -> &'a str {
        &body[self.bytes.clone()]
    }

    /// The heading stays, unless `text` opens with that heading, or with another of its level or above.
    pub(super) fn replaced(&self, body: &str, text: &str) -> Result<String> {
        let text = without_blank_edges(text);
        let opening = outline(text).into_iter().next().filter(|first| first.line == 1);
        if opening.is_some_and(|first| first.level <= self.level || folded(&first.title) == folded(&self.title)) {
            return self.swapped(body, &appended("", text));
        }
        self.swapped(body, &appended(&body[self.bytes.start..self.heading_end], text))
    }

    pub(super) fn extended(&self, body: &str, text: &str) -> Result<String> {
        self.swapped(body, &appended(self.text(body), text))
    }

    /// A blank line follows, or an underlined heading would take in the last paragraph.
    fn swapped(&self, body: &str, new: &str) -> Result<String> {
        let (before, after) = (&body[..self.bytes.start], &body[self.bytes.end..]);
        let is_underlined = !new.trim_start().starts_with('#');
        let above = if is_underlined && !before.is_empty() && !before.ends_with("\n\n") { "\n" } else { "" };
        let edited = [before, above, new, if after.is_empty() { "" } else { "\n" }, after].concat();
        // What a line means depends on those around it, so only the result can show that the other headings are left.
        let others = |text: &str| {
            let starts = outline(text).into_iter().map(|section| section.bytes.start);
            starts.filter(|start| !(before.len()..text.len() - after.len()).contains(start)).count()
        };
        if others(&edited) < others(body) {
            return Err(Error::bad_input(
                "With this text, another section would lose its heading. Nothing was written.",
            )
            .hint("Replace the whole pad if you mean that."));
        }
        Ok(edited)
    }
}

/// `text` becomes a block of its own, except that one list item follows another directly.
pub(super) fn appended(body: &str, text: &str) -> String {
    let (body, text) = (body.trim_end_matches('\n'), without_blank_edges(text));
    let is_item = |line: &str| matches!(Parser::new(line).next(), Some(Event::Start(Tag::List(_))));
    let between = match body.lines().next_back().zip(text.lines().next()) {
        None => "",
        Some((last, first)) if is_item(last) && is_item(first) => "\n",
        Some(_) => "\n\n",
    };
    [body, between, text, "\n"].concat()
}

fn without_blank_edges(text: &str) -> &str {
    let blank = text.len() - text.trim_start().len();
    text[text[..blank].rfind('\n').map_or(0, |at| at + 1)..].trim_end()
}

/// Blank lines at the end are left out.
pub(super) fn tail(text: &str, lines: usize) -> &str {
    let end = text.trim_end().len();
    let text = text[end..].find('\n').map_or(text, |at| &text[..=end + at]);
    let length: usize = text.split_inclusive('\n').rev().take(lines).map(str::len).sum();
    &text[text.len() - length..]
}
