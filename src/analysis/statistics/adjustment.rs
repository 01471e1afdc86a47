//! Adjusting p-values for the number of tests.

use serde::{Deserialize, Serialize};

/// How p-values are adjusted for the number of tests.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Adjustment {
    /// Holm's method, which bounds the chance of any false finding
    #[default]
    Holm,
    /// Benjamini and Hochberg's, which bounds the expected part of the findings that are false
    Fdr,
}

impl Adjustment {
    /// As R's `p.adjust`. A test with no p-value does not count.
    pub(crate) fn apply(self, p: &[Option<f64>]) -> Vec<Option<f64>> {
        let mut tests =
            Vec::from_iter(p.iter().enumerate().filter_map(|(at, p)| Some((at, (*p)?))));
        tests.sort_by(|a, b| a.1.total_cmp(&b.1));
        let count = tests.len();
        let mut adjusted = vec![None; p.len()];
        match self {
            Self::Holm => {
                let mut highest = 0.0;
                for (rank, (at, p)) in tests.into_iter().enumerate() {
                    highest = (p * (count - rank) as f64).clamp(highest, 1.0);
                    adjusted[at] = Some(highest);
                }
            }
            Self::Fdr => {
                let mut lowest = 1.0;
                for (rank, (at, p)) in tests.into_iter().enumerate().rev() {
                    lowest = (p * count as f64 / (rank + 1) as f64).min(lowest);
                    adjusted[at] = Some(lowest);
                }
            }
        }
        adjusted
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Holm => "Holm's method",
            Self::Fdr => "Benjamini and Hochberg's method",
        }
    }
}
