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

/// Anything smaller counts among the program's own buffers, and is not worth asking the system about.
const MIN_CHECKED_BYTES: u64 = 1 << 26;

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

/// Fails, with the size needed, unless the [`Budget`](super::Budget) and the machine have room for a
/// table of `T` with this many rows and columns. `advice` says what to change.
pub fn require_table<T>(rows: usize, columns: usize, advice: &str) -> Result<()> {
    let row_bytes = (columns as u64).saturating_mul(size_of::<T>() as u64);
    let what = format!("a table of {rows} x {columns} values");
    require_memory(row_bytes.saturating_mul(rows as u64), &what, advice)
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
    if bytes < MIN_CHECKED_BYTES {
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
        // Sizes come from products of users' settings, and the sum must not wrap.
        let bytes = bytes.min(1 << 60);
        let charge = Self::new(|account| &account.reserved, bytes);
        let account = charge.account.as_deref();
        let needed = account.map_or(bytes, |account| {
            account.reserved.load(Relaxed) + account.held.load(Relaxed)
        });
        let allowed = account.map(|account| account.budget.bytes);
        let over = allowed.filter(|&allowed| needed > allowed).map(|allowed| {
            format!(
                "{} allows {}",
                field("memory"),
                ByteSize(allowed).display().si()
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
