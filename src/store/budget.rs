//! The memory budget of a run, and the threads that work within it.
//!
//! A budget belongs to a pool of threads, each of which holds the run's [`Account`]. So any work
//! that rayon hands out finds it, and runs on other pools neither see nor use it up.

use std::cell::OnceCell;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::machine;
use crate::message::field;
use crate::progress::Monitor;
use crate::{Error, Observer, Result};

/// How much memory a run may take. No result depends on it.
///
/// A task makes its own from its options. Other work has one only inside
/// [`install`](Self::install), and else keeps in memory all that the machine has room for.
///
/// ```no_run
/// use semlat::store::Budget;
/// # fn train() -> semlat::Result<()> { Ok(()) }
///
/// let budget = Budget { bytes: 2_000_000_000, gpu_bytes: None, scratch: "/var/tmp".into() };
/// budget.install(None, train)?;
/// # Ok::<(), semlat::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Budget {
    /// The bytes of memory for models and tokens. Tokens that do not fit go to scratch files.
    pub bytes: u64,
    /// The bytes that may be taken on each adapter. When unset, it is all that the adapter has free.
    pub gpu_bytes: Option<u64>,
    /// The folder for scratch files, which have no names and vanish with the process.
    pub scratch: PathBuf,
}

/// A run's budget, and how much of it is in use.
#[derive(Debug)]
pub(super) struct Account {
    pub budget: Budget,
    /// The bytes of models, and of all else that must be in memory.
    pub reserved: AtomicU64,
    /// The bytes of spills that are in memory.
    pub held: AtomicU64,
    /// The bytes of all the spills that have gone to scratch files.
    pub spilled: AtomicU64,
}

thread_local! {
    static ACCOUNT: OnceCell<Arc<Account>> = const { OnceCell::new() };
}

impl Account {
    /// That of the run which this thread works for.
    pub fn current() -> Option<Arc<Self>> {
        ACCOUNT.with(|account| account.get().cloned())
    }
}

impl Budget {
    /// The budget that a task takes by default: 80% of the machine's memory, or of the container's.
    pub fn default_bytes() -> u64 {
        machine::total_memory().map_or(u64::MAX, |bytes| bytes / 5 * 4)
    }

    /// Runs `work` within this budget, on a new pool of this many threads or else of all cores.
    ///
    /// What `work` allocates counts against this call's budget alone. A thread that it starts by
    /// itself, and not through rayon, is outside the budget.
    pub fn install<T: Send>(
        self,
        threads: Option<usize>,
        work: impl FnOnce() -> Result<T> + Send,
    ) -> Result<T> {
        let pool = pool_for(
            Some(self.open_account()),
            Monitor::current(),
            threads.unwrap_or(0),
        )?;
        // From inside the pool, handing out work does not wait for a sleeping thread to wake.
        pool.install(work)
    }

    fn open_account(self) -> Arc<Account> {
        Arc::new(Account {
            budget: self,
            reserved: AtomicU64::new(0),
            held: AtomicU64::new(0),
            spilled: AtomicU64::new(0),
        })
    }

    /// The budget that the calling thread works within.
    pub fn current() -> Option<Self> {
        Account::current().map(|account| account.budget.clone())
    }

    /// The values or tokens in a batch of work that streams: `most`, or fewer if the calling thread's
    /// budget is small. No result may depend on it.
    pub(crate) fn batch_len(most: usize) -> usize {
        /// A value takes up to about 16 bytes, so a batch has an eighth of the budget.
        const BUDGET_BYTES_PER_VALUE: u64 = 128;
        const MIN_LEN: u64 = 1 << 16;
        let bytes = Account::current().map_or(u64::MAX, |account| account.budget.bytes);
        (bytes / BUDGET_BYTES_PER_VALUE)
            .max(MIN_LEN)
            .min(most as u64) as usize
    }

    /// How many bytes of spills stay in memory beside a model of this size. Half is always kept
    /// free of them, since the corpus is read before the model's size is known.
    pub(crate) fn room_beside(&self, model: u64) -> u64 {
        (self.bytes / 2).min(self.bytes.saturating_sub(model) / 4 * 3)
    }
}

/// Runs `work` as a task's is run: on a new pool of this many threads or else of all cores, within
/// any `budget`, while `observer` hears [`Event::Working`](crate::Event::Working).
///
/// If the observer cancels, the library's long loops unwind through `work`, and the result is
/// [`Error::Cancelled`]. With `panic = "abort"` they go on instead.
pub fn run_observed<T: Send>(
    budget: Option<Budget>,
    threads: Option<usize>,
    observer: &dyn Observer,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    let monitor = Arc::new(Monitor::default());
    let account = budget.map(Budget::open_account);
    let pool = pool_for(account, Some(Arc::clone(&monitor)), threads.unwrap_or(0))?;
    monitor.watch(&pool, observer, work)
}

/// A further pool for the calling thread's run, which shares its budget and stops with it.
pub(crate) fn thread_pool(threads: usize) -> Result<ThreadPool> {
    pool_for(Account::current(), Monitor::current(), threads)
}

fn pool_for(
    account: Option<Arc<Account>>,
    monitor: Option<Arc<Monitor>>,
    threads: usize,
) -> Result<ThreadPool> {
    let join_run = move |_| {
        if let Some(account) = &account {
            ACCOUNT.with(|own| own.set(Arc::clone(account)).expect("the thread is new"));
        }
        if let Some(monitor) = &monitor {
            monitor.adopt_thread();
        }
    };
    let builder = ThreadPoolBuilder::new().num_threads(threads);
    builder.start_handler(join_run).build().map_err(|cause| {
        let threads = field("threads");
        Error::limit(format!(
            "cannot start the threads: {cause}; lower {threads}"
        ))
    })
}
