//! Sparse rows, through an index of the second matrix by column.
//!
//! The top N takes time for the pairs that share a column, and not for all. A pair that shares none
//! has a product of zero, and those are tried last, in an order in which their values only get worse.

use std::ops::Range;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::postings::{BLOCK, Products};
use super::sparse_value::{Measured, Valuer};
use crate::Result;
use crate::progress::Activity;
use crate::similarity::best::Best;
use crate::similarity::comparison::Comparer;
use crate::similarity::{Comparison, Rows, SparseRows};

pub struct Sparse<'a> {
    comparison: &'a Comparison<'a>,
    right: SparseRows,
    by_column: SparseRows,
    squares: Vec<f64>,
    least_square: f64,
    /// The second matrix's rows, the shortest first. Only a distance's top N needs them.
    by_length: OnceLock<Vec<u32>>,
}

/// One thread's space for a row.
struct Scratch<'a> {
    products: Products<'a>,
    valuer: Valuer,
    /// For each block, whether its products of zero have been tried.
    has_tried_zeros: Vec<bool>,
}

impl<'a> Sparse<'a> {
    pub fn new(comparison: &'a Comparison<'a>, right: &SparseRows) -> Self {
        let right = comparison.scaled(right, 0..right.len(), false);
        let squares = Vec::from_iter(right.rows().map(|row| Measured::new(row).square));
        Self {
            comparison,
            by_column: right.transposed(),
            least_square: squares.iter().copied().fold(f64::INFINITY, f64::min),
            squares,
            by_length: OnceLock::new(),
            right,
        }
    }

    fn scratch(&self) -> Scratch<'_> {
        Scratch {
            products: Products::new(&self.by_column),
            valuer: Valuer::new(self.comparison),
            has_tried_zeros: Vec::new(),
        }
    }

    #[inline(always)]
    fn value(&self, valuer: &mut Valuer, own: Measured, other: usize, product: f64) -> f32 {
        let measured = || Measured {
            weights: self.right.row(other),
            square: self.squares[other],
        };
        valuer.value(own, measured, product)
    }

    fn fill_row(&self, scratch: &mut Scratch, own: Measured, values: &mut [f32]) {
        let Scratch {
            products, valuer, ..
        } = scratch;
        products.start(own.weights);
        while let Some(block) = products.next_block() {
            let cells = values[block.clone()].iter_mut().zip(products.take_all());
            if valuer.is_distance() {
                for (other, (value, product)) in block.zip(cells) {
                    *value = self.value(valuer, own, other, product);
                }
            } else {
                cells.for_each(|(value, product)| *value = Valuer::cosine(product));
            }
        }
    }

    fn find_row(&self, scratch: &mut Scratch, own: Measured, best: &mut Best) {
        let Scratch {
            products,
            valuer,
            has_tried_zeros,
        } = scratch;
        let squares = own.square + self.least_square;
        let mut least = f64::NEG_INFINITY;
        has_tried_zeros.clear();
        products.start(own.weights);
        while products.next_block().is_some() {
            has_tried_zeros.push(products.take_from(&mut least, |other, product| {
                best.offer(other, &[self.value(valuer, own, other, product)]);
                valuer.least_product(best.limit, squares)
            }));
        }
        if least <= 0.0 && has_tried_zeros.contains(&false) {
            self.try_zeros(scratch, own, best);
        }
    }

    /// Offers the rows whose product with `own` is zero, for as long as one could get in.
    fn try_zeros(&self, scratch: &mut Scratch, own: Measured, best: &mut Best) {
        let valuer = &mut scratch.valuer;
        let by_length = valuer.is_distance().then(|| self.by_length());
        for place in 0..self.right.len() {
            let other = by_length.map_or(place, |order| order[place] as usize);
            let value = self.value(valuer, own, other, 0.0);
            if best.admits(other, value) {
                let is_new = !scratch.has_tried_zeros[other / BLOCK];
                if is_new && own.product(self.right.row(other)) == 0.0 {
                    best.offer(other, &[value]);
                }
            } else if by_length.is_none() || value > best.limit {
                // Short of that, a longer row may round to the same distance and win the tie.
                break;
            }
        }
    }

    fn by_length(&self) -> &[u32] {
        self.by_length.get_or_init(|| {
            let square = |&row: &u32| self.squares[row as usize];
            let mut order = Vec::from_iter(0..self.right.len() as u32);
            order.sort_by(|a, b| square(a).total_cmp(&square(b)));
            order
        })
    }
}

/// Each task sets up scratch space, so there are only enough of them to keep the threads even.
fn rows_in_task(rows: usize) -> usize {
    rows.div_ceil(16 * rayon::current_num_threads())
}

impl Comparer for Sparse<'_> {
    fn fill(&mut self, left: &Rows, rows: Range<usize>, values: &mut [f32]) -> Result<()> {
        let band = self.comparison.scaled(&left.to_sparse(), rows, false);
        let rows = values.par_chunks_mut(self.right.len()).enumerate();
        rows.with_min_len(rows_in_task(band.len())).for_each_init(
            || self.scratch(),
            |scratch, (row, values)| self.fill_row(scratch, Measured::new(band.row(row)), values),
        );
        Ok(())
    }

    fn find_nearest(
        &mut self,
        left: &Rows,
        rows: Range<usize>,
        best: &mut [Best],
    ) -> Option<Result<()>> {
        let band = self.comparison.scaled(&left.to_sparse(), rows, false);
        let activity = Activity::begin("comparing", band.len());
        let rows = best.par_iter_mut().enumerate();
        rows.with_min_len(rows_in_task(band.len())).for_each_init(
            || self.scratch(),
            |scratch, (row, best)| {
                self.find_row(scratch, Measured::new(band.row(row)), best);
                activity.advance(1);
            },
        );
        Some(Ok(()))
    }
}
