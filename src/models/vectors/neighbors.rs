//! The words nearest to a word or to an analogy, from one pass over the vectors.

use fearless_simd::{f32x16, prelude::*};
use rayon::prelude::*;

use super::WordVectors;
use super::model::add;
use crate::compute::SimdLevel;
use crate::compute::dispatch;
use crate::compute::simd::LANES;
use crate::{Error, Result};

/// A part is still in cache from its checksum when it is scored.
const VALUES_TOGETHER: usize = 1 << 18;

/// A word that is near to a query.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Neighbor<'a> {
    /// The word, as the vocabulary spells it.
    pub word: &'a str,
    /// The cosine of its vector with the query's. That of a zero vector is 0.
    pub score: f32,
}

impl WordVectors {
    /// The `top` words nearest to the sum of the unit vectors of `plus`, less those of `minus`.
    ///
    /// The given words are left out, and ties go to the more frequent.
    pub fn neighbors(
        &self,
        plus: &[&str],
        minus: &[&str],
        top: usize,
        simd: SimdLevel,
    ) -> Result<Vec<Neighbor<'_>>> {
        let mut query = vec![0.0; self.dimensions];
        let mut given = Vec::new();
        for (words, sign) in [(plus, 1.0), (minus, -1.0)] {
            for word in words {
                let vector = self.vector(word)?;
                add(&mut query, &vector, sign * inverse_length(&vector));
                given.extend(self.find(word));
            }
        }
        let scale = inverse_length(&query);
        if scale == 0.0 {
            return Err(Error::input(
                plus.join(" "),
                "the query's vector is zero, so no word is nearer than another",
            ));
        }
        query.iter_mut().for_each(|x| *x *= scale);

        let words = self.vocabulary.len();
        let together = VALUES_TOGETHER.div_ceil(self.dimensions);
        let parts = (0..words).into_par_iter().step_by(together).map(|first| {
            let rows = self.rows(first..words.min(first + together))?;
            let mut scored = Vec::with_capacity(together);
            dispatch!(simd.level, simd => {
                for (word, row) in (first..).zip(rows.chunks_exact(self.dimensions)) {
                    scored.push((cosine(simd, &query, row), word));
                }
            });
            scored.retain(|(_, word)| !given.contains(word));
            Ok(best(scored, top))
        });
        let mut found = best(parts.collect::<Result<Vec<_>>>()?.concat(), top);
        found.sort_unstable_by(order);
        let named = |(score, word): (f32, usize)| Neighbor {
            word: &self.vocabulary.words()[word],
            score,
        };
        Ok(found.into_iter().map(named).collect())
    }
}

/// Zero for a zero vector.
pub(crate) fn inverse_length(vector: &[f32]) -> f32 {
    match vector
        .iter()
        .map(|&x| f64::from(x).powi(2))
        .sum::<f64>()
        .sqrt()
    {
        ..1e-30 => 0.0,
        length => length.recip() as f32,
    }
}

#[inline(always)]
fn cosine<S: Simd>(simd: S, unit: &[f32], row: &[f32]) -> f32 {
    let ((units, unit_rest), (rows, row_rest)) =
        (unit.as_chunks::<LANES>(), row.as_chunks::<LANES>());
    let mut products = f32x16::splat(simd, 0.0);
    let mut squares = f32x16::splat(simd, 0.0);
    for (unit, row) in units.iter().zip(rows) {
        let row = f32x16::load_array_ref(simd, row);
        products = row.mul_add(f32x16::load_array_ref(simd, unit), products);
        squares = row.mul_add(row, squares);
    }
    let mut product = products.reduce_sum();
    let mut square = squares.reduce_sum();
    for (unit, x) in unit_rest.iter().zip(row_rest) {
        (product, square) = (product + unit * x, square + x * x);
    }
    if !square.is_normal() {
        // The row is zero, or too small or too large to square in single precision.
        let scale = inverse_length(row);
        (product, square) = (
            unit.iter()
                .zip(row)
                .map(|(unit, x)| unit * (x * scale))
                .sum(),
            1.0,
        );
    }
    (product / square.sqrt()).clamp(-1.0, 1.0) + 0.0
}

fn order(a: &(f32, usize), b: &(f32, usize)) -> std::cmp::Ordering {
    b.0.total_cmp(&a.0).then(a.1.cmp(&b.1))
}

/// In no order.
fn best(mut scored: Vec<(f32, usize)>, top: usize) -> Vec<(f32, usize)> {
    if top < scored.len() {
        scored.select_nth_unstable_by(top, order);
        scored = scored[..top].to_vec();
    }
    scored
}
