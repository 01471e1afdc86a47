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
    }
}

/// Adds the prior's own statistics of some documents, after their E-step.
pub(super) fn add_statistics(
    prior: PriorKind,
    documents: CountRows,
    launcher: &mut Launcher,
) -> Result<()> {
    match prior {
        PriorKind::Dirichlet => launcher.sum_evidence(documents),
        PriorKind::Tempered => Ok(()),
    }
}

/// `lengths` has each length of a document, and the number that have it.
pub(super) fn evidence(prior: DocumentPrior, totals: &Totals, lengths: &[[f64; 2]]) -> Evidence {
    match prior {
        DocumentPrior::Dirichlet(alpha) => Evidence {
            of_counts: totals.rises(alpha.iter().copied()),
            of_totals: Evidence::of_lengths(lengths, alpha),
        },
        DocumentPrior::Tempered(_) => Evidence::default(),
    }
}
