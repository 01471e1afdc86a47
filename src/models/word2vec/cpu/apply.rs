//! Adding a step's gradients to one band of one part of the rows.

use std::iter::once;

use fearless_simd::Simd;

use super::gradients::{Gradients, Sources};
use super::plan::Scores;
use super::sums::{Put, row_of, sum_rows};
use super::table::SharedBand;
use super::updates::{LOOKAHEAD, SLOTS_IN_GROUP, Updates};
use crate::compute::cache::prefetch;
use crate::compute::phased::Settled;
use crate::compute::simd::Vector;

/// # Safety
/// Nothing else may read or write the updates' rows meanwhile.
#[inline(always)]
pub(super) unsafe fn apply<S: Simd>(
    simd: S,
    band: SharedBand,
    depth: usize,
    updates: &Updates,
    runs: &[Settled<Gradients>],
    is_cbow: bool,
) {
    macro_rules! for_each_update {
        ($list:expr, |$run:ident, $update:ident, $to:ident| $work:expr) => {
            let all = &$list.updates[..];
            let mut start = 0;
            for ($run, &end) in runs.iter().zip(&$list.ends) {
                let $run = View::of($run);
                for ($update, later) in all[start..end as usize]
                    .iter()
                    .zip(&all[start + LOOKAHEAD..])
                {
                    // Another core may have listed them.
                    prefetch(std::slice::from_ref(later), 8 * LOOKAHEAD);
                    band.prefetch(later.row, depth);
                    // SAFETY: the caller has these rows to itself.
                    let $to = (Put::Onto, unsafe { band.write($update.row, depth) });
                    $work
                }
                start = end as usize;
            }
        };
    }
    if is_cbow {
        for_each_update!(updates.outputs, |run, update, to| {
            let mean = row_of(run.sources, update.window.into(), depth);
            let slope = run.slopes.as_flattened()[usize::from(update.slot)];
            sum_rows(simd, to, update.damping * slope, once((1.0, mean)));
        });
    } else {
        for_each_update!(updates.outputs, |run, update, to| {
            let slot = usize::from(update.slot);
            let group = run.groups[slot / SLOTS_IN_GROUP];
            let j = slot % SLOTS_IN_GROUP;
            let terms = group
                .window
                .contexts()
                .zip(&run.slopes[group.first_slope as usize..]);
            sum_rows(
                simd,
                to,
                update.damping,
                terms.map(|(place, slopes)| (slopes[j], row_of(run.sources, place, depth))),
            );
        });
    }
    for_each_update!(updates.inputs, |run, update, to| {
        let place = usize::from(update.slot);
        sum_rows(
            simd,
            to,
            update.damping,
            once((1.0, row_of(run.inputs, place, depth))),
        );
    });
}

/// Slices, which stay in registers while rows are written.
#[derive(Clone, Copy)]
struct View<'a> {
    sources: &'a [Vector],
    slopes: &'a [Scores],
    groups: &'a [Sources],
    inputs: &'a [Vector],
}

impl<'a> View<'a> {
    #[inline(always)]
    fn of(run: &'a Gradients) -> Self {
        Self {
            sources: run.sources.vectors(),
            slopes: &run.slopes,
            groups: &run.groups,
            inputs: run.inputs.vectors(),
        }
    }
}
