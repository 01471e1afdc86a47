//! `report --no-text` has nothing that only one text has, anywhere in the page's bytes.

use crate::support::*;

/// The words of one text: in it alone, in its copies, and in its pieces. Then a phrase of common words.
const PLANTED: [&str; 4] = ["zanzibar", "quixote", "marzipan", "dough telescope"];

/// The planted words are frequent, so that they would lead any list. Two texts have `kumquat`.
fn planted() -> Desk {
    let desk = Desk::new();
    let mut table = std::fs::read_to_string(SAMPLE).unwrap();
    let mut add = |id: &str, label: &str, text: String| table += &format!("{id},{label},{text}\n");
    add("Xerxes writes home", "baking", "zanzibar oven ".repeat(12));
    for id in ["copy-1", "copy-2", "copy-3"] {
        add(id, "baking", "quixote flour ".repeat(12));
    }
    add("long", "Yggdrasil", "marzipan oven ".repeat(60));
    add("phrase", "baking", "dough telescope ".repeat(12));
    add("pair-1", "baking", "kumquat oven ".repeat(12));
    add("pair-2", "baking", "kumquat flour ".repeat(12));
    desk.write("d.csv", table);
    desk
}

const PIECES: &str = "--chunk-tokens 40";

#[test]
fn no_kind_of_model_shows_a_word_or_a_phrase_of_a_single_text() {
    let desk = planted();
    for kind in [
        "lda -k 8 --iterations 20 --keep-all",
        "plsi -k 8 --iterations 9 --min-df 1 --phrases",
        "lsa -k 30 --keep-all --ngrams 2",
        "pca -k 30 --min-df 1",
        "nb --min-df 1 --ngrams 2",
        "svm --keep-all --ngrams 2",
        "svm --features pca.slm",
        "word2vec --keep-all --dimensions 4 --epochs 1",
        "fasttext --keep-all --dimensions 4 --epochs 1 --buckets 99",
    ] {
        let model = format!("{}.slm", kind.split(' ').next().unwrap());
        desk.run(&format!("train {kind} d.csv {PIECES} -o {model}"));
        let mut inputs = vec![format!("d.csv {PIECES}")];
        inputs.extend(kind.contains("--epochs").then(|| "-q".to_owned()));
        for input in inputs {
            desk.run(&format!("report {model} {input} -o whole.html"));
            assert_mentions(&desk.text("whole.html"), &["marzipan"]);
            desk.run(&format!("report {model} {input} --no-text -o bare.html"));
            let page = desk.text("bare.html");
            for secret in PLANTED.iter().chain(&["Xerxes", "Yggdrasil"]) {
                assert!(!page.contains(secret), "{kind}, {input}: {secret}");
            }
            assert_mentions(&page, &["oven"]);
        }
    }
}

#[test]
fn what_several_texts_have_is_still_shown_and_a_column_of_texts_is_not() {
    let desk = planted();
    let mut table = "subject,".to_owned();
    for (row, line) in desk.text("d.csv").lines().enumerate() {
        let subject = format!("Wombat number {},", "i".repeat(row));
        table += &format!("{}{line}\n", if row == 0 { "" } else { &subject });
    }
    desk.write("d.csv", table);
    for kind in ["lda --iterations 20", "lsa"] {
        desk.run(&format!("train {kind} d.csv -k 12 --keep-all -o m.slm"));
        desk.run("report m.slm d.csv --no-text -o r.html");
        assert_mentions(&desk.text("r.html"), &["kumquat", "\"baking\"", "pair-1"]);
        desk.run("report m.slm d.csv --no-text --by subject -o r.html");
        let page = desk.text("r.html");
        assert!(
            page.contains("(withheld 68)") && !page.contains("Wombat"),
            "{kind}"
        );
    }
}

#[test]
fn imported_vectors_need_documents_to_tell_which_words_to_show() {
    let desk = planted();
    desk.write("v.vec", "3 2\noven 1 0\nzanzibar 1 1\nflour 0 1\n");
    desk.run("import v.vec -o v.slm");
    assert_mentions(
        &desk.error("report v.slm --no-text -o r.html", 2),
        &["needs documents"],
    );
    desk.run("report v.slm d.csv --no-text -o r.html");
    assert_mentions(&desk.text("r.html"), &[r#""words":["oven","flour"]"#]);
}

#[test]
fn the_reasons_for_absent_words_name_no_word_of_the_documents() {
    let desk = planted();
    // The copies make `quixote` widespread, though it is in one text.
    desk.run("train lda d.csv -k 2 --iterations 1 --min-df 1 --max-df 2 -o m.slm");
    desk.run("report m.slm d.csv -o whole.html");
    assert_mentions(&desk.text("whole.html"), &["\"quixote\""]);
    desk.run("report m.slm d.csv --no-text -o bare.html");
    let page = desk.text("bare.html");
    assert!(!page.contains("quixote"));
    assert_mentions(&page, &["a stop word in English", "in too many documents"]);
}
