//! Multinomial logistic regression with an L2 penalty, and the choice of its cost.
//!
//! The penalty decides both which class wins and how sure the model is, and no one cost is best
//! for both. So each trial cost gets its best temperature, and is then judged by its
//! cross-validated log loss, which unlike accuracy is smooth.

use serde::{Deserialize, Serialize};

use super::design::stride;
use super::linear::{Labelled, Linear};
use super::loss::Loss;
use super::primal::{Primal, Problem};
use super::progress::Progress;
use super::temperature::HeldOut;
use crate::corpus::{Folds, Groups};
use crate::similarity::MatrixSize;
use crate::{Observer, Result};

const TOLERANCE: f64 = 1e-5;
/// A trial need only rank the costs, and place the temperature.
const TRIAL_TOLERANCE: f64 = 1e-3;
const FOLDS: usize = 5;
/// No further fold is used once this many documents have been held out.
const ENOUGH_HELD_OUT: usize = 2000;
/// The first cost that is tried, for rows of unit length.
const FIRST_COST: f64 = 10.0;
/// Neighbouring trials' costs differ by this many powers of ten.
const DECADES_IN_STEP: f64 = 0.5;
/// The most steps that trials go from the first cost.
const MAX_STEPS: i32 = 8;
/// The trials that most searches take.
const EXPECTED_TRIALS: usize = 3;

/// What cross-validation chose for logistic regression.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Tuning {
    /// The weight of the log loss against the penalty.
    pub cost: f64,
    /// What the fitted weights were divided by. One under 1 makes the model surer.
    pub temperature: f64,
    /// Whether any documents could be held out. If not, both are the values that a search starts from.
    pub is_validated: bool,
}

pub(super) fn fit(data: &Labelled, cost: f64, observer: &dyn Observer) -> Result<Linear> {
    let primal = Primal::new(data, Loss::Log, 0, observer)?;
    let start = primal.zeros();
    let tuning = Tuning {
        cost,
        temperature: 1.0,
        is_validated: false,
    };
    finish(primal, data, tuning, start, observer)
}

/// What [`fit_tuned`] takes beside features of this size.
pub(super) fn bytes_to_tune(size: MatrixSize, columns: usize) -> usize {
    let fold_len = size.rows.div_ceil(FOLDS).max(1);
    let folds = ENOUGH_HELD_OUT.div_ceil(fold_len).min(FOLDS);
    // Each fold has two weights for every document, and its own documents' scores with their slopes.
    let of_folds = 2 * folds * (size.rows + fold_len * stride(columns)) * size_of::<f32>();
    let to_fit = Primal::bytes(size, columns, 2 * folds) + of_folds;
    to_fit.max(size.rows * Folds::BYTES_PER_DOCUMENT)
}

/// Chooses the cost and the temperature with each of the `groups` in one fold.
pub(super) fn fit_tuned(
    data: &Labelled,
    groups: &Groups,
    seed: u64,
    observer: &dyn Observer,
) -> Result<(Linear, Tuning)> {
    let folds = folds(data, groups, seed);
    if folds.is_empty() {
        observer.warn(
            "the probabilities may be too sure or not sure enough, since no cost could be tested\n  \
             That takes two classes that each have two different texts. The pieces of a text count as one, and so do the texts of a group.",
        )?;
    }
    let mut primal = Primal::new(data, Loss::Log, 2 * folds.len(), observer)?;
    let best = best_trial(&mut primal, &folds, observer)?;
    let start = best.weights.into_iter().next();
    let start = start.unwrap_or_else(|| primal.zeros());
    let linear = finish(primal, data, best.tuning, start, observer)?;
    Ok((linear, best.tuning))
}

/// Fits all documents, starting from `weights`.
fn finish(
    mut primal: Primal,
    data: &Labelled,
    tuning: Tuning,
    mut weights: Vec<f32>,
    observer: &dyn Observer,
) -> Result<Linear> {
    let problem = Problem {
        cost: tuning.cost,
        weights: &data.document_weights(),
        tolerance: TOLERANCE,
    };
    let progress = Progress::fitting(observer, 1);
    let has_converged =
        primal.minimise(problem, &mut weights, &|share| progress.report(0, share))?;
    for weight in &mut weights {
        *weight /= tuning.temperature as f32;
    }
    // The softmax of a score's two halves is its logistic function.
    Ok(primal
        .into_linear(weights, has_converged)
        .for_each_class(0.5))
}

/// How much each document counts on the two sides of a split.
struct Fold {
    training: Vec<f32>,
    held_out: Vec<f32>,
}

/// A class that lies in one fold is never held out, since no cost could then predict it.
///
/// There are no folds unless two classes can be held out. Judged on one class alone, the best model
/// would give that class to every document.
fn folds(data: &Labelled, groups: &Groups, seed: u64) -> Vec<Fold> {
    let fold_of = Folds::new(groups, data.labels, FOLDS, seed).of_documents;
    let mut has_class = vec![[false; FOLDS]; data.classes()];
    for (&label, &fold) in data.labels.iter().zip(&fold_of) {
        has_class[label][fold] = true;
    }
    let is_spread = |label: usize| has_class[label].iter().filter(|&&has| has).count() > 1;
    if (0..data.classes())
        .filter(|&label| is_spread(label))
        .count()
        < 2
    {
        return Vec::new();
    }
    let weights = data.document_weights();
    let mut folds = Vec::new();
    let mut held_out = 0;
    for fold in 0..FOLDS {
        let mut sides = Fold {
            training: weights.clone(),
            held_out: vec![0.0; weights.len()],
        };
        let before = held_out;
        for (document, &label) in data.labels.iter().enumerate() {
            if fold_of[document] == fold && is_spread(label) {
                sides.held_out[document] = std::mem::take(&mut sides.training[document]);
                held_out += 1;
            }
        }
        folds.extend((held_out > before).then_some(sides));
        if held_out >= ENOUGH_HELD_OUT {
            break;
        }
    }
    folds
}

/// One cost, tried on every fold.
struct Trial {
    /// How many steps its cost is from the first.
    steps: i32,
    tuning: Tuning,
    /// The held-out documents' log loss, less the logs of the priors.
    loss: f64,
    /// Each fold's weights.
    weights: Vec<Vec<f32>>,
}

/// Walks from the first cost, down or else up, while the loss falls.
///
/// A few documents say little, so the cost has a log-normal prior that is one power of ten wide.
fn best_trial(primal: &mut Primal, folds: &[Fold], observer: &dyn Observer) -> Result<Trial> {
    let first_cost = FIRST_COST / primal.design.mean_square().clamp(1e-4, 1e6);
    let first_step = (libm::log10(first_cost) / DECADES_IN_STEP).round();
    let zeros = Vec::from_iter(folds.iter().map(|_| primal.zeros()));
    let expected_fits = EXPECTED_TRIALS * folds.len();
    let progress = Progress::new(observer, "percent tuned", expected_fits);
    let mut fits = 0;
    let mut try_cost = |steps: i32, mut weights: Vec<Vec<f32>>| -> Result<Trial> {
        let decades = DECADES_IN_STEP * f64::from(steps);
        let cost = rounded(libm::exp10(DECADES_IN_STEP * first_step + decades));
        let mut held_out = HeldOut::new(primal.columns);
        for (fold, weights) in folds.iter().zip(&mut weights) {
            let problem = Problem {
                cost,
                weights: &fold.training,
                tolerance: TRIAL_TOLERANCE,
            };
            let fit = fits.min(expected_fits - 1);
            primal.minimise(problem, weights, &|share| progress.report(fit, share))?;
            primal.add_held_out(weights, &fold.held_out, &mut held_out);
            fits += 1;
        }
        let calibration = held_out.calibrate()?;
        Ok(Trial {
            steps,
            tuning: Tuning {
                cost,
                temperature: rounded(calibration.temperature),
                is_validated: !folds.is_empty(),
            },
            loss: calibration.loss + decades * decades / 2.0,
            weights,
        })
    };

    let mut best = try_cost(0, zeros)?;
    for step in [-1, 1] {
        while best.steps.abs() < MAX_STEPS {
            let next = try_cost(best.steps + step, best.weights.clone())?;
            match next.loss < best.loss {
                true => best = next,
                false => break,
            }
        }
        if best.steps != 0 {
            break;
        }
    }
    Ok(best)
}

/// To two digits, so that the number that is shown is the one that was used.
fn rounded(value: f64) -> f64 {
    format!("{value:.1e}")
        .parse()
        .expect("it was just a number")
}
