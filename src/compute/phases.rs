//! Short parallel phases in which a thread keeps to the same items, so that their data stays in its
//! core's cache. To fetch a line from another core can take longer than to fetch it from memory.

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

#[derive(Debug, Clone, Copy)]
pub(crate) struct Turn {
    pub round: usize,
    pub phase: usize,
    pub item: usize,
    /// Whether this thread is likely to get `item + 1` next.
    pub goes_on: bool,
}

/// Calls `work` for every item of two phases, `rounds` times over, without letting threads sleep.
///
/// Every call of one phase has returned before any of the next begins, and its writes are visible.
/// A thread takes its own share of the items and then what is left of the others', so none has to be present.
/// `work` must not wait for rayon.
pub(crate) fn alternate<State>(
    rounds: usize,
    items: [usize; 2],
    new_state: impl Fn() -> State + Sync,
    work: impl Fn(Turn, &mut State) + Sync,
) {
    let threads = rayon::current_num_threads().min(items[0]);
    let share = |owner: usize, phase: usize| {
        items[phase] * owner / threads..items[phase] * (owner + 1) / threads
    };
    // Both count on from phase to phase.
    let (taken, done) = (
        Vec::from_iter((0..threads).map(|_| Counter::default())),
        Counter::default(),
    );
    (0..threads).into_par_iter().with_max_len(1).for_each(|_| {
        let (mut state, mut due) = (new_state(), 0);
        for (round, phase) in (0..rounds).flat_map(|round| [(round, 0), (round, 1)]) {
            done.wait_for(due);
            due += items[phase];
            let mut counted = CountOnDrop(&done, 0);
            for owner in own_first(threads) {
                let (own, lens) = (
                    share(owner, phase),
                    [0, 1].map(|phase| share(owner, phase).len()),
                );
                let before = round * (lens[0] + lens[1]) + phase * lens[0];
                while let Some(ticket) = taken[owner].take_below(before + own.len()) {
                    let item = own.start + ticket - before;
                    counted.1 += 1;
                    work(
                        Turn {
                            round,
                            phase,
                            item,
                            goes_on: item + 1 < own.end,
                        },
                        &mut state,
                    );
                }
            }
        }
    });
}

#[derive(Default)]
#[repr(align(128))]
struct Counter(AtomicUsize);

impl Counter {
    fn take_below(&self, end: usize) -> Option<usize> {
        let next = |count| (count < end).then_some(count + 1);
        self.0
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, next)
            .ok()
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
        self.0.0.fetch_add(self.1, Ordering::Release);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    #[test]
    fn every_item_runs_once_and_no_phase_overlaps_the_next() {
        let log = Mutex::new(Vec::new());
        let note = |turn: super::Turn, (): &mut ()| {
            std::thread::yield_now();
            log.lock()
                .unwrap()
                .push((turn.round, turn.phase, turn.item));
        };
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(7)
            .build()
            .unwrap();
        pool.install(|| super::alternate(200, [5, 3], || (), note));
        let mut log = log.into_inner().unwrap();
        assert!(log.is_sorted_by_key(|&(round, phase, _)| (round, phase)));
        log.sort_unstable();
        log.dedup();
        assert_eq!(log.len(), 200 * 8);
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
