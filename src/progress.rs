//! Progress and cancelling inside the stretches of work that have no [`Observer`] at hand.
//!
//! Every thread of a run holds the run's [`Monitor`]. The caller's thread, which would else only
//! wait, sends the observer [`Event::Working`], and notes there if the observer cancels. The work
//! then unwinds from its next [`stop_if_cancelled`], as in a panic but with no message. So any
//! function can stop, and no code that recovers from errors can take a cancellation for one.

use std::cell::OnceCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use rayon::ThreadPool;

use crate::{Error, Event, Observer, Result};

const REPORT_INTERVAL: Duration = Duration::from_millis(100);
/// Enough values that a stop point between such chunks costs nothing, however little is done to each.
pub(crate) const CHUNK_LEN: usize = 1 << 20;

/// What the threads of one run share with the thread that waits for them.
#[derive(Default)]
pub(crate) struct Monitor {
    is_cancelled: AtomicBool,
    /// The oldest first. One that has ended cannot be upgraded.
    activities: Mutex<Vec<Weak<Activity>>>,
}

thread_local! {
    static MONITOR: OnceCell<Arc<Monitor>> = const { OnceCell::new() };
}

/// What cancelled work unwinds with.
struct Cancellation;

impl Monitor {
    /// That of the run which this thread works for.
    pub fn current() -> Option<Arc<Self>> {
        MONITOR.with(|monitor| monitor.get().cloned())
    }

    /// Makes a new thread one of the run's.
    pub fn adopt_thread(self: &Arc<Self>) {
        MONITOR.with(|own| {
            own.get_or_init(|| Arc::clone(self));
        });
    }

    /// Runs `work` on `pool`, whose threads it has adopted, and reports from this thread meanwhile.
    pub fn watch<T: Send>(
        &self,
        pool: &ThreadPool,
        observer: &dyn Observer,
        work: impl FnOnce() -> Result<T> + Send,
    ) -> Result<T> {
        let (sender, receiver) = mpsc::channel();
        let outcome = pool.in_place_scope(|scope| {
            scope.spawn(move |_| drop(sender.send(panic::catch_unwind(AssertUnwindSafe(work)))));
            loop {
                match receiver.recv_timeout(REPORT_INTERVAL) {
                    Err(RecvTimeoutError::Timeout) => self.report_to(observer),
                    received => break received.expect("the work always sends its outcome"),
                }
            }
        });
        outcome.unwrap_or_else(|payload| match payload.is::<Cancellation>() {
            true => Err(Error::Cancelled),
            false => panic::resume_unwind(payload),
        })
    }

    fn report_to(&self, observer: &dyn Observer) {
        // Any later activity is a part of the oldest, or runs beside it.
        let oldest = self.activities().iter().find_map(Weak::upgrade);
        let text = oldest.map_or_else(|| "working".to_owned(), |activity| activity.describe());
        if observer.observe(Event::Working(&text)).is_break() {
            self.is_cancelled.store(true, Relaxed);
        }
    }

    fn activities(&self) -> MutexGuard<'_, Vec<Weak<Activity>>> {
        self.activities
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }
}

/// Has the run that this thread works for end at its next stop point.
pub fn cancel_run() {
    if let Some(monitor) = Monitor::current() {
        monitor.is_cancelled.store(true, Relaxed);
    }
}

/// A stop point: it unwinds if this thread's run is cancelled, and else takes two loads.
///
/// rayon runs the other jobs of a parallel loop even so. A loop that is cut into very many needs
/// `panic_fuse`.
#[inline]
pub(crate) fn stop_if_cancelled() {
    let is_cancelled = |monitor: &Arc<Monitor>| monitor.is_cancelled.load(Relaxed);
    if MONITOR.with(|monitor| monitor.get().is_some_and(is_cancelled)) {
        unwind();
    }
}

#[cold]
fn unwind() {
    // A writer that is dropped on the way out passes a stop point too, and must not abort the process.
    if cfg!(panic = "unwind") && !std::thread::panicking() {
        panic::resume_unwind(Box::new(Cancellation));
    }
}

/// A stretch of work of a known size, which is shown until it is dropped.
pub(crate) struct Activity {
    name: &'static str,
    done: AtomicUsize,
    total: usize,
}

impl Activity {
    /// `name` is such as `sorting tokens`, and `total` is in any unit.
    pub fn begin(name: &'static str, total: usize) -> Arc<Self> {
        let done = AtomicUsize::new(0);
        let activity = Arc::new(Self { name, done, total });
        if let Some(monitor) = Monitor::current() {
            let mut activities = monitor.activities();
            activities.retain(|earlier| earlier.strong_count() > 0);
            activities.push(Arc::downgrade(&activity));
        }
        activity
    }

    /// Counts work that is done. It is a stop point.
    pub fn advance(&self, amount: usize) {
        self.done.fetch_add(amount, Relaxed);
        stop_if_cancelled();
    }

    fn describe(&self) -> String {
        let percent = 100 * self.done.load(Relaxed) as u64 / self.total.max(1) as u64;
        format!("{} {}%", self.name, percent.min(100))
    }
}

/// The same items as an [`Activity`], with a stop point before each.
pub(crate) fn tracked<T>(
    name: &'static str,
    items: impl ExactSizeIterator<Item = T>,
) -> impl Iterator<Item = T> {
    let activity = Activity::begin(name, items.len());
    items.enumerate().map(move |(place, item)| {
        activity.advance(usize::from(place > 0));
        item
    })
}
