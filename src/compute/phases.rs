//! Many short parallel phases in a row, without putting threads to sleep between them.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

/// Calls `work(round, phase, item, state)` for every item of two phases, `rounds` times over.
///
/// Every call of one phase has returned before any of the next begins, and its writes are visible.
/// Threads draw numbered tickets and wait only for earlier ones, so none has to be present.
/// `work` must not wait for rayon.
pub(crate) fn alternate<State>(
    rounds: usize,
    items: [usize; 2],
    new_state: impl Fn() -> State + Sync,
    work: impl Fn(usize, usize, usize, &mut State) + Sync,
) {
    let (next, done, in_round) = (Counter::default(), Counter::default(), items[0] + items[1]);
    let threads = rayon::current_num_threads().min(items[0]);
    (0..threads).into_par_iter().with_max_len(1).for_each(|_| {
        let mut state = new_state();
        loop {
            let ticket = next.0.fetch_add(1, Ordering::Relaxed);
            let (round, place) = (ticket / in_round, ticket % in_round);
            if round >= rounds {
                break;
            }
            let (phase, item) = place
                .checked_sub(items[0])
                .map_or((0, place), |item| (1, item));
            done.wait_for(ticket - item);
            let _counted = CountOnDrop(&done);
            work(round, phase, item, &mut state);
        }
    });
}

#[derive(Default)]
#[repr(align(128))]
struct Counter(AtomicUsize);

impl Counter {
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
struct CountOnDrop<'a>(&'a Counter);

impl Drop for CountOnDrop<'_> {
    fn drop(&mut self) {
        self.0.0.fetch_add(1, Ordering::Release);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    #[test]
    fn every_item_runs_once_and_no_phase_overlaps_the_next() {
        let log = Mutex::new(Vec::new());
        let note = |round, phase, item, (): &mut ()| {
            std::thread::yield_now();
            log.lock().unwrap().push((round, phase, item));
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
}
