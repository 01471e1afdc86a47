//! A model remembers how it was trained, reads new text that way, and holds no word that its user removed.

use semlat::models::TopicParams;
use semlat::models::lda::{LdaParams, Method, OnlineParams};
use semlat::models::topic::TopicModel;
use semlat::{Corpus, Silent, Tokenizer, Vocabulary};
use serde_json::json;

use crate::support::{Desk, SAMPLE, assert_mentions, cpu};

const QUICK_VECTORS: &str = "--dimensions 4 --epochs 1";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("sample.csv", std::fs::read(SAMPLE).unwrap());
    desk
}

/// A reply about baking that quotes a mail about the sky, and the reply's own words.
fn write_reply(desk: &Desk) {
    let own = "Knead the dough and bake the loaf.";
    let quoted = "> The telescope shows a planet, its moon and the stars in orbit.";
    desk.write(
        "reply.jsonl",
        json!({ "text": format!("{own}\n{quoted}") }).to_string(),
    );
    desk.write("own.jsonl", json!({ "text": own }).to_string());
}

#[test]
fn every_model_strips_quotations_if_its_training_did() {
    let desk = desk();
    write_reply(&desk);
    let vectors = format!("word2vec {QUICK_VECTORS}");
    for kind in [
        "lda --iterations 5",
        "tfidf",
        "lsa --dimensions 3",
        "nb",
        &vectors,
    ] {
        desk.run(&format!("train {kind} sample.csv --strip-quoted -o m.slm"));
        let own = desk.json("transform m.slm own.jsonl");
        assert_eq!(desk.json("transform m.slm reply.jsonl"), own, "{kind}");
        assert_eq!(desk.json("info m.slm")[0]["strip_quoted"], true);
    }
    desk.run("train tfidf sample.csv -o m.slm");
    let own = desk.json("transform m.slm own.jsonl");
    assert_ne!(desk.json("transform m.slm reply.jsonl"), own);
}

#[test]
fn a_prepared_corpus_hands_its_reading_on_and_is_held_to_the_models() {
    let desk = desk();
    write_reply(&desk);
    desk.run("prepare sample.csv --strip-quoted -o c.slc");
    desk.run("train tfidf c.slc -o m.slm");
    let own = desk.json("transform m.slm own.jsonl");
    assert_eq!(desk.json("transform m.slm reply.jsonl"), own);

    desk.run("prepare reply.jsonl --strip-quoted -o stripped.slc");
    assert_eq!(desk.json("transform m.slm stripped.slc"), own);
    desk.run("prepare reply.jsonl -o whole.slc");
    let message = desk.error("transform m.slm whole.slc", 1);
    assert_mentions(&message, &["whole.slc", "without --strip-quoted"]);

    // A query is never a quotation.
    desk.write("queries.txt", "> telescope\n");
    let found = desk.json("search m.slm c.slc --queries queries.txt --top 1");
    assert_mentions(&found[0].to_string(), &["astronomy"]);
}

#[test]
fn a_model_takes_the_text_columns_that_it_was_trained_on() {
    let desk = Desk::new();
    desk.write(
        "a.csv",
        "title,text,clean\nmoon,noise here,bright comet\noven,noise there,warm loaf\n",
    );
    desk.run("train tfidf a.csv --text-column title --text-column clean -o m.slm");
    let named = desk.json("transform m.slm a.csv --text-column title --text-column clean");
    assert_eq!(named[0]["tokens"], 3);
    assert_eq!(desk.json("transform m.slm a.csv"), named);
    assert_mentions(
        &desk.run("transform m.slm a.csv").1,
        &["`title`, `clean`", "as in training"],
    );
    assert_eq!(
        desk.json("transform m.slm a.csv --text-column title")[0]["tokens"],
        1
    );
    desk.write("b.csv", "text\nwarm comet\n");
    assert_eq!(desk.json("transform m.slm b.csv")[0]["tokens"], 2);
}

#[test]
fn word_vectors_keep_their_weighting_through_an_update() {
    let desk = desk();
    desk.write(
        "more.txt",
        "the comet has a long tail of dust and the oven has a door\n",
    );
    desk.run(&format!(
        "train word2vec sample.csv {QUICK_VECTORS} --weighting tfidf -o m.slm"
    ));
    desk.run("train word2vec more.txt --update m.slm --epochs 1 -o newer.slm");
    for model in ["m.slm", "newer.slm"] {
        let with = |option: &str| desk.json(&format!("transform {model} more.txt{option}"));
        assert_eq!(with(""), with(" --weighting tfidf"));
        assert_ne!(with(""), with(" --weighting count"));
    }
}

#[test]
fn a_topic_models_stored_settings_train_it_again() {
    let corpus = Corpus::load(SAMPLE, &Default::default(), Tokenizer::Unicode, &Silent).unwrap();
    let vocabulary = Vocabulary::build(&corpus, &Default::default()).unwrap();
    let params = LdaParams {
        method: Method::Online,
        iterations: Some(2),
        online: OnlineParams {
            batch_size: 7,
            decay: 0.9,
        },
        beta: 0.2,
        min_tokens: 9,
        seed: 4,
        ..Default::default()
    };
    let desk = Desk::new();
    let model = params.fit(&corpus, &vocabulary, &cpu(), &Silent).unwrap();
    assert!(model.training().empty_documents > 0);
    model.save(desk.path("m.slm")).unwrap();
    let TopicParams::Lda(stored) = TopicModel::open(desk.path("m.slm")).unwrap().params() else {
        panic!("the settings are those of pLSI");
    };
    assert!(stored.fit(&corpus, &vocabulary, &cpu(), &Silent).unwrap() == model);
}

#[test]
fn an_update_goes_on_with_the_models_batches_and_filters() {
    let desk = desk();
    let sample = desk.text("sample.csv");
    let lines = Vec::from_iter(sample.lines());
    desk.write("old.csv", lines[..41].join("\n"));
    desk.write("new.csv", [&lines[..1], &lines[41..]].concat().join("\n"));
    let settings = "--batch-size 5 --decay 0.9 --min-tokens 4";
    desk.run(&format!(
        "train lda old.csv --method online --passes 1 {settings} -o m.slm"
    ));
    desk.run("train lda new.csv --update m.slm --passes 1 -o a.slm");
    desk.run(&format!(
        "train lda new.csv --update m.slm --passes 1 {settings} -o b.slm"
    ));
    assert!(desk.read("a.slm") == desk.read("b.slm"));
    // An option that is given counts, even at its default.
    desk.run("train lda new.csv --update m.slm --passes 1 --batch-size 2048 -o c.slm");
    let info = &desk.json("info c.slm")[0];
    assert_eq!(info["batch_size"], 2048);
    assert_eq!(info["decay"], 0.9);

    desk.write(
        "more.txt",
        "quasar quasar quasar pulsar pulsar qq qq qq the oven\n",
    );
    desk.run(&format!(
        "train word2vec old.csv {QUICK_VECTORS} --min-count 3 --min-length 3 -o w.slm"
    ));
    desk.run("train word2vec more.txt --update w.slm --epochs 1 -o w.slm");
    desk.run("neighbors w.slm quasar");
    desk.error("neighbors w.slm pulsar", 1);
    desk.error("neighbors w.slm qq", 1);
}

#[test]
fn info_shows_the_settings_and_the_version() {
    let desk = desk();
    desk.run(
        "train lda sample.csv --method online --passes 1 --batch-size 9 --decay 0.6 --alpha 0.3 \
         --min-tokens 2 --min-df 0.05 --max-words 90 --language en --dedupe --chunk-tokens 20 -o m.slm",
    );
    let expected = json!({
        "fixed_iterations": 1, "batch_size": 9, "decay": 0.6, "initial_alpha": 0.3, "min_tokens": 2,
        "min_df": 0.05, "max_words": 90, "given_language": "en", "dedupe": true, "chunk_tokens": 20,
        "semlat_version": env!("CARGO_PKG_VERSION"),
    });
    let info = &desk.json("info m.slm")[0];
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(&info[name], value, "{name}");
    }
}

#[test]
fn info_lists_the_stop_words_and_widespread_words_but_not_the_users_own() {
    let desk = Desk::new();
    desk.write(
        "d.txt",
        "the memo of hartwell plums\nthe memo and pears\na memo on figs\nplums pears figs\n",
    );
    desk.run("train tfidf d.txt --max-df 2 --extra-stop-words hartwell -o m.slm");
    let rows = desk.json("info m.slm --dropped");
    let under = |filter: &str| {
        let rows = rows.iter().filter(|row| row["filter"] == filter);
        Vec::from_iter(rows.map(|row| row["word"].as_str().unwrap()))
    };
    assert_eq!(under("English stop words"), ["the", "a", "and", "of", "on"]);
    assert_eq!(under("--max-df 2"), ["memo"]);
    assert_eq!(rows.len(), 6);
}

#[test]
fn no_model_holds_a_word_that_its_user_removed() {
    let desk = Desk::new();
    let memos = "label,text\n\
        a,Hartwell's browning loaf was brown and Hartwell baked it\n\
        b,the brown comet of Hartwell was seen by Browning\n";
    desk.write("memos.csv", memos);
    desk.write("names.txt", "Hartwell\nBrowning\nOkonkwo\n");
    desk.write(
        "more.txt",
        "Okonkwo's letter says that Hartwell and Okonkwo saw the comet\n",
    );
    let assert_clean = |how: &str| {
        let bytes = String::from_utf8_lossy(&desk.read("m.slm")).to_lowercase();
        for name in ["hartwel", "browning", "okonkwo"] {
            assert!(!bytes.contains(name), "{name} is in the model of: {how}");
        }
    };
    let word2vec = format!("word2vec {QUICK_VECTORS}");
    let fasttext = format!("fasttext {QUICK_VECTORS} --buckets 100");
    for kind in ["lda --iterations 1", "svm", &word2vec, &fasttext] {
        for options in [
            "--extra-stop-words names.txt",
            "--stop-words names.txt --stem --language en",
        ] {
            let command = format!("train {kind} memos.csv {options} -o m.slm");
            desk.run(&command);
            assert_clean(&command);
        }
    }
    // The last model is fastText's, which still knows the names when it meets them.
    desk.write("names_only.txt", "Hartwell Okonkwo Browning\n");
    assert_eq!(desk.json("transform m.slm names_only.txt")[0]["tokens"], 0);
    desk.run("train fasttext more.txt --update m.slm --epochs 1 -o m.slm");
    assert_clean("an update");
    desk.run("neighbors m.slm letter");
}

#[test]
fn no_model_holds_a_full_name_that_its_user_removed() {
    let desk = Desk::new();
    desk.write(
        "memos.txt",
        "Ida Hartwell baked a loaf\nIda saw the comet with Ida Hartwell\n",
    );
    desk.write("names.txt", "Ida Hartwell\nChidi Okonkwo\n");
    desk.write(
        "more.txt",
        "Chidi Okonkwo wrote to Ida Hartwell\nLena Voss wrote a letter\n",
    );
    desk.write("new.txt", "Ida Hartwell\nIda\n");
    let assert_clean = || {
        let bytes = String::from_utf8_lossy(&desk.read("m.slm")).to_lowercase();
        for name in ["hartwell", "okonkwo", "voss"] {
            assert!(!bytes.contains(name), "{name}");
        }
        let rows = desk.json("transform m.slm new.txt");
        assert_eq!([&rows[0]["tokens"], &rows[1]["tokens"]], [0, 1]);
    };
    for kind in ["tfidf", &format!("fasttext {QUICK_VECTORS} --buckets 100")] {
        desk.run(&format!(
            "train {kind} memos.txt --extra-stop-words names.txt -o m.slm"
        ));
        assert_clean();
    }
    desk.write("other.txt", "Lena Voss\n");
    desk.run(
        "train fasttext more.txt --update m.slm --extra-stop-words other.txt --epochs 1 -o m.slm",
    );
    assert_clean();
}

#[test]
fn a_classifier_on_another_models_features_reads_as_its_own_training_did() {
    let desk = desk();
    write_reply(&desk);
    desk.run("train tfidf sample.csv -o terms.slm");
    desk.run("train svm sample.csv --features terms.slm --strip-quoted -o m.slm");
    assert_eq!(
        desk.json("predict m.slm reply.jsonl"),
        desk.json("predict m.slm own.jsonl")
    );
}

#[test]
fn an_update_cannot_pretend_to_remove_a_word_that_the_model_has() {
    let desk = desk();
    desk.write("more.txt", "a telescope for the quasar\n");
    desk.run(&format!(
        "train word2vec sample.csv {QUICK_VECTORS} -o m.slm"
    ));
    let command = "train word2vec more.txt --update m.slm --extra-stop-words Telescope -o n.slm";
    assert_mentions(
        &desk.error(command, 2),
        &["`telescope`", "cannot take a word out"],
    );
}

#[test]
fn the_initial_beta_is_the_one_that_gibbs_sampling_started_from() {
    let desk = Desk::new();
    desk.write("d.txt", "ant bee cow dog\n".repeat(20));
    let settings = |options: &str| {
        desk.run(&format!(
            "train lda d.txt --keep-all -k 2 --iterations 100 {options} -o m.slm"
        ));
        let settings = semlat::models::Model::open(desk.path("m.slm"))
            .unwrap()
            .settings();
        ["initial_beta", "given_beta"].map(|name| settings.get(name).and_then(|beta| beta.as_f64()))
    };
    // 0.1 x 80 tokens / (2 topics x 4 words) is past the limit of 0.1.
    assert_eq!(settings("--beta 0.02"), [Some(0.1), Some(0.02)]);
    assert_eq!(settings("--beta 0.5"), [Some(0.5), None]);
    assert_eq!(settings("--beta 0.02 --fixed-priors"), [Some(0.02), None]);
}
