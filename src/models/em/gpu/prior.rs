//! A GPU's side of the documents' prior: its parameters and its statistics.

use super::launcher::{CountRows, Launcher};
use super::statistics::Totals;
use crate::Result;
use crate::models::em::{DocumentPrior, Evidence, PriorKind};

/// What the shader of the prior finds in its `prior`.
pub(super) fn parameters(prior: DocumentPrior) -> Vec<f32> {
    match prior {
        DocumentPrior::Dirichlet(alpha) => alpha.iter().map(|&alpha| alpha as f32).collect(),
        DocumentPrior::Tempered(power) => vec![power as f32],
        DocumentPrior::LogisticNormal(prior) => {
            let terms = prior.coefficients.nrows() as f64;
            let values = std::iter::once(&terms)
                .chain(&prior.stiffness)
                .chain(&prior.precision.matrix)
                .chain(&prior.coefficients);
            values.map(|&value| value as f32).collect()
        }
    }
}

/// How many [`parameters`] a logistic-normal prior has.
pub(super) fn normal_len(topics: usize, terms: usize) -> usize {
    1 + topics * (1 + topics + terms)
}

/// Adds the prior's own statistics of some documents, after their E-step.
pub(super) fn add_statistics(
    prior: PriorKind,
    documents: CountRows,
    launcher: &mut Launcher,
) -> Result<()> {
    match prior {
        PriorKind::Dirichlet => launcher.sum_evidence(documents),
        PriorKind::Tempered | PriorKind::LogisticNormal => Ok(()),
    }
}

/// `lengths` has each length of a document, and the number that have it.
pub(super) fn evidence(prior: DocumentPrior, totals: &Totals, lengths: &[[f64; 2]]) -> Evidence {
    match prior {
        DocumentPrior::Dirichlet(alpha) => Evidence {
            of_counts: totals.rises(alpha.iter().copied()),
            of_totals: Evidence::of_lengths(lengths, alpha),
        },
        DocumentPrior::Tempered(_) | DocumentPrior::LogisticNormal(_) => Evidence::default(),
    }
}
