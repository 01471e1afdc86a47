//! Short parallel phases in which a thread keeps to the same items, so that their data stays in its
//! core's cache. To fetch a line from another core can take longer than to fetch it from memory.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

/// The calling thread's own number below `count`, and then the others.
fn own_first(count: usize) -> impl Iterator<Item = usize> {
    let own = rayon::current_thread_index().unwrap_or(0) % count;
    (own..count).chain(0..own)
}

/// Calls `work(number, item)` for all items in parallel, each on the thread of its number if that is free.
pub(crate) fn for_each_at_home<T: Send>(items: &mut [T], work: impl Fn(usize, &mut T) + Sync) {
    let waiting = Vec::from_iter(items.iter_mut().map(|item| Mutex::new(Some(item))));
    let take = |number: usize| {
        Some((
            number,
            waiting[number]
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .take()?,
        ))
    };
    (0..waiting.len())
        .into_par_iter()
        .with_max_len(1)
        .for_each(|_| {
            if let Some((number, item)) = own_first(waiting.len()).find_map(take) {
                work(number, item);
            }
        });
}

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
        let (mut state, mut due, order) = (new_state(), 0, Vec::from_iter(own_first(threads)));
        for round in 0..rounds {
            for (tasks, items) in shares.iter().zip(&items) {
                done.wait_for(due);
                due += items;
                let mut finish = |share: &Share<Kind>, counted: &mut CountOnDrop| {
                    let len = share.items.len();
                    // Taking waits for all earlier writes, so it is done seldom.
                    let together = len.div_ceil(8);
                    while len > 0
                        && let Some(tickets) = share.taken.take(together, (round + 1) * len)
                    {
                        counted.1 += tickets.len();
                        for ticket in tickets {
                            work(
                                round,
                                share.kind,
                                share.items.start + ticket - round * len,
                                &mut state,
                            );
                        }
                    }
                };
                let mut counted = CountOnDrop(&done, 0);
                tasks
                    .iter()
                    .for_each(|shares| finish(&shares[order[0]], &mut counted));
                drop(counted);
                let others = tasks
                    .iter()
                    .rev()
                    .flat_map(|shares| order[1..].iter().map(|&owner| &shares[owner]));
                for share in others.take_while(|_| done.0.load(Ordering::Relaxed) < due) {
                    if share.is_far_behind(round) {
                        finish(share, &mut CountOnDrop(&done, 0));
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

    fn wait_for(&self, count: usize) {
        const SPINS_BEFORE_YIELDING: u32 = 1000;
        let mut spins = 0;
        while self.0.load(Ordering::Acquire) < count {
            spins = SPINS_BEFORE_YIELDING.min(spins + 1);
            match spins {
                SPINS_BEFORE_YIELDING => std::thread::yield_now(),
                _ => std::hint::spin_loop(),
            }
        }
    }
}

/// Counts a call that panics too, so that no thread waits for ever.
struct CountOnDrop<'a>(&'a Counter, usize);

impl Drop for CountOnDrop<'_> {
    fn drop(&mut self) {
        if self.1 > 0 {
            self.0.0.fetch_add(self.1, Ordering::Release);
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
    fn every_item_is_visited_once_with_more_or_fewer_items_than_threads() {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(3)
            .build()
            .unwrap();
        for count in [0, 1, 2, 3, 10] {
            let mut items = vec![0; count];
            pool.install(|| {
                super::for_each_at_home(&mut items, |number, item| *item += number + 1)
            });
            assert_eq!(items, Vec::from_iter(1..=count));
        }
    }
}
