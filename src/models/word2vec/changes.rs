//! What a worker's rows have gained since the last merge, as it is sent to the others.
//!
//! A change takes one byte for each value, in 127ths of its largest. That errs by under a hundredth
//! of its length, which is far below the noise of the sampling that made it.

use fearless_simd::Level;

use crate::compute::dispatch;

/// The row's number, and the size of one step of its values.
const HEADER_BYTES: usize = 8;
const STEPS: f32 = i8::MAX as f32;

/// Changes to rows, in rising order of the rows.
#[derive(Clone, Copy)]
pub(super) struct Changes<'a> {
    pub bytes: &'a [u8],
    pub dimensions: usize,
}

/// One row's change.
#[derive(Clone, Copy)]
pub(super) struct Change<'a> {
    pub row: usize,
    step: f32,
    steps: &'a [i8],
}

impl<'a> Changes<'a> {
    pub fn record_bytes(dimensions: usize) -> usize {
        HEADER_BYTES + dimensions
    }

    /// Adds a row to `bytes`, unless it is unchanged.
    pub fn push(bytes: &mut Vec<u8>, level: Level, row: usize, now: &[f32], before: &[f32]) {
        /// Adding this to a small number rounds it, and leaves the integer in the lowest bits.
        const ROUNDER: f32 = (3 << 22) as f32;
        let differences = now.iter().zip(before).map(|(now, before)| now - before);
        dispatch!(level, _simd => {
            // Sizes rise with their bits, and the largest of integers is quicker to find.
            let sizes = differences.clone().map(|value| value.abs().to_bits());
            let largest = f32::from_bits(sizes.fold(0, u32::max));
            if largest != 0.0 {
                let scale = STEPS / largest;
                bytes.extend((row as u32).to_le_bytes());
                bytes.extend((largest / STEPS).to_le_bytes());
                bytes.extend(differences.map(|value| (value * scale + ROUNDER).to_bits() as u8));
            }
        });
    }

    fn len(self) -> usize {
        self.bytes.len() / Self::record_bytes(self.dimensions)
    }

    #[inline(always)]
    fn at(self, index: usize) -> Change<'a> {
        let size = Self::record_bytes(self.dimensions);
        let (header, steps) = self.bytes[index * size..][..size].split_at(HEADER_BYTES);
        let fields = header.as_chunks().0;
        Change {
            row: u32::from_le_bytes(fields[0]) as usize,
            step: f32::from_le_bytes(fields[1]),
            steps: bytemuck::cast_slice(steps),
        }
    }

    /// The changes to `row` and to the later rows.
    pub fn starting_at(self, row: usize) -> impl Iterator<Item = Change<'a>> {
        let mut low = 0;
        let mut high = self.len();
        while low < high {
            let middle = low.midpoint(high);
            match self.at(middle).row < row {
                true => low = middle + 1,
                false => high = middle,
            }
        }
        (low..self.len()).map(move |index| self.at(index))
    }
}

impl Change<'_> {
    #[inline(always)]
    pub fn write(self, values: &mut [f32]) {
        for (value, &steps) in values.iter_mut().zip(self.steps) {
            *value = self.step * f32::from(steps);
        }
    }

    #[inline(always)]
    pub fn subtract_from(self, values: &mut [f32]) {
        for (value, &steps) in values.iter_mut().zip(self.steps) {
            *value -= self.step * f32::from(steps);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_arrives_within_half_a_step_and_an_unchanged_row_is_not_sent() {
        const DIMENSIONS: usize = 37;
        let before = Vec::from_iter((0..DIMENSIONS).map(|at| (at as f32).cos()));
        let change = |row: usize, at: usize| ((row % 3) as f32) * ((row + at) as f32).sin() / 50.0;
        let mut bytes = Vec::new();
        for row in 0..9 {
            let now = Vec::from_iter((0..DIMENSIONS).map(|at| before[at] + change(row, at)));
            Changes::push(&mut bytes, Level::new(), row, &now, &before);
        }
        let changes = Changes {
            bytes: &bytes,
            dimensions: DIMENSIONS,
        };
        let rows = Vec::from_iter(changes.starting_at(3).map(|change| change.row));
        assert_eq!(rows, [4, 5, 7, 8]);
        for sent in changes.starting_at(0) {
            let mut values = [0.0; DIMENSIONS];
            sent.write(&mut values);
            let half_step = (sent.row % 3) as f32 / 50.0 / 254.0;
            for (at, value) in values.into_iter().enumerate() {
                assert!((value - change(sent.row, at)).abs() <= half_step + 2e-7);
            }
        }
    }
}
