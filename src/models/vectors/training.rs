//! The record of how word vectors were trained. It holds no time, path or device.

use serde::{Deserialize, Serialize};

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

/// As [`Word2VecParams`](crate::models::word2vec::Word2VecParams) describes them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub method: Method,
    pub epochs: u32,
    pub window: usize,
    pub negatives: usize,
    pub sample: f64,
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

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Training {
    /// Those of the last run, like the batch size and the seed.
    pub settings: Settings,
    /// The windows in a step.
    pub batch_size: usize,
    pub seed: u64,
    /// Of all runs, like the epochs. A fastText file records neither.
    pub documents: u64,
    pub epochs: Vec<EpochRecord>,
    /// A word in this many documents is in several texts, and not only in the copies or pieces of one.
    /// None after an update, whose documents may repeat earlier ones.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min_shared_count: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct EpochRecord {
    /// Those that were the centre of a window, after subsampling.
    pub tokens: u64,
    /// For each of those.
    pub loss: f64,
}
