//! Instants, lengths of time, and the clock that the engine is given.

use std::fmt;
use std::ops::{Add, Sub};
use std::str::FromStr;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::text::quote;
use crate::{Error, Result};

pub type Clock = Arc<dyn Fn() -> Time + Send + Sync>;

/// An instant, to the millisecond, between 1970 and the year 9000. RFC 3339 in UTC when written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Time(i64);

/// A length of time above zero.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Span(i64);

const UNITS: [(&str, i64); 4] = [("d", 86_400_000), ("h", 3_600_000), ("m", 60_000), ("s", 1000)];

impl Time {
    const LAST: i64 = 221_845_392_000_000;

    pub fn now() -> Self {
        Self::clamped(Timestamp::now().as_millisecond())
    }

    pub(crate) fn from_millis(millis: i64) -> Option<Self> {
        (0..=Self::LAST).contains(&millis).then_some(Self(millis))
    }

    fn clamped(millis: i64) -> Self {
        Self(millis.clamp(0, Self::LAST))
    }

    /// Since 1970.
    pub fn millis(self) -> i64 {
        self.0
    }

    pub(crate) fn shifted(self, millis: i64) -> Self {
        Self::clamped(self.0.saturating_add(millis))
    }

    /// Whole seconds since `earlier`; zero if that is later.
    pub fn seconds_since(self, earlier: Self) -> u64 {
        (self.0 - earlier.0).max(0).unsigned_abs() / 1000
    }
}

impl Span {
    pub const fn seconds(seconds: i64) -> Self {
        Self(seconds * 1000)
    }

    pub const fn minutes(minutes: i64) -> Self {
        Self::seconds(minutes * 60)
    }

    pub const fn days(days: i64) -> Self {
        Self::minutes(days * 24 * 60)
    }

    pub(crate) fn from_millis(millis: i64) -> Option<Self> {
        (millis > 0).then_some(Self(millis))
    }

    pub(crate) fn millis(self) -> i64 {
        self.0
    }

    pub fn duration(self) -> std::time::Duration {
        std::time::Duration::from_millis(self.0.unsigned_abs())
    }
}

impl Add<Span> for Time {
    type Output = Self;

    fn add(self, span: Span) -> Self {
        Self::clamped(self.0.saturating_add(span.0))
    }
}

impl Sub<Span> for Time {
    type Output = Self;

    fn sub(self, span: Span) -> Self {
        Self::clamped(self.0 - span.0)
    }
}

impl FromStr for Time {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let stamp = text.parse::<Timestamp>().ok().and_then(|stamp| Self::from_millis(stamp.as_millisecond()));
        stamp.ok_or_else(|| Error::bad_input(format!("{} is not a time such as 2027-01-02T15:04:05Z.", quote(text))))
    }
}

impl FromStr for Span {
    type Err = Error;

    /// Reads `90s`, `30m`, `2h`, `1d` or bare minutes.
    fn from_str(text: &str) -> Result<Self> {
        let with_unit = UNITS.iter().find_map(|(unit, millis)| Some((text.strip_suffix(unit)?, *millis)));
        let (digits, unit) = with_unit.unwrap_or((text, 60_000));
        if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            let message = format!("{} is not a duration: use 90s, 30m, 2h, 1d or whole minutes.", quote(text));
            return Err(Error::bad_input(message));
        }
        // Any longer would reach past every instant just the same.
        let millis = digits.parse().unwrap_or(i64::MAX).saturating_mul(unit).min(Time::LAST);
        Self::from_millis(millis).ok_or_else(|| Error::bad_input("A duration must be above zero."))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3}", Timestamp::from_millisecond(self.0).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (unit, millis) = UNITS.into_iter().find(|(_, millis)| self.0 % millis == 0).unwrap_or(UNITS[3]);
        write!(f, "{}{unit}", self.0 / millis)
    }
}

/// Lets serde write a type as its `Display` form and read it through `FromStr`.
macro_rules! serialised_as_text {
    ($($name:ty),*) => {$(
        impl From<$name> for String {
            fn from(value: $name) -> Self {
                value.to_string()
            }
        }

        impl TryFrom<String> for $name {
            type Error = Error;

            fn try_from(text: String) -> Result<Self> {
                text.parse()
            }
        }
    )*};
}

serialised_as_text!(Time, Span, Ttl);

/// A lifetime: above zero and at most seven days. Writers and readers both pass through [`Ttl::new`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Ttl(Span);

impl Ttl {
    pub(crate) const MAX: Span = Span::days(7);

    pub(crate) const fn minutes(minutes: i64) -> Self {
        Self(Span::minutes(minutes))
    }

    pub(crate) fn new(span: Span) -> Option<Self> {
        (span <= Self::MAX).then_some(Self(span))
    }

    pub fn span(self) -> Span {
        self.0
    }
}

impl FromStr for Ttl {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::new(text.parse()?)
            .ok_or_else(|| Error::bad_input(format!("{} is over the limit of 7 days (10080 minutes).", quote(text))))
    }
}

impl fmt::Display for Ttl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::Span;

    #[test]
    fn a_span_reads_back_as_it_is_shown() {
        for (typed, shown) in [("90s", "90s"), ("120", "2h"), ("999999999999d", "2567655d")] {
            let span: Span = typed.parse().unwrap();
            assert_eq!((span.to_string(), shown.parse()), (shown.to_owned(), Ok(span)));
        }
    }
}
