//! `--update` refuses documents that the model already has.

use semlat::models::lda::LdaParams;
use semlat::models::topic::TopicModel;
use semlat::{Corpus, Silent, Tokenizer};

use crate::exposure::texts;
use crate::support::*;

const KINDS: [(&str, &str); 3] = [
    ("lda", "--method online -k 2 --passes 1"),
    ("word2vec", "--dimensions 4 --epochs 1"),
    ("fasttext", "--dimensions 4 --epochs 1 --buckets 100"),
];

/// Each kind of model, trained on the first 200 texts as `m.slm`, with the command that updates it.
fn each_kind(all: &[String], test: impl Fn(&Desk, &str)) {
    for (kind, settings) in KINDS {
        let desk = Desk::new();
        desk.write("d.txt", all[..200].join("\n"));
        desk.run(&format!(
            "train {kind} d.txt {settings} --keep-all -o m.slm"
        ));
        let effort = if kind == "lda" { "passes" } else { "epochs" };
        let update = format!("train {kind} d.txt --update m.slm --{effort} 1 -o m.slm");
        test(&desk, &update);
    }
}

#[test]
fn documents_that_the_model_has_are_refused_and_its_file_stays_whole() {
    let all = texts(400, 4, 1);
    each_kind(&all, |desk, update| {
        for batch in [&all[200..300], &all[300..303]] {
            desk.write("d.txt", batch.join("\n"));
            desk.run(update);
        }
        let before = desk.read("m.slm");
        let reversed = |texts: &[String]| Vec::from_iter(texts.iter().rev().cloned());
        let mut mixed = all[200..].to_vec();
        mixed.sort();
        for repeated in [
            all[..200].to_vec(),
            all[50..80].to_vec(),
            reversed(&all[200..300]),
            reversed(&all[300..303]),
            all[300..310].to_vec(),
            mixed,
        ] {
            desk.write("d.txt", repeated.join("\n"));
            let parts = ["already trained on", "Give only the new documents"];
            assert_mentions(&desk.error(update, 1), &parts);
            assert_eq!(desk.read("m.slm"), before);
        }
    });
}

#[test]
fn new_documents_are_taken_with_a_few_old_ones_among_them() {
    let all = texts(400, 10, 2);
    each_kind(&all, |desk, update| {
        for batch in [&all[195..300], &all[300..302], &all[302..310], &all[305..]] {
            desk.write("d.txt", batch.join("\n"));
            desk.run(update);
        }
    });
}

#[test]
fn an_update_of_one_text_leaves_no_proof_of_it() {
    let all = texts(201, 10, 3);
    each_kind(&all, |desk, update| {
        for text in [&all[0], &all[200], &all[200]] {
            desk.write("d.txt", text);
            assert_mentions(&desk.run(update).1, &["one text is not recorded"]);
        }
    });
}

#[test]
fn the_library_refuses_a_repeated_update_too() {
    let desk = Desk::new();
    let all = texts(50, 10, 4);
    desk.write("d.txt", all.join("\n"));
    desk.run("train lda d.txt --method online -k 2 --passes 1 -o m.slm");
    let model = TopicModel::open(desk.path("m.slm")).unwrap();
    let corpus = Corpus::from_texts(&all, Tokenizer::Unicode);
    let refused = LdaParams::default().update(&model, &corpus, &cpu(), &Silent);
    assert_mentions(&refused.err().unwrap().to_string(), &["count them twice"]);
}
