//! Lines of ours between two marker lines, in a file that is otherwise the user's.

use std::ops::Range;

use super::Edited;

#[derive(Clone, PartialEq)]
pub(in crate::install) struct Block {
    pub(super) kind: &'static str,
    pub(super) begin: String,
    end: String,
    body: String,
}

impl Block {
    /// The routine that agents follow, for a Markdown file of instructions.
    pub(in crate::install) fn routine() -> Self {
        Self {
            kind: "instructions",
            begin: "<!-- elbowroom:begin -->".to_owned(),
            end: "<!-- elbowroom:end -->".to_owned(),
            body: include_str!("../routine.md").to_owned(),
        }
    }

    /// Lines for `info/exclude` that match exactly these paths from the top of a worktree.
    pub(in crate::install) fn exclusions<'a>(client: &str, paths: impl IntoIterator<Item = &'a str>) -> Self {
        let mut body = String::new();
        for path in paths {
            body.push('/');
            for character in path.chars() {
                body.extend(r"\*?[ ".contains(character).then_some('\\'));
                body.push(character);
            }
            body.push('\n');
        }
        let (begin, end) = (format!("# elbowroom:begin {client}"), format!("# elbowroom:end {client}"));
        Self { kind: "ignore rules", begin, end, body }
    }

    pub(super) fn add(&self, text: &str) -> Edited {
        let block = format!("{}\n{}{}\n", self.begin, self.body, self.end);
        Ok(match self.find(text)? {
            Some(old) => format!("{}{block}{}", &text[..old.start], self.remove(&text[old.end..])?),
            None if text.is_empty() => block,
            None if text.ends_with('\n') => format!("{text}\n{block}"),
            None => format!("{text}\n\n{block}"),
        })
    }

    pub(super) fn remove(&self, text: &str) -> Edited {
        let (mut kept, mut rest) = (String::new(), text);
        while let Some(block) = self.find(rest)? {
            kept.push_str(&rest[..block.start]);
            rest = &rest[block.end..];
            // The blank line that set the block apart goes with it.
            if kept.ends_with("\n\n") {
                kept.pop();
            } else if kept.is_empty() {
                rest = rest.strip_prefix('\n').unwrap_or(rest);
            }
        }
        Ok(kept + rest)
    }

    /// The first block, with its marker lines. With a marker missing, our lines cannot be told from the user's.
    fn find(&self, text: &str) -> Result<Option<Range<usize>>, String> {
        let unpaired = || format!("the lines `{}` and `{}` do not pair up", self.begin, self.end);
        let (mut start, mut offset) = (None, 0);
        for line in text.split_inclusive('\n') {
            if line.trim_end() == self.end {
                return Ok(Some(start.ok_or_else(unpaired)?..offset + line.len()));
            }
            if line.trim_end() == self.begin && start.replace(offset).is_some() {
                return Err(unpaired());
            }
            offset += line.len();
        }
        start.map_or(Ok(None), |_| Err(unpaired()))
    }
}
