//! Cutting one array among threads, or into parts that fit.

use std::ops::Range;

use rayon::prelude::*;

use crate::progress::stop_if_cancelled;

/// Cuts `values` into consecutive parts of the given lengths.
pub(crate) fn split_mut<T>(
    mut values: &mut [T],
    lengths: impl Iterator<Item = usize>,
) -> Vec<&mut [T]> {
    lengths
        .filter_map(|len| values.split_off_mut(..len))
        .collect()
}

/// Groups consecutive items into ranges whose sizes sum to at most `limit`.
///
/// An item that is too large by itself gets a range of its own.
pub(crate) fn tiles(sizes: impl Iterator<Item = usize>, limit: usize) -> Vec<Range<usize>> {
    let mut tiles = Vec::<Range<usize>>::new();
    let mut filled = 0;
    for (item, size) in sizes.enumerate() {
        filled += size;
        match tiles.last_mut() {
            Some(tile) if filled <= limit => tile.end += 1,
            _ => {
                tiles.push(item..item + 1);
                filled = size;
            }
        }
    }
    tiles
}

/// Works on the items in parallel, and hands the results on in order, so that a sum of them does not
/// depend on the threads. It holds one result for each thread.
pub(crate) fn for_each_in_order<I: Sync, T: Send>(
    items: &[I],
    work: impl Fn(&I) -> T + Sync,
    mut receive: impl FnMut(T),
) {
    for items in items.chunks(rayon::current_num_threads()) {
        stop_if_cancelled();
        let results: Vec<T> = items.par_iter().map(&work).collect();
        results.into_iter().for_each(&mut receive);
    }
}
