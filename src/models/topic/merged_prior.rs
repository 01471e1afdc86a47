//! The logistic-normal prior of an edited model.
//!
//! Without some of its topics a logistic-normal distribution is still one, so dropping is exact. But a merged
//! topic's eta is ln sum exp(its parts' eta), which is not normal. It is replaced by the normal variable with
//! the same mean, variance and covariances. By Stein's lemma that is a weighted sum of the parts' eta, with
//! their mean shares of the merged topic for weights, plus a constant and independent noise.

use faer::{Mat, Side};
use ndarray::{Array1, Array2, Axis, concatenate};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use super::{LogisticNormal, Regrouping};

/// The moments come from this many draws and their mirror images, which are the same every time.
const DRAWS: usize = 2048;
/// Centred eta has a singular covariance, whose diagonal this raises in proportion.
const RIDGE: f64 = 1e-9;

/// An edited model's eta as a linear function of the trained model's.
pub(crate) struct PriorMap {
    /// New topics x trained topics.
    weights: Array2<f64>,
    offsets: Array1<f64>,
    /// The variance of each new topic's eta that the weights leave out.
    noise: Array1<f64>,
}

impl PriorMap {
    /// `average` is the prior of a document whose columns are not known.
    pub fn new(average: &LogisticNormal, regrouping: &Regrouping) -> Self {
        let topics = regrouping.parts().len();
        let mut map = Self {
            weights: Array2::zeros((topics, average.covariance.nrows())),
            offsets: Array1::zeros(topics),
            noise: Array1::zeros(topics),
        };
        for (topic, parts) in regrouping.parts().iter().enumerate() {
            match parts[..] {
                [only] => map.weights[[topic, only]] = 1.0,
                _ => map.fit(topic, parts, average),
            }
        }
        map
    }

    fn fit(&mut self, topic: usize, parts: &[usize], average: &LogisticNormal) {
        let draws = draws(average, parts);
        let mut weights = Array1::<f64>::zeros(parts.len());
        let merged = Array1::from_iter(draws.rows().into_iter().map(|eta| {
            let highest = eta.iter().copied().fold(f64::MIN, f64::max);
            let sizes = eta.mapv(|value| libm::exp(value - highest));
            let sum = sizes.sum();
            weights.scaled_add((sum * draws.nrows() as f64).recip(), &sizes);
            highest + libm::log(sum)
        }));
        let residuals = merged - draws.dot(&weights);
        self.offsets[topic] = residuals.sum() / residuals.len() as f64;
        self.noise[topic] = residuals.var(0.0);
        for (&part, weight) in parts.iter().zip(weights) {
            self.weights[[topic, part]] = weight;
        }
    }

    /// The prior of the edited model, centred again.
    pub fn apply(&self, prior: &LogisticNormal) -> LogisticNormal {
        let topics = self.offsets.len();
        let centring = Array2::<f64>::eye(topics) - (topics as f64).recip();
        let weights = centring.dot(&self.weights);
        let mapped = |covariance: &Array2<f64>| weights.dot(covariance).dot(&weights.t());
        let mut coefficients = prior.coefficients.dot(&weights.t());
        let mut intercept = coefficients.row_mut(0);
        intercept += &centring.dot(&self.offsets);
        LogisticNormal {
            covariance: mapped(&prior.covariance) + (&centring * &self.noise).dot(&centring),
            coefficients,
            posterior_covariance: mapped(&prior.posterior_covariance),
            design: prior.design.clone(),
        }
    }
}

/// Draws x `parts`: their eta under the prior.
fn draws(prior: &LogisticNormal, parts: &[usize]) -> Array2<f64> {
    let size = parts.len();
    let covariance = Mat::from_fn(size, size, |row, column| {
        let ridge = if row == column { RIDGE } else { 0.0 };
        prior.covariance[[parts[row], parts[column]]] * (1.0 + ridge)
    });
    // Only a damaged file has a covariance without a factor. Its topics are taken as independent.
    let factor = covariance.llt(Side::Lower).ok();
    let root = Array2::from_shape_fn((size, size), |(axis, part)| match &factor {
        Some(factor) if axis <= part => factor.L()[(part, axis)],
        None if axis == part => covariance[(part, part)].sqrt(),
        _ => 0.0,
    });
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let noise =
        Array2::<f64>::from_shape_simple_fn((DRAWS, size), || random.sample(StandardNormal));
    let deviations = noise.dot(&root);
    let mirrored = -&deviations;
    let both = concatenate(Axis(0), &[deviations.view(), mirrored.view()]);
    let mean = prior.coefficients.row(0).select(Axis(0), parts);
    both.expect("the halves have one shape") + &mean
}
