//! A relevance filter's threshold, with the reasons why its recall may not hold.

use super::Threshold;

/// A relevance filter's threshold, and whether its recall can be relied on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Calibration {
    /// The threshold that the filter uses. Its recall holds only where there is no `doubt`.
    pub threshold: Threshold,
    /// Whether the threshold comes from refitted models.
    pub is_refitted: bool,
    /// Why the recall may not hold, if there is a reason.
    pub doubt: Option<Doubt>,
}

impl Calibration {
    /// The threshold, if its expected recall and its interval hold.
    pub fn promise(&self) -> Option<&Threshold> {
        self.doubt.is_none().then_some(&self.threshold)
    }
}

/// Why no recall can be promised.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Doubt {
    /// It is not known whether the model was trained on the reference.
    #[error(
        "whether the model was trained on the reference could not be checked\n  \
         Train one on the reference and the documents together, or give a larger reference."
    )]
    Unchecked,
    /// The model was trained on more of the reference than of the documents, or the reverse.
    #[error(
        "the model was trained on more of one set than of the other\n  \
         Train one on the reference and the documents together."
    )]
    Mixed,
    /// The model needs a refit, and its whole training corpus is not among the inputs.
    #[error(
        "the model was trained on only one of the two sets, and its whole training corpus is not here to refit it\n  \
         Pick the reference from that corpus, or train a model on the reference and the documents together."
    )]
    NoTrainingText,
    /// The model needs a refit, and would take too long to train again.
    #[error(
        "the model was trained on only one of the two sets, and is too large to train again\n  \
         Train one on the reference and the documents together."
    )]
    TooLarge,
    /// The model needs a refit, and its training could not be repeated.
    #[error(
        "the model was trained on only one of the two sets, and could not be trained again in the same way\n  \
         Train one on the reference and the documents together."
    )]
    NotRepeatable,
    /// The model was refitted, but its kind or size puts each refit's scores on another scale.
    #[error(
        "the model was trained on only one of the two sets, and is word vectors or has many topics for its documents, so each refit scores differently\n  \
         Train one on the reference and the documents together."
    )]
    Unsteady,
    /// The model needs to be trained again, which would lose its merges and drops.
    #[error(
        "the model was trained on only one of the two sets, and its topics were edited, so it cannot be trained again\n  \
         Train one on the reference and the documents together, and edit that."
    )]
    Edited,
    /// A dynamic model does not read the two sets' times alike.
    #[error(
        "the model's topics change over time, and the two sets are not dated alike\n  \
         Give the reference and the documents their times in the model's own column, written as in training."
    )]
    Undated,
}
