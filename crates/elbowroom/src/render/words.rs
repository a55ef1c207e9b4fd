//! Small phrases, and the ways in which outside text is made safe to show.

use elbowroom_engine::claim::Kind;
use elbowroom_engine::team::place_of;
use elbowroom_engine::text::cut;

const MAX_QUOTE: usize = 160;
const MAX_NAME: usize = 240;

/// Whether a character could break a line, drive a terminal, or hide or reorder what is around it.
pub(super) fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
        || matches!(c, '\u{61c}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}

/// One line, with nothing unsafe in it.
pub(crate) fn plain(text: &str) -> String {
    text.chars().map(|c| if c.is_whitespace() { ' ' } else { c }).filter(|&c| !is_unsafe(c)).collect()
}

/// Several lines, such as a file's, with what is unsafe in them spelled out.
pub(crate) fn lines(text: &str) -> String {
    let shown = |c: char| if is_unsafe(c) && !"\n\t".contains(c) { c.escape_default().to_string() } else { c.into() };
    text.replace("\r\n", "\n").chars().map(shown).collect()
}

/// Somebody's words, inside quotes that they cannot close.
pub(crate) fn quoted(text: &str) -> String {
    quoted_whole(&cut(&plain(text), MAX_QUOTE))
}

pub(super) fn quoted_whole(text: &str) -> String {
    format!("\"{}\"", plain(text).replace('\\', "\\\\").replace('"', "\\\""))
}

/// A path or a name: as it is, or quoted and escaped if it could be taken for part of the sentence.
pub(crate) fn name(text: &str) -> String {
    let text = cut(text, MAX_NAME);
    if !text.contains(|c: char| c.is_whitespace() || c == '"' || is_unsafe(c)) {
        return text;
    }
    let escaped = |c: char| if is_unsafe(c) || "\"\\".contains(c) { c.escape_default().to_string() } else { c.into() };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}

/// One argument of a command that the reader may run.
pub(crate) fn shell_word(text: &str) -> String {
    let is_bare = |c: char| c.is_alphanumeric() || "_-./:@%+,#".contains(c);
    if !text.is_empty() && !text.starts_with('#') && text.chars().all(is_bare) {
        return text.to_owned();
    }
    let escaped = |c: char| match c {
        '\'' => r"'\''".to_owned(),
        _ if is_unsafe(c) => {
            format!("'$'{}''", c.to_string().bytes().map(|b| format!("\\x{b:02x}")).collect::<String>())
        }
        _ => c.into(),
    };
    format!("'{}'", text.chars().map(escaped).collect::<String>())
}

pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first few entries with commas between, and a count of the rest.
pub(super) fn some_of<T>(entries: &[T], limit: usize, word: impl Fn(&T) -> String) -> String {
    let shown = entries.iter().take(limit).map(word).collect::<Vec<_>>().join(", ");
    if entries.len() > limit { format!("{shown} and {} more", entries.len() - limit) } else { shown }
}

pub(crate) fn length(seconds: u64) -> String {
    let nearest = |unit: u64| (seconds + unit / 2) / unit;
    match seconds {
        0..90 => format!("{seconds} s"),
        90..5400 => format!("{} min", nearest(60)),
        5400..172_800 => format!("{} h", nearest(3600)),
        _ => format!("{} days", nearest(86_400)),
    }
}

pub(super) fn subject(kind: Kind, subject: &str) -> String {
    match kind {
        Kind::Repo => "the repo marker".to_owned(),
        Kind::Item => format!("item {}", name(subject)),
        Kind::Resource => format!("resource {}", name(subject)),
        Kind::Area | Kind::File => name(subject),
    }
}

pub(super) fn worktree(key: &str) -> String {
    match place_of(key) {
        Some((person, Some(_))) => format!("a clone of @{}", name(person)),
        Some((person, None)) => format!("a remote session of @{}", name(person)),
        None if key == "." => "the main worktree".to_owned(),
        None => format!("worktree {}", name(key)),
    }
}

pub(crate) fn size(bytes: u64) -> String {
    match bytes {
        0..1000 => count(bytes as usize, "byte"),
        1000..999_500 => format!("{} KB", (bytes + 500) / 1000),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}
