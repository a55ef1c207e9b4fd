//! Bounds on time, memory and stack. Past any of them a line is opaque.

use std::cell::Cell;

/// Bytes in a line, here documents included.
pub(crate) const LINE_BYTES: usize = 4 << 20;
/// Bytes in a line outside quotes and here documents.
pub(crate) const SYNTAX_BYTES: usize = 64 << 10;
/// Quotations and expansions in a line.
pub(crate) const PARTS: usize = 200_000;
/// Substitutions, braces or parentheses within each other.
pub(crate) const NESTING: usize = 16;
/// Commands running within each other: compound commands, functions, wrappers and shells.
pub(crate) const CALL_DEPTH: usize = 48;
/// Words that one word expands to, and directory entries that one glob or walk visits.
pub(crate) const WORDS: usize = 20_000;
/// Bytes in a path or a pattern.
pub(crate) const PATH_BYTES: usize = 4096;

/// The prices of work, in steps of roughly the time that it takes to copy or compare a few bytes.
pub(crate) mod cost {
    pub(crate) const WORD: usize = 200;
    pub(crate) const TOKEN: usize = 500;
    pub(crate) const LOOKUP: usize = 1_000;
    pub(crate) const COMMAND: usize = 2_000;
    pub(crate) const GIT: usize = 2_000_000;
}

const STEPS: usize = 100_000_000;

/// The work left for one line. Loops and expansions multiply, so no bound on the input alone would do.
pub(crate) struct Budget(Cell<usize>);

impl Budget {
    pub(crate) fn new() -> Self {
        Self(Cell::new(STEPS))
    }

    /// Pays for some work, and says whether it may be done.
    pub(crate) fn spend(&self, steps: usize) -> bool {
        self.0.set(self.0.get().saturating_sub(steps));
        !self.is_spent()
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.0.get() == 0
    }
}
