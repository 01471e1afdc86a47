//! Each document's best few classes.

use rayon::prelude::*;

use super::Predictions;

impl Predictions {
    /// For each document in turn, the places of its `top` best classes, from the best. A tie goes to
    /// the first. `top` is from 1 to the number of classes.
    pub(crate) fn best_classes(&self, top: usize) -> Vec<usize> {
        let cells = self.scores.as_slice().expect("rows are contiguous");
        let mut best = vec![0; self.scores.nrows() * top];
        let rows = cells.par_chunks(self.scores.ncols());
        rows.zip(best.par_chunks_mut(top))
            .for_each(|(scores, best)| rank(scores, best));
        best
    }
}

fn rank(scores: &[f64], best: &mut [usize]) {
    let last = best.len() - 1;
    let mut lowest = f64::NEG_INFINITY;
    for (class, &score) in scores.iter().enumerate() {
        if score > lowest || class <= last {
            let end = class.min(last);
            let place = best[..end].partition_point(|&other| scores[other] >= score);
            best.copy_within(place..end, place + 1);
            best[place] = class;
            lowest = scores[best[end]];
        }
    }
}
