//! LDA-C, UCI and Matrix Market files.

use semlat::Silent;
use semlat::evaluate::perplexity;
use serde_json::json;

use crate::generated::Story;
use crate::support::*;

const WORDS: &str = "ant\nbee\nNew York\ncafé\n";
const LDA_C: &str = "2 0:2 3:1\n0\n2 2:1 1:3\n0\n";
const BANNER: &str = "%%MatrixMarket matrix coordinate real general\n";

#[test]
fn every_layout_as_tools_write_it_gives_the_same_corpus() {
    let desk = Desk::new();
    desk.write("v.txt", WORDS);
    desk.write("d.dat", LDA_C);
    let rows = desk.json("export d.dat --vocabulary v.txt --format jsonl");
    let tokens = json!([
        ["ant", "ant", "café"],
        [],
        ["bee", "bee", "bee", "New York"],
        []
    ]);
    assert_eq!(
        json!(Vec::from_iter(rows.iter().map(|row| &row["tokens"]))),
        tokens
    );
    desk.run("prepare d.dat --vocabulary v.txt -o clean.slc");

    let entries = "1 1 2\n1 4 1\n3 2 3\n3 3 1\n";
    let files = [
        "\u{feff}2 0:2 3:1\r\n0 \r\n3  2:1e+00\t1:3.0 0:0\r\n0 \r\n\r\n".to_owned(),
        format!("4\n4\n4\n{entries}"),
        format!("4    \n4    \n4    \n{entries}\n").replace('\n', "\r"),
        format!("{BANNER}4 4 4      \n{entries}"),
        "%%MatrixMarket matrix coordinate integer general\n%\n% by column\n4 4 5\n1 1 2\n3 2 1\n3 2 2\n3 3 1\n1 4 1".to_owned(),
    ];
    let vocabularies = [
        "\u{feff}ant \r\nbee\r\nNew York\r\ncafé\r\n\r\n",
        "4\n2\tNew York\t1\n0\tant\t1\n1\tbee\t1\n3\tcafé\t1\n",
    ];
    for (file, words) in files.iter().zip(vocabularies.iter().cycle()) {
        desk.write("other.txt", file);
        desk.write("other.txt.vocab", words);
        assert!(!desk.run("prepare other.txt -o c.slc").1.contains("warning"));
        assert!(desk.read("c.slc") == desk.read("clean.slc"), "{file}");
    }
}

#[test]
fn without_a_vocabulary_words_are_numbered_from_zero_in_every_layout() {
    let desk = Desk::new();
    desk.write("a.txt", "2 0:1 7:1\n");
    desk.write(
        "b.txt",
        "%%MatrixMarket matrix coordinate pattern general\n1 9 2\n1 1\n1 8\n",
    );
    assert_eq!(desk.vocabulary("a.txt"), ["w0", "w7"]);
    assert_eq!(desk.vocabulary("b.txt"), ["w0", "w7"]);
    assert_mentions(&desk.run("info a.txt").1, &["--vocabulary"]);
    desk.write("a.txt.vocab", "0\n1\n2\n3\n4\n5\n6\n7\n");
    assert_eq!(desk.vocabulary("a.txt"), ["w0", "w7"]);
}

#[test]
fn a_vocabulary_that_may_not_fit_is_pointed_out_and_is_never_overwritten() {
    let desk = Desk::new();
    desk.write("d.dat", LDA_C);
    let cases: [(&[u8], _, _); 6] = [
        (b"word\nant\nbee\ncow\ndog\n", 0, "header line"),
        (b"ant\nbee\nant\ndog\n", 0, "repeats words, such as `ant`"),
        (b"ant 9\nbee 7\ncow 5\ndog 2\n", 1, "one word a line"),
        (b",word\n0,ant\n1,bee\n2,cow\n3,dog\n", 1, "one word a line"),
        (
            b"{\n\"ant\": 0,\n\"bee\": 1,\n\"cow\": 2\n}\n",
            1,
            "one word a line",
        ),
        (b"\x80\x04\x95gensim", 1, "save_as_text"),
    ];
    for (words, status, cause) in cases {
        desk.write("d.dat.vocab", words);
        assert_mentions(&desk.error("info d.dat", status), &["d.dat.vocab", cause]);
    }
    assert_mentions(
        &desk.error("prepare d.dat -o d.dat.vocab", 2),
        &["is an input"],
    );
}

#[test]
fn text_that_starts_with_numbers_stays_text() {
    let desk = Desk::new();
    for text in [
        "1\n2\n3\nant bee cow\n",
        "12 10:30 meet the ant\n13 9:15 and the bee\n",
        "1 2:3\nant\nbee\n",
    ] {
        desk.write("d.txt", text);
        assert_eq!(desk.json("info d.txt")[0]["word_order"], true, "{text}");
    }
}

#[test]
fn a_malformed_file_names_its_line() {
    let desk = Desk::new();
    desk.write("v.txt", WORDS);
    let matrix = |rest: &str| format!("{BANNER}{rest}");
    let cases = [
        ("1 0:1\n3 0:1 1:1\n", 2, "announces 3 pairs, but has 2"),
        ("2 0:1 bee\n1 0:1\n", 1, "`bee` is not a pair"),
        ("1 0:1\n\n1 1:1\n", 2, "blank"),
        ("1 0:1\n1 4:1\n", 2, "no word 4; v.txt has words 0 to 3"),
        ("1 0:1\n1 1:-2\n", 2, "negative"),
        ("1 0:1\n1 1:0.25\n", 2, "TF-IDF"),
        ("1 0:1\n1 1:NaN\n", 2, "not a whole number"),
        ("1 0:1\n1 1:1e30\n", 2, "too large"),
        ("1 0:1\n1 1:", 2, "not a whole number"),
        ("2\n4\n2\n1 1 1\n2 0 1\n", 5, "word number is 0"),
        ("2\n4\n2\n1 1 1\n3 1 1\n", 5, "document number is 3"),
        (
            "2\n4\n2\n1 1 1\n2 1\n",
            5,
            "expected a document, a word and a count",
        ),
        (
            "2\n4\n3\n1 1 1\n2 1 1\n",
            5,
            "ends after 2 of the 3 entries",
        ),
        ("2\n4\n1\n1 1 1\n2 1 1\n", 5, "past the 1 entries"),
        ("2\nfour\n1\n1 1 1\n", 2, "number of words"),
        ("2\n4\n", 2, "ends inside its header"),
        ("2\n5\n1\n1 1 1\n", 3, "5 words, but v.txt has 4"),
        ("4000000000\n4\n1\n1 1 1\n", 3, "4000000000 documents"),
        (
            "%%MatrixMarket matrix array real general\n1 1\n1\n",
            1,
            "coordinate",
        ),
        (
            "%%MatrixMarket matrix coordinate real symmetric\n",
            1,
            "general",
        ),
        (&matrix("4 2 1\n1 1 1\n"), 2, "Transpose"),
        (
            &matrix("%\n2 4\n"),
            3,
            "numbers of documents, words and entries",
        ),
    ];
    for (file, line, cause) in cases {
        desk.write("d.txt", file);
        let message = desk.error("prepare d.txt --vocabulary v.txt -o c.slc", 1);
        assert_mentions(&message, &[&format!("d.txt, line {line}:"), cause]);
    }
    desk.write("d.txt", LDA_C);
    for (words, cause) in [
        ("ant\n\nbee\ncow\n", "empty"),
        ("0\tant\t1\n5\tbee\t1\n", "gaps"),
    ] {
        desk.write("v.txt", words);
        assert_mentions(
            &desk.error("info d.txt --vocabulary v.txt", 1),
            &["v.txt, line 2:", cause],
        );
    }
}

#[test]
fn window_coherence_says_that_counts_have_no_order_until_it_is_given_text() {
    let desk = Desk::new();
    desk.write("d.dat", LDA_C);
    desk.write("d.dat.vocab", WORDS.replace("bee", "Bee"));
    desk.write("text.txt", "The Ant, and the bee.\n");
    desk.run("prepare d.dat -o c.slc");
    desk.run("train lda c.slc -k 2 -o m.slm");
    assert_mentions(
        &desk.run("evaluate m.slm c.slc").1,
        &["no word order", "UCI, NPMI and C_v"],
    );
    let row = &desk.json("evaluate m.slm c.slc")[0];
    assert!(
        row["umass"].is_f64()
            && ["uci", "npmi", "c_v"]
                .iter()
                .all(|name| row[name].is_null())
    );
    assert!(desk.json("evaluate m.slm text.txt")[0]["npmi"].is_f64());
    assert_eq!(desk.json("transform m.slm text.txt")[0]["tokens"], 2);
    assert_eq!(
        desk.json("transform m.slm text.txt --pretokenized")[0]["tokens"],
        0
    );
}

#[test]
fn counts_train_the_topics_that_their_text_would_and_flatter_no_perplexity() {
    let desk = Desk::new();
    // Documents this short show whether a repeated word is always put in both halves.
    let texts = Story::new(10, 40, 1).texts(6000, 6, &[0.3; 10]);
    let line = |text: &String| {
        let pairs: String = text
            .split_whitespace()
            .map(|word| format!(" {}:1", &word[1..]))
            .collect();
        format!("6{pairs}\n")
    };
    desk.write("d.txt", texts.join("\n"));
    desk.write("d.dat", texts.iter().map(line).collect::<String>());
    let load = |name| {
        semlat::Corpus::load(
            desk.path(name),
            &Default::default(),
            semlat::Tokenizer::Unicode,
            &Silent,
        )
    };
    let corpora = ["d.txt", "d.dat"].map(|name| load(name).unwrap());
    let [of_text, of_counts] = corpora
        .each_ref()
        .map(|corpus| fit(&params(10, 30), corpus, &cpu()));
    assert_eq!(of_text.counts(), of_counts.counts());
    let [text, counts] = corpora.map(|corpus| {
        perplexity(&of_text, &corpus, 1, &cpu(), &Silent)
            .unwrap()
            .value
    });
    assert!((counts / text - 1.0).abs() < 0.03, "{counts} {text}");
}
