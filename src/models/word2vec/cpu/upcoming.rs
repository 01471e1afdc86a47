//! A run's rows are fetched a few at a time while the run before it is worked out. Fetched all at once,
//! they would leave the arithmetic idle, and then the memory.

use super::gradients::Frozen;
use super::plan::Plan;
use crate::models::word2vec::{Epoch, Setup};

#[derive(Default)]
pub(super) struct Upcoming {
    /// The step and the run that `plan` is of.
    pub of: Option<(usize, usize)>,
    pub plan: Plan,
    pub rows: Queue,
}

#[derive(Default)]
pub(super) struct Queue {
    rows: Vec<u32>,
    fetched: usize,
    /// The rows up to here are the present run's.
    due: usize,
}

impl Upcoming {
    #[inline(always)]
    pub fn draw(&mut self, setup: &Setup, epoch: &Epoch, (step, run): (usize, usize)) {
        self.of = Some((step, run));
        self.plan.draw(setup, epoch, epoch.centres(step, run));
        let Queue { rows, fetched, due } = &mut self.rows;
        rows.drain(..std::mem::take(fetched));
        *due = rows.len();
        // A word's own row has its number. Those of its n-grams are too many to wait in cache.
        rows.extend(
            self.plan
                .span
                .clone()
                .map(|position| epoch.word(position) as u32),
        );
        self.plan
            .groups
            .iter()
            .for_each(|group| rows.extend(group.rows));
    }
}

impl Queue {
    #[inline(always)]
    pub fn fetch<S: Copy>(&mut self, count: usize, table: Frozen<S>) {
        let end = self.rows.len().min(self.fetched + count);
        self.rows[self.fetched..end]
            .iter()
            .for_each(|&row| table.prefetch(row));
        self.fetched = end;
    }

    #[inline(always)]
    pub fn catch_up<S: Copy>(&mut self, table: Frozen<S>) {
        self.fetch(self.due.saturating_sub(self.fetched), table);
    }
}
