use std::io::BufReader;

use faer::linalg::solvers::DenseSolveCore;
use faer::{Mat, Side};
use ndarray::{Array1, array};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::composition::composed_effects;
use super::sandwich::robust_effects;
use super::*;
use crate::corpus::DesignRows;
use crate::{Silent, Tokenizer, skip};

/// The design of `a + b + ...`, for these columns of numbers.
fn rows_of(columns: &[Vec<f64>]) -> DesignRows {
    let mut corpus = Corpus::from_texts(columns[0].iter().map(|_| "word"), Tokenizer::Unicode);
    let names = &["a", "b"][..columns.len()];
    for (name, cells) in names.iter().zip(columns) {
        corpus
            .put_column(name, cells.iter().map(f64::to_string).collect())
            .unwrap();
    }
    let formula = Formula::parse(&names.join("+")).unwrap();
    Design::fit(&formula, &corpus)
        .unwrap()
        .rows(&corpus)
        .unwrap()
}

/// Clusters of consecutive documents have these sizes.
fn coefficients(rows: &DesignRows, shares: &Array2<f32>, sizes: &[usize]) -> Array2<Effect> {
    let regression = Regression::new(rows).unwrap();
    let documents = Vec::from_iter(0..shares.nrows());
    let mut rest = &documents[..];
    let clusters = Vec::from_iter(sizes.iter().map(|&size| rest.split_off(..size).unwrap()));
    let contrasts = Array2::eye(regression.terms());
    robust_effects(&regression, shares.view(), &clusters, contrasts.view()).unwrap()
}

fn to_faer(table: ArrayView2<f64>) -> Mat<f64> {
    Mat::from_fn(table.nrows(), table.ncols(), |row, column| {
        table[[row, column]]
    })
}

#[test]
fn errors_and_degrees_of_freedom_follow_bell_and_mccaffreys_definition() {
    const DOCUMENTS: usize = 24;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let years = Vec::from_iter((0..DOCUMENTS).map(|_| random.random_range(1990.0..2020.0)));
    let rows = rows_of(&[
        Vec::from_iter((0..DOCUMENTS).map(|at| f64::from(at % 5 < 2))),
        years,
    ]);
    let shares = Array2::from_shape_simple_fn((DOCUMENTS, 1), || random.random::<f32>());
    let x = to_faer(rows.view());
    let y = to_faer(shares.mapv(f64::from).view());
    let solver = (x.transpose() * &x).partial_piv_lu().inverse() * x.transpose();
    let annihilator = Mat::<f64>::identity(DOCUMENTS, DOCUMENTS) - &x * &solver;

    for sizes in [&[1; DOCUMENTS][..], &[11, 1, 2, 5, 1, 4]] {
        for (term, effect) in coefficients(&rows, &shares, sizes).iter().enumerate() {
            // Column g, times the outcomes, is what cluster g adds to the estimate's error.
            let mut weights = Mat::<f64>::zeros(DOCUMENTS, sizes.len());
            let mut start = 0;
            for (cluster, &size) in sizes.iter().enumerate() {
                let own = annihilator.submatrix(start, start, size, size);
                let eigen = own.self_adjoint_eigen(Side::Lower).unwrap();
                let scaled = Mat::from_fn(size, size, |row, at| {
                    eigen.U()[(row, at)] / eigen.S()[at].sqrt()
                });
                let adjusted = scaled
                    * eigen.U().transpose()
                    * solver.row(term).subcols(start, size).transpose();
                weights
                    .col_mut(cluster)
                    .copy_from(annihilator.subcols(start, size) * adjusted);
                start += size;
            }
            let freedom = weights.squared_norm_l2().powi(2)
                / (weights.transpose() * &weights).squared_norm_l2();
            let found = effect.uncertainty.unwrap();
            assert!((effect.estimate / (&solver * &y)[(term, 0)] - 1.0).abs() < 1e-6);
            assert!((found.std_error / (weights.transpose() * &y).norm_l2() - 1.0).abs() < 1e-6);
            assert!(
                (found.degrees_of_freedom / freedom - 1.0).abs() < 0.01,
                "{found:?}, {freedom}"
            );
        }
    }
}

#[test]
fn clustered_tests_keep_their_level_when_one_author_wrote_half_of_the_documents() {
    // Each column is a trial. Authors differ, and their treatment does nothing.
    const TRIALS: usize = 2000;
    let sizes = [50, 10, 10, 5, 5, 5, 4, 3, 3, 2, 2, 1];
    let authors = Vec::from_iter(
        sizes
            .iter()
            .enumerate()
            .flat_map(|(author, &size)| vec![author; size]),
    );
    let rows = rows_of(&[authors
        .iter()
        .map(|author| f64::from(author % 2 == 0))
        .collect()]);
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let habits =
        Array2::from_shape_simple_fn((sizes.len(), TRIALS), || 0.3 * random.random::<f32>());
    let shares = habits
        .select(Axis(0), &authors)
        .mapv(|habit| habit + 0.7 * random.random::<f32>());
    let significant = |sizes: &[usize]| {
        let effects = coefficients(&rows, &shares, sizes);
        let found = effects
            .row(1)
            .into_iter()
            .filter(|effect| effect.uncertainty.unwrap().p < 0.05);
        found.count() as f64 / TRIALS as f64
    };
    assert!(
        (0.02..0.08).contains(&significant(&sizes)),
        "{}",
        significant(&sizes)
    );
    assert!(significant(&[1; 100]) > 0.2);
}

#[test]
fn an_estimate_that_one_cluster_decides_has_no_interval() {
    let rows = rows_of(&[vec![1.0, 1.0, 0.0, 0.0, 0.0, 0.0]]);
    let shares = array![[0.1], [0.2], [0.5], [0.3], [0.7], [0.4]];
    let effects = coefficients(&rows, &shares, &[2, 2, 2]);
    assert!(effects[[0, 0]].uncertainty.is_some());
    assert_eq!(effects[[1, 0]].uncertainty, None);
    assert!((effects[[1, 0]].estimate + 0.325).abs() < 1e-6);
}

#[test]
fn p_values_are_adjusted_as_statsmodels_does() {
    let p = [Some(0.04), None, Some(0.01), Some(0.03), Some(0.6)];
    for (adjustment, expected) in [
        (Adjustment::Holm, [0.09, 0.04, 0.09, 0.6]),
        (Adjustment::Fdr, [0.16 / 3.0, 0.04, 0.16 / 3.0, 0.6]),
    ] {
        let adjusted = adjustment.apply(&p);
        assert_eq!(adjusted[1], None);
        for (found, expected) in adjusted.into_iter().flatten().zip(expected) {
            assert!((found - expected).abs() < 1e-12, "{adjustment:?}");
        }
    }
}

#[test]
fn stms_method_gives_the_effects_that_r_prints_for_its_own_fit_of_the_survey() {
    let Some(folder) = std::env::var_os("SEMLAT_DATA") else {
        return skip::announce("SEMLAT_DATA is not set");
    };
    let folder = std::path::Path::new(&folder).join("gadarian");
    let file = std::fs::File::open(folder.join("stm-fit.json.gz")).unwrap();
    let fit: serde_json::Value =
        serde_json::from_reader(BufReader::new(flate2::read::GzDecoder::new(file))).unwrap();
    let table = |name: &str| {
        let rows = Vec::<Vec<f64>>::deserialize(&fit[name]).unwrap();
        Array2::from_shape_vec((rows.len(), rows[0].len()), rows.concat()).unwrap()
    };
    let eta = table("eta");
    let answers = Corpus::load(
        folder.join("gadarian.jsonl.gz"),
        &Default::default(),
        Tokenizer::Unicode,
        &Silent,
    )
    .unwrap();
    let rows_by = |formula| {
        let design = Design::fit(&Formula::parse(formula).unwrap(), &answers).unwrap();
        design.rows(&answers).unwrap()
    };
    let residuals = &eta - rows_by("treatment * pid_rep").view().dot(&table("gamma"));
    // R fixes the last topic's eta at 0.
    let mut covariance = Array2::zeros((3, 3));
    let posterior = table("sigma") - residuals.t().dot(&residuals) / eta.nrows() as f64;
    covariance.slice_mut(s![..2, ..2]).assign(&posterior);
    let mut shares = Array2::<f32>::ones((eta.nrows(), 3));
    shares
        .slice_mut(s![.., ..2])
        .assign(&eta.mapv(|eta| eta.exp() as f32));
    shares /= &shares.sum_axis(Axis(1)).insert_axis(Axis(1));

    let rows = rows_by("treatment");
    let regression = Regression::new(&rows).unwrap();
    let groups = array![[1.0, 0.0], [1.0, 1.0]];
    let printed = Array1::from(vec![0.443, 0.209, 0.348, 0.281, 0.456, 0.263]);
    for seed in 1..=5 {
        let effects = composed_effects(
            &regression,
            shares.view(),
            &covariance,
            groups.view(),
            seed,
            &Silent,
        )
        .unwrap();
        for (effect, printed) in effects.iter().zip(&printed) {
            assert!(
                (effect.estimate - printed).abs() < 0.005,
                "{effect:?}, {printed}"
            );
            assert!(
                (0.015..0.03).contains(&effect.uncertainty.unwrap().std_error),
                "{effect:?}"
            );
        }
    }
}
