//! The progress of fits that run until they converge.

use std::sync::Mutex;

use crate::{Event, Observer, Result};

/// Shows several fits, which may run at once, as one share of the work that never falls.
pub(super) struct Progress<'a> {
    observer: &'a dyn Observer,
    unit: &'static str,
    /// How far each fit has come, from 0 to 1.
    shares: Mutex<Vec<f64>>,
}

impl<'a> Progress<'a> {
    pub fn fitting(observer: &'a dyn Observer, fits: usize) -> Self {
        Self::new(observer, "percent fitted", fits)
    }

    pub fn new(observer: &'a dyn Observer, unit: &'static str, fits: usize) -> Self {
        Self {
            observer,
            unit,
            shares: Mutex::new(vec![0.0; fits]),
        }
    }

    /// Fails if the work is cancelled.
    pub fn report(&self, fit: usize, share: f64) -> Result<()> {
        let mut shares = self.shares.lock().expect("no report panics");
        shares[fit] = shares[fit].max(share).min(1.0);
        self.observer.report(Event::Iterated {
            unit: self.unit,
            done: (100.0 * shares.iter().sum::<f64>() / shares.len() as f64) as u64,
            planned: 100,
        })
    }
}
