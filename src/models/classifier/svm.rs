//! A linear SVM with an L2 penalty and the squared hinge loss, one class against the rest, by dual
//! coordinate descent with shrinking (Hsieh and others, 2008).

use rayon::prelude::*;

use super::Labelled;
use crate::compute::random::{Stream, below};
use crate::linalg::{SparseRows, Weight, sum_of_squares, widened};

/// On the spread of the dual's projected gradient.
const TOLERANCE: f64 = 1e-3;
const MAX_EPOCHS: u32 = 1000;
/// The mean squared length that dense vectors are brought to.
const DENSE_SQUARE: f64 = 4.0;

/// Scores that are linear in the features.
pub(crate) struct Linear {
    /// Features x classes.
    pub weights: Vec<f32>,
    pub biases: Vec<f64>,
    pub has_settled: bool,
}

pub(crate) fn margin(weights: &[f32], biases: &[f64], row: &[Weight], class: usize) -> f64 {
    let terms = widened(row)
        .map(|(feature, x)| x * f64::from(weights[feature as usize * biases.len() + class]));
    terms.sum::<f64>() + biases[class]
}

/// Dense features are standardised for training, so that the cost means the same whatever their
/// scale. The weights that come back are for the features as they were.
pub(crate) fn fit(data: &Labelled, is_dense: bool, cost: f64, seed: u64) -> Linear {
    let width = data.rows.width();
    let classes = data.classes;
    let standard = is_dense.then(|| standardise(data.rows));
    let rows = standard.as_ref().map_or(data.rows, |(rows, _)| rows);
    let squares = Vec::from_iter(rows.rows().map(|row| sum_of_squares(widened(row))));
    let one_class = |class: usize| {
        let signs = Vec::from_iter(
            data.labels
                .iter()
                .map(|&label| if label == class { 1.0 } else { -1.0 }),
        );
        let (mut weights, mut bias, has_settled) = descend(rows, &squares, &signs, cost, seed);
        for (weight, (mean, factor)) in weights
            .iter_mut()
            .zip(standard.iter().flat_map(|(_, scales)| scales))
        {
            *weight *= factor;
            bias -= *weight * mean;
        }
        (
            Vec::from_iter(weights.into_iter().map(|weight| weight as f32)),
            bias,
            has_settled,
        )
    };
    // With two classes, the second problem is the first with its signs turned.
    let mut all: Vec<_> = (0..if classes == 2 { 1 } else { classes })
        .into_par_iter()
        .with_max_len(1)
        .map(one_class)
        .collect();
    if classes == 2 {
        all.push((
            all[0].0.iter().map(|weight| -weight).collect(),
            -all[0].1,
            all[0].2,
        ));
    }
    Linear {
        weights: (0..width * classes)
            .into_par_iter()
            .map(|at| all[at % classes].0[at / classes])
            .collect(),
        biases: all.iter().map(|&(_, bias, _)| bias).collect(),
        has_settled: all.iter().all(|&(.., has_settled)| has_settled),
    }
}

/// With each column's mean, and what it was multiplied by after that was taken away.
fn standardise(rows: &SparseRows) -> (SparseRows, Vec<(f64, f64)>) {
    let count = rows.len() as f64;
    let mut moments = vec![(0.0, 0.0); rows.width()];
    for (column, x) in widened(rows.weights()) {
        let (mean, square) = &mut moments[column as usize];
        (*mean, *square) = (*mean + x / count, *square + x * x / count);
    }
    let scale = |(mean, square): (f64, f64)| match square - mean * mean {
        variance if variance > 1e-10 * square => {
            (mean, (DENSE_SQUARE / rows.width() as f64 / variance).sqrt())
        }
        _ => (mean, 0.0),
    };
    let scales = Vec::from_iter(moments.into_iter().map(scale));
    let standard = SparseRows::build(
        0..rows.len(),
        rows.width(),
        || (),
        |(), row| {
            let mut values = vec![0.0; rows.width()];
            widened(rows.row(row)).for_each(|(column, x)| values[column as usize] = x);
            (0..)
                .zip(
                    values
                        .iter()
                        .zip(&scales)
                        .map(|(x, (mean, factor))| ((x - mean) * factor) as f32),
                )
                .collect()
        },
    );
    (standard, scales)
}

/// The weights, the bias, and whether they settled. The bias is the weight of a constant feature of 1.
fn descend(
    rows: &SparseRows,
    squares: &[f64],
    signs: &[f64],
    cost: f64,
    seed: u64,
) -> (Vec<f64>, f64, bool) {
    let ridge = 0.5 / cost;
    let mut weights = vec![0.0; rows.width()];
    let mut bias = 0.0;
    let mut duals = vec![0.0; rows.len()];
    let mut order = Vec::from_iter(0..rows.len());
    let mut active = rows.len();
    let mut bound = f64::INFINITY;
    for epoch in 0..MAX_EPOCHS {
        let stream = Stream::new(seed, epoch);
        (1..active)
            .for_each(|at| order.swap(at, below(stream.at(at as u32), at as u32 + 1) as usize));
        let mut lowest = 0.0f64;
        let mut highest = 0.0f64;
        let mut at = 0;
        while at < active {
            let document = order[at];
            let row = rows.row(order[at]);
            let score = widened(row)
                .map(|(feature, x)| x * weights[feature as usize])
                .sum::<f64>()
                + bias;
            let gradient = signs[document] * score - 1.0 + ridge * duals[document];
            // A document well outside the margin is set aside until the rest have settled.
            if duals[document] == 0.0 && gradient > bound {
                active -= 1;
                order.swap(at, active);
                continue;
            }
            at += 1;
            if duals[document] > 0.0 || gradient < 0.0 {
                (lowest, highest) = (lowest.min(gradient), highest.max(gradient));
                let dual =
                    (duals[document] - gradient / (squares[document] + 1.0 + ridge)).max(0.0);
                let step = signs[document] * (dual - std::mem::replace(&mut duals[document], dual));
                widened(row).for_each(|(feature, x)| weights[feature as usize] += step * x);
                bias += step;
            }
        }
        (active, bound) = match highest - lowest <= TOLERANCE {
            true if active == rows.len() => return (weights, bias, true),
            true => (rows.len(), f64::INFINITY),
            false => (
                active,
                if highest > 0.0 {
                    highest
                } else {
                    f64::INFINITY
                },
            ),
        };
    }
    (weights, bias, false)
}
