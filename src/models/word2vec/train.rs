//! Setting a run up and making its model, for a new model and for an update.

use rayon::prelude::*;

use super::epochs::{Epochs, Progress, diverged};
use super::footprint::Footprint;
use super::start::Start;
use super::subsample::fates_of;
use super::{Noise, RUN, Rows, Setup, Word2VecParams};
use crate::corpus::{Hashing, LanguageChoice, TrainingRecord, VocabularyOptions};
use crate::message::field;
use crate::models::options_of;
use crate::models::vectors::{Parts, Settings, Training, WordVectors};
use crate::train::{Checkpointer, Identity, ResourceEstimate, Run};
use crate::{Corpus, Engine, Error, Observer, Result, Vocabulary};

const MAX_CELLS: u128 = 1 << 32;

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

    /// As [`fit`](Self::fit), with checkpoints or across several processes.
    pub fn fit_in(
        &self,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
        run: &Run,
    ) -> Result<WordVectors> {
        let mut model = run.train(|run| self.train(corpus, vocabulary.clone(), None, run))?;
        model.record = TrainingRecord::of(&vocabulary.known_words(corpus)?, Hashing::AllWords)?;
        Ok(model)
    }

    /// These settings with the step that the corpus gets, and what training takes.
    pub(crate) fn plan(
        &self,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
    ) -> Result<(Self, ResourceEstimate)> {
        let settings = self.settings(vocabulary.counts().iter().sum(), None);
        let footprint = Footprint {
            params: self,
            settings: &settings,
            rows: &self.rows(vocabulary, None)?,
            members: 1,
            may_use_cpu: true,
        };
        let resources = footprint.resources(corpus, vocabulary);
        Ok((
            Self {
                epochs: Some(settings.epochs),
                sample: Some(settings.sample),
                ..self.clone()
            },
            resources,
        ))
    }

    fn rows(&self, vocabulary: &Vocabulary, earlier: Option<&WordVectors>) -> Result<Rows> {
        let rows = Rows::new(
            vocabulary.words(),
            self.ngrams,
            earlier.map_or(&[][..], WordVectors::buckets),
        );
        rows.ok_or_else(|| {
            Error::limit(format!(
                "the words have over 2^32 n-grams; raise {}",
                field("min_count")
            ))
        })
    }

    fn identity(
        &self,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
        settings: &Settings,
        earlier: Option<&WordVectors>,
    ) -> Result<Identity> {
        let mut options = options_of(self);
        options.extend(options_of(settings));
        // The method is a part of the kind, and the other two apply only once training has ended.
        options.retain(|name, _| !["method", "half", "weighting"].contains(&name.as_str()));
        let ngrams = self.ngrams;
        let ngrams =
            ngrams.map(|n| format!("{} to {} in {} buckets", n.shortest, n.longest, n.buckets));
        let kind = format!("{:?} word vectors", settings.method);
        let identity = Identity::new(&kind, corpus, vocabulary)?
            .with_options(options, &options_of(&Self::default()))
            .with_optional("the n-grams", ngrams);
        let first_row = earlier.map(|model| model.rows(0..1)).transpose()?;
        Ok(
            match first_row.map(|row| crc32fast::hash(bytemuck::cast_slice(&row))) {
                Some(checksum) => identity.with(
                    &field("update"),
                    format_args!("a model with checksum {checksum:08x}"),
                ),
                None => identity,
            },
        )
    }

    /// Trains a model further. The corpus's new words are added if they pass `filters`.
    ///
    /// The dimensions and n-grams are the model's, and the rate starts afresh. It fails if the
    /// model was already trained on many of the documents.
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

    /// As [`update`](Self::update), with checkpoints or across several processes.
    pub fn update_in(
        &self,
        model: &WordVectors,
        corpus: &Corpus,
        filters: &VocabularyOptions,
        run: &Run,
    ) -> Result<WordVectors> {
        model.check_updatable()?;
        let vocabulary = model.vocabulary();
        model
            .record
            .check_update(vocabulary, corpus, run.observer)?;
        let added = TrainingRecord::of(&vocabulary.known_words(corpus)?, Hashing::AllWords)?;
        let record = model.record.followed_by(added, run.observer)?;
        let mut updated = self.train_further(model, corpus, filters, run)?;
        updated.record = record;
        Ok(updated)
    }

    /// An update on any documents, which keeps no record of them.
    pub(crate) fn train_further(
        &self,
        model: &WordVectors,
        corpus: &Corpus,
        filters: &VocabularyOptions,
        run: &Run,
    ) -> Result<WordVectors> {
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
        check_size(rows.len(), self.dimensions)?;
        let footprint = Footprint {
            params: self,
            settings: &settings,
            rows: &rows,
            members: run.communicator.size() as u64,
            may_use_cpu: matches!(run.engine, Engine::Auto(_) | Engine::Cpu(_)),
        };
        let resources = footprint.resources(corpus, &vocabulary);
        let _memory = run.reserve(&resources, footprint.min_file_bytes(vocabulary.len()))?;
        let (mut checkpointer, saved) = Checkpointer::open::<Progress>(run, || {
            self.identity(corpus, &vocabulary, &settings, earlier)
        })?;
        let (fates, windows, tokens) = fates_of(corpus, &vocabulary, settings.sample)?;

        let start = Start::new(&vocabulary, &rows, earlier, self.seed)?;
        let cells = rows.len() * self.dimensions;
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
            windows: windows * f64::from(settings.epochs) / run.communicator.size() as f64,
            batch_size: self.batch_size,
            resumed_runs: saved.as_ref().map(|saved| saved.state.runs),
            write_first_row: &|row, values| match &table {
                Some(table) => {
                    values.copy_from_slice(&table[row * self.dimensions..][..self.dimensions])
                }
                None => start.write_row(row, values),
            },
            remainders: remainders.as_deref().unwrap_or_default(),
        };
        let (mut trainer, engine) = run.engine.start_chosen(&&setup, run.observer)?;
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
            engine,
        };
        let epochs = epochs.train(&mut *trainer, progress, &mut checkpointer)?;
        // From here on, a request to stop ends the process at once.
        drop(checkpointer);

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
            min_shared_count: before
                .is_none()
                .then(|| vocabulary.min_shared_count(corpus))
                .transpose()?,
        };
        let documents = training.documents;
        let parts = Parts {
            vocabulary,
            dimensions: self.dimensions,
            ngrams: self.ngrams.map(|ngrams| (ngrams, rows.buckets)),
            table,
            training: Some(training),
        };
        let weighting = self.weighting.or(earlier.map(WordVectors::weighting));
        parts
            .assemble(self.precision)?
            .with_weighting(weighting.unwrap_or_default())
            .with_common_direction(documents)
    }
}

fn check_size(rows: usize, dimensions: usize) -> Result<()> {
    let cells = rows as u128 * dimensions as u128;
    if cells > MAX_CELLS || rows >= 1 << 31 {
        let gigabytes = cells as f64 * 4e-9;
        return Err(Error::limit(format!(
            "{rows} vectors x {dimensions} dimensions is {cells} values ({gigabytes:.1} GB), and training \
             takes at most {MAX_CELLS}\n  Lower {} or {}, or raise {}.",
            field("dimensions"),
            field("buckets"),
            field("min_count")
        )));
    }
    Ok(())
}
