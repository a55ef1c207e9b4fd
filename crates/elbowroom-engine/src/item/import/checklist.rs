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
    /// The level and text of the nearest heading, after those that it stands under.
    headings: Vec<(usize, String)>,
    /// The indentation and index of each task that a deeper line would belong to.
    open: Vec<(usize, usize)>,
    /// How often each name has come up, since a plan may repeat a line.
    seen: HashMap<u64, usize>,
}

/// A code block or a comment that has not been closed yet.
struct Block<'a> {
    line: usize,
    /// `None` for a comment.
    fence: Option<&'a str>,
    /// A line that is indented less ends the task that it is in, and so ends it too.
    margin: usize,
    hides_task: bool,
}

pub(super) fn read(text: &str) -> Result<Vec<Draft>> {
    let (mut reader, mut block, mut prose) = (Reader::default(), None::<Block>, None);
    for (number, line) in (1..).zip(text.lines()) {
        let content = line.trim_start_matches(|c: char| c.is_whitespace() || c == '>').trim_end();
        let margin = &line[..line.trim_end().len().saturating_sub(content.len())];
        let indent = margin.chars().fold(0, |column, c| if c == '\t' { column / 4 * 4 + 4 } else { column + 1 });
        let above: Option<&str> = prose.take();
        block.take_if(|block| !content.is_empty() && indent < block.margin);
        let opened = |fence| Block { line: number, fence, margin: reader.margin(indent), hides_task: false };
        if let Some(open) = &mut block {
            open.hides_task |= matches!(task(content), Ok(Some(_)));
            let is_closed = match open.fence {
                Some(opening) => {
                    reader.text(indent, line);
                    content.starts_with(opening) && fence_of(content) == Some(content)
                }
                None => content.contains("-->"),
            };
            block.take_if(|_| is_closed);
        } else if content.starts_with("<!--") {
            block = (!content.contains("-->")).then(|| opened(None));
        } else if let Some(opening) = fence_of(content) {
            block = Some(opened(Some(opening)));
            reader.text(indent, line);
        } else if let Some((status, title)) = task(content).map_err(on_line(number))? {
            reader.task(number, indent, status, title);
        } else if let Some((level, heading)) = heading(content, above).filter(|_| indent < 4) {
            reader.open.clear();
            reader.headings.retain(|(outer, _)| *outer < level);
            reader.headings.push((level, text::cut(&single_spaced(heading), MAX_HEADING)));
        } else {
            reader.text(indent, line);
            prose = Some(content).filter(|text| !text.is_empty() && reader.open.is_empty());
        }
    }
    match block {
        Some(Block { line, fence, hides_task: true, .. }) => {
            let what = if fence.is_some() { "code block" } else { "comment" };
            Err(on_line(line)(Error::bad_input(format!("This {what} is never closed, and hides the tasks after it."))))
        }
        _ => Ok(reader.drafts),
    }
}

impl Reader {
    /// How far a line must be indented to be in the same task as one at `indent`.
    fn margin(&self, indent: usize) -> usize {
        self.open.iter().map(|(outer, _)| outer + 2).rfind(|margin| *margin <= indent).unwrap_or(0)
    }

    fn close_from(&mut self, indent: usize) -> Option<&mut Draft> {
        // One stray space makes no child.
        self.open.retain(|(outer, _)| outer + 2 <= indent);
        self.open.last().map(|(_, index)| &mut self.drafts[*index])
    }

    fn task(&mut self, line: usize, indent: usize, status: ItemStatus, title: &str) {
        let parent = self.close_from(indent).map(|parent| parent.name.clone());
        let title = single_spaced(title);
        let headings: Vec<&String> = self.headings.iter().map(|(_, text)| text).collect();
        let place = digest(&format!("{headings:?} {parent:?} {title}"));
        let list = headings.last().filter(|name| !name.is_empty()).map(|name| (*name).clone());
        let repeats = self.seen.entry(place).and_modify(|count| *count += 1).or_default();
        let draft = Draft::new(line, format!("{place:x} {repeats}"), &title, status);
        self.open.push((indent, self.drafts.len()));
        self.drafts.push(Draft { list, parent, ..draft });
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

/// A line that starts with `#`, or the line `above` one that underlines it, with its level.
fn heading<'a>(content: &'a str, above: Option<&'a str>) -> Option<(usize, &'a str)> {
    let is_underline = ['=', '-'].iter().any(|mark| content.len() > 1 && content.chars().all(|c| c == *mark));
    let rest = content.strip_prefix('#').map(|rest| rest.trim_start_matches('#'));
    match rest.filter(|rest| rest.starts_with(char::is_whitespace)) {
        Some(rest) => {
            let text = rest.rsplit_once(" #").filter(|(_, end)| end.chars().all(|c| c == '#')).map_or(rest, |s| s.0);
            Some((content.len() - rest.len(), text))
        }
        // The last line of front matter looks underlined too.
        None => above
            .filter(|above| is_underline && !above.contains(": "))
            .map(|above| (if content.starts_with('=') { 1 } else { 2 }, above)),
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
