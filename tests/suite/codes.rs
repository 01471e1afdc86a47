//! What each model makes of numbers, codes, punctuation, protected terms and variant spellings.

use semlat::corpus::VocabularyOptions;
use semlat::input::ReadOptions;
use semlat::models::Model;
use semlat::{Corpus, Silent, Tokenizer, Vocabulary};

use crate::support::*;

fn tokens(desk: &Desk, arguments: &str) -> Vec<String> {
    let rows = desk.json(&format!("export {arguments} --format jsonl"));
    let joined = |row: &serde_json::Value| {
        let tokens = row["tokens"].as_array().unwrap().iter();
        Vec::from_iter(tokens.map(|token| token.as_str().unwrap())).join(" ")
    };
    rows.iter().map(joined).collect()
}

/// Trains `m.slm`, and gives its words.
fn words(desk: &Desk, arguments: &str) -> Vec<String> {
    desk.run(&format!("train {arguments} -o m.slm"));
    let model = Model::open(desk.path("m.slm")).unwrap();
    let mut words = Vec::from_iter(model.vocabulary().words().iter().map(str::to_owned));
    words.sort();
    words
}

/// The ids of the documents of `d.txt` that `m.slm` finds, the best first.
fn found(desk: &Desk, query: &str) -> Vec<String> {
    let hits = desk.json(&format!("search m.slm d.txt {query}"));
    let hits = hits.iter().filter(|hit| hit["score"].as_f64() > Some(0.0));
    hits.map(|hit| hit["id"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn entities_tags_and_escapes_are_not_words() {
    let desk = Desk::with_case("markup-escapes-become-words");
    assert_eq!(
        tokens(&desk, "entities.jsonl"),
        [
            "quiet street near the park",
            "café isn't open",
            "fish chips"
        ]
    );
    assert_eq!(
        tokens(&desk, "tags.jsonl"),
        ["co2 and h2o", "reeds clean water"]
    );
    assert_eq!(
        tokens(&desk, "escapes.jsonl"),
        [
            "nice day 😀 café",
            "first line second line",
            "it's late",
            "it's late",
            "one two"
        ]
    );
}

#[test]
fn arabic_variants_are_one_word_and_meet_the_stop_list() {
    let desk = Desk::with_case("arabic-spelling-variants");
    for option in ["-q", "--strip-accents"] {
        let words = words(&desk, &format!("tfidf ar.txt --min-df 1 {option}"));
        let expected = "البيت السوق الصباح الكتاب المدرسة المساء المكتبة الولد جميل قال كتاب وقال";
        let stop_words = ["ذهب"];
        let words = Vec::from_iter(
            words
                .iter()
                .map(String::as_str)
                .filter(|word| !stop_words.contains(word)),
        );
        assert_eq!(words.join(" "), expected);
    }
    assert_eq!(words(&desk, "tfidf fa.txt"), ["كتاب"]);
    desk.write("d.txt", "کتاب ایرانی\nكتاب کوچک\nدریا\n");
    assert_eq!(
        words(&desk, "tfidf d.txt --keep-all"),
        ["ایرانی", "دریا", "کتاب", "کوچک"]
    );
    assert_eq!(found(&desk, "دريا"), ["3"]);
}

#[test]
fn search_tells_numbers_apart_and_finds_a_code_by_its_parts() {
    let desk = Desk::new();
    desk.write("d.txt", "type 1 diabetes\ntype 2 diabetes\nfresh #bread\nCOVID-19 wards\nC++ jobs\nC# jobs\nmy 401k 😀\n");
    words(&desk, "tfidf d.txt --stem");
    assert_eq!(found(&desk, "type 2 diabetes"), ["2", "1"]);
    for (query, id) in [
        ("bread", "3"),
        ("covid", "4"),
        ("covid19", "4"),
        ("c++", "5"),
        ("401K", "7"),
        ("😀", "7"),
    ] {
        assert_eq!(found(&desk, query), [id], "{query}");
    }
}

#[test]
fn a_turkish_query_in_capitals_finds_its_word() {
    let desk = Desk::new();
    desk.write("d.txt", "kırmızı araba\nIŞIK YİNE YANDI\nmavi deniz\n");
    assert!(words(&desk, "tfidf d.txt --language tr").contains(&"yandı".to_owned()));
    assert_eq!(found(&desk, "KIRMIZI"), ["1"]);
    assert_eq!(found(&desk, "ışık"), ["2"]);
}

#[test]
fn the_given_language_folds_texts_that_do_not_show_theirs() {
    let desk = Desk::new();
    desk.write("d.txt", "IRMAK\nKIRMIZI\nderin deniz\n");
    assert!(words(&desk, "tfidf d.txt --language tr").contains(&"ırmak".to_owned()));
    assert_eq!(found(&desk, "kırmızı"), ["2"]);
    assert!(words(&desk, "tfidf d.txt").contains(&"irmak".to_owned()));
}

/// Turkish with two words that differ only in their dots, lone words in capitals, and some English.
const TURKISH: &str = "sınır kapısı dışarı açıldı\nsinir hücresi çalışıyor\nIŞIK\nKIRMIZI\nCovid aşısı yapıldı\n\
    In Iraq the river is wide and the boats are very slow\n";

#[test]
fn short_texts_and_queries_fold_as_their_turkish_corpus_does() {
    let desk = Desk::new();
    desk.write("d.txt", TURKISH);
    assert_mentions(&desk.run("prepare d.txt -o d.slc").1, &["as Turkish"]);
    for input in ["d.txt", "d.slc", "d.txt --language tr"] {
        let words = words(&desk, &format!("tfidf {input}"));
        for word in ["ışık", "kırmızı", "iraq"] {
            assert!(words.contains(&word.to_owned()), "{input}: {words:?}");
        }
    }
    for (query, id) in [
        ("SINIR", "1"),
        ("+SINIR", "1"),
        ("SİNİR", "2"),
        ("+IŞIK", "3"),
        ("KIRM*", "4"),
        ("COVID", "5"),
    ] {
        assert_eq!(found(&desk, query), [id], "{query}");
    }
    desk.write("q.txt", "1. SINIR\n2. KIRMIZI\n");
    let hits = desk.json("search m.slm d.txt --queries q.txt");
    assert_eq!(
        Vec::from_iter(hits.iter().map(|hit| &hit["id"])),
        ["1", "4"]
    );
    desk.run("train word2vec d.txt --min-count 1 --dimensions 4 --epochs 1 -o w.slm");
    assert_eq!(
        desk.json("neighbors w.slm SINIR"),
        desk.json("neighbors w.slm sınır")
    );
}

#[test]
fn short_texts_follow_the_model_or_else_the_first_file() {
    let desk = Desk::new();
    desk.write("en.txt", "IRAQ\nriver\n");
    desk.write("d.txt", "kapı\nIRAQ\n");
    desk.write("more.txt", "IŞIK\n");
    assert_eq!(tokens(&desk, "d.txt more.txt"), ["kapı", "ıraq", "ışık"]);
    words(&desk, "tfidf en.txt --language en");
    assert_eq!(found(&desk, "iraq"), ["2"]);
}

#[test]
fn a_file_of_queries_is_read_with_the_models_protected_terms() {
    let desk = Desk::new();
    desk.write("d.txt", ".NET jobs\nfishing net\n");
    words(&desk, "tfidf d.txt --protect .NET");
    desk.write("q.txt", "1. .NET\n2. net\n");
    let hits = desk.json("search m.slm d.txt --queries q.txt");
    assert_eq!(
        Vec::from_iter(hits.iter().map(|hit| &hit["id"])),
        ["1", "2"]
    );
}

#[test]
fn topics_drop_bare_numbers_and_say_so() {
    let desk = Desk::new();
    desk.write(
        "d.txt",
        "401k 9/11 COVID-19 😀 42 3.14 $5 3rd 10:30am\nplans 2001 10% 1/2/2003\n",
    );
    assert_eq!(
        desk.vocabulary("d.txt"),
        ["401k", "9/11", "covid-19", "plans", "😀"]
    );
    assert_mentions(
        &desk.run("train lda d.txt --iterations 1 -o t.slm").1,
        &["bare numbers"],
    );
}

#[test]
fn a_removed_name_survives_in_no_other_spelling() {
    let desk = Desk::new();
    desk.write(
        "d.txt",
        "Smith #smith @Smith @john_smith Smith's @smith's smith42 smithy\nother words\n",
    );
    for options in ["-q", "--keep-all"] {
        let words = words(
            &desk,
            &format!("tfidf d.txt --extra-stop-words smith {options}"),
        );
        let left = Vec::from_iter(words.iter().filter(|word| word.contains("smith")));
        assert_eq!(left, ["smithy"]);
    }
}

#[test]
fn protected_terms_are_stored_and_pass_every_filter() {
    let desk = Desk::new();
    desk.write("d.txt", "We use .NET and Node.js's tools in New\u{a0}York\nIT fixed it in 1984, not 1984.5\nthe net of node http://a.org/.net\n");
    desk.write("terms.txt", ".NET\nnode.js\nNew York\n");
    desk.run("prepare d.txt --protect terms.txt --protect IT,1984 -o d.slc");
    assert_eq!(
        tokens(&desk, "d.slc"),
        [
            "we use .net and node.js tools in new york",
            "IT fixed it in 1984 not 1984.5",
            "the net of node"
        ]
    );
    let kept = words(&desk, "lda d.slc --stem --iterations 1");
    for term in [".net", "node.js", "new york", "IT", "1984"] {
        assert!(kept.contains(&term.to_owned()), "{term}: {kept:?}");
    }
    words(&desk, "tfidf d.slc");
    assert_mentions(&desk.run("info m.slm").0, &["protect", "node.js"]);
    assert_eq!(found(&desk, ".Net"), ["1"]);
    assert_eq!(found(&desk, "net"), ["3"]);
    desk.run("prepare d.txt -o plain.slc");
    assert_mentions(
        &desk.error("transform m.slm plain.slc", 1),
        &["`.net` protected"],
    );
}

#[test]
fn phrases_span_of_and_cross_no_punctuation_in_any_copy_of_a_corpus() {
    let texts = (0..12).map(|at| {
        format!("w{at} the Bank of England is in x{at} red, green y{at} and New\nYork z{at}")
    });
    let corpus = Corpus::from_texts(texts, Tokenizer::Unicode);
    let desk = Desk::new();
    corpus.save(desk.path("d.slc")).unwrap();
    let stored = Corpus::open(desk.path("d.slc")).unwrap();
    let odd = stored.subset(&[1, 3, 5, 7, 9, 11]).unwrap();
    let joined = Corpus::joined(&[&odd, &corpus]).unwrap();
    let options = VocabularyOptions {
        phrases: Some(0.5),
        max_df: "1.0".parse().ok(),
        ..Default::default()
    };
    for corpus in [&corpus, &stored, &odd, &joined] {
        let vocabulary = Vocabulary::build(corpus, &options).unwrap();
        assert_eq!(vocabulary.phrases(), ["bank of england", "new york"]);
    }
    let vocabulary = Vocabulary::build(&corpus, &options).unwrap();
    let new = Corpus::from_texts(["new. York, new York"], Tokenizer::Unicode);
    let phrased = vocabulary.phrased(&new).unwrap();
    assert_eq!(
        Vec::from_iter(phrased.words().iter()),
        ["new", "york", "new york"]
    );
}

#[test]
fn ngrams_cross_no_punctuation() {
    let desk = Desk::new();
    desk.write("d.txt", "apple pie\napple pie\napple, pie\n");
    words(&desk, "tfidf d.txt --ngrams 2");
    let hits = desk.json("search m.slm d.txt apple pie");
    assert_eq!(hits[2]["id"], "3");
    // Two of three equal terms give sqrt(2/3) or less.
    assert!(hits[2]["score"].as_f64().unwrap() < 0.82);
}

#[test]
fn a_vocabulary_of_the_released_rules_reads_a_new_corpus_by_them() {
    let text = "PG&E's 401k #bread, C++ and COVID-19 cost $5 😀 @john_smith 3D";
    let desk = Desk::new();
    let old = Corpus::from_texts([text], Tokenizer::Unicode1);
    let new = Corpus::from_texts([text], Tokenizer::Unicode);
    let spelt = |corpus: &Corpus| {
        let tokens = corpus.tokens().unwrap().iter();
        Vec::from_iter(tokens.map(|&word| corpus.words()[word as usize].to_owned()))
    };
    let vocabulary = whole_vocabulary(&old);
    assert_eq!(vocabulary.tokenizer(), Tokenizer::Unicode1);
    assert_eq!(spelt(vocabulary.phrased(&new).unwrap()), spelt(&old));
    let joined = Corpus::joined(&[&new, &old]).unwrap();
    assert_eq!(spelt(&joined), [spelt(&old), spelt(&old)].concat());

    old.save(desk.path("old.slc")).unwrap();
    let options = ReadOptions::default();
    let stored = Corpus::load(desk.path("old.slc"), &options, Tokenizer::Unicode, &Silent).unwrap();
    assert_eq!(stored.tokenizer(), Tokenizer::Unicode1);
}

#[test]
fn a_snippet_shows_the_code_that_the_query_is_a_part_of() {
    let desk = Desk::new();
    desk.write(
        "d.txt",
        format!("{} COVID-19 wards\nother words\n", "filler ".repeat(100)),
    );
    words(&desk, "tfidf d.txt");
    assert_mentions(&desk.run("search m.slm d.txt covid").0, &["COVID-19"]);
}

#[test]
fn bare_numbers_take_no_room_in_the_windows_of_coherence() {
    let desk = Desk::new();
    let text = |gap: &str| format!("apple {gap} pear {gap} plum\nstar {gap} moon {gap} comet\n");
    desk.write("d.txt", text(""));
    desk.write("n.txt", text(&"42 ".repeat(20)));
    desk.run("train lda d.txt --topics 2 --iterations 5 -o m.slm");
    let npmi = |file: &str| {
        desk.json(&format!("evaluate m.slm {file}"))[0]["npmi"]
            .as_f64()
            .unwrap()
    };
    assert_eq!(npmi("n.txt"), npmi("d.txt"));
}

#[test]
fn romanian_keeps_its_dotted_i() {
    let desk = Desk::new();
    desk.write("d.txt", "Ion şi Maria merg la Iaşi\n");
    assert!(words(&desk, "tfidf d.txt").contains(&"ion".to_owned()));
}
