//! The pieces of one text stay on one side of every split.

use std::collections::BTreeSet;

use semlat::input::Cut;
use semlat::{Corpus, Tokenizer};

use crate::support::*;

/// Books of 40 words, none of which is in another book, by authors in turn.
fn books(count: usize, authors: usize) -> Desk {
    let rows = (0..count).map(|book| {
        let text = String::from_iter((0..40).map(|at| format!("b{book}w{} ", at * at % 23)));
        format!("book{book},author{},{text}\n", book % authors)
    });
    let desk = Desk::new();
    desk.write(
        "d.csv",
        format!("id,label,text\n{}", String::from_iter(rows)),
    );
    desk
}

fn texts(corpus: &Corpus) -> BTreeSet<String> {
    let text = |id: &str| id.split('#').next().unwrap().to_owned();
    corpus.ids().iter().map(text).collect()
}

/// How many texts are in the test corpus, and how many of those are in the training corpus too.
fn held_and_shared(desk: &Desk, arguments: &str) -> [usize; 2] {
    desk.run(&format!("split {arguments} --holdout 0.25 -o parts"));
    let [train, test] = ["parts/train.slc", "parts/test.slc"]
        .map(|side| texts(&Corpus::open(desk.path(side)).unwrap()));
    [test.len(), test.intersection(&train).count()]
}

#[test]
fn split_keeps_a_text_whole_however_its_pieces_arrive() {
    let desk = books(32, 2);
    desk.run("prepare d.csv --pieces 4 -o cut.slc");
    desk.run("export cut.slc --format jsonl --keep-columns -o cut.jsonl");
    for input in [
        "d.csv --pieces 4",
        "d.csv --chunk-tokens 7",
        "cut.slc",
        "cut.slc --pieces 2",
        "cut.jsonl --text-column tokens",
    ] {
        assert_eq!(held_and_shared(&desk, input), [8, 0], "{input}");
    }
    desk.run("split cut.slc --holdout 0.25 -o first");
    assert_eq!(held_and_shared(&desk, "first/train.slc"), [6, 0]);
    assert!(held_and_shared(&desk, "cut.slc --split-pieces")[1] > 15);
}

#[test]
fn the_library_knows_pieces_that_follow_uncut_documents_and_ids_that_only_look_cut() {
    let numbered = |prefix: &str| {
        let words = |n| format!("{prefix}{n} a{n} b{n} c{n}");
        let mut corpus = Corpus::from_texts((0..20).map(words), Tokenizer::Unicode);
        corpus
            .set_ids((0..20).map(|n| format!("{prefix}{n}")).collect())
            .unwrap();
        corpus
    };
    let tickets = numbered("ticket#");
    assert_eq!(tickets.uncut_count(), None);
    let pieces = numbered("book")
        .cut(Cut::Pieces(4.try_into().unwrap()))
        .unwrap();
    let all = Corpus::joined(&[&tickets, &pieces]).unwrap();
    assert_eq!(all.uncut_count(), Some(40));
    let split = all.split(0.4, 1).unwrap();
    let shared = &texts(&split.train) & &texts(&split.test);
    assert_eq!(Vec::from_iter(shared), ["ticket"]);
}

#[test]
fn a_copied_text_stays_with_its_original_and_a_stock_phrase_ties_no_texts() {
    let letters = (0..40).map(|n| format!("a{0} b{0} best wishes", n % 20));
    let corpus = Corpus::from_texts(letters, Tokenizer::Unicode);
    let pieces = corpus.cut(Cut::Tokens(2.try_into().unwrap())).unwrap();
    let split = pieces.split(0.25, 1).unwrap();
    assert_eq!((split.test.uncut_count(), split.copies), (Some(10), 40));
    let is_trained = |word: &&str| split.train.words().iter().any(|known| known == *word);
    assert_eq!(
        Vec::from_iter(split.test.words().iter().filter(is_trained)),
        ["best", "wishes"]
    );
}

#[test]
fn no_held_out_score_gains_from_the_rest_of_a_text() {
    // Only a book's own words and the word that all have are there to learn from.
    let desk = books(16, 2);
    desk.write("d.csv", desk.text("d.csv").replace("w0 ", "w0 ant "));
    for command in [
        "train svm -o c.slm",
        "train nb -o c.slm",
        "select lsa -k 16 --min-df 1",
    ] {
        let accuracy = |option| {
            let rows = desk.json(&format!(
                "{command} d.csv --pieces 4 --holdout 0.25{option}"
            ));
            rows[0]["accuracy"].as_f64().unwrap()
        };
        assert_eq!(accuracy(""), 0.5, "{command}");
        assert!(accuracy(" --split-pieces") > 0.9, "{command}");
    }
    let select = "select lda d.csv --chunk-tokens 15 -k 2 --iterations 5 --holdout 0.25";
    desk.write("d.csv", desk.text("d.csv").replace("w1 ", "w1 bee "));
    assert_mentions(
        &desk.run(&format!("{select} --max-df 1")).1,
        &["all the pieces of 4 of 16 texts"],
    );
}

#[test]
fn too_few_texts_are_refused_with_the_way_out() {
    let one = books(1, 1);
    for command in ["split -o parts", "select lda -k 2 --iterations 5"] {
        let command = format!("{command} d.csv --pieces 5");
        assert_mentions(
            &one.error(&command, 1),
            &["too few texts (1)", "--split-pieces"],
        );
        one.run(&format!("{command} --split-pieces"));
    }
    let one_each = books(3, 3);
    for command in ["train svm -o c.slm", "select lsa -k 2"] {
        let command = format!("{command} d.csv --pieces 5 --holdout 0.3");
        assert_mentions(
            &one_each.error(&command, 1),
            &["two texts", "--split-pieces"],
        );
        one_each.run(&format!("{command} --split-pieces"));
    }
    // Labels with one text each are no test of accuracy, so the default goes without them.
    assert!(one_each.json("select lsa d.csv --pieces 5 -k 2")[0]["accuracy"].is_null());
}

#[test]
fn exported_pieces_are_still_kept_together() {
    let desk = Desk::new();
    desk.write("sample.csv", std::fs::read(SAMPLE).unwrap());
    desk.run("export sample.csv --pieces 3 --format jsonl -o pieces.jsonl");
    desk.run("split pieces.jsonl --text-column tokens --holdout 0.3 -o parts");
    let ids = desk.json("export parts/test.slc --format jsonl");
    let texts = ids
        .iter()
        .map(|row| row["id"].as_str().unwrap().split('#').next());
    assert_eq!(3 * BTreeSet::from_iter(texts).len(), ids.len());
}
