//! Words, variables and streams, which may not be known before the line runs.

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Text {
    Known(String),
    /// Not known, but not an option either: file names, a commit id, a number.
    Plain,
    Unknown,
}

impl Text {
    pub(crate) fn empty() -> Self {
        Self::Known(String::new())
    }

    /// One item after another, each followed by `end`.
    pub(crate) fn list(items: impl IntoIterator<Item = impl AsRef<str>>, end: char) -> Self {
        let mut text = String::new();
        for item in items {
            text.push_str(item.as_ref());
            text.push(end);
        }
        Self::Known(text)
    }

    /// The words with a space between them.
    pub(crate) fn join(words: &[Self]) -> Self {
        let mut joined = Self::empty();
        for (index, word) in words.iter().enumerate() {
            if index > 0 {
                joined.append(&" ".into());
            }
            joined.append(word);
        }
        joined
    }

    pub(crate) fn known(&self) -> Option<&str> {
        match self {
            Self::Known(text) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn is(&self, text: &str) -> bool {
        self.known() == Some(text)
    }

    pub(crate) fn len(&self) -> usize {
        self.known().map_or(0, str::len)
    }

    pub(crate) fn append(&mut self, more: &Self) {
        match (&mut *self, more) {
            (Self::Known(text), Self::Known(more)) => text.push_str(more),
            (Self::Known(text), _) if text.trim_start().starts_with('-') => *self = Self::Unknown,
            (Self::Known(_), _) => *self = more.clone(),
            (Self::Plain, Self::Unknown) => *self = Self::Unknown,
            _ => {}
        }
    }

    /// Some of this text's lines, without knowing which.
    pub(crate) fn some_lines(&self) -> Self {
        match self {
            Self::Known(text) if text.split_whitespace().any(|word| word.starts_with('-')) => Self::Unknown,
            Self::Known(_) | Self::Plain => Self::Plain,
            Self::Unknown => Self::Unknown,
        }
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self::Known(text.to_owned())
    }
}

impl From<&std::path::Path> for Text {
    fn from(path: &std::path::Path) -> Self {
        path.to_str().map_or(Self::Plain, Self::from)
    }
}

/// What a backslash and `c` stand for in `$'…'` or a `printf` format, for the usual escapes.
pub(crate) fn unescape(c: char) -> Option<char> {
    match c {
        'n' => Some('\n'),
        'r' => Some('\r'),
        't' => Some('\t'),
        '\\' | '\'' | '"' => Some(c),
        _ => None,
    }
}
