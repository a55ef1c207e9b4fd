//! From a word as written to the words that a command receives.

use super::{Shell, braces};
use crate::limits::{self, cost};
use crate::syntax::{self, Part};
use crate::text::Text;
use crate::wildcard;

/// A word being put together.
struct Field {
    text: Text,
    /// The text with its quoted wildcards escaped. Left off once it is too long to be a pattern.
    pattern: String,
    has_wildcards: bool,
    /// It is a word even if it is empty.
    started: bool,
}

impl Default for Field {
    fn default() -> Self {
        Self { text: Text::empty(), pattern: String::new(), has_wildcards: false, started: false }
    }
}

impl Field {
    fn push(&mut self, text: &Text, quoted: bool) {
        self.started = true;
        match (&self.text, text.known()) {
            (_, Some(text)) if self.pattern.len() + text.len() > limits::PATH_BYTES => {
                self.pattern = " ".repeat(limits::PATH_BYTES + 1);
            }
            (_, Some(text)) if quoted => self.pattern.push_str(&wildcard::escape(text)),
            (_, Some(text)) => {
                self.has_wildcards |= text.contains(['*', '?', '[']);
                self.pattern.push_str(text);
            }
            // Whatever follows `src/`, the word is no option.
            (Text::Known(start), None) if !start.is_empty() => return self.text.append(&Text::Plain),
            (Text::Plain, None) => return,
            _ => {}
        }
        self.text.append(text);
    }

    fn into_pattern(self) -> Option<String> {
        (self.text.known().is_some() && self.pattern.len() <= limits::PATH_BYTES).then_some(self.pattern)
    }
}

#[derive(Default)]
struct Fields {
    complete: Vec<Field>,
    current: Field,
    /// Unquoted expansions are split into words.
    splits: bool,
}

impl Fields {
    fn end_word(&mut self) {
        if self.current.started {
            self.complete.push(std::mem::take(&mut self.current));
        }
    }
}

impl Shell<'_> {
    /// Expands an argument: braces, tilde, variables, substitutions, splitting and globs.
    pub(super) fn expand_word(&mut self, word: &str) -> Vec<Text> {
        let Some(alternatives) = braces::expand(word, &self.disk.budget) else { return vec![self.opaque().output] };
        let mut words = Vec::new();
        for alternative in alternatives {
            let mut fields = self.expand(&alternative, true);
            fields.end_word();
            for field in fields.complete {
                self.lacked_words |= field.text.known().is_none();
                let is_glob = field.has_wildcards && field.text.known().is_some() && !self.scope.settings.noglob;
                if is_glob && wildcard::has_wildcards(&field.pattern) {
                    words.extend(self.glob(&field.pattern, field.text));
                } else {
                    words.push(field.text);
                }
            }
        }
        words
    }

    /// Expands a word that stays one word, such as the value of an assignment.
    pub(super) fn expand_text(&mut self, word: &str) -> Text {
        let text = self.expand(word, false).current.text;
        self.lacked_words |= text.known().is_none();
        text
    }

    pub(super) fn expand_pattern(&mut self, word: &str) -> Option<String> {
        self.expand(word, false).current.into_pattern()
    }

    fn expand(&mut self, mut word: &str, splits: bool) -> Fields {
        let mut fields = Fields { splits, ..Fields::default() };
        if word.starts_with('~') {
            let (user, rest) = word.split_at(word.find('/').unwrap_or(word.len()));
            if user.bytes().skip(1).all(|byte| byte.is_ascii_graphic()) {
                fields.current.push(&if user == "~" { self.variable("HOME") } else { Text::Plain }, true);
                word = rest;
            }
        }
        self.spend(word.len());
        for piece in syntax::parts(word, &self.pieces) {
            self.expand_parts(&piece, &mut fields);
        }
        fields
    }

    fn expand_parts(&mut self, parts: &[Part], fields: &mut Fields) {
        for part in parts {
            if !self.spend(cost::WORD) {
                return fields.current.push(&Text::Unknown, true);
            }
            match part {
                Part::Bare(text) | Part::Quoted(text) => {
                    self.spend(text.len());
                    fields.current.push(&text.as_str().into(), matches!(part, Part::Quoted(_)));
                }
                Part::Variable { name, operator: "", quoted, .. } if name.ends_with(['@', ']']) => {
                    let values = self.scope.values(name.trim_end_matches("[@]"));
                    for (index, value) in values.map_or(vec![Text::Unknown], <[Text]>::to_vec).iter().enumerate() {
                        match index {
                            0 => {}
                            _ if fields.splits => fields.end_word(),
                            _ => fields.current.push(&" ".into(), true),
                        }
                        self.push_value(value, *quoted, fields);
                    }
                }
                Part::Variable { name, operator, argument, quoted } => {
                    let value = self.operate(name, operator, argument);
                    self.push_value(&value, *quoted, fields);
                }
                Part::Command { skeleton, quoted } => {
                    let mut output = self.capture(|shell| shell.run_skeleton(skeleton));
                    if let Text::Known(text) = &mut output {
                        text.truncate(text.trim_end_matches('\n').len());
                    }
                    self.push_value(&output, *quoted, fields);
                }
                Part::Arithmetic(inner) => {
                    self.run_unevaluated(inner, &Text::Plain);
                    fields.current.push(&Text::Plain, true);
                }
                Part::Other(inner) => {
                    self.run_unevaluated(inner, &Text::Unknown);
                    fields.current.push(&Text::Unknown, true);
                }
            }
        }
    }

    /// Runs the substitutions within an expansion, and gives `value` to the variables that it may assign.
    fn run_unevaluated(&mut self, parts: &[Part], value: &Text) {
        self.expand_parts(parts, &mut Fields::default());
        let literals = parts.iter().filter_map(|part| match part {
            Part::Bare(text) | Part::Quoted(text) => Some(text),
            _ => None,
        });
        if literals.clone().any(|text| text.contains('=') || text.contains("++") || text.contains("--")) {
            for name in literals.flat_map(|text| text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')) {
                if self.spend(cost::WORD) && !name.is_empty() {
                    self.scope.set(name, vec![value.clone()]);
                }
            }
        }
    }

    fn push_value(&mut self, value: &Text, quoted: bool, fields: &mut Fields) {
        self.spend(cost::WORD + value.len());
        let (Some(text), false, true) = (value.known(), quoted, fields.splits) else {
            return fields.current.push(value, quoted);
        };
        let Some(separators) = self.separators() else { return fields.current.push(&Text::Unknown, true) };
        for (index, word) in text.split(|c| separators.contains(c)).enumerate() {
            if index > 0 {
                fields.end_word();
            }
            if fields.complete.len() > limits::WORDS || !self.spend(cost::WORD) {
                return fields.current.push(&self.opaque().output, true);
            }
            if !word.is_empty() {
                fields.current.push(&word.into(), false);
            }
        }
    }

    /// The characters of `$IFS`, if they are known and few.
    pub(crate) fn separators(&self) -> Option<String> {
        match self.scope.values("IFS") {
            None | Some([]) => Some(" \t\n".to_owned()),
            Some([value, ..]) => value.known().filter(|text| text.len() <= 8).map(str::to_owned),
        }
    }

    pub(crate) fn variable(&self, name: &str) -> Text {
        let (array, index) = match name.parse::<usize>() {
            Ok(position) if position > 0 => ("@", position - 1),
            _ => (name, 0),
        };
        match (self.scope.values(array), name) {
            (_, "PWD") => self.scope.cwd.as_deref().map_or(Text::Plain, Text::from),
            (Some(values), _) => {
                let value = values.get(index).cloned().unwrap_or_else(Text::empty);
                if self.spend(value.len()) { value } else { Text::Unknown }
            }
            (None, "HOME") => self.disk.world.home().as_deref().map_or(Text::Plain, Text::from),
            (None, "?" | "$" | "#" | "!" | "RANDOM" | "OLDPWD" | "TMPDIR" | "USER") => Text::Plain,
            (None, _) => Text::Unknown,
        }
    }

    /// The value of `${name<operator><argument>}`.
    fn operate(&mut self, name: &str, operator: &str, argument: &[Part]) -> Text {
        let mut fields = Fields::default();
        self.expand_parts(argument, &mut fields);
        let value = if name.ends_with(['@', ']']) { Text::Unknown } else { self.variable(name) };
        match (operator, value.known()) {
            (":-", Some("")) => fields.current.text,
            (":?" | "-", Some("")) => Text::Unknown,
            ("" | ":-" | ":?" | "-", _) | ("%" | "%%", None) => value,
            (_, Some(text)) if text.len() <= limits::PATH_BYTES => {
                let result = fields.current.into_pattern().and_then(|pattern| self.rewrite(text, operator, &pattern));
                result.map_or(Text::Unknown, Text::Known)
            }
            _ => Text::Unknown,
        }
    }

    /// Strips a prefix or suffix, or replaces plain text.
    fn rewrite(&self, text: &str, operator: &str, pattern: &str) -> Option<String> {
        if operator.starts_with('/') {
            let (old, new) = pattern.split_once('/').unwrap_or((pattern, ""));
            let is_plain = !old.is_empty() && !pattern.contains(['*', '?', '[', '\\', '#', '%', '&']);
            let count = if operator == "//" { text.len() } else { 1 };
            return (is_plain && self.spend(count * new.len())).then(|| text.replacen(old, new, count));
        }
        let mut cuts: Vec<usize> = text.char_indices().map(|(index, _)| index).chain([text.len()]).collect();
        if matches!(operator, "##" | "%") {
            cuts.reverse();
        }
        let mut halves = cuts.into_iter().map(|cut| text.split_at(cut));
        let kept = halves.find_map(|(head, tail)| {
            let (stripped, kept) = if operator.starts_with('#') { (head, tail) } else { (tail, head) };
            wildcard::matches(pattern, stripped, &self.disk.budget).then_some(kept)
        });
        Some(kept.unwrap_or(text).to_owned())
    }
}
