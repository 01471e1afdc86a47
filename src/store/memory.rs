//! The process's memory budget. Like the thread pool, it is set once for all work.
//!
//! A model's tables must fit it. What grows with the corpus is a [`Spill`](super::Spill), which
//! goes to a scratch file when the budget has no room for it. No result depends on the budget.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{PoisonError, RwLock};

use bytesize::ByteSize;
use ndarray::{Array2, LinalgScalar};

use super::machine;
use crate::message::field;
use crate::{Error, Result};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Budget {
    pub bytes: u64,
    /// For each adapter. When unset, all that it has free.
    pub gpu_bytes: Option<u64>,
    /// The folder for scratch files, which have no names and vanish with the process.
    pub scratch: PathBuf,
}

/// Anything smaller counts among the program's own buffers, and is not worth asking the system about.
const MIN_CHECKED_BYTES: u64 = 1 << 26;

static BUDGET: RwLock<Option<Budget>> = RwLock::new(None);
/// By models, and by spills that are in memory.
static RESERVED: AtomicU64 = AtomicU64::new(0);
static HELD: AtomicU64 = AtomicU64::new(0);

impl Budget {
    /// 80% of the machine's memory, or of the container's.
    pub fn default_bytes() -> u64 {
        machine::total_memory().map_or(u64::MAX, |bytes| bytes / 5 * 4)
    }

    /// Until this is called, everything stays in memory that the machine has room for.
    pub fn apply(self) {
        *BUDGET.write().unwrap_or_else(PoisonError::into_inner) = Some(self);
    }

    pub fn current() -> Option<Self> {
        BUDGET
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }

    /// How many bytes of spills stay in memory beside a model of this size. Half is always kept
    /// free of them, since the corpus is read before the model's size is known.
    pub fn room_beside(&self, model: u64) -> u64 {
        (self.bytes / 2).min(self.bytes.saturating_sub(model) / 4 * 3)
    }
}

/// Rounded up to two digits, so that a budget of the size shown is enough.
pub(crate) fn size_to_ask_for(bytes: u64) -> impl std::fmt::Display {
    let unit = 10u64.pow(bytes.max(10).ilog10() - 1);
    ByteSize(bytes.next_multiple_of(unit)).display().si()
}

/// Fails, with the size needed, unless both the budget and the machine have room for this much more.
/// `what` names the work, and `advice` says what to change.
pub fn require_memory(bytes: u64, what: &str, advice: &str) -> Result<()> {
    match bytes < MIN_CHECKED_BYTES {
        true => Ok(()),
        false => Charge::reserve(bytes, what, advice).map(drop),
    }
}

/// As [`require_memory`], for a table of this many rows and columns.
pub fn require_table<T>(rows: usize, columns: usize, advice: &str) -> Result<()> {
    let row_bytes = (columns as u64).saturating_mul(size_of::<T>() as u64);
    let what = format!("a table of {rows} x {columns} values");
    require_memory(row_bytes.saturating_mul(rows as u64), &what, advice)
}

/// A result that is held whole. One that memory cannot hold is an error, and does not end the process.
pub fn zeroed_table<T: LinalgScalar>(
    rows: usize,
    columns: usize,
    advice: &str,
) -> Result<Array2<T>> {
    require_table::<T>(rows, columns, advice).map(|()| Array2::zeros((rows, columns)))
}

/// The advice for a table with a row for each document.
pub const FEWER_DOCUMENTS: &str = "Give fewer documents at a time.";

/// What keeps the machine from giving this much more memory, if anything does.
fn shortage(bytes: u64) -> Option<String> {
    if bytes < MIN_CHECKED_BYTES {
        return None;
    }
    match machine::free_memory() {
        Some(free) if free < bytes => Some(format!("{} is free", ByteSize(free).display().si())),
        _ if !machine::can_allocate(bytes) => Some("the system's limits allow less".to_owned()),
        _ => None,
    }
}

/// A part of the budget, which is given back on drop.
#[derive(Debug)]
pub(crate) struct Charge(&'static AtomicU64, u64);

impl Charge {
    /// For a model. `what` names it, and `advice` says what to lower.
    pub fn reserve(bytes: u64, what: &str, advice: &str) -> Result<Self> {
        // Sizes come from products of users' settings, and the sum must not wrap.
        let bytes = bytes.min(1 << 60);
        let needed = RESERVED.fetch_add(bytes, Relaxed) + bytes + HELD.load(Relaxed);
        let charge = Self(&RESERVED, bytes);
        let over = Budget::current().filter(|budget| needed > budget.bytes);
        let over = over.map(|budget| {
            format!(
                "{} allows {}",
                field("memory"),
                ByteSize(budget.bytes).display().si()
            )
        });
        match over.or_else(|| shortage(bytes)) {
            Some(limit) => Err(Error::limit(format!(
                "{what} needs {} of memory, and {limit}\n  {advice}",
                size_to_ask_for(needed),
            ))),
            None => Ok(charge),
        }
    }

    /// For what need not be in memory, or else the folder that a spill must go to.
    pub fn hold(bytes: u64) -> std::result::Result<Self, PathBuf> {
        let held = HELD.fetch_add(bytes, Relaxed) + bytes;
        let charge = Self(&HELD, bytes);
        match Budget::current() {
            Some(budget) if bytes > 0 && held > budget.room_beside(RESERVED.load(Relaxed)) => {
                Err(budget.scratch)
            }
            budget if shortage(bytes).is_some() => {
                Err(budget.map_or_else(std::env::temp_dir, |budget| budget.scratch))
            }
            _ => Ok(charge),
        }
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.0.fetch_sub(self.1, Relaxed);
    }
}
