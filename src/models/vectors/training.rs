//! The record of how word vectors were trained. It holds no time, path or device.

use serde::{Deserialize, Serialize};

/// The prediction by which word vectors are learned.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// Predict each word from the mean of those around it
    Cbow,
    /// Predict each word from each of those around it
    #[cfg_attr(feature = "cli", value(alias = "skip-gram"))]
    #[serde(alias = "skip-gram")]
    Skipgram,
}

/// The settings of one run of training, with the defaults of
/// [`Word2VecParams`](crate::models::word2vec::Word2VecParams) filled in.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// Whether it was CBOW or skip-gram.
    pub method: Method,
    /// The number of passes over the corpus.
    pub epochs: u32,
    /// The most tokens on each side of a centre.
    pub window: usize,
    /// The noise words that were drawn for each prediction.
    pub negatives: usize,
    /// Words with more than this part of the tokens were subsampled. 0 kept every token.
    pub sample: f64,
    /// The learning rate at the start.
    pub learning_rate: f64,
}

impl Settings {
    /// The most that a window costs on average while every output is zero.
    pub(crate) fn untrained_loss(&self) -> f64 {
        let sources = if self.is_cbow() { 1 } else { self.window + 1 };
        (sources * (1 + self.negatives)) as f64 * std::f64::consts::LN_2
    }

    #[inline(always)]
    pub(crate) fn is_cbow(&self) -> bool {
        self.method == Method::Cbow
    }
}

/// How word vectors came about, over their first training and any updates.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Training {
    /// The settings of the last run.
    pub settings: Settings,
    /// The windows in a step of the last run.
    pub batch_size: usize,
    /// The seed of the last run.
    pub seed: u64,
    /// The documents of all runs together. A fastText file does not record them.
    pub documents: u64,
    /// Every epoch of all runs, in order. A fastText file does not record them.
    pub epochs: Vec<EpochRecord>,
    /// A word in this many documents is in several texts, and not only in the copies or pieces of one.
    /// None after an update, whose documents may repeat earlier ones.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min_shared_count: Option<u64>,
}

/// What one pass over the corpus did.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct EpochRecord {
    /// How many tokens were the centre of a window, after subsampling.
    pub tokens: u64,
    /// The mean loss of those windows.
    pub loss: f64,
}
