//! Sparse sums.

/// Sums by column, at a cost that depends on the columns touched and not on the width.
pub(crate) struct Accumulator {
    /// For each column, its place in `sums` counted from 1, or 0.
    places: Vec<u32>,
    sums: Vec<(u32, f64)>,
}

impl Accumulator {
    pub fn new(width: usize) -> Self {
        Self {
            places: vec![0; width],
            sums: Vec::new(),
        }
    }

    pub fn add(&mut self, column: u32, value: f64) {
        let place = &mut self.places[column as usize];
        if *place == 0 {
            self.sums.push((column, 0.0));
            *place = self.sums.len() as u32;
        }
        self.sums[*place as usize - 1].1 += value;
    }

    /// The sums, in the order that their columns were first touched. It starts afresh.
    pub fn take(&mut self) -> Vec<(u32, f64)> {
        self.sums
            .iter()
            .for_each(|&(column, _)| self.places[column as usize] = 0);
        std::mem::take(&mut self.sums)
    }
}
