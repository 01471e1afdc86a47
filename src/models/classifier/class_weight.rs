//! How much each class's documents count in training.

use serde::{Deserialize, Serialize};

/// A way to weigh classes. With none, every document counts the same.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum ClassWeight {
    /// Every class counts the same, however few documents it has
    Balanced,
}

/// For each class, how much one of its `members` counts. The mean over the documents is 1.
pub(super) fn class_weights(scheme: Option<ClassWeight>, members: &[Vec<usize>]) -> Vec<f64> {
    let documents: usize = members.iter().map(Vec::len).sum();
    let weight = |own: &Vec<usize>| match scheme {
        None => 1.0,
        Some(ClassWeight::Balanced) => documents as f64 / (members.len() * own.len()) as f64,
    };
    members.iter().map(weight).collect()
}
