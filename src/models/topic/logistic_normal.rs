//! The prior on a document's topics in a correlated or structural model.

use ndarray::Array2;

use crate::corpus::Design;

/// A document's shares are softmax(eta), where eta is Normal(x `coefficients`, `covariance`) and x is
/// its row of the design. Eta has an entry for each topic and is centred, so no topic is a reference.
#[derive(Debug, Clone, PartialEq)]
pub struct LogisticNormal {
    /// Topics x topics: how centred eta varies about its mean.
    pub covariance: Array2<f64>,
    /// Terms x topics, on the unstandardised design. Without a design it has one row, the mean.
    pub coefficients: Array2<f64>,
    /// Topics x topics: the mean over the training documents of the posterior covariance of eta.
    pub posterior_covariance: Array2<f64>,
    /// The prevalence formula with its levels and knots, if there is one.
    pub design: Option<Design>,
}
