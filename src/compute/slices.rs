//! Cutting one array among threads.

/// Cuts `values` into consecutive parts of the given lengths.
pub(crate) fn split_mut<T>(
    mut values: &mut [T],
    lengths: impl Iterator<Item = usize>,
) -> Vec<&mut [T]> {
    lengths
        .filter_map(|len| values.split_off_mut(..len))
        .collect()
}
