//! The E-step against independent truth: an integral, and a fit that R's stm made.

use std::path::Path;
use std::sync::Arc;

use ndarray::{Array2, array, s};
use serde::Deserialize;

use super::regression::centred;
use super::{Stm, laplace_bound};
use crate::corpus::{Design, Formula, VocabularyOptions};
use crate::input::ReadOptions;
use crate::models::topic::{LogisticNormal, TopicModel, Training, WordTopics};
use crate::{Corpus, Engine, Silent, Tokenizer, Vocabulary, skip};

/// A model in stm's own terms, where the last topic's position is fixed at 0 and has no column.
fn model_of(
    corpus: &Corpus,
    probability: impl Fn(&str, usize) -> f64,
    (gamma, sigma): (Array2<f64>, Array2<f64>),
    design: Option<Design>,
) -> TopicModel {
    // Beside so many tokens the smoothing is nothing.
    const TOKENS: f64 = 1e13;
    let options = VocabularyOptions {
        keep_all: true,
        ..Default::default()
    };
    let vocabulary = Vocabulary::build(corpus, &options).unwrap();
    let topics = sigma.nrows() + 1;
    let mut counts = WordTopics::new();
    for word in vocabulary.words().iter() {
        counts.push_word((0..topics).map(|topic| (topic, TOKENS * probability(word, topic))));
    }
    let to_centred = Array2::<f64>::eye(topics) - 1.0 / topics as f64;
    let to_centred = to_centred.slice(s![..topics - 1, ..]);
    let family = Stm {
        is_structural: design.is_some(),
        prior: LogisticNormal {
            covariance: centred(to_centred.t().dot(&sigma).dot(&to_centred)),
            coefficients: gamma.dot(&to_centred),
            posterior_covariance: Array2::zeros((topics, topics)),
            design,
        },
        marginal: None,
        content: None,
    };
    let training = Training::sizes(&vocabulary.known_words(corpus).unwrap()).unwrap();
    TopicModel::new(vocabulary, topics, Arc::new(family), counts, training)
}

fn engines() -> [Engine; 2] {
    [Engine::Reference, Engine::default()]
}

#[test]
fn a_long_documents_bound_is_its_integral_and_its_shares_are_at_the_mode() {
    let words = [
        ("a", 300, [0.6, 0.1]),
        ("b", 200, [0.3, 0.2]),
        ("c", 250, [0.1, 0.7]),
    ];
    let text = String::from_iter(words.map(|(word, count, _)| format!("{word} ").repeat(count)));
    let corpus = Corpus::from_texts([text, String::new()], Tokenizer::Pretokenized);
    let mean = -1.0;
    let variance = 0.5;
    let probability =
        |word: &str, topic: usize| words.iter().find(|it| it.0 == word).unwrap().2[topic];
    let model = model_of(
        &corpus,
        probability,
        (array![[mean]], array![[variance]]),
        None,
    );

    let share_at = |eta: f64| 1.0 / (1.0 + (-eta).exp());
    let ln_density = |eta: f64| {
        let share = share_at(eta);
        let of_words = words.map(|(_, n, [p, q])| n as f64 * (share * p + (1.0 - share) * q).ln());
        let of_prior = (eta - mean).powi(2) / variance + (std::f64::consts::TAU * variance).ln();
        of_words.iter().sum::<f64>() - of_prior / 2.0
    };
    const STEP: f64 = 1e-3;
    let grid = || (-5000..5000).map(|at| f64::from(at) * STEP);
    let mode = grid()
        .max_by(|&a, &b| ln_density(a).total_cmp(&ln_density(b)))
        .unwrap();
    let peak = ln_density(mode);
    let integral = peak
        + grid()
            .map(|eta| STEP * (ln_density(eta) - peak).exp())
            .sum::<f64>()
            .ln();

    for engine in engines() {
        let bound = laplace_bound(&model, &corpus, &engine, &Silent).unwrap();
        assert!((bound - integral).abs() < 0.01, "{bound} for {integral}");
        let shares = model.transform(&corpus, &engine, &Silent).unwrap().shares;
        assert!(
            (f64::from(shares[[0, 0]]) - share_at(mode)).abs() < 1e-3,
            "{shares}"
        );
        assert!(
            (f64::from(shares[[1, 0]]) - share_at(mean)).abs() < 1e-6,
            "{shares}"
        );
    }
}

#[derive(Deserialize)]
struct StoredFit {
    vocabulary: Vec<String>,
    log_topic_word: Vec<Vec<f64>>,
    gamma: Vec<[f64; 2]>,
    sigma: Vec<[f64; 2]>,
    eta: Vec<[f64; 2]>,
}

#[test]
fn the_fit_that_stm_made_of_the_survey_has_the_bound_and_the_shares_that_it_gave() {
    let Some(data) = std::env::var_os("SEMLAT_DATA") else {
        return skip::announce("SEMLAT_DATA is not set");
    };
    let folder = Path::new(&data).join("gadarian");
    let file = std::fs::File::open(folder.join("stm-fit.json.gz")).unwrap();
    let fit: StoredFit = serde_json::from_reader(flate2::read::GzDecoder::new(file)).unwrap();
    let options = ReadOptions {
        text_columns: vec!["stems".to_owned()],
        ..Default::default()
    };
    let path = folder.join("gadarian.jsonl.gz");
    let corpus = Corpus::load(&path, &options, Tokenizer::Pretokenized, &Silent).unwrap();
    let design = Design::fit(&Formula::parse("treatment * pid_rep").unwrap(), &corpus).unwrap();
    let probability = |word: &str, topic: usize| {
        let place = fit.vocabulary.iter().position(|known| known == word);
        fit.log_topic_word[topic][place.unwrap()].exp()
    };
    let prior = (
        Array2::from(fit.gamma.clone()),
        Array2::from(fit.sigma.clone()),
    );
    let model = model_of(&corpus, probability, prior, Some(design));
    for engine in engines() {
        let bound = laplace_bound(&model, &corpus, &engine, &Silent).unwrap();
        assert!((bound + 13575.9).abs() < 0.2, "{bound}");
        let shares = model.transform(&corpus, &engine, &Silent).unwrap().shares;
        for (found, [first, second]) in shares.rows().into_iter().zip(&fit.eta) {
            let sum = first.exp() + second.exp() + 1.0;
            let gaps = [
                first.exp() / sum - f64::from(found[0]),
                1.0 / sum - f64::from(found[2]),
            ];
            // stm's positions are from before its last M-step.
            assert!(gaps.iter().all(|gap| gap.abs() < 0.025), "{gaps:?}");
        }
    }
}
