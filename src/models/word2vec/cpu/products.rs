//! One band's part of a run's dot products.
//!
//! Later rows are fetched a few at a time meanwhile. Fetched all at once, they would leave
//! the arithmetic idle, and then the memory.

use std::iter::once;

use fearless_simd::Simd;

use super::plan::{Plan, Scores, groups_in_window};
use super::sums::{Put, dot_products, row_of, sum_rows};
use super::table::Frozen;
use crate::compute::simd::{Aligned, LANES};
use crate::models::word2vec::{RUN, Setup};

/// Writes `products` for each group and each of its sources, and keeps those: a vector for each
/// place in skip-gram, and for each window in CBOW.
#[inline(always)]
pub(super) fn find<S: Simd>(
    setup: &Setup,
    band: Frozen<S>,
    (plan, next): (&Plan, &Plan),
    scratch: &mut Aligned<f32>,
    sources: &mut Aligned<f32>,
    products: &mut Vec<Scores>,
) {
    let simd = band.simd;
    let depth = band.depth;
    let is_cbow = setup.settings.is_cbow();
    let next_words = &next.words;
    let mut later_groups = plan.later_groups(next);
    products.clear();
    if is_cbow {
        compose::<S, true>(setup, band, (&plan.words, next_words), scratch);
        sources.grow(RUN * depth * LANES);
        let totals = scratch.vectors();
        let means = sources.vectors_mut();
        let windows = plan.groups.chunks_exact(groups_in_window(setup.settings));
        for (groups, mean) in windows.zip(means.chunks_exact_mut(depth)) {
            // A loop over the window's words would end where no branch can predict.
            let [start, centre, end] = plan.window(&groups[0]).bounds();
            let terms = [(1.0, end), (-1.0, centre + 1), (1.0, centre), (-1.0, start)];
            let terms = terms
                .iter()
                .map(|&(sign, place)| (sign, row_of(totals, place, depth)));
            sum_rows(
                simd,
                (Put::Over, mean),
                ((end - start - 1) as i32 as f32).recip(),
                terms,
            );
            for group in groups {
                if let Some(later) = later_groups.next() {
                    band.prefetch(&later.rows);
                }
                products.push(dot_products(simd, mean, band.rows(&group.rows)));
            }
        }
    } else {
        compose::<S, false>(setup, band, (&plan.words, next_words), sources);
        let inputs = sources.vectors();
        for group in &plan.groups {
            if let Some(later) = later_groups.next() {
                band.prefetch(&later.rows);
            }
            let outputs = band.rows(&group.rows);
            for place in plan.window(group).contexts() {
                products.push(dot_products(simd, row_of(inputs, place, depth), outputs));
            }
        }
    }
    // Slopes are found a whole vector at a time.
    products.resize(products.len().next_multiple_of(2), [0.0; _]);
}

/// Writes each word's vector, or with `TOTALS` the sum of those before each place.
#[inline(always)]
fn compose<S: Simd, const TOTALS: bool>(
    setup: &Setup,
    band: Frozen<S>,
    (words, next_words): (&[u32], &[u32]),
    out: &mut Aligned<f32>,
) {
    let simd = band.simd;
    let depth = band.depth;
    let rows = setup.rows;
    out.grow((words.len() + 1) * depth * LANES);
    let mut out = out.vectors_mut().chunks_exact_mut(depth);
    let mut next_words = next_words.chunks(1);
    let mut total = if TOTALS {
        out.next().unwrap_or_default()
    } else {
        &mut []
    };
    total.fill([0.0; LANES]);
    for (place, (&word, vector)) in words.iter().zip(out).enumerate() {
        // A word's own row has its number.
        band.prefetch(next_words.next().unwrap_or_default());
        if rows.buckets.is_empty() {
            match TOTALS {
                true => sum_rows(
                    simd,
                    (Put::Over, vector),
                    1.0,
                    [(1.0, band.row(word)), (1.0, &total[..depth])].into_iter(),
                ),
                false => sum_rows(simd, (Put::Over, vector), 1.0, once((1.0, band.row(word)))),
            }
        } else {
            // A run's n-grams are too many to wait in cache.
            band.prefetch(rows.inputs(*words.get(place + 1).unwrap_or(&word) as usize));
            let own = rows.inputs(word as usize);
            let terms = own.iter().map(|&row| (1.0, band.row(row)));
            sum_rows(simd, (Put::Over, vector), (own.len() as f32).recip(), terms);
            if TOTALS {
                sum_rows(simd, (Put::Onto, vector), 1.0, once((1.0, &total[..depth])));
            }
        }
        total = vector;
    }
    next_words.for_each(|word| band.prefetch(word));
}
