//! k-means on the `cpu` engine. It makes the reference's steps, but measures only the points that
//! [bounds] do not settle, and moves a centre only by the points that came or went.
//!
//! Blocks of points have one size, and all sums have one order, so threads change no bit.

mod bounds;
mod centre;
mod dense;
mod geometry;
mod sparse;
mod starts;

use rayon::prelude::*;

use super::points::Points;
use super::{Assignment, Extension, Heartbeat, State, fill_empty, tries};
use crate::Result;
use crate::compute::simd::LANES;
use crate::compute::{Accumulator, SimdLevel};
use crate::message::field;
use crate::similarity::{TERMS_PER_CORE_SECOND, cut};
use crate::store::{Charge, reserve_memory};
use bounds::{Bounds, Groups, Measured};
use centre::{Centre, Shift};
use dense::Dense;
use geometry::{Geometry, Transfer};
use sparse::Sparse;
use starts::{MAX_CANDIDATES, Starts};

/// The points that a thread takes together.
const BLOCK: usize = 480;
/// About the longest time between two heartbeats.
const HEARTBEAT_SECONDS: f64 = 0.2;
/// Stands for the cluster of a point that is in no centre's sums.
const NOWHERE: u32 = u32::MAX;

pub(super) struct CpuState<'a> {
    points: &'a Points<'a>,
    simd: SimdLevel,
    geometry: Box<dyn Geometry + 'a>,
    /// A power of two that points are multiplied by.
    scale: f64,
    groups: Groups,
    max_starts: usize,
    _memory: Charge,
    starts: Option<Starts>,
    run: Option<Run>,
}

/// Lloyd's steps from one start.
struct Run {
    centres: Vec<Centre>,
    bounds: Bounds,
    /// How far each centre has moved since the last assignment.
    drift: Vec<f32>,
    /// The cluster whose sums have each point.
    summed: Vec<u32>,
    /// The points that the last assignment took out of those clusters.
    moved: Vec<u32>,
    sizes: Vec<u32>,
    /// With none, the next pass measures every point. Each later step takes its gain off.
    inertia: Option<f64>,
}

impl<'a> CpuState<'a> {
    /// It chooses up to this many `starts` side by side, as far as memory allows.
    pub fn new(points: &'a Points<'a>, starts: usize, simd: SimdLevel) -> Result<Self> {
        let rows = points.rows;
        let scale = scale_for(points.longest);
        let geometry: Box<dyn Geometry> = match rows.as_sparse() {
            Some(rows) => Box::new(Sparse::new(rows, scale, simd)),
            None => Box::new(Dense::new(rows, scale, simd)?),
        };
        let groups = Groups::new(points.clusters, &*geometry);
        let tries = tries(points.clusters);
        let values = (points.clusters * rows.width()).min(rows.len() * rows.mean_row_len());
        // A point also has its place in `summed` and `moved`, and up to two transfers.
        let per_point = 2 * (size_of::<u32>() + size_of::<Transfer>());
        let for_steps = Bounds::bytes(rows.len(), groups)
            + geometry.table_bytes(points.clusters.div_ceil(LANES))
            + (rows.len() * per_point + values * Centre::BYTES_PER_VALUE) as u64;
        let advice = format!("Lower {}, or give fewer documents.", field("clusters"));
        let reserve = |starts: usize| {
            let bytes = for_steps.max(Starts::bytes(rows.len(), starts * tries));
            reserve_memory(bytes as usize, "k-means", &advice).map(|memory| (starts, memory))
        };
        let mut counts = (2..=starts.min(MAX_CANDIDATES / tries)).rev();
        let several = counts.find_map(|count| reserve(count).ok());
        let (max_starts, memory) = several.map_or_else(|| reserve(1), Ok)?;
        Ok(Self {
            points,
            simd,
            geometry,
            scale,
            groups,
            max_starts,
            _memory: memory,
            starts: None,
            run: None,
        })
    }

    fn run(&mut self) -> &mut Run {
        self.run.as_mut().expect("the centres are set")
    }

    /// Gives each point to its nearest centre.
    fn pass(&mut self, heartbeat: Heartbeat) -> Result<Measured> {
        let threads = rayon::current_num_threads();
        let block_terms = BLOCK as f64 * self.points.terms_per_point();
        let blocks_each = HEARTBEAT_SECONDS * TERMS_PER_CORE_SECOND / block_terms;
        let blocks = 0..self.points.rows.len().div_ceil(BLOCK);
        let run = self.run.as_mut().expect("the centres are set");
        let still = vec![0.0; run.centres.len()];
        let drift = self.groups.drift(&std::mem::replace(&mut run.drift, still));
        let mut total = Measured::default();
        for blocks in cut(blocks, threads * blocks_each.ceil() as usize) {
            for measured in run.bounds.assign(&*self.geometry, &drift, blocks) {
                total.inertia += measured.inertia;
                total.gain += measured.gain;
            }
            heartbeat()?;
        }
        Ok(total)
    }

    fn renew_table(&mut self) {
        let run = self.run.as_ref().expect("the centres are set");
        let centres = run.centres.iter().map(|centre| centre.weights.as_slice());
        self.geometry.set_centres(&Vec::from_iter(centres));
    }
}

/// Squared distances must fit single precision, down to the negligible ones. Most points need no copy.
fn scale_for(longest: f64) -> f64 {
    /// The longest point is brought to 2 to this power, which leaves room below for far shorter ones.
    const LENGTH_BITS: f64 = 32.0;
    match longest == 0.0 || (1e-12..1e24).contains(&longest) {
        true => 1.0,
        false => 2f64.powi((LENGTH_BITS - longest.log2() / 2.0).min(500.0) as i32),
    }
}

impl Run {
    /// Lists the points that have moved, and returns the clusters' new sizes.
    fn find_moved(&mut self) -> Vec<u32> {
        let mut sizes = self.sizes.clone();
        self.moved.clear();
        for (point, (&new, &old)) in self.bounds.clusters.iter().zip(&self.summed).enumerate() {
            if new != old {
                self.moved.push(point as u32);
                sizes[new as usize] += 1;
                if old != NOWHERE {
                    sizes[old as usize] -= 1;
                }
            }
        }
        sizes
    }

    /// Every point's distance must be exact. It returns the inertia.
    fn fill_empty(&mut self) -> f64 {
        let bounds = &mut self.bounds;
        let pairs = bounds.distances().iter().zip(&bounds.clusters);
        let pairs =
            pairs.map(|(&distance, &cluster)| (f64::from(distance).powi(2), cluster as usize));
        let mut nearest = Vec::from_iter(pairs);
        fill_empty(&mut nearest, self.centres.len());
        for (point, &(_, cluster)) in nearest.iter().enumerate() {
            if cluster != bounds.clusters[point] as usize {
                bounds.force(point, cluster);
            }
        }
        // A forced point counts as 0 though its centre has not reached it, so gains cannot carry this sum on.
        bounds.forget_distances();
        self.inertia = None;
        nearest.iter().map(|near| near.0).sum()
    }
}

impl State for CpuState<'_> {
    fn max_starts(&self) -> usize {
        self.max_starts
    }

    fn extend_starts(
        &mut self,
        candidates: &[Vec<usize>],
        is_first: bool,
    ) -> Result<Vec<Extension>> {
        let area = self.scale.powi(2);
        let starts = self.starts.get_or_insert_with(|| {
            let room = self.max_starts * tries(self.points.clusters);
            let negligible = (self.points.negligible() * area) as f32;
            Starts::new(self.points.rows.len(), room, negligible, self.simd)
        });
        let mut extensions = starts.extend(&mut *self.geometry, candidates, is_first);
        extensions.iter_mut().for_each(|own| own.potential /= area);
        Ok(extensions)
    }

    fn draw(&mut self, start: usize, fractions: &[f64]) -> Result<Vec<usize>> {
        let starts = self.starts.as_ref().expect("the start has begun");
        let draw = |&fraction| starts.draw(start, fraction);
        Ok(fractions.iter().map(draw).collect())
    }

    fn set_centres(&mut self, points: &[usize]) -> Result<()> {
        self.starts = None;
        self.run = None;
        let len = self.points.rows.len();
        let centre = |&point| Centre::new(self.geometry.point(point));
        self.run = Some(Run {
            centres: points.iter().map(centre).collect(),
            bounds: Bounds::new(len, self.groups, self.simd),
            drift: vec![0.0; points.len()],
            summed: vec![NOWHERE; len],
            moved: Vec::new(),
            sizes: vec![0; points.len()],
            inertia: None,
        });
        self.renew_table();
        Ok(())
    }

    fn assign(&mut self, heartbeat: Heartbeat) -> Result<Assignment> {
        let measured = self.pass(heartbeat)?;
        let earlier = self.run().inertia;
        let mut inertia = earlier.map_or(measured.inertia, |earlier| earlier - measured.gain);
        let mut sizes = self.run().find_moved();
        self.run().inertia = Some(inertia);
        if sizes.contains(&0) {
            self.run().bounds.forget_distances();
            self.pass(heartbeat)?;
            inertia = self.run().fill_empty();
            sizes = self.run().find_moved();
        }
        let run = self.run();
        run.sizes = sizes;
        Ok(Assignment {
            has_moved: !run.moved.is_empty(),
            inertia: inertia.max(0.0) / self.scale.powi(2),
        })
    }

    fn move_centres(&mut self) -> Result<()> {
        let geometry = &*self.geometry;
        let run = self.run.as_mut().expect("the centres are set");
        let mut transfers = vec![Vec::new(); run.centres.len()];
        for &point in &run.moved {
            let new = run.bounds.clusters[point as usize];
            let old = std::mem::replace(&mut run.summed[point as usize], new);
            transfers[new as usize].push(Transfer { point, sign: 1.0 });
            if old != NOWHERE {
                transfers[old as usize].push(Transfer { point, sign: -1.0 });
            }
        }
        let scratch = || Accumulator::new(geometry.width());
        let shifts: Vec<Shift> = (&mut run.centres, &transfers, &run.sizes)
            .into_par_iter()
            .map_init(scratch, |scratch, (centre, transfers, &size)| {
                centre.follow(geometry, transfers, size, scratch)
            })
            .collect();
        let gain: f64 = shifts.iter().map(|shift| shift.gain).sum();
        run.inertia = run.inertia.map(|inertia| inertia - gain);
        run.drift = shifts.iter().map(|shift| shift.distance).collect();
        self.renew_table();
        Ok(())
    }

    fn clusters(&mut self) -> Result<Vec<usize>> {
        let clusters = self.run().bounds.clusters.iter();
        Ok(clusters.map(|&cluster| cluster as usize).collect())
    }
}
