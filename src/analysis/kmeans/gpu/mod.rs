//! k-means on a GPU. In a step only the tally comes back: the clusters' sizes, the points that moved
//! and the parts of the inertia. Sums are integers or have a fixed order, so shards change no bit.

mod centres;
mod kernels;
mod model;
mod shards;

use std::slice;

#[cfg(test)]
pub(crate) use kernels::kernel_variants;

use super::points::Points;
use super::{Assignment, Draw, Extension, Heartbeat, State, fill_empty, running_sums};
use crate::compute::gpu::{Commands, Gpu};
use crate::message::field_is;
use crate::similarity::{Comparison, Metric};
use crate::{Engine, Error, Result, Silent};
use centres::{Coordinate, TableSettings, Task};
use kernels::BLOCK;
use model::{Model, Nearest};
use shards::{Pass, Shards};

/// The longest point is scaled to at most 2 to this power. Twin: `FIXED_ONE` in the shaders.
const LENGTH_BITS: f64 = 15.0;

/// Fails if fixed point, whose scale the longest point sets, would blur the typical ones.
pub(super) fn check_lengths(points: &Points) -> Result<()> {
    // Sparse points have their squares in fixed point too, and dense ones only their sums.
    let max_ratio = points.rows.as_sparse().map_or(1e5, |_| 1e3);
    let ratio = points.length_ratio();
    if ratio <= max_ratio {
        return Ok(());
    }
    Err(Error::limit(format!(
        "one vector is {ratio:.0e} times as long as most, which a GPU's sums cannot resolve\n  Use {}, or leave that document out.",
        field_is("device", "cpu")
    )))
}

pub(super) struct GpuState<'a> {
    points: &'a Points<'a>,
    gpu: Gpu,
    commands: Commands,
    /// A power of two that points are multiplied by.
    scale: f64,
    model: Model,
    shards: Shards,
    start: Vec<usize>,
    /// The running sum of the scaled potential, by blocks of points.
    running_potential: Vec<f64>,
}

struct Tally {
    assignment: Assignment,
    has_empty_cluster: bool,
}

impl<'a> GpuState<'a> {
    pub fn new(points: &'a Points<'a>, gpu: &Gpu) -> Result<Self> {
        check_lengths(points)?;
        let exponent = (LENGTH_BITS - points.longest.log2() / 2.0).floor();
        let scale = 2f64.powi(exponent.min(200.0) as i32);
        let model = Model::new(points, gpu)?;
        Ok(Self {
            points,
            gpu: gpu.clone(),
            commands: Commands::new(gpu),
            scale,
            shards: Shards::new(points.rows, scale, &model, gpu)?,
            model,
            start: Vec::new(),
            running_potential: Vec::new(),
        })
    }

    fn coordinates(&self, points: &[usize]) -> Vec<Coordinate> {
        let all = points.iter().zip(0..).flat_map(|(&point, centre)| {
            let entries = self.points.rows.entries(point).into_iter();
            entries.map(move |(column, x)| Coordinate {
                centre,
                column,
                value: (x * self.scale) as f32,
            })
        });
        all.collect()
    }

    fn ensure_squares(&self, squares: &[f32]) -> Result<()> {
        let are_sound = squares
            .iter()
            .all(|square| (0.0..f32::INFINITY).contains(square));
        self.gpu
            .ensure(are_sound, "it returned a wrong sum of squares")
    }

    /// A potential of zero blames the input for too few different points, so a few are checked first.
    fn ensure_start_covers_points(&self) -> Result<()> {
        const CHECKED_POINTS: usize = 16;
        let sample = self.points.rows.sample(CHECKED_POINTS);
        let start = self.points.copies(&self.start);
        // The fractions that sparse squares drop can hide a little more than a negligible distance.
        let allowed = 1e-3 * self.points.longest.sqrt();
        let comparison = Comparison::new(&sample, &start, Metric::Euclidean)?;
        comparison.nearest(1, &Engine::Reference, &Silent, |_, found| {
            let is_covered = f64::from(found[0].value) <= allowed;
            self.gpu
                .ensure(is_covered, "it found no distance between different points")
        })
    }

    fn tally(&mut self) -> Result<Tally> {
        self.model.tally.clear()?;
        self.commands
            .submit(slice::from_ref(&self.model.make_tally))?;
        let tally = self.model.tally.read()?;
        let (sizes, inertias) = tally[1..].split_at(self.points.clusters);
        let total: usize = sizes.iter().map(|&size| size as usize).sum();
        self.gpu.ensure(
            total == self.points.rows.len(),
            "its clusters do not total the points",
        )?;
        let inertias: &[f32] = bytemuck::cast_slice(inertias);
        self.ensure_squares(inertias)?;
        let inertia: f64 = inertias.iter().map(|&part| f64::from(part)).sum();
        Ok(Tally {
            assignment: Assignment {
                inertia: inertia / self.scale.powi(2),
                has_moved: tally[0] > 0,
            },
            has_empty_cluster: sizes.contains(&0),
        })
    }

    /// Each point's squared distance and cluster.
    fn read_nearest(&self) -> Result<Vec<(f64, usize)>> {
        let all = self.model.nearest.read()?.into_iter();
        let all = Vec::from_iter(
            all.map(|own| (own.square.into(), own.cluster.wrapping_sub(1) as usize)),
        );
        let are_in_range = all.iter().all(|own| own.1 < self.points.clusters);
        self.gpu
            .ensure(are_in_range, "it left a point with no cluster")?;
        Ok(all)
    }

    /// The host finds the block, and reads back only that block's squares.
    fn draw_one(&self, fraction: f64) -> Result<usize> {
        let draw = Draw::new(&self.running_potential, fraction);
        let rows = draw.block * BLOCK..self.points.rows.len().min((draw.block + 1) * BLOCK);
        let nearest = self.model.nearest.read_range(rows.clone())?;
        let drawn = draw.among(rows.zip(nearest.iter().map(|own| own.square)));
        drawn.ok_or_else(|| self.gpu.failure("its distances do not total their sum"))
    }
}

impl State for GpuState<'_> {
    fn extend_starts(
        &mut self,
        candidates: &[Vec<usize>],
        is_first: bool,
    ) -> Result<Vec<Extension>> {
        let candidates = &candidates[0];
        let table = &self.model.candidates;
        let coordinates = self.coordinates(candidates);
        table.place(&mut self.commands, &coordinates)?;
        let settings = TableSettings {
            centres: candidates.len() as u32,
            task: Task::Try as u32,
            is_first: is_first.into(),
            negligible: (self.points.negligible() * self.scale.powi(2)) as f32,
            ..Default::default()
        };
        table.settings.write(&[settings])?;
        self.shards
            .submit(&mut self.commands, Pass::MeasureCandidates)?;

        let blocks = self.points.rows.len().div_ceil(BLOCK);
        let potentials = self
            .model
            .potentials
            .read_range(0..blocks * candidates.len())?;
        self.ensure_squares(&potentials)?;
        let of_candidate = |at: usize| {
            let own = potentials[at..].iter().step_by(candidates.len());
            (at, running_sums(own.map(|&part| part.into())))
        };
        let (chosen, running) = (0..candidates.len())
            .map(of_candidate)
            .min_by(|a, b| a.1[blocks - 1].total_cmp(&b.1[blocks - 1]))
            .expect("there is a candidate");
        table.settings.write(&[TableSettings {
            task: Task::Adopt as u32,
            chosen: chosen as u32,
            ..settings
        }])?;
        self.shards
            .submit(&mut self.commands, Pass::MeasureCandidates)?;

        let extension = Extension {
            point: candidates[chosen],
            potential: running[blocks - 1] / self.scale.powi(2),
        };
        self.running_potential = running;
        if is_first {
            self.start.clear();
        }
        self.start.push(extension.point);
        if extension.potential == 0.0 {
            self.ensure_start_covers_points()?;
        }
        Ok(vec![extension])
    }

    fn draw(&mut self, _start: usize, fractions: &[f64]) -> Result<Vec<usize>> {
        fractions
            .iter()
            .map(|&fraction| self.draw_one(fraction))
            .collect()
    }

    fn set_centres(&mut self, points: &[usize]) -> Result<()> {
        for own in &self.model.clusters {
            let coordinates = self.coordinates(&points[own.range.clone()]);
            own.table.place(&mut self.commands, &coordinates)?;
            own.sums.clear()?;
        }
        self.model.nearest.clear()
    }

    fn assign(&mut self, heartbeat: Heartbeat) -> Result<Assignment> {
        self.shards
            .submit(&mut self.commands, Pass::MeasureCentres)?;
        let tally = self.tally()?;
        heartbeat()?;
        if !tally.has_empty_cluster {
            return Ok(tally.assignment);
        }
        // This is rare after a k-means++ start, so the host chooses the points that move.
        let mut nearest = self.read_nearest()?;
        fill_empty(&mut nearest, self.points.clusters);
        let filled = nearest.into_iter().map(|(square, cluster)| Nearest {
            square: square as f32,
            cluster: cluster as u32 + 1,
        });
        self.model.nearest.write(&Vec::from_iter(filled))?;
        Ok(self.tally()?.assignment)
    }

    fn move_centres(&mut self) -> Result<()> {
        self.shards.submit(&mut self.commands, Pass::Transfer)?;
        self.model.clusters.iter().try_for_each(|own| {
            own.table.lengths.clear()?;
            self.commands.submit(slice::from_ref(&own.average))
        })
    }

    fn clusters(&mut self) -> Result<Vec<usize>> {
        let clusters = Vec::from_iter(self.read_nearest()?.into_iter().map(|own| own.1));
        let mut is_filled = vec![false; self.points.clusters];
        clusters
            .iter()
            .for_each(|&cluster| is_filled[cluster] = true);
        self.gpu
            .ensure(!is_filled.contains(&false), "it left a cluster empty")?;
        Ok(clusters)
    }
}
