//! A length of time, or an instant.
#![no_main]

use elbowroom_engine::time::Ttl;
use elbowroom_engine::{Span, Time};
use elbowroom_fuzz::assert_clear;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| elbowroom_fuzz::check(bytes, 1 << 12, properties));

fn properties(text: &str) {
    let now: Time = "2027-01-02T12:00:00Z".parse().unwrap();
    if let Ok(span) = text.parse::<Span>().inspect_err(assert_clear) {
        assert_eq!(span.to_string().parse(), Ok(span), "it is stored as it is shown");
        assert!(now - span < now && now < now + span);
    }
    let lifetime = text.parse::<Ttl>().inspect_err(assert_clear).ok().map(|ttl| ttl.span().duration().as_secs());
    assert_eq!(lifetime, seconds(text).filter(|seconds| (1..=7 * 86_400).contains(seconds)));
    if let Ok(time) = text.parse::<Time>().inspect_err(assert_clear) {
        assert_eq!(time.to_string().parse(), Ok(time));
    }
}

/// The manual's rule, written a second way.
fn seconds(text: &str) -> Option<u64> {
    let (digits, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let unit = match unit {
        "s" => 1,
        "m" | "" => 60,
        "h" => 3_600,
        "d" => 86_400,
        _ => return None,
    };
    digits.parse::<u64>().ok()?.checked_mul(unit)
}
