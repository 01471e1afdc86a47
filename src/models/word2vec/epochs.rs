//! The epochs, in rounds. To the training loop a round is one step. The processes of a distributed
//! run merge their tables several times in it, and end it with equal ones.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::merge::{Merger, PIECES_IN_ROUND};
use super::subsample::{Fate, Subsampler};
use super::{Epoch, Setup, Trainer};
use crate::compute::random::Stream;
use crate::message::{field, field_is};
use crate::models::vectors::{EpochRecord, Settings};
use crate::store::ContainerWriter;
use crate::train::{Checkpointer, Run, Step, Steps, run_steps};
use crate::{Corpus, Engine, Error, Event, Result};

/// The rate ends at this part of its start.
const LAST_RATE: f64 = 1e-4;
/// One process's windows in a round.
const ROUND_WINDOWS: f64 = (1 << 21) as f64;
/// A distributed run has this many at least, so that its tables of a small corpus do not drift apart.
const MIN_SHARED_ROUNDS: u32 = 25;
const MAX_MERGE_GAIN: f64 = 2.0;

/// With the table, all that a checkpoint needs.
#[derive(Serialize, Deserialize)]
pub(super) struct Progress {
    /// The runs in a step, which must stay when the engine changes.
    pub runs: usize,
    /// The epochs that have ended, an earlier model's included.
    pub records: Vec<EpochRecord>,
    /// The epochs of this run that have ended.
    pub epochs: u32,
    /// The rounds of the present epoch that are done, and all that it has.
    pub rounds: (usize, usize),
    pub loss: f64,
}

/// What all of a run's epochs share.
pub(super) struct Epochs<'a> {
    pub corpus: &'a Corpus,
    pub fates: Vec<Fate>,
    /// The known tokens, before subsampling.
    pub tokens: u64,
    pub setup: &'a Setup<'a>,
    pub seed: u64,
    pub run: &'a Run<'a>,
    /// The engine that the trainer is on.
    pub engine: Engine,
}

pub(super) fn diverged(settings: &Settings) -> Error {
    let rate = settings.learning_rate;
    Error::limit(format!(
        "training diverged; lower {} from {rate}",
        field("learning_rate")
    ))
}

impl Epochs<'_> {
    /// Returns the record of each epoch.
    pub fn train(
        &self,
        trainer: &mut dyn Trainer,
        mut progress: Progress,
        checkpointer: &mut Checkpointer,
    ) -> Result<Vec<EpochRecord>> {
        // Another number of processes has other rounds.
        let count = self.rounds();
        progress.rounds = (progress.rounds.0 * count / progress.rounds.1.max(1), count);
        let windows = self.setup.windows / f64::from(self.setup.settings.epochs) / count as f64;
        let communicator = &*self.run.communicator;
        let is_shared = !communicator.is_alone();
        let merger = is_shared.then(|| Merger::new(trainer, self.setup, windows, communicator));
        let mut rounds = Rounds {
            epochs: self,
            merger: merger.transpose()?,
            trainer,
            progress,
            present: None,
            next: None,
        };
        run_steps(&mut rounds, &self.engine, checkpointer)?;
        rounds.end_epoch_if_done()?;
        let records = rounds.progress.records;
        self.check(&records).map(|()| records)
    }

    /// The rounds in an epoch.
    fn rounds(&self) -> usize {
        let epochs = self.setup.settings.epochs;
        let windows = self.setup.windows / f64::from(epochs);
        let fewest = match self.run.communicator.is_alone() {
            true => 1,
            false => MIN_SHARED_ROUNDS.div_ceil(epochs) as usize,
        };
        fewest.max((windows / ROUND_WINDOWS) as usize + 1)
    }

    /// The learning rate after `done` epochs.
    fn rate(&self, done: u32) -> f64 {
        let settings = self.setup.settings;
        // Merging averages like changes, as a larger batch would, so each may be larger.
        let gain = (self.run.communicator.size() as f64)
            .sqrt()
            .min(MAX_MERGE_GAIN);
        let left = 1.0 - (1.0 - LAST_RATE) * f64::from(done) / f64::from(settings.epochs);
        settings.learning_rate * gain * left
    }

    /// `number` counts an earlier model's epochs too.
    fn subsampler(&self, number: usize) -> Result<Subsampler<'_>> {
        let documents = self.corpus.share(&*self.run.communicator);
        let stream = Stream::new(self.seed, 2 * number as u32 + 1);
        Subsampler::new(self.corpus, documents, &self.fates, stream)
    }

    fn check(&self, records: &[EpochRecord]) -> Result<()> {
        let settings = self.setup.settings;
        if records
            .last()
            .is_some_and(|record| record.loss > 2.0 * settings.untrained_loss())
        {
            return Err(diverged(settings));
        }
        if records
            .iter()
            .rev()
            .take(settings.epochs as usize)
            .all(|record| record.tokens == 0)
        {
            let problem = format!(
                "no document has two words left to learn from\n  \
                Each document must hold a sentence or more. For a tiny corpus, try {}.",
                field_is("sample", 0)
            );
            return Err(Error::input(self.corpus.name(), problem));
        }
        Ok(())
    }
}

/// Training that is under way.
struct Rounds<'a> {
    epochs: &'a Epochs<'a>,
    trainer: &'a mut dyn Trainer,
    merger: Option<Merger<'a>>,
    progress: Progress,
    present: Option<Epoch>,
    /// While a GPU trains on the present epoch, the host subsamples the next.
    next: Option<Subsampler<'a>>,
}

impl Rounds<'_> {
    /// Takes the present epoch, or begins it.
    fn take_epoch(&mut self) -> Result<Epoch> {
        if let Some(epoch) = self.present.take() {
            return Ok(epoch);
        }
        let epochs = self.epochs;
        let settings = epochs.setup.settings;
        let done = self.progress.epochs;
        let number = self.progress.records.len();
        let subsampler = match self.next.take() {
            Some(begun) => begun,
            None => epochs.subsampler(number)?,
        };
        if matches!(epochs.engine, Engine::Gpu(_)) && done + 1 < settings.epochs {
            self.next = Some(epochs.subsampler(number + 1)?);
        }
        let rank = epochs.run.communicator.rank() as u64;
        Ok(Epoch {
            tokens: subsampler.finish(),
            stream: Stream::new(epochs.seed.wrapping_add(rank << 32), 2 * number as u32),
            runs: self.trainer.runs(),
            negatives: settings.negatives,
            rates: (epochs.rate(done), epochs.rate(done + 1)),
        })
    }

    /// Returns this member's loss.
    fn train_round(&mut self, epoch: &Epoch) -> Result<f64> {
        let (round, rounds) = self.progress.rounds;
        let all = rounds * PIECES_IN_ROUND;
        let mut loss = 0.0;
        let mut train = |trainer: &mut dyn Trainer, pieces: Range<usize>| -> Result<()> {
            let start = round * PIECES_IN_ROUND + pieces.start;
            let end = start + pieces.len();
            let steps = epoch.steps() * start / all..epoch.steps() * end / all;
            loss += rayon::in_place_scope(|scope| {
                if let Some(next) = &mut self.next {
                    scope.spawn(|_| next.advance_to(end, all));
                }
                trainer.train(epoch, steps)
            })?;
            Ok(())
        };
        match &mut self.merger {
            Some(merger) => merger.train_round(self.trainer, train)?,
            None => train(self.trainer, 0..PIECES_IN_ROUND)?,
        }
        Ok(loss)
    }

    fn end_epoch_if_done(&mut self) -> Result<()> {
        if self.progress.rounds.0 < self.progress.rounds.1 {
            return Ok(());
        }
        let run = self.epochs.run;
        let tokens = run
            .communicator
            .total(self.take_epoch()?.tokens.len() as f64) as u64;
        let loss = std::mem::take(&mut self.progress.loss) / tokens.max(1) as f64;
        self.progress.records.push(EpochRecord { tokens, loss });
        self.progress.epochs += 1;
        self.progress.rounds.0 = 0;
        run.observer.report(Event::Epoch {
            done: self.progress.epochs,
            planned: self.epochs.setup.settings.epochs,
            tokens,
            loss,
        })
    }
}

impl Steps for Rounds<'_> {
    fn step(&mut self) -> Result<Option<Step>> {
        let settings = self.epochs.setup.settings;
        let communicator = &*self.epochs.run.communicator;
        self.end_epoch_if_done()?;
        if self.progress.epochs >= settings.epochs {
            return Ok(None);
        }
        let epoch = self.take_epoch()?;
        self.progress.loss += communicator.total(self.train_round(&epoch)?);
        self.present = Some(epoch);
        if !self.progress.loss.is_finite() {
            return Err(diverged(settings));
        }
        self.progress.rounds.0 += 1;

        let progress = &self.progress;
        let (round, rounds) = progress.rounds;
        let tokens = self.epochs.tokens;
        let seen = tokens * u64::from(progress.epochs) + tokens * round as u64 / rounds as u64;
        Ok(Some(Step {
            unit: "token",
            done: seen,
            planned: tokens * u64::from(settings.epochs),
            tokens: seen,
            objective: progress.records.last().map(|record| ("loss", record.loss)),
            is_last: round == rounds && progress.epochs + 1 == settings.epochs,
        }))
    }

    fn save(&mut self, checkpointer: &mut Checkpointer) -> Result<()> {
        let (table, remainders) = self.epochs.setup.snapshot(self.trainer)?;
        let mut file = ContainerWriter::default();
        file.add("table", &table);
        if !remainders.is_empty() {
            file.add("remainders", &remainders);
        }
        let percent = 100 * self.progress.rounds.0 / self.progress.rounds.1;
        let after = format!("{percent}% of epoch {}", self.progress.epochs + 1);
        checkpointer.save(after, &self.progress, file)
    }
}
