//! The nearest few of a row's values, as they arrive.

use std::collections::BinaryHeap;

use super::Metric;

/// One of the rows that are nearest to a row of the first matrix.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Match {
    /// The number of the row in the second matrix.
    pub other: usize,
    /// The metric's value for the pair.
    pub value: f32,
}

/// Values are kept as costs, which are lower for more alike.
#[derive(Clone)]
pub(crate) struct Best {
    /// A cost's key above a row's number, so that a tie goes to the earlier row.
    worst_first: BinaryHeap<u64>,
    most: usize,
    /// A value times this is its cost.
    pub sign: f32,
    /// No higher cost can get in.
    pub limit: f32,
}

impl Best {
    pub fn new(most: usize, metric: Metric) -> Self {
        Self {
            worst_first: BinaryHeap::with_capacity(most),
            most,
            sign: if metric.is_similarity() { -1.0 } else { 1.0 },
            limit: f32::INFINITY,
        }
    }

    /// The values against consecutive rows.
    #[inline]
    pub fn offer(&mut self, first: usize, values: &[f32]) {
        for (other, value) in (first..).zip(values) {
            if value * self.sign <= self.limit {
                self.insert(self.entry(other, *value));
            }
        }
    }

    /// The length of a full list.
    pub fn capacity(&self) -> usize {
        self.most
    }

    /// Whether this value against this row would get in.
    pub fn admits(&self, other: usize, value: f32) -> bool {
        let beats = |&worst: &u64| self.entry(other, value) < worst;
        self.worst_first.len() < self.most || self.worst_first.peek().is_some_and(beats)
    }

    /// Adds a list that has been offered other rows.
    pub fn merge(&mut self, other: &Self) {
        other
            .worst_first
            .iter()
            .for_each(|&entry| self.insert(entry));
    }

    pub fn clear(&mut self) {
        self.worst_first.clear();
        self.limit = f32::INFINITY;
    }

    fn entry(&self, other: usize, value: f32) -> u64 {
        u64::from(key(value * self.sign)) << 32 | other as u64
    }

    fn insert(&mut self, entry: u64) {
        if self.worst_first.len() < self.most {
            self.worst_first.push(entry);
        } else if let Some(mut worst) = self.worst_first.peek_mut().filter(|worst| entry < **worst)
        {
            *worst = entry;
        }
        if self.worst_first.len() == self.most {
            self.limit = self
                .worst_first
                .peek()
                .map_or(self.limit, |&worst| cost(worst));
        }
    }

    /// Takes a finished list of entries. Returns whether they are in order, with values that are
    /// numbers and rows under `others`.
    pub fn adopt(&mut self, nearest_first: Vec<u64>, others: usize) -> bool {
        let is_valid = |&entry: &u64| (entry as u32 as usize) < others && !cost(entry).is_nan();
        let is_sound =
            nearest_first.is_sorted_by(|a, b| a < b) && nearest_first.iter().all(is_valid);
        self.worst_first = nearest_first.into();
        is_sound
    }

    pub fn nearest_first(self) -> Vec<Match> {
        let matched = |entry: u64| Match {
            other: entry as u32 as usize,
            value: cost(entry) * self.sign + 0.0,
        };
        self.worst_first
            .into_sorted_vec()
            .into_iter()
            .map(matched)
            .collect()
    }
}

const SIGN: u32 = 1 << 31;

/// A number that rises with the cost, and is the same for both zeros.
/// Twin: shaders/similarity/pairs.wgsl.
fn key(cost: f32) -> u32 {
    match cost.to_bits() {
        bits @ ..=SIGN => bits | SIGN,
        bits => !bits,
    }
}

fn cost(entry: u64) -> f32 {
    f32::from_bits(match (entry >> 32) as u32 {
        key @ SIGN.. => key ^ SIGN,
        key => !key,
    })
}
