//! The options of each kind of topic model, which `train` and `select` share.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::input::SideTable;
use crate::models::lda::{Alpha, LdaParams, Method, OnlineParams};
use crate::models::plsi::PlsiParams;
use crate::models::topic::{SeedTopic, TopicModel};
use crate::train::{ResourceEstimate, Run};
use crate::{Corpus, Error, Observer, Result, Silent, Vocabulary};

use super::reading::Reading;

#[derive(clap::Args)]
pub struct LdaOptions {
    /// How to train [default: gibbs]
    #[arg(long)]
    pub method: Option<Method>,
    /// Make exactly this many passes over the documents [default: until the fit levels off; online, 1 to 20 by size]
    #[arg(long, visible_alias = "passes", value_name = "N")]
    iterations: Option<u32>,
    /// The document prior for EACH topic, as in gensim
    #[arg(long, value_name = "X", conflicts_with = "alpha_sum")]
    #[arg(allow_negative_numbers = true)]
    alpha: Option<f64>,
    /// The document prior SUMMED over topics, as in MALLET [default: 5]
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    alpha_sum: Option<f64>,
    /// The topic prior for each word [default: 0.01]
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    beta: Option<f64>,
    /// Keep alpha and beta as given, instead of learning them from there
    #[arg(long)]
    fixed_priors: bool,
    /// Steer the first topics, and name them: a line for each, such as `space: nasa orbit launch`
    #[arg(long, value_name = "FILE")]
    seed_words: Option<PathBuf>,
    /// Multiply the seed words' pull by this
    #[arg(
        long,
        value_name = "X",
        default_value_t = 1.0,
        requires = "seed_words",
        allow_negative_numbers = true
    )]
    seed_weight: f64,
    /// A pipe can be read only once.
    #[arg(skip)]
    seed_table: OnceLock<SideTable>,
    /// Online: documents in a batch [default: 2048]
    #[arg(long, value_name = "N")]
    batch_size: Option<usize>,
    /// Online: how fast the rate of learning falls, from 0.5 to 1 [default: 0.7]
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    decay: Option<f64>,
    /// Leave documents with fewer words, after filtering, out of training [default: 1]
    #[arg(long, value_name = "N")]
    min_tokens: Option<usize>,
}

impl LdaOptions {
    /// It must come before the settings are asked for.
    pub fn read_seeds(&self, reading: &Reading) -> Result<()> {
        if let (Some(path), None) = (&self.seed_words, self.seed_table.get()) {
            let table = reading.side_table(path)?;
            self.seed_table.get_or_init(|| table);
        }
        Ok(())
    }

    fn seed_topics(&self, observer: &dyn Observer) -> Result<Vec<SeedTopic>> {
        let table = self.seed_table.get();
        table.map_or(Ok(Vec::new()), |table| table.seed_topics(observer))
    }

    pub fn params(&self, topics: Option<usize>, seed: u64) -> Result<LdaParams> {
        self.params_over(LdaParams {
            topics,
            seed,
            ..Default::default()
        })
    }

    /// What the options leave unset comes from `defaults`.
    pub fn params_over(&self, defaults: LdaParams) -> Result<LdaParams> {
        let method = self.method.unwrap_or(defaults.method);
        if method != Method::Online && (self.batch_size.is_some() || self.decay.is_some()) {
            let problem = "--batch-size and --decay go with --method online";
            return Err(Error::setting(problem));
        }
        let alpha = self
            .alpha
            .map(Alpha::EachTopic)
            .or(self.alpha_sum.map(Alpha::Sum));
        let params = LdaParams {
            seed_topics: self.seed_topics(&Silent)?,
            seed_weight: self.seed_weight,
            method,
            iterations: self.iterations,
            alpha: alpha.unwrap_or(defaults.alpha),
            beta: self.beta.unwrap_or(defaults.beta),
            learn_priors: !self.fixed_priors,
            min_tokens: self.min_tokens.unwrap_or(defaults.min_tokens),
            online: OnlineParams {
                batch_size: self.batch_size.unwrap_or(defaults.online.batch_size),
                decay: self.decay.unwrap_or(defaults.online.decay),
            },
            ..defaults
        };
        params.check().map(|()| params)
    }
}

#[derive(clap::Args)]
pub struct PlsiOptions {
    /// Run exactly this many iterations [default: until the likelihood levels off, at most 500]
    #[arg(long, value_name = "N")]
    iterations: Option<u32>,
    /// The power in the E-step: 1 is plain EM, and 0.8 to 0.9 overfits less
    #[arg(long, value_name = "X", default_value_t = 1.0)]
    #[arg(allow_negative_numbers = true)]
    tempering: f64,
    /// Leave documents with fewer words, after filtering, out of training
    #[arg(long, value_name = "N", default_value_t = 1)]
    min_tokens: usize,
}

/// The options of one kind.
#[derive(Clone, Copy)]
pub enum Trainer<'a> {
    Lda(&'a LdaOptions),
    Plsi(&'a PlsiOptions),
}

impl<'a> Trainer<'a> {
    pub fn files(self) -> Option<&'a Path> {
        match self {
            Self::Lda(options) => options.seed_words.as_deref(),
            Self::Plsi(_) => None,
        }
    }

    /// Finds what is wrong with the settings before any document is read.
    pub fn check(self, topics: Option<usize>, reading: &Reading) -> Result<()> {
        match self {
            Self::Lda(options) => {
                options.read_seeds(reading)?;
                options.params(topics, 0).map(drop)
            }
            Self::Plsi(options) => plsi_params(options, topics, 0).check(),
        }
    }

    /// Reports how the seed words were understood.
    pub fn describe_seeds(self, observer: &dyn Observer) -> Result<()> {
        match self {
            Self::Lda(options) => options.seed_topics(observer).map(drop),
            Self::Plsi(_) => Ok(()),
        }
    }

    pub fn min_tokens(self) -> usize {
        match self {
            Self::Lda(options) => options
                .min_tokens
                .unwrap_or(LdaParams::default().min_tokens),
            Self::Plsi(options) => options.min_tokens,
        }
    }

    pub fn fit(
        self,
        (topics, seed): (Option<usize>, u64),
        corpus: &Corpus,
        vocabulary: &Vocabulary,
        run: &Run,
    ) -> Result<TopicModel> {
        match self {
            Self::Lda(options) => options
                .params(topics, seed)?
                .fit_in(corpus, vocabulary, run),
            Self::Plsi(options) => {
                plsi_params(options, topics, seed).fit_in(corpus, vocabulary, run)
            }
        }
    }

    /// The number of topics that the corpus gets, and what training takes.
    pub fn plan(
        self,
        topics: Option<usize>,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
    ) -> Result<(Option<usize>, ResourceEstimate)> {
        match self {
            Self::Lda(options) => options
                .params(topics, 0)?
                .plan(corpus, vocabulary)
                .map(|(params, needs)| (params.topics, needs)),
            Self::Plsi(options) => plsi_params(options, topics, 0)
                .plan(corpus, vocabulary)
                .map(|(params, needs)| (params.topics, needs)),
        }
    }
}

fn plsi_params(options: &PlsiOptions, topics: Option<usize>, seed: u64) -> PlsiParams {
    PlsiParams {
        topics,
        iterations: options.iterations,
        tempering: options.tempering,
        min_tokens: options.min_tokens,
        seed,
    }
}
