//! Every score says whether its documents were trained on, and no model proves that of one text.

use semlat::Vocabulary;
use semlat::corpus::Exposure;
use semlat::models::Model;
use semlat::models::tfidf::TfIdfParams;
use serde_json::Value;

use crate::generated::{Story, corpus_of};
use crate::support::*;

/// Distinct texts of this many words.
pub fn texts(count: usize, words: usize, seed: u64) -> Vec<String> {
    let drawn = Story::new(40, 2000, seed).texts(2 * count, words, &[5.0; 40]);
    let mut bags = std::collections::HashSet::new();
    let is_new = |text: &String| {
        let mut bag = Vec::from_iter(text.split(' ').map(str::to_owned));
        bag.sort();
        bags.insert(bag)
    };
    drawn.into_iter().filter(is_new).take(count).collect()
}

fn trained_on(texts: &[String]) -> Model {
    let corpus = corpus_of(texts);
    let filters = TfIdfParams::filters(&Default::default());
    let vocabulary = Vocabulary::build(&corpus, &filters).unwrap();
    let model = TfIdfParams::default().fit(&corpus, vocabulary, &filters);
    Model::TfIdf(model.unwrap().into())
}

fn exposure(model: &Model, texts: &[String]) -> Exposure {
    model.exposure(&corpus_of(texts)).unwrap()
}

fn labelled(texts: &[String]) -> String {
    let rows = texts.iter().zip(["a", "b"].iter().cycle());
    let rows = rows.map(|(text, label)| format!("{label},{text}\n"));
    format!("label,text\n{}", String::from_iter(rows))
}

fn stated(desk: &Desk, command: &str) -> Value {
    desk.json(command)[0]["exposure"].clone()
}

#[test]
fn the_share_of_a_set_is_estimated_within_its_stated_error_for_short_and_long_texts() {
    for words in [3, 20] {
        let all = texts(4000, words, 1);
        let model = trained_on(&all[..2000]);
        assert_eq!(exposure(&model, &all[2000..]), Exposure::HeldOut);
        assert_eq!(exposure(&model, &all[500..1000]), Exposure::TrainedOn);
        for trained in [100, 500, 800] {
            let set = &all[2000 - trained..3000 - trained];
            let share = exposure(&model, set).trained_share().unwrap();
            // Three of the standard errors that docs/evaluation.md gives.
            let error = share - trained as f64 / 1000.0;
            assert!(error.abs() < 3.0 * 0.56 / 1000f64.sqrt(), "{share}");
        }
    }
}

#[test]
fn a_small_set_gets_the_true_verdict_or_none() {
    let all = texts(2400, 5, 2);
    let model = trained_on(&all[..1200]);
    for size in [5, 12, 40] {
        for set in all[..1200].chunks(size).take(30) {
            assert_ne!(exposure(&model, set), Exposure::HeldOut);
        }
        for set in all[1200..].chunks(size).take(30) {
            assert_eq!(exposure(&model, set).trained_share(), None);
        }
    }
    for size in [2, 3, 60] {
        let reversed = Vec::from_iter(all[..size].iter().rev().cloned());
        let model = trained_on(&all[..size]);
        assert_eq!(exposure(&model, &reversed), Exposure::TrainedOn);
    }
}

#[test]
fn one_text_gets_no_verdict_however_often_it_is_repeated() {
    let all = texts(200, 20, 3);
    let model = trained_on(&all[..100]);
    for text in all.iter().step_by(4) {
        for copies in [1, 50] {
            let set = vec![text.clone(); copies];
            assert_eq!(exposure(&model, &set), Exposure::Unknown);
        }
    }
}

#[test]
fn a_text_among_known_others_moves_the_estimate_no_more_surely_than_the_stated_odds() {
    let all = texts(700, 10, 4);
    let model = trained_on(&all[..350]);
    let padding = &all[300..400];
    let share = |set: &[String]| exposure(&model, set).trained_share().unwrap();
    let without = share(padding);
    let rate = |targets: &[String]| {
        let raises = |text: &&String| share(&[padding, &[(*text).clone()]].concat()) > without;
        targets.iter().filter(raises).count() as f64 / targets.len() as f64
    };
    // Each range is three standard errors around 15/16, and around about 0.21.
    let of_trained = rate(&all[..300]);
    let of_others = rate(&all[400..]);
    assert!((0.895..0.98).contains(&of_trained), "{of_trained}");
    assert!((0.14..0.28).contains(&of_others), "{of_others}");
}

#[test]
fn a_classifier_scored_on_its_own_short_texts_says_so_in_every_form() {
    let desk = Desk::new();
    let all = texts(800, 4, 5);
    desk.write("train.csv", labelled(&all[..400]));
    desk.write("test.csv", labelled(&all[400..]));
    desk.write("few.csv", labelled(&all[400..404]));
    desk.run("train svm train.csv -o s.slm");
    desk.run("train nb train.csv -o n.slm");
    for (documents, truth) in [
        ("train.csv", "trained on"),
        ("test.csv", "held out"),
        ("few.csv", "could not be checked"),
    ] {
        for models in ["s.slm", "s.slm n.slm", "--by-class n.slm"] {
            let command = format!("evaluate {models} {documents}");
            assert_eq!(stated(&desk, &command), truth);
            assert_mentions(&desk.run(&command).0, &["exposure", truth]);
        }
        desk.run(&format!("evaluate s.slm {documents} -o scores.csv"));
        assert_mentions(&desk.text("scores.csv"), &["exposure", truth]);
        desk.run(&format!("report s.slm {documents} -o page.html"));
        assert_mentions(&desk.text("page.html"), &[&format!("\"{truth}\"")]);
    }
    let warning = desk.run("evaluate s.slm train.csv").1;
    assert_mentions(&warning, &["warning", "trained on about 100%"]);
}

#[test]
fn a_feature_model_that_met_the_documents_counts_under_holdout_too() {
    let desk = Desk::new();
    desk.write("all.csv", std::fs::read(SAMPLE).unwrap());
    desk.run("split all.csv --holdout 0.2 -o parts");
    let held_out = "train svm all.csv --holdout 0.2 -o s.slm";
    assert_eq!(stated(&desk, held_out), "held out");
    for kind in ["tfidf", "lsa", "lda --iterations 5", "word2vec --epochs 1"] {
        let scored = format!("{held_out} --features f.slm");
        desk.run(&format!("train {kind} parts/train.slc -o f.slm"));
        assert_eq!(stated(&desk, &scored), "held out", "{kind}");
        desk.run(&format!("train {kind} all.csv -o f.slm"));
        assert_eq!(stated(&desk, &scored), "trained on", "{kind}");
        let again = stated(&desk, "evaluate s.slm parts/test.slc");
        assert_eq!(again, "trained on", "{kind}");
    }
}

#[test]
fn a_text_is_known_in_pieces_and_as_counts_and_is_never_cleared_in_another_form() {
    let desk = Desk::new();
    desk.write("d.txt", texts(300, 40, 6).join("\n"));
    desk.run("train lda d.txt -k 2 --iterations 2 -o whole.slm");
    desk.run("train lda d.txt -k 2 --iterations 2 --pieces 4 -o cut.slm");
    desk.run("split d.txt --pieces 8 --split-pieces --holdout 0.4 -o parts");
    desk.run("export whole.slm d.txt --format lda-c -o counts.ldac");
    for (scored, truth) in [
        ("whole.slm d.txt --chunk-tokens 7", "trained on"),
        ("cut.slm d.txt", "trained on"),
        ("whole.slm counts.ldac", "trained on"),
        ("whole.slm parts/test.slc", "could not be checked"),
    ] {
        let command = format!("evaluate {scored} --scores perplexity");
        assert_eq!(stated(&desk, &command), truth, "{scored}");
    }
}

#[test]
fn the_hashes_in_a_released_model_still_serve_and_are_not_saved_again() {
    let desk = Desk::new();
    let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");
    let old = std::fs::read(format!("{fixtures}/version-1-fingerprints.slm")).unwrap();
    desk.write("old.slm", &old);
    desk.write("sample.csv", std::fs::read(SAMPLE).unwrap());
    desk.write("names.txt", "0 first");
    desk.run("topics old.slm --names names.txt --save-model new.slm");
    for model in ["old.slm", "new.slm"] {
        let command = format!("evaluate {model} sample.csv --where label=baking,football");
        assert_eq!(stated(&desk, &command), "trained on");
    }
    let tensors = safetensors::SafeTensors::deserialize(&old).unwrap();
    let hashes = tensors.tensor("fingerprints").unwrap().data();
    let new = desk.read("new.slm");
    assert!(!hashes.is_empty());
    for hash in hashes.chunks(8) {
        assert!(new.windows(8).all(|bytes| bytes != hash));
    }
}
