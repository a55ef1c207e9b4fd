//! One segment of a glob: what stands between two slashes.

use std::fmt;

use crate::Error;
use crate::search::{shortest_way, wildcard_match};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Segment {
    Name(String),
    /// Matches what its tokens describe, and also its own spelling: `[id]` may be a folder's real name.
    Wild {
        tokens: Vec<Token>,
        spelling: String,
    },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Token {
    Char(char),
    /// `?` is the negation of no ranges.
    Class {
        ranges: Vec<(char, char)>,
        negated: bool,
    },
    Star,
}

/// The name that a typed segment stands for, without its escapes, or `None` if it has wildcards.
pub fn plain_name(segment: &str) -> Result<Option<String>, Error> {
    Ok(match Segment::parse(segment)? {
        Segment::Name(name) => Some(name),
        Segment::Wild { .. } => None,
    })
}

impl Segment {
    pub(crate) fn any() -> Self {
        Self::Wild { tokens: vec![Token::Star], spelling: "*".to_owned() }
    }

    pub(crate) fn parse(text: &str) -> Result<Self, Error> {
        let mut tokens = Vec::new();
        let mut rest = text;
        while let Some(next) = take(&mut rest) {
            match next {
                '*' if tokens.last() == Some(&Token::Star) => {}
                '*' => tokens.push(Token::Star),
                '?' => tokens.push(Token::Class { ranges: Vec::new(), negated: true }),
                '[' => tokens.push(class(&mut rest)?),
                other => tokens.push(Token::Char(unescape(other, &mut rest)?)),
            }
        }
        Ok(match tokens.iter().map(Token::as_char).collect() {
            Some(name) => Self::Name(name),
            None => Self::Wild { tokens, spelling: text.to_owned() },
        })
    }

    pub(crate) fn as_name(&self) -> Option<&str> {
        match self {
            Self::Name(name) => Some(name),
            Self::Wild { .. } => None,
        }
    }

    fn spelling(&self) -> &str {
        let (Self::Name(spelling) | Self::Wild { spelling, .. }) = self;
        spelling
    }

    pub(crate) fn matches(&self, name: &str) -> bool {
        self.spelling() == name
            || matches!(self, Self::Wild { tokens, .. } if wildcard_match(
                tokens,
                &name.chars().collect::<Vec<_>>(),
                |token| *token == Token::Star,
                |token, &c| token.takes(c),
            ))
    }

    /// A name that both segments match, if there is one.
    pub(crate) fn shared_name(&self, other: &Self) -> Option<String> {
        if let (Self::Wild { tokens: ours, .. }, Self::Wild { tokens: theirs, .. }) = (self, other)
            && let Some(name) = shared_text(ours, theirs, true)
        {
            // `x.ts` is a more telling example than `.ts`.
            let visible = name.starts_with('.').then(|| shared_text(ours, theirs, false)).flatten();
            return visible.or(Some(name));
        }
        let spelled = |a: &Self, b: &Self| b.matches(a.spelling()).then(|| a.spelling().to_owned());
        match self {
            Self::Name(_) => spelled(self, other),
            Self::Wild { .. } => spelled(other, self).or_else(|| spelled(self, other)),
        }
    }

    /// Stretches of text that every matching name contains.
    pub(crate) fn literal_runs(&self) -> Vec<String> {
        match self {
            Self::Name(name) => vec![name.clone()],
            Self::Wild { tokens, spelling } => tokens
                .split(|token| token.as_char().is_none())
                .map(|run| run.iter().filter_map(Token::as_char).collect::<String>())
                .filter(|run| spelling.contains(run))
                .collect(),
        }
    }
}

impl fmt::Display for Segment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => name.chars().try_for_each(|c| match c {
                '\\' | '*' | '?' | '[' => write!(f, "\\{c}"),
                _ => write!(f, "{c}"),
            }),
            Self::Wild { spelling, .. } => f.write_str(spelling),
        }
    }
}

impl Token {
    fn as_char(&self) -> Option<char> {
        match self {
            Self::Char(c) => Some(*c),
            _ => None,
        }
    }

    fn takes(&self, c: char) -> bool {
        match self {
            Self::Char(own) => *own == c,
            Self::Class { ranges, negated } => ranges.iter().any(|&(low, high)| (low..=high).contains(&c)) != *negated,
            Self::Star => true,
        }
    }

    /// The characters at which this token may start to match, reading upwards.
    fn edges(&self) -> impl Iterator<Item = char> {
        let ranges = match self {
            Self::Class { ranges, .. } => ranges.as_slice(),
            _ => &[],
        };
        let after = |high: char| (high..=char::MAX).nth(1);
        self.as_char().into_iter().chain(ranges.iter().flat_map(move |&(low, high)| [Some(low), after(high)]).flatten())
    }

    /// A character other than the dot that both tokens take. The lowest such is an edge of one of them,
    /// or follows a character that is ruled out, so these candidates are enough.
    fn shared_char(&self, other: &Self) -> Option<char> {
        let mut candidates = ['x'].into_iter().chain(self.edges()).chain(other.edges()).chain(['0', '\u{1}']);
        candidates.find(|&c| !matches!(c, '.' | '/' | '\0') && self.takes(c) && other.takes(c))
    }
}

/// The shortest valid name that both token lists match.
fn shared_text(ours: &[Token], theirs: &[Token], may_start_with_dot: bool) -> Option<String> {
    let mut endings = ours.iter().rev().zip(theirs.iter().rev()).map_while(|(a, b)| a.as_char().zip(b.as_char()));
    if endings.any(|(our, their)| our != their) {
        return None;
    }
    // A state also counts leading dots, since "", "." and ".." are not names.
    const VALID: usize = 3;
    let state = |a: usize, b: usize, dots: usize| (a * (theirs.len() + 1) + b) * (VALID + 1) + dots;
    let name = shortest_way(state(ours.len(), theirs.len(), VALID), |from, go| {
        let (pair, dots) = (from / (VALID + 1), from % (VALID + 1));
        let (a, b) = (pair / (theirs.len() + 1), pair % (theirs.len() + 1));
        let (a_stays, b_stays) = (ours.get(a) == Some(&Token::Star), theirs.get(b) == Some(&Token::Star));
        if a_stays {
            go(state(a + 1, b, dots), None);
        }
        if b_stays {
            go(state(a, b + 1, dots), None);
        }
        let (Some(our), Some(their)) = (ours.get(a), theirs.get(b)) else { return };
        let (a, b) = (a + usize::from(!a_stays), b + usize::from(!b_stays));
        if let Some(c) = our.shared_char(their) {
            go(state(a, b, VALID), Some(c));
        }
        if (may_start_with_dot || dots > 0) && our.takes('.') && their.takes('.') {
            go(state(a, b, VALID.min(dots + 1)), Some('.'));
        }
    });
    name.map(String::from_iter)
}

/// Reads a class whose `[` has been taken.
fn class(rest: &mut &str) -> Result<Token, Error> {
    let whole = *rest;
    let negated = rest.starts_with(['!', '^']) && take(rest).is_some();
    let mut ranges = Vec::new();
    loop {
        if let Some((name, after)) = rest.strip_prefix("[:").and_then(|named| named.split_once(":]")) {
            ranges.extend(named_class(name)?);
            *rest = after;
            continue;
        }
        let low = match take(rest).ok_or(Error::Unclosed('['))? {
            ']' if !ranges.is_empty() => break,
            other => unescape(other, rest)?,
        };
        let is_range = rest.starts_with('-') && !rest.starts_with("-]") && take(rest).is_some();
        let high = if is_range { unescape(take(rest).ok_or(Error::Unclosed('['))?, rest)? } else { low };
        ranges.push((low, high));
    }
    // One backward range among others is let through, because `[user-id]` is a common folder name.
    if ranges.iter().all(|(low, high)| low > high) {
        return Err(Error::EmptyClass(format!("[{}", &whole[..whole.len() - rest.len()])));
    }
    Ok(Token::Class { ranges, negated })
}

fn named_class(name: &str) -> Result<&'static [(char, char)], Error> {
    Ok(match name {
        "alpha" => &[('a', 'z'), ('A', 'Z')],
        "digit" => &[('0', '9')],
        "alnum" => &[('a', 'z'), ('A', 'Z'), ('0', '9')],
        "lower" => &[('a', 'z')],
        "upper" => &[('A', 'Z')],
        _ => return Err(Error::UnknownClass(name.to_owned())),
    })
}

fn unescape(taken: char, rest: &mut &str) -> Result<char, Error> {
    if taken == '\\' { take(rest).ok_or(Error::LoneBackslash) } else { Ok(taken) }
}

fn take(rest: &mut &str) -> Option<char> {
    let next = rest.chars().next()?;
    *rest = &rest[next.len_utf8()..];
    Some(next)
}
