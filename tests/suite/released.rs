//! Files that release 0.1.0 wrote, with what they gave then. tests/fixtures/format-1/write.sh made them.

use std::path::Path;

use semlat::models::vectors::WordVectors;
use serde_json::Value;

use crate::support::{Desk, assert_mentions};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/format-1");

fn desk() -> Desk {
    let desk = Desk::new();
    for file in std::fs::read_dir(FIXTURES).unwrap() {
        let file = file.unwrap();
        std::fs::copy(file.path(), desk.path(file.file_name().to_str().unwrap())).unwrap();
    }
    desk
}

/// The models that have a file with this ending beside them.
fn models_with(ending: &str) -> Vec<String> {
    let names = std::fs::read_dir(Path::new(FIXTURES)).unwrap();
    let names = names.map(|file| file.unwrap().file_name().into_string().unwrap());
    names
        .filter_map(|name| name.strip_suffix(ending).map(str::to_owned))
        .collect()
}

/// Instruction sets round differently.
#[track_caller]
fn assert_close(found: &Value, expected: &Value, context: &str) {
    match (found, expected) {
        (Value::Number(a), Value::Number(b)) => {
            let gap = (a.as_f64().unwrap() - b.as_f64().unwrap()).abs();
            assert!(gap < 2e-5, "{context}: {a} against {b}");
        }
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => {
            a.iter()
                .zip(b)
                .for_each(|(a, b)| assert_close(a, b, context));
        }
        (Value::Object(a), Value::Object(b)) if a.len() == b.len() => {
            b.iter()
                .for_each(|(key, b)| assert_close(&a[key], b, context));
        }
        _ => assert_eq!(found, expected, "{context}"),
    }
}

fn assert_as_released(desk: &Desk, command: &str, recorded: &str) {
    let found = desk.json(&format!("{command} --device cpu"));
    let recorded = desk.text(recorded);
    assert_eq!(found.len(), recorded.lines().count(), "{command}");
    for (row, line) in found.iter().zip(recorded.lines()) {
        let expected: serde_json::Map<String, Value> = serde_json::from_str(line).unwrap();
        // A document with no known word has no label to keep.
        let is_guess = |name: &str| expected["tokens"] == 0 && ["label", "scores"].contains(&name);
        for (name, value) in expected.iter().filter(|(name, _)| !is_guess(name)) {
            assert_close(
                &row[name],
                value,
                &format!("{command}: {} {name}", row["id"]),
            );
        }
    }
}

#[test]
fn every_kind_of_model_gives_the_vectors_that_it_gave() {
    let desk = desk();
    let mut kinds = Vec::new();
    for model in models_with(".vectors.jsonl") {
        for documents in ["new.csv", "new.slc"] {
            let command = format!("transform {model}.slm {documents}");
            assert_as_released(&desk, &command, &format!("{model}.vectors.jsonl"));
        }
        let info = &desk.json(&format!("info {model}.slm"))[0];
        assert_eq!(info["semlat_version"], "0.1.0");
        kinds.push(info["kind"].as_str().unwrap().to_owned());
    }
    kinds.sort();
    kinds.dedup();
    let all = [
        "fasttext", "lda", "lsa", "nb", "pca", "plsi", "svm", "tfidf", "word2vec",
    ];
    assert_eq!(kinds, all);
}

#[test]
fn classifiers_give_the_scores_that_they_gave() {
    let desk = desk();
    let models = models_with(".scores.jsonl");
    assert_eq!(models.len(), 4);
    for model in models {
        let command = format!("predict {model}.slm new.csv");
        assert_as_released(&desk, &command, &format!("{model}.scores.jsonl"));
    }
}

#[test]
fn removed_words_stay_removed_and_are_not_written_out_again() {
    let desk = desk();
    let holds_name = |file| desk.read(file).windows(10).any(|w| w == br"telescope\");
    assert!(holds_name("fasttext.slm"));
    WordVectors::open(desk.path("fasttext.slm"))
        .unwrap()
        .save(desk.path("again.slm"))
        .unwrap();
    assert!(!holds_name("again.slm"));
    assert_as_released(
        &desk,
        "transform again.slm new.csv",
        "fasttext.vectors.jsonl",
    );

    desk.run("train fasttext new.csv --update fasttext.slm --epochs 1 -o newer.slm");
    assert!(!holds_name("newer.slm"));
    assert_mentions(
        &desk.error("neighbors newer.slm telescope", 1),
        &["dropped it"],
    );
}
