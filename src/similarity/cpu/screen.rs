//! The exact top N of dense rows, with most pairs ruled out by their product in 8-bit integers.
//!
//! Rows are centred on the second matrix's mean m, so that the bytes go to what tells them apart.
//! With x = m + u and y = m + v, a pair's score is u.v plus an offset for each row:
//!
//! | Score | A row's offset |
//! | --- | --- |
//! | The cosine, x.y | m.u + m.m / 2 |
//! | Minus half the squared distance | -u.u / 2 |
//!
//! If u = s (p + a) and v = t (q + b) with bytes p and q, then by Cauchy-Schwarz
//! u.v <= s t (p.q + |a| |q + b| + |p| |b|). That gives each pair an upper bound. Pairs whose bound
//! reaches a list's end wait as candidates, and the usual kernel scores them, the highest first,
//! until the rest fall short. A row for which too many are left is handed back.

use fearless_simd::{f32x16, i32x16, prelude::*};
use rayon::prelude::*;

use super::bytes::{self, ByteGroup, Limits, PANELS_TOGETHER, Quad};
use super::panels::{Packer, panel_rows};
use super::sweep::{Groups, PANELS_BETWEEN_STOPS, Sink, Sweep};
use super::terms::GROUP;
use crate::compute::cache::Lines;
use crate::compute::dispatch;
use crate::compute::simd::{Aligned, LANES, Vector};
use crate::progress::stop_if_cancelled;
use crate::similarity::Rows;
use crate::similarity::best::Best;
use crate::similarity::planes::{BOUND_SLACK, Formula, MAX_BOUNDED_WIDTH};

/// Narrower rows are as fast without a screen.
const MIN_WIDTH: usize = 48;
/// Scoring one candidate costs about as much as this many pairs in packed panels.
const CANDIDATE_COST: usize = 32;
/// Every list takes some rounds of candidates, which only this many others for each place repay.
const MIN_OTHERS_PER_PLACE: usize = 400;
/// The candidates that gather before the best are scored, to raise the floor for those to come.
const CANDIDATES_IN_ROUND: usize = 192;
/// The rows that the mean is taken of. Any centre gives the same results.
const CENTRE_ROWS: usize = 256;

/// One row's part in the bound, or those of a panel's 16.
#[derive(Clone, Copy, Default)]
struct Terms<T> {
    scale: T,
    length: T,
    /// The length of what rounding to bytes lost, with slack for rounding in the bound.
    error: T,
    /// With slack for rounding in the kernel that scores a pair.
    offset: T,
}

pub struct Screen<'a> {
    right: &'a Rows,
    /// For the first matrix's bytes.
    our_limits: Limits,
    centre: Vec<Vector>,
    /// Panels of quads.
    bytes: Aligned<u32>,
    terms: Vec<Terms<Vector>>,
}

/// The state of one row's search.
struct Search {
    terms: Terms<f32>,
    /// Bounds less this row's offset, each with the other row.
    candidates: Vec<(f32, u32)>,
    /// With this many candidates, the best are scored.
    next_round: usize,
    scored: usize,
    has_failed: bool,
}

/// One task's rows on their way through the screen.
struct Task<'a> {
    sweep: &'a Sweep,
    others: usize,
    searches: Vec<Search>,
    /// For each row, the least bound that could get into its list. It is infinite where there is none.
    floors: Vec<f32>,
    best: &'a mut [Best],
    groups: Vec<Groups>,
    packer: Packer<'a>,
    panel: [Aligned<f32>; 1],
    /// The rows that have not failed.
    active: usize,
}

impl<'a> Screen<'a> {
    /// Whether a screen is likely to be faster, for lists of `top` among `others`.
    pub fn suits(sweep: &Sweep, others: usize, top: usize) -> bool {
        matches!(sweep.formula, Formula::Product | Formula::Distance { .. })
            && Limits::at(sweep.simd.level).is_some()
            && (MIN_WIDTH..=MAX_BOUNDED_WIDTH).contains(&sweep.depth)
            && top > 0
            && others / MIN_OTHERS_PER_PLACE >= top.max(LANES)
    }

    pub fn new(right: &'a Rows, sweep: &Sweep) -> Self {
        let quads = sweep.depth.div_ceil(4);
        let panels = right
            .len()
            .div_ceil(LANES)
            .next_multiple_of(PANELS_TOGETHER);
        let [our_limits, limits] = Limits::at(sweep.simd.level).expect("a screen suits");
        let centre = centre(right, sweep);
        let mut bytes = Aligned::zeroed(panels * quads * LANES);
        let numbered = bytes.vectors_mut().par_chunks_mut(quads).enumerate();
        let packer = || Packer::new(sweep.simd, right);
        let terms = numbered
            .with_min_len(16)
            .map_init(packer, |packer, (number, panel)| {
                let mut all = Terms::<Vector>::default();
                let rows = panel_rows(number, right.len());
                let staged = packer.stage(sweep.planes[1][0], &rows);
                round_rows(sweep, &centre, staged, limits, |lane, quads, terms| {
                    bytes::put_in_panel(quads, lane, panel);
                    all.scale[lane] = terms.scale;
                    all.length[lane] = terms.length;
                    all.error[lane] = terms.error;
                    all.offset[lane] = terms.offset;
                });
                all
            });
        Self {
            right,
            terms: terms.collect(),
            our_limits,
            centre,
            bytes,
        }
    }

    /// Returns for each row whether its list is finished. If not, the list is empty.
    pub fn find_nearest(
        &self,
        sweep: &Sweep,
        left: &Rows,
        rows: &[usize],
        best: &mut [Best],
    ) -> Vec<bool> {
        let mut packer = Packer::new(sweep.simd, left);
        let mut searches = Vec::new();
        let groups = Vec::from_iter(rows.chunks(GROUP).map(|rows| {
            let mut group = ByteGroup::zeroed(sweep.depth.div_ceil(4));
            let staged = packer.stage(sweep.planes[0][0], rows);
            round_rows(
                sweep,
                &self.centre,
                staged,
                self.our_limits,
                |place, quads, terms| {
                    group.put(quads, place);
                    searches.push(Search {
                        terms,
                        candidates: Vec::new(),
                        next_round: best[0].capacity().max(LANES) * 4,
                        scored: 0,
                        has_failed: false,
                    });
                },
            );
            group
        }));
        let mut task = Task {
            sweep,
            others: self.right.len(),
            searches,
            floors: vec![f32::NEG_INFINITY; rows.len()],
            best,
            groups: Vec::from_iter(rows.chunks(GROUP).map(|rows| sweep.groups(left, rows))),
            packer: Packer::new(sweep.simd, self.right),
            panel: [Aligned::zeroed(LANES * sweep.depth)],
            active: rows.len(),
        };
        dispatch!(sweep.simd.level, simd => self.sift(simd, &groups, &mut task));
        (0..rows.len()).map(|row| task.finish(row)).collect()
    }

    /// Takes the rows through every panel, and hands the task their candidates.
    #[inline(always)]
    fn sift<S: Simd>(&self, simd: S, groups: &[ByteGroup], task: &mut Task) {
        let quads = task.sweep.depth.div_ceil(4);
        let len = PANELS_TOGETHER * quads;
        let all = self.bytes.vectors();
        let (terms, _) = self.terms.as_chunks::<PANELS_TOGETHER>();
        for (number, (panels, theirs)) in all.chunks(len).zip(terms).enumerate() {
            if number % PANELS_BETWEEN_STOPS == 0 {
                stop_if_cancelled();
            }
            // Each group fetches a share of the next panels, so that none waits for memory.
            let next = all.chunks(len).nth(number + 1).unwrap_or_default();
            let mut ahead = next.chunks(len.div_ceil(groups.len()));
            for (first, group) in (0..).step_by(GROUP).zip(groups) {
                Lines::of(ahead.next().unwrap_or_default()).prefetch();
                let products = group.products(simd.level(), panels.split_at(quads).into());
                for (place, row) in (first..task.floors.len()).take(GROUP).enumerate() {
                    let ours = task.searches[row].terms;
                    for (panel, theirs) in theirs.iter().enumerate() {
                        let bounds = theirs.bounds(simd, ours, &products[panel][place]);
                        let passes = bounds.simd_ge(task.floors[row]);
                        if passes.any_true() {
                            let other = (number * PANELS_TOGETHER + panel) * LANES;
                            task.add(row, other, passes.to_bitmask(), bounds.into());
                        }
                    }
                }
            }
            if task.active == 0 {
                return;
            }
        }
    }
}

impl Terms<Vector> {
    /// The bounds of a panel's rows against one with these terms, less that one's offset.
    #[inline(always)]
    fn bounds<S: Simd>(&self, simd: S, ours: Terms<f32>, products: &[i32; LANES]) -> f32x16<S> {
        let products: f32x16<S> = i32x16::load_array_ref(simd, products).to_float();
        let most = f32x16::load_array_ref(simd, &self.length).mul_add(ours.error, products);
        let most = f32x16::load_array_ref(simd, &self.error).mul_add(ours.length, most);
        (most * f32x16::load_array_ref(simd, &self.scale))
            .mul_add(ours.scale, f32x16::load_array_ref(simd, &self.offset))
    }
}

impl Task<'_> {
    /// `lanes` has a bit for each of the others from `first` on that is a candidate.
    #[inline(never)]
    fn add(&mut self, row: usize, first: usize, mut lanes: u64, bounds: Vector) {
        let search = &mut self.searches[row];
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize;
            lanes &= lanes - 1;
            if first + lane < self.others && !search.has_failed {
                search
                    .candidates
                    .push((bounds[lane], (first + lane) as u32));
            }
        }
        if search.candidates.len() >= search.next_round {
            self.score_best(row);
            let search = &mut self.searches[row];
            let waiting = search.candidates.len();
            let top = self.best[row].capacity();
            search.next_round = 2 * waiting + CANDIDATES_IN_ROUND + 4 * top;
            if (search.scored + waiting) * CANDIDATE_COST > self.others {
                self.give_up(row);
            }
        }
    }

    fn give_up(&mut self, row: usize) {
        self.searches[row].has_failed = true;
        self.searches[row].candidates = Vec::new();
        self.floors[row] = f32::INFINITY;
        self.best[row].clear();
        self.active -= 1;
    }

    /// Scores the candidates that are left. Returns whether the row's list is finished.
    fn finish(&mut self, row: usize) -> bool {
        while !self.searches[row].candidates.is_empty() {
            self.score_best(row);
        }
        !self.searches[row].has_failed
    }

    /// Scores enough of the highest candidates to fill the list, and drops those that it then rules out.
    fn score_best(&mut self, row: usize) {
        let search = &mut self.searches[row];
        let best = &mut self.best[row];
        let len = best.capacity().max(search.candidates.len() / 16);
        let kept = search
            .candidates
            .len()
            .saturating_sub(len.next_multiple_of(LANES));
        search
            .candidates
            .select_nth_unstable_by(kept, |a, b| a.0.total_cmp(&b.0));
        let chosen = Vec::from_iter(search.candidates.drain(kept..).map(|pair| pair.1 as usize));
        search.scored += chosen.len();
        for others in chosen.chunks(LANES) {
            others.iter().for_each(|&other| self.packer.prefetch(other));
            self.packer
                .pack(self.sweep.planes[1][0], others, self.panel[0].vectors_mut());
            let mut values = [[0.0; LANES]; GROUP];
            let mut sink = Sink::All {
                rows: &mut values.each_mut().map(|values| &mut values[..]),
                first: 0,
            };
            self.sweep
                .run(&self.groups[row / GROUP], &self.panel, 0..LANES, &mut sink);
            for (&other, value) in others.iter().zip(values[row % GROUP]) {
                best.offer(other, &[value]);
            }
        }
        let score = match self.sweep.formula {
            Formula::Distance { factor, .. } => -(best.limit / factor).powi(2) / 2.0,
            _ => -best.limit,
        };
        let floor = score - search.terms.offset;
        search.candidates.retain(|&(bound, _)| bound >= floor);
        self.floors[row] = floor;
    }
}

/// The mean of evenly spaced rows.
fn centre(right: &Rows, sweep: &Sweep) -> Vec<Vector> {
    let mut packer = Packer::new(sweep.simd, right);
    let mut centre = vec![[0.0; LANES]; sweep.depth.div_ceil(LANES)];
    let rows = Vec::from_iter((0..CENTRE_ROWS).map(|at| at * right.len() / CENTRE_ROWS));
    for rows in rows.chunks(LANES) {
        for row in packer.stage(sweep.planes[1][0], rows) {
            for (sum, x) in centre.as_flattened_mut().iter_mut().zip(row.as_flattened()) {
                *sum += x / CENTRE_ROWS as f32;
            }
        }
    }
    centre
}

/// Centres rows, rounds them to bytes, and hands on each one's place, bytes and terms.
fn round_rows<'a>(
    sweep: &Sweep,
    centre: &[Vector],
    rows: impl Iterator<Item = &'a [Vector]>,
    limits: Limits,
    mut receive: impl FnMut(usize, &[Quad], Terms<f32>),
) {
    let mut centred = centre.to_vec();
    let mut bytes = vec![[0; LANES]; centre.len()];
    for (place, row) in rows.enumerate() {
        let terms = round_row(sweep, centre, row, limits, &mut centred, &mut bytes);
        receive(place, bytemuck::cast_slice(&bytes), terms);
    }
}

fn round_row(
    sweep: &Sweep,
    centre: &[Vector],
    row: &[Vector],
    limits: Limits,
    centred: &mut [Vector],
    bytes: &mut [[i8; LANES]],
) -> Terms<f32> {
    dispatch!(sweep.simd.level, simd => {
        let mut squares = f32x16::splat(simd, 0.0);
        let mut shared = squares;
        for ((x, m), centred) in row.iter().zip(centre).zip(centred.iter_mut()) {
            let m = f32x16::load_array_ref(simd, m);
            let u = f32x16::load_array_ref(simd, x) - m;
            squares = u.mul_add(u, squares);
            shared = m.mul_add(m.mul_add(0.5, u), shared);
            u.store_array(centred);
        }
        let offset = match sweep.formula {
            Formula::Distance { factor, .. } => {
                // Squares, and a distance times the factor, lose digits where they underflow.
                let underflow = 1e-30 + (f32::MIN_POSITIVE / factor).powi(2);
                squares.reduce_sum() * (BOUND_SLACK - 0.5) + underflow
            }
            _ => shared.reduce_sum() + BOUND_SLACK,
        };
        let rounding = bytes::round(simd, centred, limits, bytes);
        Terms {
            scale: rounding.scale,
            length: rounding.length,
            error: rounding.residual + BOUND_SLACK * rounding.length,
            offset,
        }
    })
}
