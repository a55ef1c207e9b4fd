//! A Markdown checklist. Nesting is read from indentation alone, as its writer sees it: CommonMark would flatten
//! children indented by two spaces under `1.`, and take a list indented by four for code.

use std::collections::HashMap;

use super::{Draft, on_line};
use crate::item::ItemStatus;
use crate::text::{self, digest, quote};
use crate::{Error, Result};

const MAX_HEADING: usize = 100;

#[derive(Default)]
struct Reader {
    drafts: Vec<Draft>,
    heading: Option<String>,
    /// The indentation and index of each task that a deeper line would belong to.
    open: Vec<(usize, usize)>,
    /// How often each name has come up, since a plan may repeat a line.
    seen: HashMap<u64, usize>,
}

pub(super) fn read(text: &str) -> Result<Vec<Draft>> {
    let (mut reader, mut fence, mut in_comment, mut prose) = (Reader::default(), None, false, None);
    for (number, line) in (1..).zip(text.lines()) {
        let content = line.trim_start_matches(|c: char| c.is_whitespace() || c == '>').trim_end();
        let margin = &line[..line.trim_end().len().saturating_sub(content.len())];
        let indent = margin.chars().fold(0, |column, c| if c == '\t' { column / 4 * 4 + 4 } else { column + 1 });
        let above: Option<&str> = prose.take();
        if let Some(opening) = fence {
            fence =
                Some(opening).filter(|opening| !(content.starts_with(opening) && fence_of(content) == Some(content)));
            reader.text(indent, line);
        } else if in_comment || content.starts_with("<!--") {
            in_comment = !content.contains("-->");
        } else if let Some(opening) = fence_of(content) {
            fence = Some(opening);
            reader.text(indent, line);
        } else if let Some((status, title)) = task(content).map_err(on_line(number))? {
            reader.task(number, indent, status, title);
        } else if let Some(heading) = heading(content, above).filter(|_| indent < 4) {
            reader.open.clear();
            reader.heading = Some(text::cut(&single_spaced(heading), MAX_HEADING)).filter(|name| !name.is_empty());
        } else {
            reader.text(indent, line);
            prose = Some(content).filter(|text| !text.is_empty() && reader.open.is_empty());
        }
    }
    Ok(reader.drafts)
}

impl Reader {
    fn close_from(&mut self, indent: usize) -> Option<&mut Draft> {
        // One stray space makes no child.
        self.open.retain(|(outer, _)| outer + 2 <= indent);
        self.open.last().map(|(_, index)| &mut self.drafts[*index])
    }

    fn task(&mut self, line: usize, indent: usize, status: ItemStatus, title: &str) {
        let parent = self.close_from(indent).map(|parent| parent.name.clone());
        let title = single_spaced(title);
        let place = digest(&format!("{:?} {parent:?} {title}", self.heading));
        let repeats = self.seen.entry(place).and_modify(|count| *count += 1).or_default();
        let draft = Draft::new(line, format!("{place:x} {repeats}"), &title, status);
        self.open.push((indent, self.drafts.len()));
        self.drafts.push(Draft { list: self.heading.clone(), parent, ..draft });
    }

    /// Whatever is indented under a task is its body.
    fn text(&mut self, indent: usize, line: &str) {
        let indent = if line.trim().is_empty() { usize::MAX } else { indent };
        self.close_from(indent);
        if let Some(&(outer, index)) = self.open.last() {
            let depth = if indent == usize::MAX { 0 } else { indent - outer - 2 };
            self.drafts[index].body += &format!("{}{}\n", " ".repeat(depth), line.trim());
        }
    }
}

fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn fence_of(content: &str) -> Option<&str> {
    let rest = content.trim_start_matches(if content.starts_with('~') { '~' } else { '`' });
    Some(&content[..content.len() - rest.len()]).filter(|fence| fence.len() >= 3 && !rest.contains('`'))
}

/// A line that starts with `#`, or the line `above` one that underlines it.
fn heading<'a>(content: &'a str, above: Option<&'a str>) -> Option<&'a str> {
    let is_underline = ['=', '-'].iter().any(|mark| content.len() > 1 && content.chars().all(|c| c == *mark));
    let rest = content.strip_prefix('#').map(|rest| rest.trim_start_matches('#'));
    match rest.filter(|rest| rest.starts_with(char::is_whitespace)) {
        Some(rest) => {
            Some(rest.rsplit_once(" #").filter(|(_, end)| end.chars().all(|c| c == '#')).map_or(rest, |s| s.0))
        }
        // The last line of front matter looks underlined too.
        None => above.filter(|above| is_underline && !above.contains(": ")),
    }
}

fn task(content: &str) -> Result<Option<(ItemStatus, &str)>> {
    let numbered = content.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let after_marker = match content.strip_prefix(['-', '*', '+', '•', '–', '—']) {
        Some(rest) => rest,
        None => numbered.strip_prefix(')').unwrap_or(numbered),
    };
    let boxed = after_marker.trim_start().strip_prefix('[').and_then(|rest| rest.split_once(']'));
    // `[x](…)` is a link, and `[x]: …` defines one.
    let Some((mark, title)) = boxed.filter(|(_, title)| !title.starts_with(['(', ':'])) else { return Ok(None) };
    let status = match mark.trim() {
        "" => ItemStatus::Open,
        "x" | "X" | "✓" | "✔" => ItemStatus::Done,
        other if other.chars().count() == 1 && !other.contains(char::is_alphanumeric) => {
            return Err(Error::bad_input(format!("{} is neither `[ ]` nor `[x]`.", quote(&format!("[{other}]")))));
        }
        _ => return Ok(None),
    };
    Ok(Some((status, title)))
}
