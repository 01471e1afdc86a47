//! One sparse row's products with an indexed matrix, a block of its rows at a time.
//!
//! A block's sums stay in cache. Reading them leaves zeros for the next block.

use std::ops::Range;

use crate::compute::simd::LANES;
use crate::similarity::{SparseRows, Weight};

/// Its sums take 256 KB. Smaller blocks would cut the postings into too many short runs.
pub const BLOCK: usize = 1 << 15;
/// With a posting for every this many rows, reading all sums is as fast as following the postings.
const ROWS_PER_POSTING: usize = 4;

/// A column of the row, with the postings of the rows that have it too.
struct Term<'a> {
    weight: f64,
    in_block: &'a [Weight],
    later: &'a [Weight],
}

pub struct Products<'a> {
    by_column: &'a SparseRows,
    terms: Vec<Term<'a>>,
    block: Range<usize>,
    sums: Vec<f64>,
}

impl<'a> Products<'a> {
    pub fn new(by_column: &'a SparseRows) -> Self {
        Self {
            by_column,
            terms: Vec::new(),
            block: 0..0,
            sums: vec![0.0; BLOCK.min(by_column.width())],
        }
    }

    pub fn start(&mut self, row: &[Weight]) {
        self.block = 0..0;
        self.terms.clear();
        self.terms.extend(row.iter().map(|weight| Term {
            weight: weight.value.into(),
            in_block: &[],
            later: self.by_column.row(weight.column as usize),
        }));
    }

    /// Sums the next block's products, and returns its rows. They must be taken before the next call.
    pub fn next_block(&mut self) -> Option<Range<usize>> {
        let first = self.block.end;
        self.block = first..self.by_column.width().min(first + BLOCK);
        if self.block.is_empty() {
            return None;
        }
        let sums = &mut self.sums[..];
        for term in &mut self.terms {
            let weight = term.weight;
            let mut len = 0;
            for posting in term.later {
                let Some(sum) = sums.get_mut(posting.column as usize - first) else {
                    break;
                };
                *sum += weight * f64::from(posting.value);
                len += 1;
            }
            (term.in_block, term.later) = term.later.split_at(len);
        }
        Some(self.block.clone())
    }

    /// Every product of the block.
    pub fn take_all(&mut self) -> impl Iterator<Item = f64> {
        self.sums[..self.block.len()].iter_mut().map(std::mem::take)
    }

    /// Hands on the block's products that reach `least`, with their rows. `receive` returns the next `least`.
    ///
    /// Returns whether zeros were among them. If not, at least three in four products are zero.
    #[inline(always)]
    pub fn take_from(
        &mut self,
        least: &mut f64,
        mut receive: impl FnMut(usize, f64) -> f64,
    ) -> bool {
        let first = self.block.start;
        let sums = &mut self.sums[..self.block.len()];
        let postings: usize = self.terms.iter().map(|term| term.in_block.len()).sum();
        let is_crowded = postings * ROWS_PER_POSTING >= sums.len();
        let mut floor = *least;
        if is_crowded {
            for (start, run) in (first..).step_by(LANES).zip(sums.chunks(LANES)) {
                if run.iter().fold(false, |any, &sum| any | (sum >= floor)) {
                    for (other, &product) in (start..).zip(run) {
                        if product >= floor {
                            floor = receive(other, product);
                        }
                    }
                }
            }
            sums.fill(0.0);
        } else {
            for term in &self.terms {
                for posting in term.in_block {
                    let other = posting.column as usize;
                    let product = std::mem::take(&mut sums[other - first]);
                    if product >= floor && product != 0.0 {
                        floor = receive(other, product);
                    }
                }
            }
        }
        *least = floor;
        is_crowded
    }
}
