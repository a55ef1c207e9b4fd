//! Path patterns that can say exactly whether they overlap, and show a path that proves it.
//!
//! ```
//! use elbowroom_pattern::Pattern;
//!
//! let sources = Pattern::parse("src/**/*.ts")?;
//! let auth = Pattern::parse("src/auth/**")?;
//! assert_eq!(sources.overlap(&auth).as_deref(), Some("src/auth/x.ts"));
//! assert_eq!(sources.overlap(&Pattern::parse("src/**/*.md")?), None);
//! # Ok::<(), elbowroom_pattern::Error>(())
//! ```
//!
//! A *path* here is relative and normal: segments joined by `/`, none of them empty, `.` or `..`.

mod braces;
mod glob;
mod search;
mod segment;

pub use braces::expand;
pub use glob::Glob;
pub use segment::plain_name;

/// The longest pattern that is accepted, in bytes.
pub const MAX_LENGTH: usize = 1024;
/// The most alternatives that braces may expand to.
pub const MAX_ALTERNATIVES: usize = 256;
/// The most bytes that braces may expand to. Overlap is quadratic in this.
pub const MAX_EXPANDED_LENGTH: usize = 8192;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("it is empty")]
    Empty,
    #[error("it is longer than {MAX_LENGTH} bytes")]
    TooLong,
    #[error("it holds a NUL character, as no path does")]
    Nul,
    #[error("its braces expand to more than {MAX_ALTERNATIVES} alternatives or {MAX_EXPANDED_LENGTH} bytes")]
    TooManyAlternatives,
    #[error("a `{0}` is never closed (write `\\{0}` for the character itself)")]
    Unclosed(char),
    #[error("the class `{0}` matches no character")]
    EmptyClass(String),
    #[error("`[:{0}:]` is not one of alpha, digit, alnum, lower and upper")]
    UnknownClass(String),
    #[error("a segment ends in a lone backslash")]
    LoneBackslash,
    #[error("`..` cannot follow a wildcard")]
    ParentSegment,
}

/// Refuses text that could be neither a pattern nor a path.
pub fn check_text(text: &str) -> Result<(), Error> {
    match text.len() {
        0 => Err(Error::Empty),
        length if length > MAX_LENGTH => Err(Error::TooLong),
        _ if text.contains('\0') => Err(Error::Nul),
        _ => Ok(()),
    }
}

/// A set of paths: the union of some globs.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pattern {
    globs: Vec<Glob>,
}

/// Separates globs in the stored form; no glob holds an empty segment.
const SEPARATOR: &str = "//";

impl Pattern {
    /// Reads a pattern that covers exactly what it spells.
    pub fn parse(text: &str) -> Result<Self, Error> {
        expand(text)?.iter().map(|alternative| Glob::parse("", alternative)).collect()
    }

    /// The pattern that covers this one path, whatever characters it holds.
    pub fn literal(path: &str) -> Self {
        Self { globs: vec![Glob::literal(path)] }
    }

    pub fn matches(&self, path: &str) -> bool {
        let names: Vec<&str> = path.split('/').collect();
        self.globs.iter().any(|glob| glob.matches(&names))
    }

    /// Returns a path, existing or not, that both patterns match. `None` means that there is none.
    pub fn overlap(&self, other: &Self) -> Option<String> {
        self.globs.iter().find_map(|ours| other.globs.iter().find_map(|theirs| ours.overlap(theirs)))
    }

    /// The one path that this pattern covers, if it covers just one.
    pub fn as_path(&self) -> Option<String> {
        match self.globs.as_slice() {
            [only] => only.as_path(),
            _ => None,
        }
    }

    /// The longest path that every match equals or lies beneath; empty for the root. An index key.
    pub fn head(&self) -> String {
        let mut prefixes = self.globs.iter().map(Glob::literal_prefix);
        let mut shared = prefixes.next().unwrap_or_default();
        for prefix in prefixes {
            shared.truncate(shared.iter().zip(&prefix).take_while(|(a, b)| a == b).count());
        }
        shared.join("/")
    }

    /// Text beyond the head that every match contains; possibly empty. A cheap filter before matching.
    pub fn needle(&self) -> String {
        let head = self.head();
        let depth = if head.is_empty() { 0 } else { head.split('/').count() };
        let runs: Vec<Vec<String>> = self.globs.iter().map(|glob| glob.literal_runs(depth)).collect();
        let in_every_glob = |piece: &&String| runs.iter().all(|own| own.iter().any(|run| run.contains(*piece)));
        runs.iter().take(1).flatten().filter(in_every_glob).max_by_key(|piece| piece.len()).cloned().unwrap_or_default()
    }

    /// The two characters that every match ends in; empty where that is not plain to see. A cheap filter too.
    pub fn ending(&self) -> String {
        let [only] = self.globs.as_slice() else { return String::new() };
        let spelling = only.to_string();
        let last = ending_of(&spelling);
        if last.contains(['*', '?', ']', '\\', '/']) { String::new() } else { last.to_owned() }
    }

    /// The form to store, which [`Pattern::decode`] reads back as an equal pattern.
    pub fn encode(&self) -> String {
        self.globs.iter().map(Glob::to_string).collect::<Vec<_>>().join(SEPARATOR)
    }

    pub fn decode(stored: &str) -> Result<Self, Error> {
        stored.split(SEPARATOR).map(|glob| Glob::parse("", glob)).collect()
    }
}

/// The last two characters of a path, or nothing if it is shorter: what a [`Pattern::ending`] must be to match it.
pub fn ending_of(path: &str) -> &str {
    path.char_indices().nth_back(1).map_or("", |(at, _)| &path[at..])
}

impl FromIterator<Glob> for Pattern {
    fn from_iter<I: IntoIterator<Item = Glob>>(globs: I) -> Self {
        Self { globs: globs.into_iter().collect() }
    }
}
