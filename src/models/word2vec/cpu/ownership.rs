//! The check of the lock-free schedule, which only a build with debug assertions makes.
//!
//! In one phase a band is either read, by any items, or written, each row by one item alone. The
//! check compares phases and not moments, so a wrong schedule fails even on one thread.

#[cfg(debug_assertions)]
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// One item of work in one phase.
#[derive(Clone, Copy, Default)]
#[cfg_attr(not(debug_assertions), expect(dead_code))]
pub(super) struct Turn {
    /// Counted through all rounds from 1, so that 0 can stand for never.
    pub phase: u64,
    /// Counted through all tasks of the phase.
    pub item: usize,
}

/// The last phases in which a band was read and written, and the last writer of each row.
#[cfg(debug_assertions)]
#[derive(Default)]
pub(super) struct Ledger {
    read_in: AtomicU64,
    written_in: AtomicU64,
    /// A turn's phase above [`ITEM_BITS`], and its item in them.
    owners: Vec<AtomicU64>,
}

#[cfg(debug_assertions)]
const ITEM_BITS: u32 = 20;

// Plain loads and stores keep the tests fast. They miss only a clash whose two sides come at the
// same instant, and a wrong schedule clashes in every step.
#[cfg(debug_assertions)]
impl Ledger {
    pub fn new(rows: usize) -> Self {
        Self {
            owners: (0..rows).map(|_| AtomicU64::new(0)).collect(),
            ..Self::default()
        }
    }

    /// Panics if the band has been written in this phase. A reader borrows all of its rows.
    pub fn note_read(&self, turn: Turn) {
        note_use(&self.read_in, &self.written_in, turn);
    }

    /// Panics if the band has been read in this phase, or another item owns the row.
    #[inline(always)]
    pub fn note_write(&self, row: u32, turn: Turn) {
        note_use(&self.written_in, &self.read_in, turn);
        let owner = &self.owners[row as usize];
        let writer = turn.phase << ITEM_BITS | turn.item as u64;
        let earlier = owner.load(Relaxed);
        assert!(
            earlier == writer || earlier >> ITEM_BITS != turn.phase,
            "two items write row {row} in one phase"
        );
        owner.store(writer, Relaxed);
    }
}

/// Records the phase in `this_use`, unless it is already that of `other_use`.
#[cfg(debug_assertions)]
#[inline(always)]
fn note_use(this_use: &AtomicU64, other_use: &AtomicU64, turn: Turn) {
    assert!(
        other_use.load(Relaxed) != turn.phase,
        "a band is both read and written in one phase"
    );
    // A store each time would pass the cache line from core to core.
    if this_use.load(Relaxed) != turn.phase {
        this_use.store(turn.phase, Relaxed);
    }
}
