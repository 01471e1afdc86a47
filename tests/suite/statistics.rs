//! The statistical tests, against SciPy 1.17.1 on the same generated samples.

use semlat::corpus::Column;
use semlat::testing::{
    anderson_darling, group_scores, kolmogorov_smirnov, mean_interval, threshold_for_recall, welch,
};

/// Powers of a linear congruential sequence, rounded down to `steps` levels if that is not 0.
fn sample(len: usize, mut state: u64, power: f64, steps: u32) -> Vec<f64> {
    let next = |_| {
        state = (state * 1_103_515_245 + 12_345) % (1 << 31);
        let value = (state as f64 / 2f64.powi(31)).powf(power);
        let steps = f64::from(steps);
        if steps > 0.0 {
            (value * steps).floor() / steps
        } else {
            value
        }
    };
    (0..len).map(next).collect()
}

/// Two sizes, the second sample's power and the steps.
type Samples = (usize, usize, f64, u32);

/// `ks_2samp`, `ttest_ind(equal_var=False)`, `anderson_ksamp` with a third sample, and the top of
/// `t.interval`. The last row's Kolmogorov-Smirnov test has `method="exact"`.
#[rustfmt::skip]
const SCIPY: [(Samples, [f64; 8]); 12] = [
    ((5, 7, 1.5, 0), [3.714285714e-01, 7.373737374e-01, 1.084666287e-01, 9.420814802e+00, 9.159007945e-01, -1.171112943e+00, 2.500000000e-01, 8.599142294e-01]),
    ((40, 40, 1.6, 0), [2.750000000e-01, 9.707484380e-02, 2.401206149e+00, 7.612214845e+01, 1.878198342e-02, 1.959757368e+00, 4.884281370e-02, 6.282026008e-01]),
    ((300, 450, 1.2, 0), [9.888888889e-02, 5.642568397e-02, 1.664108361e+00, 6.774007448e+02, 9.655324965e-02, 1.513071076e+00, 7.925369286e-02, 5.172576144e-01]),
    ((200, 333, 1.1, 8), [9.617117117e-02, 1.836597039e-01, 1.480521148e+00, 4.491501380e+02, 1.394353238e-01, 1.245494742e+00, 1.059344614e-01, 4.801732043e-01]),
    ((400, 390, 6.0, 0), [6.021153846e-01, 3.769759406e-67, 1.801794053e+01, 7.753192275e+02, 6.851984006e-61, 1.487564710e+02, 1.000000000e-03, 5.130099086e-01]),
    ((9000, 10000, 1.03, 0), [2.054444444e-02, 3.608908535e-02, 1.846315802e+00, 1.880301033e+04, 6.486207056e-02, 3.221396863e-01, 2.500000000e-01, 5.069859156e-01]),
    ((12000, 15000, 1.01, 0), [1.505000000e-02, 9.659436257e-02, 1.263683937e+00, 2.576579111e+04, 2.063549260e-01, -3.212500221e-01, 2.500000000e-01, 5.069130767e-01]),
    ((12000, 15000, 1.03, 0), [2.090000000e-02, 5.825073229e-03, 2.649268681e+00, 2.579957123e+04, 8.071531746e-03, 2.290758785e+00, 3.413094911e-02, 5.069130767e-01]),
    ((12000, 200, 1.1, 0), [7.500000000e-02, 2.071079616e-01, 1.692227785e+00, 2.052607028e+02, 9.211993633e-02, 4.338202051e-01, 2.500000000e-01, 5.069130767e-01]),
    ((20000, 11000, 1.3, 0), [1.076772727e-01, 4.116089959e-72, 1.949463834e+01, 2.204648331e+04, 6.208352473e-84, 1.955991074e+02, 1.000000000e-03, 5.061881356e-01]),
    ((300000, 400000, 1.003, 0), [2.646666667e-03, 1.806806762e-01, 1.391908665e+00, 6.463376633e+05, 1.639505365e-01, -3.125055121e-01, 2.500000000e-01, 5.015009202e-01]),
    ((12000, 30, 1.5, 0), [1.978333333e-01, 1.677917905e-01, 1.692551566e+00, 2.912542076e+01, 1.012133677e-01, 1.169356162e+00, 1.150556639e-01, 5.069130767e-01]),
];

#[test]
fn every_test_matches_scipy() {
    for (case @ (m, n, power, steps), expected) in SCIPY {
        let a = sample(m, 1, 1.0, steps);
        let b = sample(n, 2, power, steps);
        let ks = kolmogorov_smirnov(&a, &b);
        let t = welch(&a, &b).unwrap();
        let ad = anderson_darling(&[&a, &b, &sample(50, 3, 1.0, steps)]).unwrap();
        let found = [
            ks.statistic,
            ks.p,
            t.t,
            t.degrees_of_freedom,
            t.p,
            ad.statistic,
            ad.p,
            mean_interval(&a).1,
        ];
        for (found, expected) in found.into_iter().zip(expected) {
            assert!(
                (found / expected - 1.0).abs() < 1e-6,
                "{case:?}: {found} for {expected}"
            );
        }
        assert!(
            (kolmogorov_smirnov(&b, &a).p / ks.p - 1.0).abs() < 1e-9,
            "{case:?}"
        );
    }
}

#[test]
fn the_exact_p_value_is_a_count_of_all_merges() {
    for (m, n) in [(1, 1), (1, 6), (3, 4), (5, 5), (4, 9)] {
        let test_of = |chosen: u32| {
            let side = |bit| {
                Vec::from_iter(
                    (0..m + n)
                        .filter(|at| chosen >> at & 1 == bit)
                        .map(f64::from),
                )
            };
            kolmogorov_smirnov(&side(1), &side(0))
        };
        let all = Vec::from_iter(
            (0..1u32 << (m + n))
                .filter(|chosen| chosen.count_ones() == m)
                .map(test_of),
        );
        for test in &all {
            let as_large = all
                .iter()
                .filter(|other| other.statistic >= test.statistic)
                .count();
            assert!(
                (test.p - as_large as f64 / all.len() as f64).abs() < 1e-12,
                "{m} {n}"
            );
        }
    }
}

#[test]
fn samples_that_do_not_vary_give_no_test_and_no_nan() {
    let same = [0.1; 7];
    let other = [0.3; 5];
    assert_eq!(welch(&same, &other), None);
    assert_eq!(anderson_darling(&[&same, &same]), None);
    assert_eq!(kolmogorov_smirnov(&same, &same).p, 1.0);
    assert_eq!(kolmogorov_smirnov(&same, &other).statistic, 1.0);
}

#[test]
fn a_curve_matches_scipys_gaussian_kde() {
    let scores = Vec::from_iter(sample(40, 1, 1.0, 0).repeat(2).into_iter().map(Some));
    let column = Column {
        name: "side".to_owned(),
        values: (0..80).map(|row| ["a", "b"][row / 40]).collect(),
    };
    let groups = group_scores(&column, &scores).unwrap();
    let curve = groups.curve(&groups.groups()[0], 3);
    assert!((curve[0].density.unwrap() - 0.52997372).abs() < 1e-8);
    assert!((curve[1].density.unwrap() - 1.07514105).abs() < 1e-8);
    assert_eq!(
        [curve[0].cumulative, curve[2].cumulative],
        [1.0 / 40.0, 1.0]
    );
}

#[test]
fn a_threshold_is_an_order_statistic_with_scipys_beta_interval() {
    for (references, rank, low, high) in [
        (19, 1, 0.823533088, 0.998668371),
        (199, 10, 0.915885363, 0.975642729),
        (999_999, 50_000, 0.949571984, 0.950426311),
    ] {
        let threshold =
            threshold_for_recall((1..=references).rev().map(f64::from).collect(), 0.95).unwrap();
        assert_eq!(
            (threshold.score, threshold.expected_recall),
            (f64::from(rank), 0.95)
        );
        let (found_low, found_high) = threshold.recall_interval;
        assert!(
            (found_low - low).abs() < 1e-6 && (found_high - high).abs() < 1e-6,
            "{threshold:?}"
        );
    }
    let small = threshold_for_recall(vec![3.0, 1.0, 2.0], 0.95).unwrap();
    assert_eq!((small.score, small.expected_recall), (1.0, 0.75));
}

#[test]
fn the_recall_interval_covers_the_true_recall_95_times_in_100() {
    // For uniform scores, the recall of a threshold is 1 less the threshold.
    let scores = sample(59 * 2000, 7, 1.0, 0);
    let mut covered = 0;
    let mut recall = 0.0;
    for reference in scores.chunks(59) {
        let threshold = threshold_for_recall(reference.to_vec(), 0.9).unwrap();
        let (low, high) = threshold.recall_interval;
        covered += usize::from((low..=high).contains(&(1.0 - threshold.score)));
        recall += (1.0 - threshold.score) / 2000.0;
    }
    assert!(
        (1870..=1930).contains(&covered) && (recall - 0.9).abs() < 0.003,
        "{covered} {recall}"
    );
}

#[test]
fn a_filters_quality_is_as_counted_by_hand() {
    let threshold = threshold_for_recall(vec![0.4, 0.9], 1.0).unwrap();
    let relevant = [0.9, 0.5, 0.3].map(|s| (s, true));
    let others = [0.5, 0.4, 0.35, 0.2, 0.1].map(|s| (s, false));
    let quality = threshold.quality(relevant.into_iter().chain(others));
    assert_eq!(quality.auc, Some((5.0 + 4.5 + 2.0) / 15.0));
    assert_eq!(
        [quality.recall, quality.precision],
        [Some(2.0 / 3.0), Some(0.5)]
    );
    assert_eq!(
        [quality.others_discarded, quality.discardable],
        [Some(0.6), Some(0.25)]
    );
}
