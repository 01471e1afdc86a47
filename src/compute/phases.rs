//! Short parallel phases in a cycle, in which a thread keeps to the same items and never sleeps.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::affinity::own_first;
use crate::progress::stop_if_cancelled;

/// Work of one kind in a phase. Each of its `owners` has a stretch of the items, the same in every round.
pub(crate) struct Task<Kind> {
    pub kind: Kind,
    pub items: usize,
    pub owners: Owners,
}

/// Some of the threads.
#[derive(Clone, Copy)]
pub(crate) enum Owners {
    All,
    FirstHalf,
    LastHalf,
}

impl<Kind> Task<Kind> {
    fn share(&self, thread: usize, threads: usize) -> Range<usize> {
        let owners = match self.owners {
            Owners::All => 0..threads,
            Owners::FirstHalf => 0..threads.div_ceil(2),
            Owners::LastHalf => threads / 2..threads,
        };
        let start = |thread: usize| {
            self.items * (thread.clamp(owners.start, owners.end) - owners.start) / owners.len()
        };
        start(thread)..start(thread + 1)
    }
}

/// One thread's items of one task.
struct Share<Kind> {
    kind: Kind,
    items: Range<usize>,
    /// It counts on from round to round.
    taken: Counter,
}

impl<Kind> Share<Kind> {
    /// Whoever has begun a share finishes it. Help with the last few items would only take their data
    /// from that core.
    fn is_far_behind(&self, round: usize) -> bool {
        let len = self.items.len();
        len > 0
            && 4 * ((round + 1) * len).saturating_sub(self.taken.0.load(Ordering::Relaxed)) > len
    }
}

/// Calls `work(round, kind, item, state)` for every item of each phase, `rounds` times over, without letting threads sleep.
///
/// Every call of one phase has returned before any of the next begins, and its writes are visible.
/// A thread takes its own shares, and then what is left of the others', the last task's first. So none
/// has to be present. `work` must not wait for rayon.
pub(crate) fn cycle<Kind: Copy + Sync, State>(
    rounds: usize,
    phases: &[&[Task<Kind>]],
    new_state: impl Fn() -> State + Sync,
    work: impl Fn(usize, Kind, usize, &mut State) + Sync,
) {
    let items = Vec::from_iter(
        phases
            .iter()
            .map(|tasks| tasks.iter().map(|task| task.items).sum::<usize>()),
    );
    let threads = rayon::current_num_threads().min(items.iter().copied().max().unwrap_or(1));
    let shares_of = |task: &Task<Kind>| {
        let share = |owner| Share {
            kind: task.kind,
            items: task.share(owner, threads),
            taken: Counter::default(),
        };
        Vec::from_iter((0..threads).map(share))
    };
    let shares = Vec::from_iter(
        phases
            .iter()
            .map(|tasks| Vec::from_iter(tasks.iter().map(shares_of))),
    );
    let done = Counter::default();
    (0..threads).into_par_iter().with_max_len(1).for_each(|_| {
        let _alarm = PanicGuard(&done);
        let mut state = new_state();
        let mut due = 0;
        let order = Vec::from_iter(own_first(threads));
        for round in 0..rounds {
            stop_if_cancelled();
            for (tasks, items) in shares.iter().zip(&items) {
                if !done.wait_for(due) {
                    return;
                }
                due += items;
                let mut finish = |share: &Share<Kind>| {
                    let len = share.items.len();
                    let mut finished = 0;
                    // Taking waits for all earlier writes, so it is done seldom.
                    let together = len.div_ceil(8);
                    while len > 0
                        && let Some(tickets) = share.taken.take(together, (round + 1) * len)
                    {
                        finished += tickets.len();
                        for ticket in tickets {
                            work(
                                round,
                                share.kind,
                                share.items.start + ticket - round * len,
                                &mut state,
                            );
                        }
                    }
                    finished
                };
                done.add(tasks.iter().map(|shares| finish(&shares[order[0]])).sum());
                let others = tasks
                    .iter()
                    .rev()
                    .flat_map(|shares| order[1..].iter().map(|&owner| &shares[owner]));
                for share in others.take_while(|_| done.0.load(Ordering::Relaxed) < due) {
                    if share.is_far_behind(round) {
                        done.add(finish(share));
                    }
                }
            }
        }
    });
}

#[derive(Default)]
#[repr(align(128))]
struct Counter(AtomicUsize);

impl Counter {
    /// Up to `most` numbers below `end`.
    fn take(&self, most: usize, end: usize) -> Option<Range<usize>> {
        let next = |count: usize| (count < end).then(|| end.min(count + most));
        let first = self
            .0
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, next)
            .ok()?;
        Some(first..next(first)?)
    }

    fn add(&self, count: usize) {
        if count > 0 {
            self.0.fetch_add(count, Ordering::Release);
        }
    }

    /// False if a thread has panicked, and so the count may never come.
    fn wait_for(&self, count: usize) -> bool {
        const SPINS_BEFORE_YIELDING: u32 = 1000;
        let mut spins = 0;
        loop {
            let now = self.0.load(Ordering::Acquire);
            if now >= count {
                return now < PANICKED;
            }
            spins = SPINS_BEFORE_YIELDING.min(spins + 1);
            match spins {
                SPINS_BEFORE_YIELDING => std::thread::yield_now(),
                _ => std::hint::spin_loop(),
            }
        }
    }
}

/// A bit that no count reaches.
const PANICKED: usize = 1 << (usize::BITS - 1);

/// Ends the other threads' waits if its own panics.
struct PanicGuard<'a>(&'a Counter);

impl Drop for PanicGuard<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.0.fetch_or(PANICKED, Ordering::Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Barrier, Mutex};

    use super::{Owners, Task};

    /// A pool whose threads are all there, or all but one held up until the end.
    #[test]
    fn every_item_runs_once_and_no_phase_overlaps_the_next() {
        let task = |kind, items, owners| Task {
            kind,
            items,
            owners,
        };
        let phases: [&[Task<(u8, u8)>]; 2] = [
            &[
                task((0, 0), 41, Owners::All),
                task((0, 1), 1, Owners::LastHalf),
                task((0, 2), 5, Owners::FirstHalf),
            ],
            &[task((1, 0), 3, Owners::All)],
        ];
        for (threads, absent) in [(1, 0), (2, 0), (7, 0), (2, 1), (4, 3)] {
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap();
            let gate = Arc::new(Barrier::new(absent + 1));
            for gate in std::iter::repeat_n(gate.clone(), absent) {
                pool.spawn(move || {
                    gate.wait();
                    gate.wait();
                });
            }
            let log = Mutex::new(Vec::new());
            let note = |round, (phase, task), item, (): &mut ()| {
                std::thread::yield_now();
                log.lock().unwrap().push((round, phase, task, item));
            };
            gate.wait();
            pool.install(|| super::cycle(50, &phases, || (), note));
            gate.wait();
            let mut log = log.into_inner().unwrap();
            assert!(log.is_sorted_by_key(|&(round, phase, ..)| (round, phase)));
            let calls = log.len();
            log.sort_unstable();
            log.dedup();
            assert_eq!((calls, log.len()), (50 * 50, 50 * 50));
        }
    }

    #[test]
    fn a_panic_at_any_item_ends_all_threads_before_the_next_round() {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(2)
            .build()
            .unwrap();
        let tasks = [Task {
            kind: (),
            items: 64,
            owners: Owners::All,
        }];
        for faulty in 0..64 {
            let latest = Mutex::new(0);
            let work = |round: usize, (), item, (): &mut ()| {
                std::thread::yield_now();
                *latest.lock().unwrap() = round;
                if (round, item) == (3, faulty) {
                    std::panic::resume_unwind(Box::new(()));
                }
            };
            let run = || pool.install(|| super::cycle(9, &[&tasks], || (), work));
            assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)).is_err());
            assert_eq!(latest.into_inner().unwrap(), 3);
        }
    }
}
