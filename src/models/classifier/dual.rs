//! The SVM on sparse rows, by dual coordinate descent with shrinking (Hsieh and others, 2008).
//!
//! Fetching a document's row and its terms' weights costs more than the arithmetic. So a group of
//! classes descends together, with a lane each, and a term's weights for them share a cache line.
//! The groups depend only on the number of classes, so threads change no bit.

use std::array::from_fn;
use std::ops::Range;

use rayon::prelude::*;

use super::linear::{Labelled, Linear};
use super::progress::Progress;
use crate::compute::SimdLevel;
use crate::compute::cache::{Lines, prefetch};
use crate::compute::dispatch;
use crate::compute::random::{Stream, below};
use crate::compute::simd::{Aligned, LANES};
use crate::linalg::{SparseRows, Weight, sum_of_squares, widened};
use crate::similarity::MatrixSize;
use crate::{Observer, Result};

/// On the spread of the dual's projected gradient.
const TOLERANCE: f32 = 1e-3;
const MAX_PASSES: u32 = 1000;
/// Each step goes this many times as far as its own minimum, which saves about a sixth of the passes.
const OVER_RELAXATION: f32 = 1.3;
/// Documents that were set aside come back whenever the spread has shrunk by this factor. Left
/// until the end, a few of them would undo most of the convergence.
const RECHECK_FACTOR: f32 = 10.0;
/// How many visits ahead a document's row is fetched. Its terms' weights follow at half of that.
const LOOKAHEAD: usize = 8;

/// All that a step needs of a document but its dual variables, so that shuffling keeps it at hand.
#[derive(Clone, Copy)]
struct Visit<'a> {
    row: &'a [Weight],
    document: usize,
    label: u32,
    /// The row's squared length, with the bias's constant feature of 1.
    square: f32,
}

/// What each lane's problem asks of the documents of one class.
#[derive(Clone, Copy)]
struct Target<const N: usize> {
    signs: [f32; N],
    /// 1 / (2 x cost), which the squared hinge adds to the dual's diagonal.
    ridges: [f32; N],
}

/// The weights of a group's classes.
struct Solution {
    /// Features x lanes.
    weights: Aligned<f32>,
    /// One for each lane.
    biases: Vec<f32>,
    has_converged: bool,
}

struct Descent<'a> {
    data: &'a Labelled<'a>,
    visits: Vec<Visit<'a>>,
    cost: f64,
    seed: u64,
}

/// What [`fit`] takes beside features of this size.
pub(super) fn bytes(size: MatrixSize, classes: usize) -> usize {
    let groups = groups(classes);
    let lanes = |group: &Range<usize>| group.len().next_power_of_two();
    let widest = groups.iter().map(lanes).max().unwrap_or(1);
    let running = groups.len().min(rayon::current_num_threads());
    let per_document =
        size_of::<Visit>() + running * (size_of::<Visit>() + widest * size_of::<f32>());
    // The weights are held in lanes, and then again as they are stored.
    let per_feature = groups.iter().map(lanes).sum::<usize>() + classes;
    size.rows * per_document + size.width * per_feature * size_of::<f32>()
}

pub(super) fn fit(
    rows: &SparseRows,
    data: &Labelled,
    cost: f64,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Linear> {
    let groups = groups(data.classes());

    let visit = |document| Visit {
        row: rows.row(document),
        document,
        label: data.labels[document] as u32,
        square: 1.0 + sum_of_squares(widened(rows.row(document))) as f32,
    };
    let descent = Descent {
        data,
        visits: (0..rows.len()).into_par_iter().map(visit).collect(),
        cost,
        seed,
    };
    let progress = Progress::fitting(observer, groups.len());
    let solve = |(at, group): (usize, &Range<usize>)| {
        let report = |share| progress.report(at, share);
        match group.len() {
            1 => descent.solve::<1>(group, &report),
            2..=4 => descent.solve::<4>(group, &report),
            5..=8 => descent.solve::<8>(group, &report),
            _ => descent.solve::<LANES>(group, &report),
        }
    };
    let solutions = groups.par_iter().enumerate().with_max_len(1).map(solve);
    let solutions = solutions.collect::<Result<Vec<_>>>()?;

    let solved = || groups.iter().zip(&solutions);
    let mut weights = vec![0.0; rows.width() * data.columns()];
    let features = weights.par_chunks_mut(data.columns()).enumerate();
    features.for_each(|(feature, cells)| {
        for (group, solution) in solved() {
            let own = &solution.weights[feature * solution.biases.len()..][..group.len()];
            cells[group.start - groups[0].start..][..group.len()].copy_from_slice(own);
        }
    });
    let biases = solved().flat_map(|(group, solution)| &solution.biases[..group.len()]);
    Ok(Linear {
        weights,
        biases: biases.map(|&bias| bias.into()).collect(),
        has_converged: solutions.iter().all(|solution| solution.has_converged),
    })
}

/// The classes that descend together. An even number of groups keeps two threads equally busy.
fn groups(classes: usize) -> Vec<Range<usize>> {
    // With two classes, the first's problem is the second's with its signs turned.
    let first = usize::from(classes == 2);
    let count = match classes {
        2 => 1,
        _ => classes.div_ceil(LANES).next_multiple_of(2),
    };
    let start = |group: usize| first + (classes - first) * group / count;
    Vec::from_iter((0..count).map(|group| start(group)..start(group + 1)))
}

impl Descent<'_> {
    fn target<const N: usize>(&self, group: &Range<usize>, label: usize) -> Target<N> {
        let is_own = |lane: usize| group.start + lane == label;
        let weight = |lane| match is_own(lane) || self.data.classes() == 2 {
            true => self.data.class_weights[label],
            false => 1.0,
        };
        Target {
            signs: from_fn(|lane| if is_own(lane) { 1.0 } else { -1.0 }),
            ridges: from_fn(|lane| (0.5 / (self.cost * weight(lane))) as f32),
        }
    }

    fn solve<const N: usize>(
        &self,
        group: &Range<usize>,
        report: &dyn Fn(f64) -> Result<()>,
    ) -> Result<Solution> {
        let documents = self.visits.len();
        let targets = (0..self.data.classes()).map(|label| self.target(group, label));
        let mut state = State::<N> {
            targets: targets.collect(),
            // A spare lane asks for a margin that every document has, so it never moves.
            margins: from_fn(|lane| if lane < group.len() { 1.0 } else { -1e30 }),
            weights: Aligned::zeroed(self.data.rows.width() * N),
            biases: [0.0; N],
            duals: Aligned::zeroed(documents * N),
            bounds: [1e20; N],
        };
        let mut visits = self.visits.clone();
        let mut active = documents;
        let mut has_converged = false;
        let mut first_spread = None;
        let mut whole_spread = f32::INFINITY;
        let level = SimdLevel::best().level;
        for pass in 0..MAX_PASSES {
            let stream = Stream::new(self.seed, pass);
            for at in 1..active {
                visits.swap(at, below(stream.at(at as u32), at as u32 + 1) as usize);
            }
            let was_whole = active == documents;
            let spread;
            (active, spread) = dispatch!(level, _simd => state.pass(&mut visits[..active]));
            // The spread shrinks by about one factor in each pass.
            let first = *first_spread.get_or_insert(spread);
            report((libm::logf(first / spread) / libm::logf(first / TOLERANCE)).into())?;
            if was_whole {
                whole_spread = spread;
                has_converged = spread <= TOLERANCE;
            }
            if has_converged {
                break;
            }
            // Setting only a few aside saves too little.
            let is_due = spread <= TOLERANCE.max(whole_spread / RECHECK_FACTOR);
            if is_due || active > documents / 4 * 3 {
                active = documents;
            }
        }
        Ok(Solution {
            weights: state.weights,
            biases: state.biases.to_vec(),
            has_converged,
        })
    }
}

/// The variables of `N` problems.
struct State<const N: usize> {
    /// One for each class.
    targets: Vec<Target<N>>,
    margins: [f32; N],
    /// Features x lanes.
    weights: Aligned<f32>,
    biases: [f32; N],
    /// Documents x lanes.
    duals: Aligned<f32>,
    /// The last pass's highest projected gradient. A document that is further outside the margin
    /// in every lane is set aside.
    bounds: [f32; N],
}

impl<const N: usize> State<N> {
    /// Takes a step for each document. Gives how many stay active, which it moves to the front,
    /// and the widest spread of a lane's projected gradient.
    #[inline(always)]
    fn pass(&mut self, visits: &mut [Visit]) -> (usize, f32) {
        let weights = self.weights.as_chunks_mut::<N>().0;
        let all_duals = self.duals.as_chunks_mut::<N>().0;
        let mut lowest = [0f32; N];
        let mut highest = [0f32; N];
        let mut active = 0;
        for at in 0..visits.len() {
            if let Some(later) = visits.get(at + LOOKAHEAD) {
                Lines::of(later.row).prefetch();
                prefetch(all_duals, later.document);
                for weight in visits[at + LOOKAHEAD / 2].row {
                    prefetch(weights, weight.column as usize);
                }
            }
            let visit = visits[at];
            let Target { signs, ridges } = self.targets[visit.label as usize];
            let duals = all_duals[visit.document];
            let mut scores = self.biases;
            for weight in visit.row {
                add_multiple(&mut scores, weight.value, &weights[weight.column as usize]);
            }
            let mut next = [0.0; N];
            let mut steps = [0.0; N];
            let mut stays = false;
            let mut moves = false;
            for lane in 0..N {
                let dual = duals[lane];
                let gradient =
                    signs[lane] * scores[lane] - self.margins[lane] + ridges[lane] * dual;
                let projected = if dual > 0.0 || gradient < 0.0 {
                    gradient
                } else {
                    0.0
                };
                lowest[lane] = if projected < lowest[lane] {
                    projected
                } else {
                    lowest[lane]
                };
                highest[lane] = if projected > highest[lane] {
                    projected
                } else {
                    highest[lane]
                };
                let free = dual - OVER_RELAXATION * projected / (visit.square + ridges[lane]);
                next[lane] = if free > 0.0 { free } else { 0.0 };
                steps[lane] = signs[lane] * (next[lane] - dual);
                stays |= (dual > 0.0) | (gradient <= self.bounds[lane]);
                moves |= projected != 0.0;
            }
            if moves {
                all_duals[visit.document] = next;
                for weight in visit.row {
                    add_multiple(&mut weights[weight.column as usize], weight.value, &steps);
                }
                add_multiple(&mut self.biases, 1.0, &steps);
            }
            if stays {
                visits.swap(active, at);
                active += 1;
            }
        }
        self.bounds = highest;
        let spreads = highest.iter().zip(lowest).map(|(high, low)| high - low);
        (active, spreads.fold(0.0, f32::max))
    }
}

#[inline(always)]
fn add_multiple<const N: usize>(sums: &mut [f32; N], factor: f32, terms: &[f32; N]) {
    *sums = from_fn(|lane| sums[lane] + factor * terms[lane]);
}
