//! The measures of likeness, and which way each one points.

use std::fmt;

/// A measure of how alike two vectors are, which is a similarity or a distance.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Metric {
    /// A similarity from -1 to 1
    Cosine,
    /// The cosine, with credit for words that are alike
    SoftCosine,
    /// A distance between distributions: the root of the divergence, with natural logarithms
    #[cfg_attr(feature = "cli", value(alias = "js"))]
    #[serde(alias = "js")]
    JensenShannon,
    /// A distance between distributions, from 0 to 1
    Hellinger,
    /// The straight-line distance
    Euclidean,
    /// The divergence of the first distribution from the second, with natural logarithms
    #[cfg_attr(feature = "cli", value(alias = "kl"))]
    #[serde(alias = "kl")]
    KullbackLeibler,
}

impl Metric {
    /// Whether a higher value means more alike.
    pub fn is_similarity(self) -> bool {
        matches!(self, Self::Cosine | Self::SoftCosine)
    }

    /// Whether rows are taken as distributions, and so scaled to sum to 1.
    pub(crate) fn needs_distributions(self) -> bool {
        matches!(
            self,
            Self::JensenShannon | Self::Hellinger | Self::KullbackLeibler
        )
    }

    /// A value turned so that higher is always more alike.
    pub fn score(self, value: f64) -> f64 {
        match self {
            Self::Cosine | Self::SoftCosine => value,
            Self::JensenShannon | Self::Hellinger => 1.0 - value,
            Self::Euclidean | Self::KullbackLeibler => 0.0 - value,
        }
    }

    /// What a value is, for people.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Cosine => "cosine similarity",
            Self::SoftCosine => "soft cosine similarity",
            Self::JensenShannon => {
                "Jensen-Shannon distance (the root of the divergence, natural logarithm)"
            }
            Self::Hellinger => "Hellinger distance",
            Self::Euclidean => "Euclidean distance",
            Self::KullbackLeibler => "Kullback-Leibler divergence (natural logarithm)",
        }
    }

    /// What a [`score`](Self::score) is, for people.
    pub(crate) fn meaning_of_score(self) -> String {
        match self {
            Self::Cosine | Self::SoftCosine => self.meaning().to_owned(),
            Self::JensenShannon | Self::Hellinger => format!("1 - {}", self.meaning()),
            Self::Euclidean | Self::KullbackLeibler => format!("minus the {}", self.meaning()),
        }
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        serde::Serialize::serialize(self, f)
    }
}
