//! The epochs, in rounds. After a round a team merges its tables, and a checkpoint may be saved.

use serde::{Deserialize, Serialize};

use super::merge::Merger;
use super::subsample::Fate;
use super::{Epoch, Setup, Trainer};
use crate::compute::random::Stream;
use crate::models::vectors::{EpochRecord, Settings};
use crate::store::{ContainerWriter, Spill};
use crate::train::{Checkpointer, Run};
use crate::{Corpus, Error, Event, Result};

/// The rate ends at this part of its start.
const LAST_RATE: f64 = 1e-4;
/// A member's windows in a round, alone and in a team.
const ROUND_WINDOWS: f64 = (1 << 21) as f64;
pub(super) const TEAM_ROUND_WINDOWS: f64 = (1 << 18) as f64;
/// So that the members' tables of a small corpus do not drift apart.
const LEAST_MERGES: u32 = 200;
const MOST_TEAM_GAIN: f64 = 2.0;

/// With the table, all that a checkpoint needs.
#[derive(Serialize, Deserialize)]
pub(super) struct Progress {
    /// The runs in a step, which must stay when the engine changes.
    pub runs: usize,
    /// Of the epochs that have ended, an earlier model's included.
    pub records: Vec<EpochRecord>,
    /// Of this run.
    pub epochs: u32,
    /// Those done of the present epoch, and all that it has.
    pub rounds: (usize, usize),
    pub loss: f64,
}

pub(super) struct Epochs<'a> {
    pub corpus: &'a Corpus,
    pub fates: Vec<Fate>,
    /// Known ones, before subsampling.
    pub tokens: u64,
    pub setup: &'a Setup<'a>,
    pub seed: u64,
    pub run: &'a Run<'a>,
    pub checkpointer: Checkpointer<'a>,
}

pub(super) fn diverged(settings: &Settings) -> Error {
    let rate = settings.learning_rate;
    Error::Limit(format!(
        "training diverged; lower --learning-rate from {rate}"
    ))
}

impl Epochs<'_> {
    fn rounds(&self) -> usize {
        let (epochs, members) = (self.setup.settings.epochs, self.run.team.size());
        let windows = self.setup.windows / f64::from(epochs);
        match members {
            1 => (windows / ROUND_WINDOWS) as usize + 1,
            _ => ((windows / TEAM_ROUND_WINDOWS) as usize + 1)
                .max(LEAST_MERGES.div_ceil(epochs) as usize),
        }
    }

    /// Returns the record of each.
    pub fn train(
        mut self,
        trainer: &mut dyn Trainer,
        mut progress: Progress,
    ) -> Result<Vec<EpochRecord>> {
        let (settings, team, rounds) = (self.setup.settings, &*self.run.team, self.rounds());
        let epochs = settings.epochs;
        // Merging averages like changes, as a larger batch would, so each may be larger.
        let first_rate = settings.learning_rate * (team.size() as f64).sqrt().min(MOST_TEAM_GAIN);
        let rate = |done: u32| {
            first_rate * (1.0 - (1.0 - LAST_RATE) * f64::from(done) / f64::from(epochs))
        };
        // A team of another size has other rounds.
        progress.rounds = (
            progress.rounds.0 * rounds / progress.rounds.1.max(1),
            rounds,
        );
        let mut merger = (!team.is_alone())
            .then(|| Merger::new(trainer, self.setup))
            .transpose()?;
        while progress.epochs < epochs {
            let (done, number) = (progress.epochs, progress.records.len() as u32);
            let mut epoch = Epoch {
                tokens: Spill::default(),
                stream: Stream::new(
                    self.seed.wrapping_add((team.rank() as u64) << 32),
                    2 * number,
                ),
                runs: trainer.runs(),
                negatives: settings.negatives,
                rates: (rate(done), rate(done + 1)),
            };
            epoch.subsample(
                self.corpus,
                self.corpus.share(team),
                &self.fates,
                Stream::new(self.seed, 2 * number + 1),
            )?;
            while progress.rounds.0 < rounds {
                let step = |round: usize| epoch.steps() * round / rounds;
                progress.loss += team.total(
                    trainer.train(&epoch, step(progress.rounds.0)..step(progress.rounds.0 + 1))?,
                );
                if !progress.loss.is_finite() {
                    return Err(diverged(settings));
                }
                merger
                    .as_mut()
                    .map(|merger| merger.merge(trainer, team))
                    .transpose()?;
                progress.rounds.0 += 1;
                let seen = self.tokens * u64::from(done)
                    + self.tokens * progress.rounds.0 as u64 / rounds as u64;
                self.run.observer.report(Event::Step {
                    unit: "token",
                    done: seen,
                    planned: self.tokens * u64::from(epochs),
                    tokens: seen,
                    objective: progress.records.last().map(|record| ("loss", record.loss)),
                })?;
                self.keep(trainer, &progress)?;
            }
            let tokens = team.total(epoch.tokens.len() as f64) as u64;
            let loss = std::mem::take(&mut progress.loss) / tokens.max(1) as f64;
            progress.records.push(EpochRecord { tokens, loss });
            (progress.epochs, progress.rounds.0) = (done + 1, 0);
            self.run.observer.report(Event::Epoch {
                done: done + 1,
                planned: epochs,
                tokens,
                loss,
            })?;
        }
        self.check(&progress.records).map(|()| progress.records)
    }

    fn keep(&mut self, trainer: &dyn Trainer, progress: &Progress) -> Result<()> {
        if !self.checkpointer.is_due() {
            return Ok(());
        }
        let ((table, remainders), mut file) =
            (self.setup.snapshot(trainer)?, ContainerWriter::default());
        file.add("table", &table);
        if !remainders.is_empty() {
            file.add("remainders", &remainders);
        }
        let percent = 100 * progress.rounds.0 / progress.rounds.1;
        self.checkpointer.save(
            format!("{percent}% of epoch {}", progress.epochs + 1),
            progress,
            file,
        )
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
            let problem = "no document has two words left to learn from\n  \
                Each document must hold a sentence or more. For a tiny corpus, try --sample 0.";
            return Err(Error::input(self.corpus.name(), problem));
        }
        Ok(())
    }
}
