//! Setting a run up and making its model, for a new model and for an update.

use rayon::prelude::*;

use super::epochs::{Epochs, Progress, TEAM_ROUND_WINDOWS, diverged};
use super::start::Start;
use super::subsample::fates_of;
use super::{Noise, RUN, Rows, Setup, Word2VecParams, cpu, runs_in_step};
use crate::corpus::{LanguageChoice, VocabularyOptions};
use crate::models::vectors::{Parts, Settings, Training, WordVectors};
use crate::train::{Checkpointer, Identity, Needs, Run};
use crate::{Corpus, Engine, Error, Observer, Result, Vocabulary};

/// A token's position is its random counter.
const MOST_TOKENS: usize = u32::MAX as usize;
const MOST_CELLS: u128 = 1 << 32;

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
        self.fit_in(corpus, vocabulary, &Run::new(engine, observer))
    }

    /// As [`fit`](Self::fit), with checkpoints or a team.
    pub fn fit_in(
        &self,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
        run: &Run,
    ) -> Result<WordVectors> {
        run.train(|run| self.train(corpus, vocabulary.clone(), None, run))
    }

    /// These settings with the step that the corpus gets, and what training takes.
    pub fn plan(&self, corpus: &Corpus, vocabulary: &Vocabulary) -> Result<(Self, Needs)> {
        let settings = self.settings(vocabulary.counts().iter().sum(), None);
        let needs = self.needs(
            corpus,
            vocabulary,
            (&self.rows(vocabulary, None)?, &settings),
            (1, true),
        );
        Ok((
            Self {
                epochs: Some(settings.epochs),
                sample: Some(settings.sample),
                ..self.clone()
            },
            needs,
        ))
    }

    fn rows(&self, vocabulary: &Vocabulary, earlier: Option<&WordVectors>) -> Result<Rows> {
        let rows = Rows::new(
            vocabulary.words(),
            self.ngrams,
            earlier.map_or(&[][..], WordVectors::buckets),
        );
        rows.ok_or_else(|| {
            Error::Limit("the words have over 2^32 n-grams; raise --min-count".to_owned())
        })
    }

    fn needs(
        &self,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
        (rows, settings): (&Rows, &Settings),
        (members, may_use_cpu): (u64, bool),
    ) -> Needs {
        let table = 4 * (rows.len() * self.dimensions.next_multiple_of(16)) as u64;
        let merged = if members == 1 {
            0
        } else {
            (members + 2) * table.min(TEAM_ROUND_WINDOWS as u64 * 4 * self.dimensions as u64)
        };
        let tokens = vocabulary.counts().iter().sum::<u64>();
        let windows = tokens as f64 * f64::from(settings.epochs);
        let runs = if may_use_cpu {
            runs_in_step(self.batch_size, windows, cpu::USUAL_RUNS)
        } else {
            0
        };
        let step = (runs * cpu::bytes_for_run(settings, self.dimensions)) as u64;
        Needs {
            tokens,
            passes: settings.epochs.into()..=settings.epochs.into(),
            model: table * 3 / 2
                + merged
                + step
                + 4 * rows.lists.len() as u64
                + 128 * vocabulary.len() as u64,
            stream: 4 * corpus.token_count() as u64 / members + table * members.min(2),
            checkpoint: table * 5 / 4,
            gpu: 0,
            advice: "Lower --dimensions, --max-words, --buckets or --batch-size, or raise --min-count or --memory.",
        }
    }

    fn identity(
        &self,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
        settings: &Settings,
        earlier: Option<&WordVectors>,
    ) -> Result<Identity> {
        let identity = Identity::new(
            &format!("{:?} word vectors", settings.method),
            corpus,
            vocabulary,
        )?
        .with("--dimensions", self.dimensions)
        .with_optional(
            "the n-grams",
            self.ngrams
                .map(|n| format!("{} to {} in {} buckets", n.shortest, n.longest, n.buckets)),
        )
        .with("--epochs", settings.epochs)
        .with("--window", settings.window)
        .with("--negatives", settings.negatives)
        .with("--sample", settings.sample)
        .with("--learning-rate", settings.learning_rate)
        .with_optional("--batch-size", self.batch_size)
        .with("--seed", self.seed);
        let first_row = earlier.map(|model| model.rows(0..1)).transpose()?;
        Ok(
            match first_row.map(|row| crc32fast::hash(bytemuck::cast_slice(&row))) {
                Some(checksum) => identity.with(
                    "--update",
                    format_args!("a model with checksum {checksum:08x}"),
                ),
                None => identity,
            },
        )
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
        self.update_in(model, corpus, filters, &Run::new(engine, observer))
    }

    /// As [`update`](Self::update), with checkpoints or a team.
    pub fn update_in(
        &self,
        model: &WordVectors,
        corpus: &Corpus,
        filters: &VocabularyOptions,
        run: &Run,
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
        run.train(|run| params.train(corpus, vocabulary.clone(), Some(model), run))
    }

    fn train(
        &self,
        corpus: &Corpus,
        vocabulary: Vocabulary,
        earlier: Option<&WordVectors>,
        run: &Run,
    ) -> Result<WordVectors> {
        self.check()?;
        corpus.require_word_order("word vectors")?;
        let corpus = vocabulary.phrased(corpus)?;
        let before = earlier.and_then(WordVectors::training);
        let settings = self.settings(
            vocabulary.counts().iter().sum(),
            before.map(|t| &t.settings),
        );
        let rows = self.rows(&vocabulary, earlier)?;
        check_size(corpus, rows.len(), self.dimensions)?;
        let _memory = self
            .needs(
                corpus,
                &vocabulary,
                (&rows, &settings),
                (
                    run.team.size() as u64,
                    matches!(run.engine, Engine::Auto(_) | Engine::Cpu(_)),
                ),
            )
            .reserve()?;
        let (mut checkpointer, saved) = Checkpointer::open::<Progress>(run, || {
            self.identity(corpus, &vocabulary, &settings, earlier)
        })?;
        let (fates, windows, tokens) = fates_of(corpus, &vocabulary, settings.sample)?;

        let (start, cells) = (
            Start::new(&vocabulary, &rows, earlier, self.seed)?,
            rows.len() * self.dimensions,
        );
        let table = saved
            .as_ref()
            .map(|saved| saved.tensor::<f32>("table", cells))
            .transpose()?;
        let remainders = saved.as_ref().filter(|saved| saved.has("remainders"));
        let remainders = remainders
            .map(|saved| saved.tensor::<u8>("remainders", cells))
            .transpose()?;
        let setup = Setup {
            settings: &settings,
            dimensions: self.dimensions,
            rows: &rows,
            noise: Noise::new(vocabulary.counts()),
            windows: windows * f64::from(settings.epochs) / run.team.size() as f64,
            batch_size: saved
                .as_ref()
                .map(|saved| saved.state.runs * RUN)
                .or(self.batch_size),
            write_first_row: &|row, values| match &table {
                Some(table) => {
                    values.copy_from_slice(&table[row * self.dimensions..][..self.dimensions])
                }
                None => start.write_row(row, values),
            },
            remainders: remainders.as_deref().unwrap_or_default(),
        };
        // It ignores threads, since the engine shows in the model's bits.
        let repays_gpu = setup.windows >= 1e8;
        let (mut trainer, engine) = run.engine.start_chosen(&&setup, run.observer)?;
        checkpointer.expect_faults_of(&engine);
        let fresh = || Progress {
            runs: trainer.runs(),
            records: before.map_or_else(Vec::new, |training| training.epochs.clone()),
            epochs: 0,
            rounds: (0, 1),
            loss: 0.0,
        };
        let progress = saved.map_or_else(fresh, |saved| saved.state);
        let epochs = Epochs {
            corpus,
            fates,
            tokens,
            setup: &setup,
            seed: self.seed,
            run,
            checkpointer,
        };
        let epochs = epochs.train(&mut *trainer, progress)?;

        let batch_size = trainer.runs() * RUN;
        let table = trainer.finish()?;
        if !table.par_iter().all(|value| value.is_finite()) {
            return Err(diverged(&settings));
        }
        drop(setup);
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
