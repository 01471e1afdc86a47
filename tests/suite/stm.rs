//! Correlated and structural models: they find what was planted, on any text, and serve every task.

use std::ops::Range;

use ndarray::{Array2, Axis, array};
use rand::distr::weighted::WeightedIndex;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use semlat::evaluate::perplexity;
use semlat::input::ReadOptions;
use semlat::models::stm::{CtmParams, StmParams};
use semlat::models::topic::TopicModel;
use semlat::models::{Model, Stepwise, TrainingSet};
use semlat::train::Run;
use semlat::{Corpus, Engine, Silent, Tokenizer};

use crate::em::largest_gap;
use crate::generated::{Story, corpus_of};
use crate::support::*;

const TOPICS: usize = 4;
const WORDS: usize = 300;
/// What a year adds to each topic's position, and what being of the right does.
const OF_YEAR: [f64; TOPICS] = [0.05, -0.05, 0.0, 0.0];
const OF_RIGHT: [f64; TOPICS] = [0.0, 0.0, 0.6, -0.6];
/// In the first topic, the right says this word where the left says that topic's likeliest.
const RIGHTS_WORD: &str = "w299";

/// Documents from a structural model's own story, with the columns `party` and `year`.
pub struct Survey {
    story: Story,
    pub table: String,
}

/// Times independent normal draws, it makes topics 0 and 1 go together, and 2 and 3 apart.
fn loadings() -> Array2<f64> {
    array![
        [1.0, 0.0, 0.0, 0.0],
        [0.8, 0.6, 0.0, 0.0],
        [0.0, 0.0, 1.0, 0.0],
        [0.0, 0.0, -0.5, 0.9]
    ]
}

impl Survey {
    pub fn new(documents: usize, tokens: usize, has_party_words: bool) -> Self {
        let story = Story::new(TOPICS, WORDS - 1, 1);
        let words = Vec::from_iter(story.topics.iter().map(|p| WeightedIndex::new(p).unwrap()));
        let lefts_word = likeliest(&story.topics[0]);
        let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
        let mut table = "party,year,text\n".to_owned();
        for document in 0..documents {
            let is_right = document % 2 == 1;
            let years = random.random_range(-15..=15);
            let draws =
                ndarray::Array1::from_shape_fn(TOPICS, |_| random.sample::<f64, _>(StandardNormal));
            let noise = loadings().dot(&draws);
            let position = |k: usize| {
                noise[k] + f64::from(years) * OF_YEAR[k] + f64::from(is_right) * OF_RIGHT[k]
            };
            let shares = WeightedIndex::new((0..TOPICS).map(|k| position(k).exp())).unwrap();
            table += &format!("{},{},", ["left", "right"][document % 2], 2000 + years);
            for _ in 0..tokens {
                let topic = random.sample(&shares);
                let word = random.sample(&words[topic]);
                table += &match has_party_words && is_right && (topic, word) == (0, lefts_word) {
                    true => format!("{RIGHTS_WORD} "),
                    false => format!("w{word} "),
                };
            }
            table += "\n";
        }
        Self { story, table }
    }

    pub fn corpus(&self) -> Corpus {
        let desk = Desk::new();
        let path = desk.write("survey.csv", &self.table);
        Corpus::load(
            &path,
            &ReadOptions::default(),
            Tokenizer::Pretokenized,
            &Silent,
        )
        .unwrap()
    }

    /// With `survey.csv`, and `c.slc` made from it.
    pub fn desk(&self) -> Desk {
        let desk = Desk::new();
        desk.write("survey.csv", &self.table);
        self.corpus().save(desk.path("c.slc")).unwrap();
        desk
    }

    /// The model's number for each planted topic.
    fn order(&self, model: &TopicModel) -> Vec<usize> {
        let words = model.vocabulary().words().iter();
        let numbers = Vec::from_iter(words.map(|word| word[1..].parse::<usize>().unwrap()));
        let learned = model.topic_word();
        let nearest = |truth: &Vec<f64>| {
            let overlaps = learned.rows().into_iter().map(|row| {
                let shared = |(p, &word): (&f64, &usize)| p.min(*truth.get(word).unwrap_or(&0.0));
                row.iter().zip(&numbers).map(shared).sum::<f64>()
            });
            likeliest(&Vec::from_iter(overlaps))
        };
        self.story.topics.iter().map(nearest).collect()
    }
}

fn likeliest(values: &[f64]) -> usize {
    (0..values.len())
        .max_by(|&a, &b| values[a].total_cmp(&values[b]))
        .unwrap()
}

pub fn ctm(topics: usize, iterations: Option<u32>) -> CtmParams {
    CtmParams {
        topics: Some(topics),
        iterations,
        restarts: Some(1),
        ..Default::default()
    }
}

pub fn stm(correlated: CtmParams, content: Option<&str>) -> StmParams {
    StmParams {
        prevalence: Some("party + year".to_owned()),
        content: content.map(str::to_owned),
        correlated,
    }
}

pub fn fit_stm(params: &StmParams, corpus: &Corpus, engine: &Engine) -> TopicModel {
    params
        .fit(corpus, &whole_vocabulary(corpus), engine, &Silent)
        .unwrap()
}

fn fit_ctm(params: &CtmParams, corpus: &Corpus) -> TopicModel {
    params
        .fit(corpus, &whole_vocabulary(corpus), &cpu(), &Silent)
        .unwrap()
}

fn largest_difference(a: &Array2<f64>, b: &Array2<f64>) -> f64 {
    (a - b).fold(0.0, |largest, gap| gap.abs().max(largest))
}

#[test]
fn planted_correlations_and_coefficients_are_recovered() {
    let survey = Survey::new(2000, 150, false);
    let corpus = survey.corpus();
    let centring = Array2::<f64>::eye(TOPICS) - 1.0 / TOPICS as f64;
    let about_the_mean = centring
        .dot(&loadings())
        .dot(&loadings().t())
        .dot(&centring);
    let effects = Array2::from(vec![OF_RIGHT, OF_YEAR]);
    // The variances of a fair coin, and of 31 years that are equally likely.
    let of_columns = effects
        .t()
        .dot(&Array2::from_diag(&array![0.25, 80.0]))
        .dot(&effects);
    let overall = &about_the_mean + &of_columns;
    let assert_covariance = |model: &TopicModel, truth: &Array2<f64>| {
        let order = survey.order(model);
        let covariance = &model.logistic_normal().unwrap().covariance;
        let found = covariance.select(Axis(0), &order).select(Axis(1), &order);
        assert!(
            largest_difference(&found, truth) < 0.15,
            "{found:.2} for {truth:.2}"
        );
    };
    // Topics 0 and 1 seldom occur apart, so they go on parting after the bound has levelled off.
    let params = ctm(TOPICS, None);
    assert_covariance(&fit_ctm(&params, &corpus), &overall);

    let model = fit_stm(&stm(params, None), &corpus, &cpu());
    assert_covariance(&model, &about_the_mean);
    assert_covariance(&model.without_covariates().unwrap(), &overall);
    let coefficients = &model.logistic_normal().unwrap().coefficients;
    let found = coefficients.select(Axis(1), &survey.order(&model));
    for topic in 0..TOPICS {
        let in_2000 = found[[0, topic]] + 2000.0 * found[[2, topic]];
        assert!(in_2000.abs() < 0.15, "{found:.3}");
        assert!(
            (found[[1, topic]] - OF_RIGHT[topic]).abs() < 0.15,
            "{found:.3}"
        );
        assert!(
            (found[[2, topic]] - OF_YEAR[topic]).abs() < 0.01,
            "{found:.3}"
        );
    }
}

#[test]
fn planted_words_of_groups_are_recovered_and_predict_each_group_better() {
    let survey = Survey::new(800, 100, true);
    let corpus = survey.corpus();
    let model = fit_stm(&stm(ctm(TOPICS, None), Some("party")), &corpus, &cpu());
    let topic = survey.order(&model)[0];
    let word = likeliest(&survey.story.topics[0]);
    let truth = survey.story.topics[0][word];
    let lefts_word = format!("w{word}");
    for (party, own, other) in [
        ("left", &*lefts_word, RIGHTS_WORD),
        ("right", RIGHTS_WORD, &*lefts_word),
    ] {
        let within = model.within(party).unwrap();
        let probability = |word| within.probability_of(word, topic).unwrap();
        assert!(
            (probability(own) / truth - 1.0).abs() < 0.15,
            "{party}: {} for {truth}",
            probability(own)
        );
        assert!(
            probability(other) < truth / 20.0,
            "{party}: {}",
            probability(other)
        );
    }
    let score = |model: &TopicModel| {
        perplexity(model, &corpus, 1, &cpu(), &Silent)
            .unwrap()
            .value
    };
    assert!(score(&model) < 0.995 * score(&model.without_covariates().unwrap()));
}

#[test]
fn threads_change_no_byte_and_the_cpu_follows_the_reference() {
    let corpus = Survey::new(300, 30, true).corpus();
    let params = stm(ctm(TOPICS, Some(10)), Some("party"));
    let on = |threads| with_threads(threads, || fit_stm(&params, &corpus, &cpu()));
    let model = on(1);
    assert!(model == on(3));
    assert_agrees(&model, &fit_stm(&params, &corpus, &Engine::Reference));
}

/// docs/stm.md states these tolerances.
pub fn assert_agrees(model: &TopicModel, truth: &TopicModel) {
    assert!(largest_gap(&model.topic_word(), &truth.topic_word()) < 0.01);
    let [found, expected] =
        [model, truth].map(|model| &model.logistic_normal().unwrap().covariance);
    assert!(
        largest_difference(found, expected) < 0.01,
        "{found} for {expected}"
    );
    let [found, expected] = [model, truth].map(|model| model.training().curve.last().unwrap().1);
    assert!((found - expected).abs() < 1e-3, "{found} for {expected}");
}

#[test]
fn no_corpus_ends_in_a_value_that_is_not_a_number() {
    let long = "a b ".repeat(200_000);
    let apart = Vec::from_iter((0..6).map(|word| format!("w{word} ").repeat(5000)));
    for (topics, corpus) in [
        (2, corpus_of(["a"])),
        (30, corpus_of(["a b", "", "b c c"])),
        (5, corpus_of(["a b c"; 40])),
        (3, corpus_of((0..60).map(|word| format!("w{word}")))),
        (4, corpus_of([&long[..], "a", "c", "c d"])),
        (6, corpus_of(&apart)),
    ] {
        let model = fit_ctm(&ctm(topics, Some(150)), &corpus);
        let prior = model.logistic_normal().unwrap();
        let curve = model.training().curve.iter().map(|(_, value)| value);
        assert!(
            curve
                .chain(&prior.covariance)
                .chain(&prior.coefficients)
                .all(|x| x.is_finite())
        );
        assert!(
            prior
                .covariance
                .diag()
                .iter()
                .all(|&variance| variance > 0.0)
        );
        let shares = model.transform(&corpus, &cpu(), &Silent).unwrap().shares;
        assert!(
            shares
                .sum_axis(Axis(1))
                .iter()
                .all(|sum| (sum - 1.0).abs() < 1e-5),
            "{shares}"
        );
    }
}

#[test]
fn restarts_go_on_from_the_best_start_and_only_a_small_corpus_has_them_by_default() {
    let survey = Survey::new(60, 8, false);
    let corpus = survey.corpus();
    // The starts are compared after so many iterations.
    let bound = |restarts| {
        let params = CtmParams {
            restarts: Some(restarts),
            ..ctm(TOPICS, Some(21))
        };
        fit_ctm(&params, &corpus).training().curve[19].1
    };
    let bounds = [1, 2, 4, 8].map(bound);
    assert!(bounds.is_sorted() && bounds[0] < bounds[3], "{bounds:?}");
    for (survey, restarts) in [(survey, 10), (Survey::new(101, 1000, false), 1)] {
        let desk = survey.desk();
        desk.run("train ctm c.slc -k 2 --iterations 1 --keep-all -o m.slm");
        assert_eq!(desk.json("info m.slm")[0]["restarts"], restarts);
    }
}

#[test]
fn new_documents_get_the_prior_and_the_topics_of_their_columns() {
    let survey = Survey::new(400, 40, true);
    let desk = survey.desk();
    desk.run("train stm c.slc -k 4 --prevalence party+year --content party --restarts 1 --keep-all -o m.slm");
    let model = TopicModel::open(desk.path("m.slm")).unwrap();
    let order = survey.order(&model);
    desk.write(
        "new.csv",
        "party,year,text\nleft,2000,unknown\nright,2000,unknown\nleft,99999,w1\n",
    );
    let shares = desk.json("transform m.slm new.csv --text-column text");
    let share = |row: usize, topic: usize| numbers(&shares[row]["vector"])[order[topic]];
    assert!(
        share(1, 2) > 1.3 * share(0, 2) && share(1, 3) < 0.8 * share(0, 3),
        "{shares:?}"
    );
    let (_, messages) = desk.run("transform m.slm new.csv --text-column text");
    assert_mentions(&messages, &["no known word", "columns of the formula"]);
    assert!((numbers(&shares[2]["vector"]).iter().sum::<f64>() - 1.0).abs() < 1e-4);

    desk.write("plain.txt", "w1 w2 w3\n");
    let (_, messages) = desk.run("transform m.slm plain.txt");
    assert_mentions(
        &messages,
        &["took", "average document", "all groups together"],
    );
    assert!(!messages.contains("warning"), "{messages}");
    for (table, status, parts) in [
        (
            "side,text\nleft,w1 w2\n",
            0,
            &["warning", "no column `party` or `year`"][..],
        ),
        ("party,text\nleft,w1 w2\n", 1, &["year"]),
        (
            "party,year,text\ngreen,2000,w1 w2\n",
            1,
            &["`green`", "`left`"],
        ),
    ] {
        desk.write("new.csv", table);
        assert_mentions(&desk.error("transform m.slm new.csv", status), parts);
    }
}

#[test]
fn every_task_takes_either_kind_and_the_arrays_are_exported() {
    let desk = Survey::new(80, 20, true).desk();
    desk.write("seeds.txt", format!("right: {RIGHTS_WORD}\n"));
    for (kind, file, array) in [
        (
            "stm --prevalence year --content party",
            "terms.txt",
            "coefficients.npy",
        ),
        ("ctm --seed-words seeds.txt", "topic_names.txt", "mean.npy"),
    ] {
        let training = format!("{kind} c.slc --iterations 3 --restarts 2 --keep-all");
        desk.run(&format!("train {training} -k 3 -o m.slm"));
        assert_eq!(desk.json("info m.slm")[0]["kind"], kind[..3]);
        assert_eq!(desk.json(&format!("select {training} -k 2,3")).len(), 2);
        let scores = &desk.json("evaluate m.slm c.slc")[0];
        assert!(
            scores["perplexity_upper_bound"].as_f64()
                > scores["perplexity"].as_f64().map(|it| it / 2.0)
        );
        for task in [
            "topics m.slm c.slc --by party",
            &format!("search m.slm survey.csv {RIGHTS_WORD}"),
            "cluster m.slm c.slc -k 2",
            "explain m.slm survey.csv --id 3",
            "report m.slm survey.csv -o r.html",
            "train svm survey.csv --features m.slm --label-column party -o svm.slm",
            "predict svm.slm c.slc",
            "export m.slm --format npy -o arrays",
        ] {
            desk.run(task);
        }
        let model = TopicModel::open(desk.path("m.slm")).unwrap();
        let prior = model.logistic_normal().unwrap();
        let read = |name: &str| std::fs::File::open(desk.path("arrays").join(name));
        let table =
            |name| <Array2<f64> as ndarray_npy::ReadNpyExt>::read_npy(read(name).unwrap()).unwrap();
        assert_eq!(table("covariance.npy"), prior.covariance);
        assert_eq!(table(array), prior.coefficients);
        assert!(read(file).is_ok());
        // The second export takes away the first one's files.
        assert_eq!(read("groups.txt").is_ok(), model.variants().is_some());
        if let Some(right) = model.within("right") {
            let all: ndarray::Array3<f64> =
                ndarray_npy::read_npy(desk.path("arrays/group_topic_word.npy")).unwrap();
            assert_eq!(all.index_axis(Axis(0), 1), right.topic_word());
            assert_eq!(desk.text("arrays/groups.txt"), "left\nright\n");
        } else {
            assert_eq!(model.topic_name(0), Some("right"));
        }
    }
}

#[test]
fn select_scores_documents_whose_level_its_training_side_lacks() {
    let desk = Desk::new();
    let survey = Survey::new(60, 20, false);
    // Every third document is the only one of its party.
    let rename = |(row, line): (usize, &str)| match row % 3 {
        1 => format!("{row}{line}\n"),
        _ => format!("{line}\n"),
    };
    let table = String::from_iter(survey.table.lines().enumerate().map(rename));
    desk.write("d.csv", table);
    let perplexity = |kind: &str| {
        let options = "-k 4 --iterations 10 --restarts 1 --pretokenized --keep-all";
        let rows = desk.json(&format!("select {kind} d.csv {options}"));
        rows[0]["perplexity"].as_f64().unwrap()
    };
    let without_columns = perplexity("ctm");
    for kind in ["stm --prevalence party", "stm --content party"] {
        let ratio = perplexity(kind) / without_columns;
        assert!((ratio - 1.0).abs() < 0.1, "{kind}: {ratio}");
    }
}

#[test]
fn a_dry_runs_sample_is_trained_with_all_the_levels_of_the_corpus() {
    let corpus = &Survey::new(40, 20, false).corpus();
    let vocabulary = &whole_vocabulary(corpus);
    let params = stm(ctm(TOPICS, Some(3)), Some("party"));
    let (for_sample, _) = params.estimate(corpus, vocabulary).unwrap();
    let of_the_left = Vec::from_iter((0..40).step_by(2));
    let set = TrainingSet {
        corpus: &corpus.subset(&of_the_left).unwrap(),
        vocabulary,
        filters: &Default::default(),
    };
    let fitted = for_sample.fit_model(set, &Run::new(&cpu(), &Silent));
    let Model::Topics(model) = fitted.unwrap() else {
        panic!("an STM is a topic model");
    };
    let of_right = model.logistic_normal().unwrap().coefficients.row(1);
    assert!(of_right.iter().all(|it| it.abs() < 1e-4), "{of_right}");
    let words_of_right = model.within("right").unwrap().topic_word();
    assert!(largest_gap(&words_of_right, &model.topic_word()) < 0.01);
}

#[test]
fn relevance_takes_a_fold_out_of_the_groups_topics_too() {
    let desk = Desk::new();
    // The parties have the same words here, so their topics are all but the common ones.
    let survey = Survey::new(80, 12, false);
    let lines = Vec::from_iter(survey.table.lines());
    let write = |name: &str, rows: Range<usize>| {
        desk.write(name, format!("{}\n{}\n", lines[0], lines[rows].join("\n")));
    };
    write("trained.csv", 1..41);
    write("reference.csv", 1..21);
    write("new.csv", 41..81);
    let renamed = desk.text("reference.csv").replacen("party", "side", 1);
    desk.write("ungrouped.csv", renamed);
    desk.run("train stm trained.csv -k 8 --content party --restarts 1 --pretokenized --keep-all -o m.slm");
    let threshold = |reference: &str| {
        let (_, messages) = desk.run(&format!("relevance m.slm new.csv --reference {reference}"));
        let (_, after) = messages.split_once("threshold ").unwrap();
        after.split_once(',').unwrap().0.parse::<f64>().unwrap()
    };
    let ratio = threshold("reference.csv") / threshold("ungrouped.csv");
    assert!((ratio - 1.0).abs() < 0.02, "{ratio}");
}

#[test]
fn unfit_settings_and_columns_are_named() {
    let desk = Desk::new();
    desk.write(
        "d.csv",
        "party,same,tiny,text\nleft,x,1e-200,tax and care\n,x,2e-200,care and tax\nright,x,4e-200,tax cuts\n",
    );
    for (options, status, parts) in [
        ("stm", 2, &["--prevalence", "--content", "ctm"][..]),
        ("stm --prevalence party+", 2, &["formula"]),
        ("ctm --topics 1", 2, &["--topics", "2 to 500"]),
        ("ctm --topics 501", 2, &["--topics", "2 to 500"]),
        ("ctm --restarts 0", 2, &["--restarts"]),
        ("ctm --seed-weight 2", 2, &["--seed-words"]),
        ("stm --content side", 1, &["side", "--content"]),
        ("stm --content party", 1, &["row 2", "`party` is missing"]),
        ("stm --content same", 1, &["`same` has 1"]),
        ("stm --prevalence tiny", 1, &["`tiny` is too small"]),
    ] {
        let message = desk.error(
            &format!("train {options} d.csv --keep-all -o m.slm"),
            status,
        );
        assert_mentions(&message, parts);
    }
}
