//! A thread keeps to the same items, so that their data stays in its
//! core's cache. To fetch a line from another core can take longer than to fetch it from memory.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

/// The calling thread's own number below `count`, and then the others.
pub(super) fn own_first(count: usize) -> impl Iterator<Item = usize> {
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

#[cfg(test)]
mod tests {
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
