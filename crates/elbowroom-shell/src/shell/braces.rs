//! Brace expansion: `a{b,c}` and `{1..3}`. Quoted braces have been lifted out of the word.

use crate::limits::{self, Budget, cost};

/// `None` past a limit.
pub(super) fn expand(word: &str, budget: &Budget) -> Option<Vec<String>> {
    let mut words = Vec::new();
    let mut unexpanded = vec![word.to_owned()];
    while let Some(word) = unexpanded.pop() {
        let opened = word.matches('{').count();
        if opened > limits::NESTING || !budget.spend(cost::WORD + word.len() * opened) {
            return None;
        }
        let Some((before, inner, after)) = word.match_indices('{').find_map(|(open, _)| group(&word, open)) else {
            words.push(word);
            continue;
        };
        let choices = match inner {
            Group::List(choices) => choices.into_iter().map(str::to_owned).collect(),
            Group::Sequence(sequence) => sequence.items()?,
        };
        if words.len() + unexpanded.len() + choices.len() > limits::WORDS || !budget.spend(choices.len() * word.len()) {
            return None;
        }
        unexpanded.extend(choices.iter().rev().map(|choice| format!("{before}{choice}{after}")));
    }
    Some(words)
}

enum Group<'a> {
    List(Vec<&'a str>),
    Sequence(Sequence),
}

/// The group that the brace at `open` starts, if it starts one, with the text before and after it.
fn group(word: &str, open: usize) -> Option<(&str, Group<'_>, &str)> {
    let (mut choices, mut start, mut depth) = (Vec::new(), open + 1, 0);
    for (index, byte) in word.bytes().enumerate().skip(open + 1) {
        match byte {
            b'{' => depth += 1,
            b'}' if depth > 0 => depth -= 1,
            b',' | b'}' if depth == 0 => {
                choices.push(&word[start..index]);
                start = index + 1;
                if byte == b'}' {
                    let group = match choices[..] {
                        [only] => Group::Sequence(Sequence::parse(only)?),
                        _ => Group::List(choices),
                    };
                    return Some((&word[..open], group, &word[start..]));
                }
            }
            _ => {}
        }
    }
    None
}

struct Sequence {
    first: i64,
    last: i64,
    step: u64,
    /// The width to pad numbers to, or `None` for letters.
    width: Option<usize>,
}

impl Sequence {
    fn parse(text: &str) -> Option<Self> {
        let (first, rest) = text.split_once("..")?;
        let (last, step) = rest.split_once("..").unwrap_or((rest, "1"));
        let step = step.parse::<i64>().ok()?.unsigned_abs().max(1);
        if let ([first], [last]) = (first.as_bytes(), last.as_bytes())
            && first.is_ascii_alphabetic()
            && last.is_ascii_alphabetic()
        {
            return Some(Self { first: (*first).into(), last: (*last).into(), step, width: None });
        }
        let is_padded = [first, last].iter().any(|number| number.len() > 1 && number.starts_with('0'));
        let width = Some(if is_padded { first.len().max(last.len()) } else { 0 });
        Some(Self { first: first.parse().ok()?, last: last.parse().ok()?, step, width })
    }

    fn items(&self) -> Option<Vec<String>> {
        let steps = self.first.abs_diff(self.last) / self.step;
        let direction = if self.last < self.first { -1 } else { 1 };
        let item = |index: u64| {
            let value = i128::from(self.first) + direction * i128::from(index * self.step);
            self.width.map_or_else(|| char::from(value as u8).to_string(), |width| format!("{value:0width$}"))
        };
        (steps < limits::WORDS as u64 && self.width < Some(32)).then(|| (0..=steps).map(item).collect())
    }
}
