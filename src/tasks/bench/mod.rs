//! Timing the engines side by side, on a generated corpus or on the user's.

mod results;

use serde::{Deserialize, Serialize};

pub use results::{Round, Timed};

use super::devices::side_by_side;
use super::options::{Filtering, PlotFile, Reading, within};
use super::wording::{corpus_size, counted};
use super::{Context, Documents, Outcome, Output, Task};
use crate::compute::gpu::GpuOptions;
use crate::corpus::VocabularyOptions;
use crate::diagnostics::{
    Planted, Timing, bench_em, bench_gibbs, bench_kmeans, bench_pairs, bench_products,
    bench_transform, bench_vectors,
};
use crate::message::field;
use crate::models::lda::LdaParams;
use crate::models::word2vec::Word2VecParams;
use crate::{Corpus, Engine, Error, Observer, Result, Vocabulary};

/// The work of comparing grows with the square of the rows.
const MAX_DEFAULT_ROWS: usize = 100_000;

/// Times the CPU and every real GPU, or the CPU and the context's device. There is a row for each
/// kernel, size and engine.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Bench {
    /// The kernels to time. With none, it is all of them.
    pub kernels: Vec<Kernels>,
    /// The numbers of topics to time.
    pub topics: Vec<usize>,
    /// The length of the word vectors, of LSA's, and of the rows that are compared or clustered.
    pub dimensions: usize,
    /// Sweeps to time, from random topics. EM takes a step for every ten.
    pub iterations: u32,
    /// How many documents to generate, of 200 tokens on average.
    pub documents: usize,
    /// How many generated rows to compare with as many, and to cluster. When unset, one for each document, up to 100,000.
    pub rows: Option<usize>,
    /// The numbers of windows in a step to time word vectors with. With none, each engine's own.
    pub batch_size: Vec<usize>,
    /// Each GPU is also timed with these numbers of lanes to a document.
    pub lanes: Vec<u32>,
    /// Each GPU is also timed with these numbers of subgroups in a workgroup.
    pub subgroups: Vec<u32>,
    /// Each GPU is also timed with this much arithmetic in a dispatch.
    pub dispatch_operations: Vec<u64>,
    /// Draws each kernel's rate on each engine.
    pub plot: PlotFile,
    /// How the user's documents are read.
    #[serde(flatten)]
    pub reading: Reading,
    /// Which words are kept.
    #[serde(flatten)]
    pub filtering: Filtering,
}

impl Default for Bench {
    fn default() -> Self {
        Self {
            kernels: Vec::new(),
            topics: vec![100, 1000],
            dimensions: 100,
            iterations: 30,
            documents: 20_000,
            rows: None,
            batch_size: Vec::new(),
            lanes: Vec::new(),
            subgroups: Vec::new(),
            dispatch_operations: Vec::new(),
            plot: PlotFile::default(),
            reading: Reading::default(),
            filtering: Filtering::default(),
        }
    }
}

/// A group of kernels that [`Bench`] times.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Kernels {
    /// Gibbs sampling for LDA
    Gibbs,
    /// Variational LDA, pLSI, the Laplace EM of CTM and STM, and DTM
    Em,
    /// The topic shares of new documents
    Transform,
    /// CBOW and skip-gram
    Vectors,
    /// The sparse products of LSA
    Lsa,
    /// The top 10 by each metric
    Pairs,
    /// k-means with 100 clusters, on dense rows and on sparse ones
    Kmeans,
}

/// The settings of each round of training, which are checked before any work starts.
struct Plan {
    topics: Vec<LdaParams>,
    vectors: Vec<Word2VecParams>,
}

impl Bench {
    /// Times the kernels on `documents`, or without any on generated ones, and returns every
    /// timing.
    pub fn run(&self, documents: Option<&Documents>, context: &Context) -> Result<Outcome<Timed>> {
        context.run(|task| {
            self.check(documents.is_some())?;
            let plan = self.plan(task.options.seed)?;
            let mut inputs = Vec::from_iter(self.filtering.files());
            inputs.extend(
                documents
                    .iter()
                    .flat_map(|documents| self.reading.files(documents)),
            );
            let output = Output::for_rows(task, &inputs)?;
            self.plot.check(&inputs, None, task)?;
            let engines = side_by_side(&self.tunings(), task)?;

            let mut rounds = Vec::new();
            let mut document_count = self.documents;
            if documents.is_some() || self.needs_corpus() {
                let (corpus, filters) = self.corpus(documents, task)?;
                document_count = corpus.document_count();
                rounds = self.time_training(&plan, &corpus, &filters, &engines, task)?;
            }
            let rows = self.rows.unwrap_or(document_count.min(MAX_DEFAULT_ROWS));
            if self.wants(Kernels::Pairs) {
                rounds.push(self.time_pairs(rows, &engines, task)?);
            }
            if self.wants(Kernels::Kmeans) {
                task.say("timing", format!("k-means on {rows} generated rows"));
                let timings = bench_kmeans(rows, self.dimensions, &engines, task)?;
                rounds.push(self.round_of_dimensions(timings));
            }
            let timed = Timed {
                engines: engines.iter().map(Engine::to_string).collect(),
                rounds,
            };
            let drawn = self.plot.draw(task, || Ok(timed.figure()));
            timed.write(&output)?;
            drawn.map(|()| timed)
        })
    }

    fn check(&self, has_documents: bool) -> Result<()> {
        within("documents", self.documents, 1..=10_000_000)?;
        within("rows", self.rows, 1..=1_000_000)?;
        if has_documents && self.documents != Self::default().documents {
            return Err(Error::setting(format!(
                "{} says how many documents to generate, so it cannot be used with your own",
                field("documents")
            )));
        }
        Ok(())
    }

    fn wants(&self, kernels: Kernels) -> bool {
        self.kernels.is_empty() || self.kernels.contains(&kernels)
    }

    fn needs_corpus(&self) -> bool {
        let has_own_rows = |kernels| matches!(kernels, &Kernels::Pairs | &Kernels::Kmeans);
        self.kernels.is_empty() || !self.kernels.iter().all(has_own_rows)
    }

    fn plan(&self, seed: u64) -> Result<Plan> {
        let topics = Vec::from_iter(self.topics.iter().map(|&topics| LdaParams {
            topics: Some(topics),
            iterations: Some(self.iterations),
            learn_priors: false,
            seed,
            ..Default::default()
        }));
        let own_size = self.batch_size.is_empty().then_some(None);
        let batch_sizes = self.batch_size.iter().copied().map(Some).chain(own_size);
        let vectors = Vec::from_iter(batch_sizes.map(|batch_size| Word2VecParams {
            dimensions: self.dimensions,
            batch_size,
            seed,
            ..Default::default()
        }));
        topics.iter().try_for_each(|params| params.check())?;
        vectors.iter().try_for_each(|params| params.check())?;
        Ok(Plan { topics, vectors })
    }

    /// Each tuning changes one constant from its default.
    fn tunings(&self) -> Vec<GpuOptions> {
        let usual = GpuOptions::default();
        let lanes = self.lanes.iter().map(|&lanes| GpuOptions {
            lanes: Some(lanes),
            ..usual
        });
        let subgroups = self.subgroups.iter().map(|&groups| GpuOptions {
            lane_groups: Some(groups),
            ..usual
        });
        let dispatches = self
            .dispatch_operations
            .iter()
            .map(|&operations| GpuOptions {
                dispatch_operations: Some(operations),
                ..usual
            });
        lanes.chain(subgroups).chain(dispatches).collect()
    }

    /// The corpus and its filters. A generated one keeps every word.
    fn corpus(
        &self,
        documents: Option<&Documents>,
        task: &Task,
    ) -> Result<(Corpus, VocabularyOptions)> {
        let mut filters = self.filtering.options(&self.reading, task)?;
        filters.keep_all |= documents.is_none();
        let planted = Planted {
            documents: self.documents,
            mean_tokens: 200,
            topics: 100,
            words: 30_000,
            seed: task.options.seed,
        };
        let corpus = match documents {
            Some(documents) => self.reading.load(documents, task)?,
            None => planted.large_corpus(),
        };
        task.end_progress();
        task.say("corpus", corpus_size(&corpus));
        Ok((corpus, filters))
    }

    fn time_training(
        &self,
        plan: &Plan,
        corpus: &Corpus,
        filters: &VocabularyOptions,
        engines: &[Engine],
        task: &Task,
    ) -> Result<Vec<Round>> {
        let mut rounds = Vec::new();
        let vocabulary = Vocabulary::build(corpus, filters)?;
        for params in &plan.topics {
            rounds.push(self.time_topics(params, corpus, &vocabulary, engines, task)?);
        }
        if self.wants(Kernels::Vectors) && corpus.has_word_order() {
            let vocabulary = Vocabulary::build(corpus, &Word2VecParams::filters(filters, corpus))?;
            for params in &plan.vectors {
                let dimensions = counted(self.dimensions, "dimension");
                task.say("timing", format!("{dimensions}, 1 epoch"));
                let timings = bench_vectors(corpus, &vocabulary, params, engines, task)?;
                rounds.push(Round {
                    batch_size: params.batch_size,
                    ..self.round_of_dimensions(timings)
                });
            }
        }
        if self.wants(Kernels::Lsa) {
            let timings = bench_products(corpus, &vocabulary, self.dimensions, engines, task)?;
            rounds.push(self.round_of_dimensions(timings));
        }
        Ok(rounds)
    }

    fn time_topics(
        &self,
        params: &LdaParams,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
        engines: &[Engine],
        task: &Task,
    ) -> Result<Round> {
        type Timer =
            fn(&Corpus, &Vocabulary, &LdaParams, &[Engine], &dyn Observer) -> Result<Vec<Timing>>;
        let mut timers: Vec<(Kernels, Timer)> = vec![
            (Kernels::Gibbs, bench_gibbs),
            (Kernels::Em, bench_em),
            (Kernels::Transform, bench_transform),
        ];
        timers.retain(|&(kernels, _)| self.wants(kernels));
        if let Some(topics) = params.topics.filter(|_| !timers.is_empty()) {
            let topics = counted(topics, "topic");
            let sweeps = counted(self.iterations, "sweep");
            task.say("timing", format!("{topics}, {sweeps}"));
        }
        let mut timings = Vec::new();
        for (_, timer) in timers {
            timings.extend(timer(corpus, vocabulary, params, engines, task)?);
        }
        Ok(Round {
            topics: params.topics,
            timings,
            ..Default::default()
        })
    }

    fn time_pairs(&self, rows: usize, engines: &[Engine], task: &Task) -> Result<Round> {
        task.say(
            "timing",
            format!("the top 10 of {rows} x {rows} generated rows"),
        );
        let timings = bench_pairs(rows, self.dimensions, engines, task)?;
        Ok(self.round_of_dimensions(timings))
    }

    fn round_of_dimensions(&self, timings: Vec<Timing>) -> Round {
        Round {
            dimensions: Some(self.dimensions),
            timings,
            ..Default::default()
        }
    }
}
