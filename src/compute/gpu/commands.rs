//! Submitting dispatches at a pace that suits the adapter.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::pace::Pace;
use super::{Dispatch, Gpu};
use crate::Result;
use crate::progress::stop_if_cancelled;

struct Submission {
    index: u64,
    sent: Instant,
    /// Zero if it is not to be timed.
    work: usize,
}

/// A line of submissions that keeps the GPU fed without running far ahead of it.
pub(crate) struct Commands {
    gpu: Gpu,
    in_flight: VecDeque<Submission>,
    pace: Pace,
    last_done: Instant,
}

impl Commands {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            in_flight: VecDeque::new(),
            pace: Pace::default(),
            last_done: Instant::now(),
        }
    }

    /// Runs the dispatches in order. Each sees all that those before it wrote.
    pub fn submit(&mut self, dispatches: &[Dispatch]) -> Result<()> {
        self.send(dispatches.iter(), 0)
    }

    /// As [`submit`](Self::submit), in as many submissions as their measured time calls for. Each
    /// dispatch comes with its work, in any one unit.
    pub fn submit_paced(&mut self, mut dispatches: &[(Dispatch, usize)]) -> Result<()> {
        while !dispatches.is_empty() {
            let taken;
            (taken, dispatches) =
                dispatches.split_at(self.pace.take(dispatches.iter().map(|(_, work)| *work)));
            let work = taken.iter().map(|(_, work)| work).sum();
            self.send(taken.iter().map(|(dispatch, _)| dispatch), work)?;
        }
        Ok(())
    }

    fn send<'a>(
        &mut self,
        dispatches: impl Iterator<Item = &'a Dispatch>,
        work: usize,
    ) -> Result<()> {
        const MAX_IN_FLIGHT: usize = 2;
        stop_if_cancelled();
        let sent = Instant::now();
        let index = self.gpu.run(dispatches.map(|dispatch| &dispatch.bound))?;
        self.in_flight.push_back(Submission { index, sent, work });
        self.wait_until_in_flight(MAX_IN_FLIGHT)
    }

    /// Waits for all submissions. Before a read-back, this lets the pace learn from them.
    pub fn drain(&mut self) -> Result<()> {
        self.wait_until_in_flight(0)
    }

    fn wait_until_in_flight(&mut self, most: usize) -> Result<()> {
        const REAL_WAIT: Duration = Duration::from_millis(1);
        while self.in_flight.len() > most
            && let Some(Submission { index, sent, work }) = self.in_flight.pop_front()
        {
            let asked = Instant::now();
            self.gpu.device.wait(index)?;
            let done = Instant::now();
            if work > 0 && done - asked >= REAL_WAIT {
                self.pace.took(work, done - sent.max(self.last_done));
            } else if work > 0 {
                self.pace.took_at_most(work, done - sent);
            }
            self.last_done = done;
        }
        Ok(())
    }

    /// Waits for all submissions, and fails if any did not run to its end. Every read-back does that too.
    pub fn finish(&self) -> Result<()> {
        self.gpu.finish()
    }
}
