//! The process's memory budget. Like the thread pool, it is set once for all work.
//!
//! A model's tables must fit it. What grows with the corpus is a [`Spill`](super::Spill), which
//! goes to a scratch file when the budget has no room for it. No result depends on the budget.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{PoisonError, RwLock};

use bytesize::ByteSize;

use crate::{Error, Result};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Budget {
    pub bytes: u64,
    /// For each adapter. When unset, all that it has free.
    pub gpu_bytes: Option<u64>,
    /// The folder for scratch files, which have no names and vanish with the process.
    pub scratch: PathBuf,
}

static BUDGET: RwLock<Option<Budget>> = RwLock::new(None);
/// By models, and by spills that are in memory.
static RESERVED: AtomicU64 = AtomicU64::new(0);
static HELD: AtomicU64 = AtomicU64::new(0);

impl Budget {
    /// 80% of the machine's memory, or of the container's.
    pub fn usual_bytes() -> u64 {
        let Ok(mut system) = sysinfo::System::new() else {
            return u64::MAX;
        };
        system.refresh_memory();
        let limited = system.cgroup_limits().map(|limits| limits.total_memory);
        let known = limited
            .into_iter()
            .chain([system.total_memory()])
            .filter(|&bytes| bytes > 0);
        known.min().map_or(u64::MAX, |bytes| bytes / 5 * 4)
    }

    /// Until this is called, everything stays in memory.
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

/// A part of the budget, which is given back on drop.
#[derive(Debug)]
pub(crate) struct Charge(&'static AtomicU64, u64);

impl Charge {
    /// For a model. `what` names it, and `advice` says what to lower.
    pub fn reserve(bytes: u64, what: &str, advice: &str) -> Result<Self> {
        let needed = RESERVED.fetch_add(bytes, Relaxed) + bytes + HELD.load(Relaxed);
        let charge = Self(&RESERVED, bytes);
        match Budget::current() {
            Some(budget) if needed > budget.bytes => Err(Error::Limit(format!(
                "{what} needs {} of memory, and --memory allows {}\n  {advice}",
                size_to_ask_for(needed),
                ByteSize(budget.bytes).display().si()
            ))),
            _ => Ok(charge),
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
            _ => Ok(charge),
        }
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.0.fetch_sub(self.1, Relaxed);
    }
}
