//! A hook spends a tenth of its time on the first touch of each page of its heap.

/// About as much as the least of hooks uses.
const CERTAIN: usize = 160 << 10;
/// More than a hook around an edit needs, compression included.
const AMPLE: libc::c_int = 1 << 20;
const PAGE: usize = 4096;

/// Asks for those pages in one call, and has large blocks reuse them instead of being mapped afresh. If the system
/// declines, the pages come one by one.
#[expect(unsafe_code, reason = "neither call has a safe wrapper")]
pub(super) fn prepare() {
    // SAFETY: the options take any size, and the advice covers only memory that `block` owns and changes no byte of it.
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, AMPLE);
        libc::mallopt(libc::M_MMAP_THRESHOLD, AMPLE);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 * AMPLE);
        let mut block = Vec::<u8>::with_capacity(CERTAIN + PAGE);
        let first = block.as_mut_ptr().map_addr(|at| at.next_multiple_of(PAGE));
        libc::madvise(first.cast(), CERTAIN, libc::MADV_POPULATE_WRITE);
    }
}
