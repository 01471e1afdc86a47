//! Charges against a run's [`Budget`](super::Budget), and checks that the machine has room.
//!
//! A model's tables must fit it. What grows with the corpus is a [`Spill`](super::Spill), which
//! goes to a scratch file when the budget has no room for it. No result depends on the budget.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytesize::ByteSize;
use ndarray::{Array2, LinalgScalar};

use super::budget::Account;
use super::machine;
use crate::message::field;
use crate::{Error, Result};

/// Anything smaller is not worth asking the system about.
const MIN_ASKED_BYTES: u64 = 1 << 26;
/// A smaller reservation is never refused, and counts among the program's own buffers.
const MIN_RESERVED_BYTES: usize = 1 << 23;
/// The same for a single table, which may be one batch of work that streams.
const MIN_REQUIRED_BYTES: u64 = 1 << 25;

/// Sizes come from products of users' settings, and their sums must not wrap.
const MAX_BYTES: u64 = 1 << 60;

/// Rounded up to two digits, so that a budget of the size shown is enough.
pub(crate) fn size_to_ask_for(bytes: u64) -> impl std::fmt::Display {
    let unit = 10u64.pow(bytes.max(10).ilog10() - 1);
    ByteSize(bytes.next_multiple_of(unit)).display().si()
}

/// Takes this much of the budget, beside all that is taken, until the charge is dropped. It fails, with
/// the size needed, unless both the budget and the machine have room. `what` names the work, and
/// `advice` says what to change.
pub(crate) fn reserve_memory(bytes: usize, what: &str, advice: &str) -> Result<Charge> {
    match bytes < MIN_RESERVED_BYTES {
        true => Ok(Charge::new(|account| &account.reserved, bytes as u64)),
        false => Charge::reserve(bytes as u64, what, advice),
    }
}

/// As [`reserve_memory`], for a table of `T` with this many rows and columns.
pub(crate) fn reserve_table<T>(rows: usize, columns: usize, advice: &str) -> Result<Charge> {
    let (bytes, what) = describe_table::<T>(rows, columns);
    reserve_memory(bytes, &what, advice)
}

/// Fails, with the size needed, unless both the budget and the machine have room for one step of some
/// work. What the work as a whole has reserved is taken to include it. `what` names the step, and
/// `advice` says what to change.
pub fn require_memory(bytes: u64, what: &str, advice: &str) -> Result<()> {
    match bytes < MIN_REQUIRED_BYTES {
        true => Ok(()),
        false => check(Account::current().as_deref(), bytes, what, advice),
    }
}

/// `bytes` are yet to be allocated, and are among the account's reserved ones unless they exceed those.
fn check(account: Option<&Account>, bytes: u64, what: &str, advice: &str) -> Result<()> {
    let refusal = |needed: u64, limit: String| {
        let needed = size_to_ask_for(needed.min(MAX_BYTES));
        Err(Error::limit(format!(
            "{what} needs {needed} of memory, and {limit}\n  {advice}"
        )))
    };
    let mut needed = bytes;
    if let Some(account) = account {
        let reserved = account.reserved.load(Relaxed).max(bytes);
        let held = account.held.load(Relaxed);
        needed = reserved.saturating_add(held);
        if needed > account.budget.bytes {
            // A larger budget would keep more of the spills in memory, up to its half.
            let spills = held + account.spilled.load(Relaxed);
            let enough = needed.max(reserved.saturating_add(spills.min(reserved)));
            let allowed = ByteSize(account.budget.bytes).display().si();
            return refusal(enough, format!("{} allows {allowed}", field("memory")));
        }
    }
    shortage(bytes).map_or(Ok(()), |limit| refusal(needed, limit))
}

/// A table's bytes, and what a refusal calls it.
fn describe_table<T>(rows: usize, columns: usize) -> (usize, String) {
    let bytes = columns.saturating_mul(size_of::<T>()).saturating_mul(rows);
    (bytes, format!("a table of {rows} x {columns} values"))
}

/// Fails, with the size needed, unless the [`Budget`](super::Budget) and the machine have room for a
/// table of `T` with this many rows and columns. `advice` says what to change.
pub fn require_table<T>(rows: usize, columns: usize, advice: &str) -> Result<()> {
    let (bytes, what) = describe_table::<T>(rows, columns);
    require_memory(bytes as u64, &what, advice)
}

/// A result that is held whole. One that memory cannot hold is an error, and does not end the process.
pub(crate) fn zeroed_table<T: LinalgScalar>(
    rows: usize,
    columns: usize,
    advice: &str,
) -> Result<Array2<T>> {
    require_table::<T>(rows, columns, advice).map(|()| Array2::zeros((rows, columns)))
}

/// The advice for a table with a row for each document.
pub(crate) const FEWER_DOCUMENTS: &str = "Give fewer documents at a time.";

/// What keeps the machine from giving this much more memory, if anything does.
fn shortage(bytes: u64) -> Option<String> {
    if bytes < MIN_ASKED_BYTES {
        return None;
    }
    match machine::free_memory() {
        Some(free) if free < bytes => Some(format!("{} is free", ByteSize(free).display().si())),
        _ if !machine::can_allocate(bytes) => Some("the system's limits allow less".to_owned()),
        _ => None,
    }
}

/// A part of the budget, which is given back on drop, by whichever thread.
#[derive(Debug)]
pub(crate) struct Charge {
    /// None for work that has no budget.
    account: Option<Arc<Account>>,
    /// The account's count that these bytes are in.
    total: fn(&Account) -> &AtomicU64,
    bytes: u64,
}

impl Charge {
    fn new(total: fn(&Account) -> &AtomicU64, bytes: u64) -> Self {
        let account = Account::current();
        if let Some(account) = &account {
            total(account).fetch_add(bytes, Relaxed);
        }
        Self {
            account,
            total,
            bytes,
        }
    }

    /// For a model. `what` names it, and `advice` says what to lower.
    pub fn reserve(bytes: u64, what: &str, advice: &str) -> Result<Self> {
        let charge = Self::new(|account| &account.reserved, bytes.min(MAX_BYTES));
        check(charge.account.as_deref(), charge.bytes, what, advice).map(|()| charge)
    }

    /// For a table whose size is not known until it is filled, as [`grow_to`](Self::grow_to) follows it.
    pub fn growing() -> Self {
        Self::new(|account| &account.reserved, 0)
    }

    /// Reserves what the charge lacks of `bytes`. It is cheap enough to call for every item.
    #[inline]
    pub fn grow_to(&mut self, bytes: usize, what: &str, advice: &str) -> Result<()> {
        const STEP_BYTES: u64 = 1 << 20;
        if bytes < MIN_RESERVED_BYTES || bytes as u64 <= self.bytes {
            return Ok(());
        }
        let lacking = bytes as u64 + STEP_BYTES - self.bytes;
        let mut more = Self::reserve(lacking, &format!("{what}, so far,"), advice)?;
        self.bytes += std::mem::take(&mut more.bytes);
        Ok(())
    }

    /// For what a task holds until it ends, which is when its account goes too.
    pub fn keep(mut self) {
        self.bytes = 0;
    }

    /// For what need not be in memory, or else the folder that a spill must go to.
    pub fn hold(bytes: u64) -> std::result::Result<Self, PathBuf> {
        let charge = Self::new(|account| &account.held, bytes);
        let account = charge.account.as_deref();
        let is_over = account.is_some_and(|account| {
            let room = account.budget.room_beside(account.reserved.load(Relaxed));
            bytes > 0 && account.held.load(Relaxed) > room
        });
        if is_over || shortage(bytes).is_some() {
            let scratch = account.map(|account| account.budget.scratch.clone());
            return Err(scratch.unwrap_or_else(std::env::temp_dir));
        }
        Ok(charge)
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        if let Some(account) = &self.account {
            (self.total)(account).fetch_sub(self.bytes, Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::Budget;

    #[test]
    fn a_charge_counts_against_its_own_run_alone() {
        let budget = Budget {
            bytes: 1000,
            gpu_bytes: None,
            scratch: PathBuf::new(),
        };
        let reserve = || Charge::reserve(600, "the model", "");
        let outcome = budget.clone().install(Some(1), || {
            let first = reserve()?;
            assert!(reserve().is_err());
            let of_another_run = budget.install(Some(1), reserve)?;
            drop(of_another_run);
            assert!(reserve().is_err());
            std::thread::spawn(|| drop(first)).join().unwrap();
            reserve()
        });
        outcome.unwrap();
    }
}
