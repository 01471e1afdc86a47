//! Checks a GPU against the CPU on a few generated points, as wide and as sparse as a job's own.

use std::sync::Arc;

use ndarray::Array2;

use super::State;
use super::cpu::CpuState;
use super::gpu::GpuState;
use super::points::Points;
use crate::Result;
use crate::compute::SimdLevel;
use crate::compute::gpu::Gpu;
use crate::compute::random::{Stream, below};
use crate::similarity::Rows;

/// Centres are rounded to a part of their length, which here is hundreds of times a distance.
const TOLERANCE: f64 = 1e-3;

pub(super) fn agrees(like: &Rows, gpu: &Arc<Gpu>) -> Result<bool> {
    let rows = generated(like);
    let points = &Points::new(&rows, rows.len() / 2)?;
    let truth = figures(
        &mut CpuState::new(points, 1, SimdLevel::best())?,
        rows.len(),
    )?;
    let found = figures(&mut GpuState::new(points, gpu)?, rows.len())?;
    let mut pairs = found.into_iter().zip(truth);
    Ok(pairs.all(|(found, truth)| (found - truth).abs() <= TOLERANCE * truth))
}

/// Groups of four points, at 0, 2, 9 and 10 along the last column, with a little in other columns.
/// With the first two as centres, the second point changes its cluster, and no choice is a close one.
fn generated(like: &Rows) -> Rows {
    /// This many reach a second block of points and a second set of centres.
    const MAX_GROUPS: usize = 18;
    const MAX_VALUES: usize = 1 << 18;
    const NOISY_COLUMNS: u32 = 16;
    let width = like.width();
    let groups = (MAX_VALUES / (4 * width)).clamp(1, MAX_GROUPS);
    let mut values = Array2::<f32>::zeros((4 * groups, width));
    for (row, mut values) in values.rows_mut().into_iter().enumerate() {
        let stream = Stream::new(1, row as u32);
        for draw in 0..NOISY_COLUMNS {
            let column = below(stream.at(draw), width as u32) as usize;
            values[column] = (draw as f32 - 7.5) / 32.0;
        }
        let group = (row / 4) as f32 - (groups / 2) as f32;
        values[width - 1] = 32.0 * group + [0.0, 2.0, 9.0, 10.0][row % 4];
    }
    let dense = Rows::from(values);
    match like.as_sparse() {
        Some(_) => dense.to_sparse().into_owned().into(),
        None => dense,
    }
}

/// Every figure from the beginning of a start and from three steps.
fn figures(state: &mut dyn State, len: usize) -> Result<Vec<f64>> {
    let mut figures = Vec::new();
    for (candidates, is_first) in [(vec![0], true), (vec![1, len - 1], false), (vec![1], false)] {
        figures.push(state.extend_starts(&[candidates], is_first)?[0].potential);
    }
    let mut start = Vec::from_iter((0..len).filter(|row| row % 4 < 2));
    // A repeated centre leaves a cluster empty, and that takes the first group's last point.
    start[1] = start[0];
    state.set_centres(&start)?;
    for _ in 0..3 {
        let assignment = state.assign(&|| Ok(()))?;
        figures.extend([assignment.inertia, assignment.has_moved.into()]);
        state.move_centres()?;
    }
    figures.extend(state.clusters()?.into_iter().map(|cluster| cluster as f64));
    Ok(figures)
}
