//! What the targets share.

pub mod json;
mod store;

use std::time::Duration;

use elbowroom_engine::{Code, Error};
use rustix::time::{ClockId, clock_gettime};
pub use store::Store;

/// Generous, since the build is instrumented and barely optimised. Work that grows faster than its input exceeds it.
const ALLOWED: Duration = Duration::from_secs(2);
const ALLOWED_PER_BYTE: Duration = Duration::from_micros(100);

/// Tests `properties` on the text that `bytes` stand for, within a bound on processor time.
///
/// What stands between two bytes 0xFF is repeated to fill `stretch` bytes, so that a short input can be a long text.
pub fn check<T>(bytes: &[u8], stretch: usize, properties: impl FnOnce(&str) -> T) -> T {
    let bytes = match bytes.splitn(3, |byte| *byte == 0xff).collect::<Vec<_>>()[..] {
        [before, middle, after] => [before, &middle.repeat(stretch / middle.len().max(1)), after].concat(),
        _ => bytes.to_vec(),
    };
    let now = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap();
    let start = now();
    let outcome = properties(&String::from_utf8_lossy(&bytes));
    let spent = now() - start;
    assert!(spent <= ALLOWED + ALLOWED_PER_BYTE * bytes.len() as u32, "{} bytes took {spent:?}", bytes.len());
    outcome
}

/// A refusal blames the input, and does not repeat all of it.
#[track_caller]
pub fn assert_clear(error: &Error) {
    assert_eq!(error.code, Code::BadInput, "{error}");
    assert!(error.message.len() < 4_000, "{:?}", error.message);
}
