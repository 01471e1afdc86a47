//! HDP finds planted numbers of topics, alike on every engine, and every task takes its model.

use semlat::models::hdp::HdpParams;
use semlat::models::topic::TopicModel;
use semlat::{Corpus, Engine, Silent};

use crate::generated::{Story, corpus_of};
use crate::long_runs::*;
use crate::support::*;

fn fit_hdp(params: &HdpParams, corpus: &Corpus, engine: &Engine) -> TopicModel {
    let vocabulary = whole_vocabulary(corpus);
    params.fit(corpus, &vocabulary, engine, &Silent).unwrap()
}

#[test]
fn planted_numbers_of_topics_are_found_with_their_words() {
    // Topics, documents, their length, and how uneven the topics' sizes are.
    let shapes = [
        (5, 400, 80, 0.0),
        (14, 4000, 10, 0.0),
        (25, 1200, 60, 0.7),
        (60, 1800, 60, 0.0),
    ];
    for (seed, (topics, documents, tokens, skew)) in (20..).zip(shapes) {
        let mut story = Story::new(topics, 1000, seed);
        let sizes = Vec::from_iter((1..=topics).map(|rank| (rank as f64).powf(-skew)));
        let alpha = Vec::from_iter(
            sizes
                .iter()
                .map(|size| 1.5 * size / sizes.iter().sum::<f64>()),
        );
        let corpus = corpus_of(story.texts(documents, tokens, &alpha));
        let model = fit_hdp(&HdpParams::default(), &corpus, &cpu());
        let found = model.topic_count();
        assert!(
            found.abs_diff(topics) * 100 <= 15 * topics,
            "{found} of {topics}"
        );
        let matches = story.matches(&model);
        let recovered = matches
            .iter()
            .filter(|(_, distance)| *distance < 0.3)
            .count();
        assert!(recovered * 100 >= 85 * topics, "{matches:?}");

        let totals = model.topic_totals();
        assert!(totals.is_sorted_by(|a, b| a >= b) && totals[found - 1] > 50.0);
        assert!((totals.iter().sum::<f64>() - (documents * tokens) as f64).abs() < 1.0);
        assert!(model.search().unwrap().has_settled);
    }
}

#[test]
fn documents_that_differ_only_by_chance_have_one_topic() {
    let corpus = Story::new(1, 2000, 3).corpus(500, 50);
    assert_eq!(
        fit_hdp(&HdpParams::default(), &corpus, &cpu()).topic_count(),
        1
    );
}

#[test]
fn repeated_text_neither_adds_nor_hides_topics() {
    let texts = Story::new(6, 1000, 4).texts(300, 60, &[0.3; 6]);
    let count = |texts: Vec<String>| {
        fit_hdp(&HdpParams::default(), &corpus_of(texts), &cpu()).topic_count()
    };
    assert_eq!(count(texts.clone()), 6);
    assert_eq!(count([&texts[..], &texts, &texts].concat()), 6);
    // The footer, or the word that marks a repost, may rightly get one topic.
    let footer = Vec::from_iter((0..100).map(|at| format!("footer{at}"))).join(" ");
    let signed = texts.iter().map(|text| format!("{text} {footer}"));
    assert!((6..=7).contains(&count(signed.collect())));
    let repost = |text: &String| {
        let (_, shortened) = text.split_once(' ').unwrap();
        format!("forwarded {shortened}")
    };
    let reposts = Vec::from_iter(texts.iter().map(repost));
    assert!((6..=7).contains(&count([texts, reposts].concat())));
}

#[test]
fn every_engine_and_any_threads_give_the_same_model_as_its_topics_grow() {
    let corpus = corpus_of(Story::new(80, 600, 2).texts(1000, 30, &[0.005; 80]));
    let params = HdpParams {
        iterations: Some(102),
        ..Default::default()
    };
    let expected = fit_hdp(&params, &corpus, &Engine::Reference);
    let sizes = &expected.search().unwrap().sizes;
    assert!(sizes.len() == 3 && sizes[1].1 > sizes[0].1, "{sizes:?}");
    for threads in [1, 3] {
        assert!(with_threads(threads, || fit_hdp(&params, &corpus, &cpu())) == expected);
    }
    if let Some(gpu) = gpu(Default::default()) {
        assert!(fit_hdp(&params, &corpus, &gpu) == expected);
    }
}

#[test]
fn a_run_that_stopped_by_itself_is_repeated_with_its_number_of_sweeps() {
    let corpus = Story::new(6, 300, 1).corpus(300, 40);
    let free = fit_hdp(&HdpParams::default(), &corpus, &cpu());
    let params = HdpParams {
        iterations: Some(free.training().iterations),
        ..Default::default()
    };
    let given = fit_hdp(&params, &corpus, &cpu());
    assert!(given.counts() == free.counts() && given.search() == free.search());
}

#[test]
fn the_summary_says_what_the_number_depends_on_and_warns_of_limits() {
    let desk = desk_of(400);
    let (_, messages) = desk.run("train hdp c.slc -o m.slm");
    assert_mentions(
        &messages,
        &["8 topics", "no true number", "--min-gain", "--beta"],
    );
    assert!(!messages.contains("warning"), "{messages}");
    let (_, messages) = desk.run("train hdp c.slc --max-topics 4 --beta 0.03 -o m.slm");
    assert_mentions(
        &messages,
        &["4 topics", "warning", "--max-topics", "fixed: beta 0.03"],
    );
    let (_, messages) = desk.run("train hdp c.slc --iterations 10 -o m.slm");
    assert_mentions(
        &messages,
        &["10 sweeps", "had not settled", "before it had judged"],
    );
    assert!(desk.json("train hdp c.slc --min-gain 0.3 -o m.slm").len() < 4);

    for (options, status, mention) in [
        ("--min-gain -1", 2, "--min-gain must be from 0 to 1"),
        ("--min-gain nan", 2, "--min-gain"),
        ("--max-topics 0", 2, "--max-topics must be from 1 to 4000"),
        ("--beta 0", 2, "--beta must be from"),
        ("--memory 1MB", 1, "Lower --max-topics"),
    ] {
        let message = desk.error(&format!("train hdp c.slc {options} -o m.slm"), status);
        assert_mentions(&message, &[mention]);
    }
}

#[test]
fn the_smallest_corpora_and_the_shortest_runs_give_a_model() {
    let desk = Desk::new();
    desk.write("d.txt", "one two\ntwo one");
    let (_, messages) = desk.run("train hdp d.txt --keep-all -o m.slm");
    assert_mentions(&messages, &["1 topic,", "semlat train lda"]);
    for text in ["word", "one two\nthree\nfour four", &"same\n".repeat(50)] {
        desk.write("d.txt", text);
        for options in [
            "--seed 1",
            "--iterations 1",
            "--iterations 3 --max-topics 1",
        ] {
            let topics = desk.json(&format!("train hdp d.txt --keep-all {options} -o m.slm"));
            assert!(topics.len() == 1 || options == "--iterations 1", "{text}");
            desk.run("transform m.slm d.txt");
        }
    }
}

#[test]
fn every_task_takes_the_model() {
    let desk = Desk::new();
    let mut story = Story::new(4, 300, 4);
    let mut table = "label,text\n".to_owned();
    for (label, alpha) in [("a", [0.6, 0.2, 0.2, 0.2]), ("b", [0.2, 0.2, 0.2, 0.6])] {
        let texts = story.texts(150, 40, &alpha);
        table.extend(texts.iter().map(|text| format!("{label},{text}\n")));
    }
    desk.write("d.csv", table);
    desk.run("split d.csv --pretokenized --holdout 0.3 -o parts");
    assert_eq!(
        desk.json("train hdp parts/train.slc --keep-all -o m.slm")
            .len(),
        4
    );

    let info = &desk.json("info m.slm --plot m.svg")[0];
    assert_eq!(info["kind"], "hdp");
    assert_eq!(numbers(&info["topics_by_round"]).last(), Some(&4.0));
    assert_mentions(&desk.text("m.svg"), &["Number of topics"]);
    desk.run("report m.slm parts/test.slc -o page.html");
    assert_mentions(&desk.text("page.html"), &["HDP", "least gain"]);
    desk.run("export m.slm --format npy -o arrays");
    assert_mentions(
        &String::from_utf8_lossy(&desk.read("arrays/topic_tokens.npy")),
        &["(4,)"],
    );

    assert_eq!(
        desk.json("effects m.slm parts/train.slc --formula label")
            .len(),
        8
    );
    assert!(desk.json("evaluate m.slm parts/test.slc")[0]["perplexity"].as_f64() < Some(100.0));
    // The first is refitted by sampling on, and the second by training again.
    for (documents, reference) in [("test", "train"), ("train", "test")] {
        let sets = format!("parts/{documents}.slc --reference parts/{reference}.slc");
        let (_, messages) = desk.run(&format!("relevance m.slm {sets} --reference-where label=a"));
        assert!(
            !messages.contains("could not be trained again"),
            "{messages}"
        );
    }
    desk.run("topics m.slm --merge 0,1 --drop 3 --save-model edited.slm");
    let [trained, edited] =
        ["m.slm", "edited.slm"].map(|name| TopicModel::open(desk.path(name)).unwrap());
    let totals = trained.topic_totals();
    assert_eq!(edited.topic_totals(), [totals[0] + totals[1], totals[2]]);
    assert_eq!((edited.kind(), edited.search()), ("hdp", trained.search()));
    desk.run("transform edited.slm parts/test.slc");
    desk.run("train svm parts/train.slc --features m.slm --cost 1 -o svm.slm");
    desk.run("predict svm.slm parts/test.slc");
    assert_mentions(
        &desk.error("train lda d.csv --update m.slm -o new.slm", 2),
        &["online"],
    );
}
