//! Perplexity, the bound, and the choice of a size.

use semlat::Silent;
use semlat::evaluate::{bound, perplexity};
use semlat::models::lda::{Alpha, LdaParams};
use serde_json::Value;

use crate::generated::{Story, corpus_of};
use crate::support::*;

const KINDS: [&str; 4] = [
    "lda",
    "lda --method variational",
    "lda --method online",
    "plsi",
];

fn number(row: &Value, name: &str) -> f64 {
    row[name]
        .as_f64()
        .unwrap_or_else(|| panic!("no number `{name}` in {row}"))
}

#[test]
fn perplexity_is_named_and_does_not_depend_on_the_size_of_the_test_set() {
    let desk = Desk::new();
    desk.write("1.txt", "ant bee cow dog\n");
    desk.write("50.txt", "ant bee cow dog\n".repeat(50));
    for kind in KINDS {
        desk.run(&format!("train {kind} 50.txt -k 1 --iterations 3 -o m.slm"));
        for test in ["1.txt", "50.txt"] {
            let row = &desk.json(&format!("evaluate m.slm {test}"))[0];
            assert!(
                (number(row, "perplexity") - 4.0).abs() < 1e-5,
                "{kind}: {row}"
            );
            assert_eq!(row["estimator"], "document completion");
            match kind {
                "plsi" => assert!(row["perplexity_upper_bound"].is_null()),
                _ => assert!(
                    (number(row, "perplexity_upper_bound") - 4.0).abs() < 1e-5,
                    "{row}"
                ),
            }
        }
        let objective = match kind {
            "lda --method variational" => "bound",
            "lda --method online" => "bound_of_documents",
            _ => "log_likelihood",
        };
        assert!(desk.json("info m.slm")[0][objective].is_f64());
    }
}

#[test]
fn training_documents_are_known_again_after_a_split_an_update_or_a_change_of_order() {
    let desk = Desk::new();
    let texts = Story::new(3, 300, 1).texts(10_000, 12, &[0.5; 3]);
    let reversed = texts
        .iter()
        .map(|text| Vec::from_iter(text.split(' ').rev()).join(" "));
    desk.write("d.txt", texts.join("\n"));
    desk.write("reversed.txt", Vec::from_iter(reversed).join("\n"));
    desk.run("split d.txt --holdout 0.5 -o parts");
    desk.run("train lda parts/train.slc -k 3 --method online --passes 1 -o m.slm");
    let part = |documents: &str| {
        let warnings = desk
            .run(&format!("evaluate m.slm {documents} --scores bound"))
            .1;
        let (_, rest) = warnings.split_once("trained on about ")?;
        rest.split_once('%')?.0.parse::<u32>().ok()
    };
    assert_eq!(
        [part("parts/test.slc"), part("parts/train.slc")],
        [None, Some(100)]
    );
    assert!((47..=53).contains(&part("reversed.txt").unwrap()));
    let update = "train lda parts/test.slc --update m.slm --passes 1 -o m.slm";
    assert!(!desk.run(update).1.contains("warning"));
    assert_eq!(part("d.txt"), Some(100));
    assert_mentions(&desk.error(update, 1), &["100%", "twice"]);
}

#[test]
fn select_finds_the_five_themes_of_the_sample_with_no_options() {
    let rows = Desk::with_model().json("select lda sample.csv");
    assert_eq!(
        rows.iter().find(|row| row["recommended"] == true).unwrap()["topics"],
        5
    );
}

#[test]
fn completion_infers_from_every_other_known_token_and_scores_the_rest() {
    let mut story = Story::new(4, 100, 1);
    let model = fit(&params(4, 50), &story.corpus(200, 30), &cpu());
    let mut texts = story.texts(30, 21, &[0.3; 4]);
    texts.extend([
        String::new(),
        format!("yak {} zebu", texts[0]),
        "yak".to_owned(),
    ]);
    let id = |word: &str| {
        model
            .vocabulary()
            .words()
            .iter()
            .position(|known| known == word)
    };
    let mut log = 0.0;
    let mut scored = 0;
    let mut unknown = 0;
    for text in &texts {
        let (known, others): (Vec<&str>, Vec<&str>) =
            text.split_whitespace().partition(|w| id(w).is_some());
        let seen = corpus_of([Vec::from_iter(known.iter().copied().step_by(2)).join(" ")]);
        let shares = model.transform(&seen, &cpu(), &Silent).unwrap().shares;
        let mixture = shares.mapv(f64::from).dot(&model.topic_word());
        for word in known.iter().skip(1).step_by(2) {
            (log, scored) = (log + mixture[[0, id(word).unwrap()]].ln(), scored + 1);
        }
        unknown += others.len() as u64;
    }
    let found = perplexity(&model, &corpus_of(&texts), 1, &cpu(), &Silent).unwrap();
    assert_eq!(
        (found.scored_tokens, found.unknown_tokens),
        (scored, unknown)
    );
    assert!((found.value / (-log / scored as f64).exp() - 1.0).abs() < 1e-6);
}

#[test]
fn the_bound_lies_just_below_the_likelihood_summed_over_every_assignment() {
    let params = LdaParams {
        alpha: Alpha::EachTopic(2.0),
        learn_priors: false,
        ..params(3, 50)
    };
    let model = fit(&params, &Story::new(3, 40, 2).corpus(100, 30), &cpu());
    let words = [0, 1, 1, 2, 4, 5, 7, 9];
    let p = model.topic_word();
    let joint = |mut assignment: usize| {
        let mut counts = [0.0; 3];
        let mut joint = 1.0;
        for (seen, &word) in words.iter().enumerate() {
            let topic = assignment % 3;
            joint *= (counts[topic] + 2.0) / (seen as f64 + 6.0) * p[[topic, word]];
            (counts[topic], assignment) = (counts[topic] + 1.0, assignment / 3);
        }
        joint
    };
    let exact = (0..3usize.pow(8)).map(joint).sum::<f64>().ln() / 8.0;
    let corpus = corpus_of([words
        .map(|word| &model.vocabulary().words()[word])
        .join(" ")]);
    for engine in [semlat::Engine::Reference, cpu()]
        .into_iter()
        .chain(gpu(Default::default()))
    {
        let found = bound(&model, &corpus, &engine, &Silent).unwrap().unwrap();
        assert!(
            found <= exact + 1e-6 && found > exact - 0.02,
            "{engine}: {found} {exact}"
        );
    }
}

#[test]
fn no_score_is_nan_or_infinite_for_extreme_models_and_strange_documents() {
    let desk = Desk::new();
    desk.write(
        "a.txt",
        "ant bee ant cow\nbee cow dog ant\nelk fox elk dog\nfox gnu elk bee\nhen\n",
    );
    desk.write("one.txt", "ant ant\n");
    desk.write(
        "test.txt",
        format!("ant gnu\n\nyak\nhen hen\nelk ant {}\n", "ant ".repeat(5000)),
    );
    let priors = [
        "--alpha 0.000001 --beta 0.000001 --fixed-priors",
        "--alpha 10000 --beta 10000",
    ];
    let mut kinds =
        Vec::from_iter(["plsi", "plsi --tempering 0.1", "plsi --min-tokens 2"].map(String::from));
    kinds.extend(
        KINDS[..3]
            .iter()
            .flat_map(|kind| priors.map(|priors| format!("{kind} {priors}"))),
    );
    for kind in kinds {
        for (documents, topics) in [("a.txt", 2), ("a.txt", 300), ("one.txt", 3)] {
            desk.run(&format!(
                "train {kind} {documents} -k {topics} --iterations 5 -o m.slm"
            ));
            let rows = [
                "evaluate m.slm test.txt",
                "evaluate m.slm test.txt --by-topic",
                "transform m.slm test.txt",
                "info m.slm",
            ];
            for mut row in rows.iter().flat_map(|command| desk.json(command)) {
                if kind.starts_with("plsi") {
                    row.as_object_mut()
                        .unwrap()
                        .retain(|name, _| !name.ends_with("_bound"));
                }
                // It is null where nothing is known to have been trained on.
                row.as_object_mut().unwrap().remove("trained_share");
                // JSON writes such numbers as null.
                assert!(
                    !row.to_string().contains("null"),
                    "{kind} {documents} {topics}: {row}"
                );
            }
        }
    }
}

#[test]
fn select_recommends_the_size_that_generated_the_corpus() {
    let desk = Desk::new();
    for (truth, sizes) in [(5, "10,3,4,5,6"), (20, "15,18,20,22,30")] {
        let texts = Story::new(truth, 600, 7).texts(1500, 80, &vec![0.1; truth]);
        desk.write("d.txt", texts.join("\n"));
        for kind in ["lda --iterations 300", KINDS[1], KINDS[2], KINDS[3]] {
            let rows = desk.json(&format!("select {kind} d.txt --topics {sizes}"));
            let chosen = rows.iter().filter(|row| row["recommended"] == true);
            assert_eq!(
                Vec::from_iter(chosen.map(|row| &row["topics"])),
                [truth],
                "{kind}: {rows:?}"
            );
        }
    }
}

#[test]
fn select_scores_what_split_train_and_evaluate_would_and_saves_what_train_would() {
    let desk = Desk::new();
    desk.write(
        "d.txt",
        Story::new(4, 200, 8).texts(400, 50, &[0.1; 4]).join("\n"),
    );
    let options = "--method variational --holdout 0.2 --repeats 2 --save-model chosen.slm";
    let rows = desk.json(&format!("select lda d.txt -k 4,12 {options}"));
    assert!(number(&rows[0], "stability") > 0.95 && number(&rows[1], "stability") < 0.9);

    desk.run("split d.txt --holdout 0.2 -o parts");
    let by_hand = [1, 2].map(|seed| {
        desk.run(&format!(
            "train lda parts/train.slc --method variational -k 12 --seed {seed} -o m.slm"
        ));
        number(&desk.json("evaluate m.slm parts/test.slc")[0], "perplexity")
    });
    assert_eq!(
        number(&rows[1], "perplexity"),
        (by_hand[0] + by_hand[1]) / 2.0
    );
    desk.run("train lda d.txt --method variational -k 4 -o m.slm");
    assert!(desk.read("chosen.slm") == desk.read("m.slm"));
}
