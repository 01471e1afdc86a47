//! The training loop, which is the same for every engine, for a new model and for an update.

use rayon::prelude::*;

use super::start::Start;
use super::subsample::{Fate, fates_of};
use super::{Epoch, Noise, RUN, Rows, Setup, Trainer, Word2VecParams};
use crate::compute::random::Stream;
use crate::corpus::{LanguageChoice, VocabularyOptions};
use crate::models::vectors::{EpochRecord, Parts, Settings, Training, WordVectors};
use crate::{Corpus, Engine, Error, Event, Observer, Result, Vocabulary};

/// A token's position is its random counter.
const MOST_TOKENS: usize = u32::MAX as usize;
const MOST_CELLS: u128 = 1 << 32;
/// The rate ends at this part of its start.
const LAST_RATE: f64 = 1e-4;
/// Between reports to the observer.
const WINDOWS_TOGETHER: usize = 1 << 21;

impl Word2VecParams {
    /// Trains a model. Its bytes do not depend on the number of threads.
    ///
    /// [`filters`](Self::filters) gives the options for a vocabulary that suits it.
    pub fn fit(
        &self,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<WordVectors> {
        self.train(corpus, vocabulary.clone(), None, engine, observer)
    }

    /// Trains a model further. The corpus's new words are added if they pass `filters`.
    ///
    /// The dimensions and n-grams are the model's, and the rate starts afresh.
    pub fn update(
        &self,
        model: &WordVectors,
        corpus: &Corpus,
        filters: &VocabularyOptions,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<WordVectors> {
        model.check_updatable()?;
        let params = Self {
            dimensions: model.dimensions(),
            ngrams: model.ngrams(),
            ..self.clone()
        };
        let report = model.vocabulary().report();
        // A language that was only detected, for a stemmer, took no stop words out.
        let listed = report
            .language
            .filter(|&(_, choice)| choice == LanguageChoice::Given);
        let filters = VocabularyOptions {
            language: filters.language.or(listed.map(|(language, _)| language)),
            ..filters.clone()
        };
        let vocabulary = model.vocabulary().extended(corpus, &filters)?;
        params.train(corpus, vocabulary, Some(model), engine, observer)
    }

    fn train(
        &self,
        corpus: &Corpus,
        vocabulary: Vocabulary,
        earlier: Option<&WordVectors>,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<WordVectors> {
        self.check()?;
        corpus.require_word_order("word vectors")?;
        let corpus = vocabulary.phrased(corpus)?;
        let mut training = earlier.and_then(|model| model.training().cloned());
        let settings = self.settings(
            vocabulary.counts().iter().sum(),
            training.as_ref().map(|t| &t.settings),
        );
        let earlier_buckets = earlier.map_or(&[][..], WordVectors::buckets);
        let rows = Rows::new(vocabulary.words(), self.ngrams, earlier_buckets);
        let rows = rows.ok_or_else(|| {
            Error::Limit("the words have over 2^32 n-grams; raise --min-count".to_owned())
        })?;
        check_size(corpus, rows.len(), self.dimensions)?;
        let (fates, windows, tokens) = fates_of(corpus, &vocabulary, settings.sample)?;

        let start = Start::new(&vocabulary, &rows, earlier, self.seed)?;
        let setup = Setup {
            settings: &settings,
            dimensions: self.dimensions,
            rows: &rows,
            noise: Noise::new(vocabulary.counts()),
            windows: windows * f64::from(settings.epochs),
            batch_size: self.batch_size,
            write_first_row: &|row, values| start.write_row(row, values),
        };
        // It ignores threads, since the engine shows in the model's bits.
        let repays_gpu = setup.windows >= 1e8;
        let mut trainer = engine.start(&&setup, repays_gpu, observer)?;
        let mut epochs = training
            .take()
            .map_or_else(Vec::new, |training| training.epochs);
        let run = Run {
            corpus,
            fates,
            tokens,
            settings: &settings,
            seed: self.seed,
        };
        run.epochs(&mut *trainer, &mut epochs, observer)?;

        let batch_size = trainer.runs() * RUN;
        let table = trainer.finish()?;
        if !table.par_iter().all(|value| value.is_finite()) {
            return Err(diverged(&settings));
        }
        drop(setup);
        let before = earlier.and_then(WordVectors::training);
        let training = Training {
            settings,
            batch_size,
            seed: self.seed,
            documents: corpus.document_count() as u64 + before.map_or(0, |t| t.documents),
            epochs,
        };
        let parts = Parts {
            vocabulary,
            dimensions: self.dimensions,
            ngrams: self.ngrams.map(|ngrams| (ngrams, rows.buckets)),
            table,
            training: Some(training),
        };
        parts.assemble(self.precision)
    }
}

fn check_size(corpus: &Corpus, rows: usize, dimensions: usize) -> Result<()> {
    let (tokens, cells) = (corpus.token_count(), rows as u128 * dimensions as u128);
    if tokens > MOST_TOKENS {
        return Err(Error::Limit(format!(
            "word vectors take at most {MOST_TOKENS} tokens, and there are {tokens}"
        )));
    }
    if cells > MOST_CELLS || rows >= 1 << 31 {
        let gigabytes = cells as f64 * 4e-9;
        return Err(Error::Limit(format!(
            "{rows} vectors x {dimensions} dimensions is {cells} values ({gigabytes:.1} GB), and training \
             takes at most {MOST_CELLS}\n  Lower --dimensions or --buckets, or raise --min-count."
        )));
    }
    Ok(())
}

fn diverged(settings: &Settings) -> Error {
    let rate = settings.learning_rate;
    Error::Limit(format!(
        "training diverged; lower --learning-rate from {rate}"
    ))
}

struct Run<'a> {
    corpus: &'a Corpus,
    fates: Vec<Fate>,
    /// Known ones, before subsampling.
    tokens: u64,
    settings: &'a Settings,
    seed: u64,
}

impl Run<'_> {
    /// Adds a record of each to `records`.
    fn epochs(
        self,
        trainer: &mut dyn Trainer,
        records: &mut Vec<EpochRecord>,
        observer: &dyn Observer,
    ) -> Result<()> {
        let (epochs, first) = (self.settings.epochs, records.len());
        let rate = |done: u32| {
            self.settings.learning_rate
                * (1.0 - (1.0 - LAST_RATE) * f64::from(done) / f64::from(epochs))
        };
        let mut tokens = Vec::new();
        for done in 0..epochs {
            let stream = |purpose: u32| Stream::new(self.seed, 2 * records.len() as u32 + purpose);
            let mut epoch = Epoch {
                tokens,
                stream: stream(0),
                runs: trainer.runs(),
                negatives: self.settings.negatives,
                rates: (rate(done), rate(done + 1)),
            };
            epoch.subsample(self.corpus, &self.fates, stream(1))?;
            let (steps, mut loss) = (epoch.steps(), 0.0);
            let together = WINDOWS_TOGETHER.div_ceil(epoch.runs * RUN);
            for start in (0..steps).step_by(together) {
                let end = steps.min(start + together);
                loss += trainer.train(&epoch, start..end)?;
                if !loss.is_finite() {
                    return Err(diverged(self.settings));
                }
                let seen = self.tokens * u64::from(done) + self.tokens * end as u64 / steps as u64;
                observer.report(Event::Step {
                    unit: "token",
                    done: seen,
                    planned: self.tokens * u64::from(epochs),
                    tokens: seen,
                    objective: records.last().map(|record| ("loss", record.loss)),
                })?;
            }
            let trained = epoch.tokens.len() as u64;
            let loss = loss / trained.max(1) as f64;
            records.push(EpochRecord {
                tokens: trained,
                loss,
            });
            observer.report(Event::Epoch {
                done: done + 1,
                planned: epochs,
                tokens: trained,
                loss,
            })?;
            tokens = epoch.tokens;
        }
        let last = records.last().map_or(0.0, |record| record.loss);
        if last > 2.0 * self.settings.untrained_loss() {
            return Err(diverged(self.settings));
        }
        if records[first..].iter().all(|record| record.tokens == 0) {
            let problem = "no document has two words left to learn from\n  \
                Each document must hold a sentence or more. For a tiny corpus, try --sample 0.";
            return Err(Error::input(self.corpus.name(), problem));
        }
        Ok(())
    }
}
