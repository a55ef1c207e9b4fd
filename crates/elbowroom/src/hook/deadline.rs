//! A hook's deadline. A thread to keep it would cost every hook a twentieth of its time, so an alarm does. A signal's
//! handler can safely do next to nothing, but it can start the program anew, which also gives up every lock.
#![expect(unsafe_code, reason = "no library sets an alarm whose handler replaces the process")]

use std::ffi::{CString, OsStr, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering};
use std::sync::{Arc, OnceLock, TryLockError};

const SECONDS: u32 = 1;
const SECONDS_WITH_SCAN: u32 = 5;

/// The program and its arguments, ending in a null. None is ever freed, since the handler may be reading it.
static LATE: AtomicPtr<*const c_char> = AtomicPtr::new(null_mut());
static PROGRAM: OnceLock<std::path::PathBuf> = OnceLock::new();
static SCANNING: OnceLock<Arc<AtomicBool>> = OnceLock::new();
static IS_EXTENDED: AtomicBool = AtomicBool::new(false);

/// Returns the flag by which a scan gets more time.
pub(super) fn start() -> &'static Arc<AtomicBool> {
    PROGRAM.get_or_init(|| std::env::current_exe().unwrap_or_default());
    let scanning = SCANNING.get_or_init(Arc::default);
    // SAFETY: all zeroes is a valid set and action, and the handler makes only calls that are safe in one.
    unsafe {
        let (mut action, mut only_alarm): (libc::sigaction, _) = std::mem::zeroed();
        (action.sa_sigaction, action.sa_flags) = (ring as extern "C" fn(c_int) as usize, libc::SA_RESTART);
        libc::sigaction(libc::SIGALRM, &raw const action, null_mut());
        libc::sigaddset(&raw mut only_alarm, libc::SIGALRM);
        libc::sigprocmask(libc::SIG_UNBLOCK, &raw const only_alarm, null_mut());
        libc::alarm(SECONDS);
    }
    scanning
}

/// Says with which arguments the program is to be started, should the deadline pass.
pub(super) fn if_late(arguments: &[&OsStr]) {
    let words = PROGRAM.get().map(|program| program.as_os_str()).into_iter().chain(arguments.iter().copied());
    let words = words.map(|word| CString::new(word.as_bytes()).unwrap_or_default().into_raw().cast_const());
    LATE.store(words.chain([null()]).collect::<Vec<_>>().leak().as_mut_ptr(), Ordering::Release);
}

extern "C" fn ring(_: c_int) {
    let is_scanning = SCANNING.get().is_some_and(|scanning| scanning.load(Ordering::Relaxed));
    let (late, answered) = (LATE.load(Ordering::Acquire), super::ANSWERED.try_lock());
    // SAFETY: these calls are async-signal-safe, and `late` is null or a list that `if_late` has made.
    unsafe {
        match answered {
            _ if is_scanning && !IS_EXTENDED.swap(true, Ordering::Relaxed) => libc::alarm(SECONDS_WITH_SCAN - SECONDS),
            // The reply is being written.
            Err(TryLockError::WouldBlock) => libc::alarm(SECONDS),
            Ok(answered) if !*answered && !late.is_null() => {
                libc::execv(*late, late);
                libc::_exit(0)
            }
            _ => libc::_exit(0),
        };
    }
}
