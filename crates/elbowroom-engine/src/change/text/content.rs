//! A file's content, with its existence and mode as a first line, so that those are owned like any other line.

use std::fmt;

use super::Line;
use super::lines::is_header;

/// Past this, a file is one line, which keeps the memory of a diff in proportion to the file.
const MAX_LINES: usize = 200_000;
const HEADER_LENGTH: usize = 3;

/// Empty for a file that does not exist; otherwise a header line and then the bytes.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Content(pub(crate) Vec<u8>);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    File,
    Executable,
    /// The bytes are the link's target.
    Link,
}

impl Form {
    pub(super) const ALL: [Self; 3] = [Self::File, Self::Executable, Self::Link];

    /// No line of text holds a NUL.
    pub(crate) fn header(self) -> &'static [u8; HEADER_LENGTH] {
        match self {
            Self::File => b"\0-\n",
            Self::Executable => b"\0*\n",
            Self::Link => b"\0@\n",
        }
    }

    pub(crate) fn git_mode(self) -> &'static str {
        match self {
            Self::File => "100644",
            Self::Executable => "100755",
            Self::Link => "120000",
        }
    }

    pub(crate) fn from_git_mode(mode: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|form| form.git_mode() == mode)
    }
}

impl Content {
    pub(crate) fn new(form: Form, body: &[u8]) -> Self {
        Self([form.header(), body].concat())
    }

    /// `None` if the file does not exist.
    pub(crate) fn form(&self) -> Option<Form> {
        Form::ALL.into_iter().find(|form| self.0.starts_with(form.header()))
    }

    pub(crate) fn body(&self) -> &[u8] {
        self.0.get(HEADER_LENGTH..).unwrap_or_default()
    }

    pub(crate) fn is_binary(&self) -> bool {
        memchr::memchr(0, self.body()).is_some()
    }

    pub(crate) fn lines(&self) -> Vec<Line<'_>> {
        let Some((header, body)) = self.0.split_at_checked(HEADER_LENGTH) else { return Vec::new() };
        let count = memchr::memchr_iter(b'\n', body).count();
        if count > MAX_LINES || self.is_binary() {
            return vec![header, body];
        }
        let mut lines = Vec::with_capacity(count + 2);
        lines.push(header);
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', body) {
            lines.push(&body[start..=end]);
            start = end + 1;
        }
        lines.extend((start < body.len()).then(|| &body[start..]));
        lines
    }

    /// Joins lines that were picked from several versions. Lines with no header among them make a plain file.
    pub(crate) fn from_lines(lines: &[Line]) -> Self {
        let header = lines.iter().copied().take_while(|line| is_header(line)).last();
        let mut bytes = header.or(lines.first().map(|_| &Form::File.header()[..])).unwrap_or_default().to_vec();
        for line in lines.iter().skip_while(|line| is_header(line)) {
            // A last line without its newline may no longer be the last.
            bytes.extend((bytes.last() != Some(&b'\n')).then_some(b'\n'));
            bytes.extend_from_slice(line);
        }
        Self(bytes)
    }

    /// A regular file with the mode of `like`, or that of a plain file.
    pub(crate) fn with_file_mode(self, like: Option<Form>) -> Self {
        match self.form() {
            Some(Form::File | Form::Executable) => {
                Self::new(like.filter(|form| *form != Form::Link).unwrap_or(Form::File), self.body())
            }
            _ => self,
        }
    }

    /// Whether every line ends in CRLF, or none does; `None` for a mixture, or with no line to go by.
    pub(crate) fn uses_crlf(&self) -> Option<bool> {
        let body = self.body();
        let mut endings = memchr::memchr_iter(b'\n', body).map(|at| body[..at].ends_with(b"\r"));
        let first = endings.next().filter(|_| !self.is_binary())?;
        endings.all(|ending| ending == first).then_some(first)
    }

    pub(crate) fn with_crlf(&self, crlf: bool) -> Self {
        let mut bytes = self.0[..HEADER_LENGTH.min(self.0.len())].to_vec();
        for line in self.body().split_inclusive(|&byte| byte == b'\n') {
            let text = line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n"));
            bytes.extend_from_slice(text.unwrap_or(line));
            bytes.extend_from_slice(text.map_or("", |_| if crlf { "\r\n" } else { "\n" }).as_bytes());
        }
        Self(bytes)
    }
}

impl fmt::Debug for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} \"{}\"", self.form(), self.body().escape_ascii())
    }
}
