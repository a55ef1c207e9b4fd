//! Reading SQLite's write-ahead log, also past a fault, where SQLite takes it to end.

use super::pages::{PAGE, word};

const HEADER: usize = 32;
const FRAME_HEADER: usize = 24;
const BIG_ENDIAN_MAGIC: u32 = 0x377f_0683;

/// New contents of pages by their numbers, oldest first.
#[derive(Default)]
pub(super) struct Log<'a> {
    /// What SQLite reads.
    pub(super) sound: Vec<(u32, &'a [u8])>,
    /// What was committed after a fault. Empty for a log that is sound, or merely ends in an unfinished write.
    pub(super) stranded: Vec<(u32, &'a [u8])>,
}

impl<'a> Log<'a> {
    pub(super) fn read(bytes: &'a [u8]) -> Self {
        let mut log = Self::default();
        let Some((header, frames)) = bytes.split_at_checked(HEADER) else { return log };
        let checksum = |from, parts| checksum(word(header, 0) == BIG_ENDIAN_MAGIC, from, parts);
        let mut previous = [word(header, 24), word(header, 28)];
        let mut is_unbroken = checksum([0, 0], [&header[..24], &[]]) == previous;
        // Frames with another salt are left from before the log was last folded in.
        let mut salt = if is_unbroken { Some(&header[16..24]) } else { frames.get(8..16) };
        let (mut pending, mut follows_fault) = (Vec::new(), !is_unbroken);
        for frame in frames.chunks_exact(FRAME_HEADER + PAGE) {
            let (page, stored) = (&frame[FRAME_HEADER..], [word(frame, 16), word(frame, 20)]);
            let adds_up = checksum(previous, [&frame[..8], page]) == stored;
            if adds_up && !is_unbroken && log.sound.is_empty() && salt != Some(&header[16..24]) {
                salt = Some(&frame[8..16]);
            }
            let is_current = salt == Some(&frame[8..16]);
            is_unbroken &= adds_up && is_current;
            // A checksum builds on the one before, so the frame after a fault cannot be checked.
            if is_current && (adds_up || follows_fault) {
                pending.push((word(frame, 0), page));
            }
            if is_current && adds_up && word(frame, 4) != 0 {
                if is_unbroken { &mut log.sound } else { &mut log.stranded }.append(&mut pending);
            }
            (previous, follows_fault) = (stored, !adds_up);
        }
        log
    }
}

fn checksum(is_big_endian: bool, mut sums: [u32; 2], parts: [&[u8]; 2]) -> [u32; 2] {
    for pair in parts.into_iter().flat_map(|part| part.chunks_exact(8)) {
        for half in 0..2 {
            let word = word(pair, 4 * half);
            let word = if is_big_endian { word } else { word.swap_bytes() };
            sums[half] = sums[half].wrapping_add(word).wrapping_add(sums[1 - half]);
        }
    }
    sums
}
