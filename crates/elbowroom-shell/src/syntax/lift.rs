//! Takes quotations, expansions, here documents and comments out of a line, in one pass.
//!
//! What is left is a *skeleton* of bare words and operators, with a numbered mark for each piece that was lifted.
//! It has no quote, backslash or dollar sign, and a here document has become a here string.

use std::fmt::Write;
use std::rc::Rc;

use super::{PIECE_END, PIECE_START, Part, Piece};
use crate::limits;

const WORD_BREAKS: [char; 10] = [' ', '\t', '\n', ';', '&', '|', '(', ')', '<', '>'];
const OPERATORS: [&str; 9] = [":-", ":?", "%%", "##", "//", "-", "%", "#", "/"];
/// A longer number before `>` is no file descriptor.
const DESCRIPTOR_DIGITS: usize = 9;

/// The skeleton of `text`, whose pieces are added to `pieces`. `None` if it is not valid or is past a limit.
pub(crate) fn lift(mut text: &str, pieces: &mut Vec<Piece>) -> Option<String> {
    if text.len() > limits::LINE_BYTES || text.contains('\0') {
        return None;
    }
    Lifter { pieces, depth: 0, parts: 0 }.commands(&mut text, false)
}

struct Lifter<'p> {
    pieces: &'p mut Vec<Piece>,
    depth: usize,
    parts: usize,
}

/// A here document whose text starts on the next line.
struct Pending {
    delimiter: String,
    quoted: bool,
    strips_tabs: bool,
    piece: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Within {
    DoubleQuotes,
    Document,
    Braces,
    Arithmetic,
}

fn eat(text: &mut &str, prefix: &str) -> bool {
    text.strip_prefix(prefix).map(|rest| *text = rest).is_some()
}

fn next(text: &mut &str) -> Option<char> {
    let c = text.chars().next()?;
    *text = &text[c.len_utf8()..];
    Some(c)
}

fn take_while<'t>(text: &mut &'t str, test: impl Fn(char) -> bool) -> &'t str {
    let (taken, rest) = text.split_at(text.find(|c| !test(c)).unwrap_or(text.len()));
    *text = rest;
    taken
}

fn take_until<'t>(text: &mut &'t str, end: char) -> Option<&'t str> {
    let (taken, rest) = text.split_once(end)?;
    *text = rest;
    Some(taken)
}

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn push_char(parts: &mut Vec<Part>, c: char, quoted: bool) {
    match (parts.last_mut(), quoted) {
        (Some(Part::Quoted(text)), true) | (Some(Part::Bare(text)), false) => text.push(c),
        (_, true) => parts.push(Part::Quoted(c.into())),
        (_, false) => parts.push(Part::Bare(c.into())),
    }
}

impl Lifter<'_> {
    /// Reads commands up to the end of the text or, if `enclosed`, up to the `)` that closes them.
    fn commands(&mut self, text: &mut &str, enclosed: bool) -> Option<String> {
        let mut skeleton = String::new();
        let mut pending = Vec::new();
        let mut open = 0_usize;
        while skeleton.len() <= limits::SYNTAX_BYTES {
            let Some(c) = next(text) else { return (!enclosed).then_some(skeleton) };
            match c {
                '#' if skeleton.is_empty() || skeleton.ends_with(WORD_BREAKS) => drop(take_while(text, |c| c != '\n')),
                '\\' if eat(text, "\n") => {}
                '\\' => self.mark(&mut skeleton, vec![Part::Quoted(next(text).unwrap_or('\\').into())]),
                '\'' | '"' | '$' | '`' => {
                    let parts = self.special(c, text, false)?;
                    self.mark(&mut skeleton, parts);
                }
                PIECE_START | PIECE_END => self.mark(&mut skeleton, vec![Part::Quoted(c.into())]),
                '<' if eat(text, "<<") => redirection(&mut skeleton, "<<< ")?,
                '<' if eat(text, "<") => {
                    pending.push(delimiter(text, self.pieces.len())?);
                    redirection(&mut skeleton, "<<< ")?;
                    self.mark(&mut skeleton, Vec::new());
                }
                '<' | '>' => redirection(&mut skeleton, c.encode_utf8(&mut [0]))?,
                '\n' => {
                    skeleton.push(c);
                    for document in pending.drain(..) {
                        self.document(text, &document, enclosed)?;
                    }
                }
                '(' if eat(text, "(") => {
                    let ending = if skeleton.trim_end().ends_with("for") { "; ;))" } else { "))" };
                    let inner = self.nested(|lifter| lifter.until_end(text, Within::Arithmetic, true))?;
                    skeleton.push_str("((");
                    self.mark(&mut skeleton, vec![Part::Arithmetic(inner)]);
                    skeleton.push_str(ending);
                }
                '(' => {
                    open += 1;
                    // The grammar would take `( (` for the start of arithmetic.
                    take_while(text, |c| c == ' ' || c == '\t');
                    skeleton.push_str(if text.starts_with(['(', '\\']) { "(\n" } else { "(" });
                }
                ')' if enclosed && open == 0 => return pending.is_empty().then_some(skeleton),
                ')' => {
                    open = open.saturating_sub(1);
                    skeleton.push(c);
                }
                _ => skeleton.push(c),
            }
        }
        None
    }

    fn mark(&mut self, skeleton: &mut String, parts: Vec<Part>) {
        let _ = write!(skeleton, "{PIECE_START}{}{PIECE_END}", self.pieces.len());
        self.pieces.push(parts.into());
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.depth += 1;
        let result = if self.depth > limits::NESTING { None } else { read(self) };
        self.depth -= 1;
        result
    }

    /// Reads the quotation or expansion that `first` opens.
    fn special(&mut self, first: char, text: &mut &str, quoted: bool) -> Option<Vec<Part>> {
        self.parts += 1;
        if self.parts > limits::PARTS {
            return None;
        }
        self.nested(|lifter| {
            Some(vec![match first {
                '\'' => Part::Quoted(take_until(text, '\'')?.to_owned()),
                '`' => Part::Command { skeleton: lifter.commands(&mut backquoted(text)?.as_str(), false)?, quoted },
                '"' => return lifter.until_end(text, Within::DoubleQuotes, true),
                _ if !quoted && eat(text, "\"") => return lifter.until_end(text, Within::DoubleQuotes, true),
                _ if !quoted && eat(text, "'") => ansi_quoted(text)?,
                _ if eat(text, "((") => Part::Arithmetic(lifter.until_end(text, Within::Arithmetic, true)?),
                _ if eat(text, "(") => Part::Command { skeleton: lifter.commands(text, true)?, quoted },
                _ if eat(text, "{") => lifter.braced(text, quoted)?,
                _ => match variable_name(text, false) {
                    "" => Part::Quoted("$".into()),
                    name => Part::Variable { name: name.into(), operator: "", argument: Vec::new(), quoted },
                },
            }])
        })
    }

    fn braced(&mut self, text: &mut &str, quoted: bool) -> Option<Part> {
        let mut name = variable_name(text, true).to_owned();
        if eat(text, "[@]") {
            name.push_str("[@]");
        }
        let operator = OPERATORS.into_iter().find(|operator| eat(text, operator)).unwrap_or_default();
        let mut argument = self.until_end(text, Within::Braces, quoted)?;
        if operator.is_empty() && !argument.is_empty() {
            argument.insert(0, Part::Bare(name));
            return Some(Part::Other(argument));
        }
        Some(Part::Variable { name, operator, argument, quoted })
    }

    /// Reads text and expansions up to whatever ends `within`.
    fn until_end(&mut self, text: &mut &str, within: Within, quoted: bool) -> Option<Vec<Part>> {
        let mut parts = Vec::new();
        let mut open = 0_usize;
        loop {
            let Some(c) = next(text) else { return (within == Within::Document).then_some(parts) };
            match (c, within) {
                ('"', Within::DoubleQuotes) if parts.is_empty() => return Some(vec![Part::Quoted(String::new())]),
                ('"', Within::DoubleQuotes) | ('}', Within::Braces) => return Some(parts),
                (')', Within::Arithmetic) if open == 0 => return eat(text, ")").then_some(parts),
                ('(', Within::Arithmetic) => open += 1,
                (')', Within::Arithmetic) => open -= 1,
                ('\\', _) if eat(text, "\n") => {}
                ('\\', _) => {
                    let escapes = within == Within::Braces
                        || text.starts_with(['$', '`', '\\'])
                        || (within == Within::DoubleQuotes && text.starts_with('"'));
                    push_char(&mut parts, if escapes { next(text)? } else { c }, true);
                }
                ('$' | '`', _) | ('"', Within::Braces) => parts.extend(self.special(c, text, quoted)?),
                ('\'', Within::Braces) if !quoted => parts.extend(self.special(c, text, quoted)?),
                _ => push_char(&mut parts, c, within != Within::Braces),
            }
            if parts.len() > limits::PARTS {
                return None;
            }
        }
    }

    fn document(&mut self, text: &mut &str, pending: &Pending, enclosed: bool) -> Option<()> {
        let mut body = String::new();
        while !text.is_empty() {
            if pending.strips_tabs {
                take_while(text, |c| c == '\t');
            }
            let (line, rest) = text.split_once('\n').unwrap_or((text, ""));
            let after_delimiter = line.strip_prefix(&pending.delimiter);
            if enclosed && after_delimiter.is_some_and(|after| after.starts_with(')')) {
                *text = &text[pending.delimiter.len()..];
                break;
            }
            *text = rest;
            if after_delimiter == Some("") {
                break;
            }
            body.push_str(line);
            body.push('\n');
        }
        // A here string gets this newline back.
        body.pop();
        self.pieces[pending.piece] = if pending.quoted {
            Rc::from([Part::Quoted(body)])
        } else {
            self.until_end(&mut body.as_str(), Within::Document, true)?.into()
        };
        Some(())
    }
}

fn redirection(skeleton: &mut String, operator: &str) -> Option<()> {
    let before_digits = skeleton.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_number = before_digits.is_empty() || before_digits.ends_with(WORD_BREAKS);
    (!is_number || skeleton.len() - before_digits.len() <= DESCRIPTOR_DIGITS).then(|| skeleton.push_str(operator))
}

fn variable_name<'t>(text: &mut &'t str, braced: bool) -> &'t str {
    let is_special = |c: char| "@*#?-$!".contains(c) || (c.is_ascii_digit() && !braced);
    if !text.starts_with(is_special) {
        return take_while(text, is_name_char);
    }
    let (name, rest) = text.split_at(1);
    *text = rest;
    name
}

/// Reads what follows `<<`.
fn delimiter(text: &mut &str, piece: usize) -> Option<Pending> {
    let mut pending = Pending { delimiter: String::new(), quoted: false, strips_tabs: eat(text, "-"), piece };
    take_while(text, |c| c == ' ' || c == '\t');
    while !text.is_empty() && !text.starts_with(WORD_BREAKS) {
        let c = next(text)?;
        pending.quoted |= matches!(c, '\'' | '"' | '\\');
        match c {
            '\'' | '"' => pending.delimiter.push_str(take_until(text, c)?),
            '\\' => pending.delimiter.push(next(text)?),
            '$' | '`' => return None,
            _ => pending.delimiter.push(c),
        }
    }
    (pending.quoted || !pending.delimiter.is_empty()).then_some(pending)
}

fn backquoted(text: &mut &str) -> Option<String> {
    let mut commands = String::new();
    loop {
        match next(text)? {
            '`' => return Some(commands),
            '\\' if text.starts_with(['$', '`', '\\']) => commands.push(next(text)?),
            c => commands.push(c),
        }
    }
}

/// Reads what follows `$'`.
fn ansi_quoted(text: &mut &str) -> Option<Part> {
    let mut value = String::new();
    let mut understood = true;
    loop {
        match next(text)? {
            '\'' => return Some(if understood { Part::Quoted(value) } else { Part::Other(Vec::new()) }),
            '\\' => match crate::text::unescape(next(text)?) {
                Some(c) => value.push(c),
                None => understood = false,
            },
            c => value.push(c),
        }
    }
}
