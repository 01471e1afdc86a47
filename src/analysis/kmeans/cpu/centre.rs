//! A cluster's centre, with the sums that let it follow only the points that come and go.

use super::geometry::{Geometry, Transfer};
use crate::compute::Accumulator;
use crate::similarity::Weight;

pub(super) struct Centre {
    pub weights: Vec<Weight>,
    /// The sum of the cluster's points in the column of each weight.
    sums: Vec<f64>,
}

/// What moving a centre has done.
#[derive(Default)]
pub(super) struct Shift {
    pub distance: f32,
    /// How much the cluster's inertia has fallen.
    pub gain: f64,
}

impl Centre {
    /// The bytes for each value: its weight and its sum.
    pub const BYTES_PER_VALUE: usize = size_of::<Weight>() + size_of::<f64>();

    /// A centre at a point, with an empty cluster.
    pub fn new(weights: Vec<Weight>) -> Self {
        Self {
            sums: vec![0.0; weights.len()],
            weights,
        }
    }

    /// Moves to the mean of the cluster, which has `size` points after the transfers.
    pub fn follow(
        &mut self,
        geometry: &dyn Geometry,
        transfers: &[Transfer],
        size: u32,
        scratch: &mut Accumulator,
    ) -> Shift {
        if transfers.is_empty() {
            return Shift::default();
        }
        // The old columns go in first, so they come out first and in their old order.
        for (weight, &sum) in self.weights.iter().zip(&self.sums) {
            scratch.add(weight.column, sum);
        }
        geometry.add_points(transfers, scratch);
        let sums = scratch.take();
        let old = std::mem::replace(&mut self.weights, Vec::with_capacity(sums.len()));
        self.sums.clear();
        let mut square = 0.0;
        let mut gain = 0.0;
        for (at, (column, sum)) in sums.into_iter().enumerate() {
            let mean = sum / f64::from(size);
            let value = mean as f32;
            let before = old.get(at).map_or(0.0, |weight| f64::from(weight.value));
            let after = f64::from(value);
            square += (after - before).powi(2);
            gain += (mean - before).powi(2) - (mean - after).powi(2);
            if sum != 0.0 {
                self.weights.push(Weight { column, value });
                self.sums.push(sum);
            }
        }
        Shift {
            distance: square.sqrt() as f32,
            gain: gain * f64::from(size),
        }
    }
}
