//! Cutting one array among threads, or into parts that fit.

use std::ops::Range;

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
