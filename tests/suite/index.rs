//! BM25 against its formula, and an index against the search that needs none.

use std::collections::HashMap;

use semlat::analysis::SearchIndex;
use semlat::tasks::{Context, IndexInput, Search};

use crate::properties::Dice;
use crate::support::*;

const QUERIES: &str = "dough and flour\n\
    telescope planet -dough\n\
    \"the dough\" oven\n\
    plan* OR bak*\n\
    +the zzz\n\
    (covid-19 OR planet) AND NOT \"the planet\"\n\
    zzz\n";

/// The sample, with a blank document, one of unknown words and one with a code.
fn with_posts() -> Desk {
    let desk = Desk::new();
    let mut posts = std::fs::read_to_string(SAMPLE).unwrap();
    desk.write("sample.csv", &posts);
    posts += "blank,none,\nstrange,none,the zzz qqq\ncode,none,Covid-19 and the dough\n";
    desk.write("posts.csv", posts);
    desk.write("queries.txt", QUERIES);
    desk
}

/// Indexes the documents under `m.slm`, and holds each kind of query to the same bytes.
fn assert_index_agrees(desk: &Desk, documents: &str, options: &str) {
    desk.run(format!("index m.slm {documents} -o i.sli {options}").trim());
    for query in [
        "--queries queries.txt --top 500 --keep-columns",
        "--queries queries.txt --plain --top 3",
        "--like baking-2",
        "flour -oven",
    ] {
        let without = desk.run(format!("search m.slm {documents} {query} --json {options}").trim());
        let with = desk.run(&format!("search i.sli {query} --json"));
        assert!(with.0.lines().count() > 2, "{query}");
        assert_eq!(with.0, without.0, "{query} {options}");
    }
}

#[test]
fn bm25_scores_follow_the_formula() {
    let mut dice = Dice::new(3);
    let mut text = |most: usize| {
        let len = dice.below(most);
        Vec::from_iter((0..len).map(|_| format!("w{}", dice.below(30).min(dice.below(30)))))
    };
    let documents = Vec::from_iter((0..200).map(|_| text(25)));
    let queries = Vec::from_iter((0..20).map(|_| [text(5), vec!["w9".to_owned()]].concat()));
    let lines = |texts: &[Vec<String>]| {
        let rows = texts.iter().zip(0..);
        String::from_iter(rows.map(|(text, id)| {
            format!(
                "{}\n",
                serde_json::json!({"id": id, "text": text.join(" ")})
            )
        }))
    };
    let desk = Desk::new();
    desk.write("documents.jsonl", lines(&documents));
    desk.write("queries.jsonl", lines(&queries));
    let mean_length = documents.iter().map(Vec::len).sum::<usize>() as f64 / 200.0;

    for (options, k1, b) in [
        ("", 1.5, 0.75),
        (" --k1 0.9 --b 0.4", 0.9, 0.4),
        (" --k1 0", 0.0, 0.75),
    ] {
        let weight = |word: &String, document: &[String]| {
            let count = document.iter().filter(|&own| own == word).count() as f64;
            let df = documents
                .iter()
                .filter(|other| other.contains(word))
                .count() as f64;
            let idf = (1.0 + (200.0 - df + 0.5) / (df + 0.5)).ln();
            let half = k1 * (1.0 - b + b * document.len() as f64 / mean_length);
            (count > 0.0).then(|| idf * count / (count + half))
        };
        desk.run(&format!(
            "train bm25 documents.jsonl --pretokenized -o m.slm{options}"
        ));
        let rows = desk.json("search m.slm documents.jsonl --queries queries.jsonl --top 200");
        let place = |cell: &serde_json::Value| cell.as_str().unwrap().parse::<usize>().unwrap();
        let scores = rows.iter().map(|row| {
            let pair = (place(&row["query"]), place(&row["id"]));
            (pair, row["score"].as_f64().unwrap())
        });
        let scores: HashMap<(usize, usize), f64> = scores.collect();
        for (query, words) in queries.iter().enumerate() {
            for (at, document) in documents.iter().enumerate() {
                let expected: f64 = words.iter().filter_map(|word| weight(word, document)).sum();
                let found = scores.get(&(query, at)).copied().unwrap_or(0.0);
                assert!((found - expected).abs() < 1e-5, "{found} is not {expected}");
            }
        }
        // A short list is the start of the long one, ties included.
        let best = desk.json("search m.slm documents.jsonl --queries queries.jsonl --top 4");
        let first = rows
            .into_iter()
            .filter(|row| row["rank"].as_u64() <= Some(4));
        assert_eq!(best, Vec::from_iter(first));
    }
    let error = desk.error("train bm25 documents.jsonl --b 1.5 -o m.slm", 2);
    assert_mentions(&error, &["--b must be from 0 to 1"]);
}

#[test]
fn an_index_of_terms_gives_the_rows_of_a_plain_search() {
    let desk = with_posts();
    for model in [
        "bm25 --stem --ngrams 2",
        "tfidf --idf classic --phrases",
        "nb",
    ] {
        desk.run(&format!("train {model} sample.csv -o m.slm"));
        assert_index_agrees(&desk, "posts.csv", "");
    }
    desk.run("prepare posts.csv -o posts.slc");
    assert_index_agrees(&desk, "posts.slc", "");
}

#[test]
fn an_index_of_dense_vectors_gives_the_rows_of_a_plain_search() {
    let desk = with_posts();
    for (model, options) in [
        ("lda -k 4 --iterations 10", ["", "--metric hellinger"]),
        ("pca -k 6", ["", "--metric euclidean"]),
        (
            "word2vec --dimensions 8 --epochs 1 --min-count 2",
            ["", "--weighting count"],
        ),
    ] {
        desk.run(&format!("train {model} sample.csv -o m.slm"));
        for options in options {
            assert_index_agrees(&desk, "posts.csv", options);
        }
    }
    // Imported vectors take their weights from the documents.
    desk.write(
        "glove.txt",
        "dough 1 0 0.5\nflour 1 0.2 0\nplanet 0 1 0\noven 0.3 0 1\nthe 1 1 1\n",
    );
    desk.run("import glove.txt -o m.slm");
    assert_index_agrees(&desk, "posts.csv", "");
}

#[test]
fn an_index_of_several_chunks_depends_on_neither_threads_nor_memory() {
    let mut dice = Dice::new(5);
    let mut word = || format!("w{}x", dice.below(400));
    let desk = Desk::new();
    let mut vectors = String::new();
    let mut cells = Dice::new(6);
    for word in 0..400 {
        let values = String::from_iter((0..700).map(|_| format!(" {}", cells.below(9))));
        vectors += &format!("w{word}x{values}\n");
    }
    desk.write("glove.txt", vectors);
    let texts = (0..7000).map(|_| format!("{} {}\n", word(), word()));
    desk.write("texts.txt", String::from_iter(texts));
    desk.write("queries.txt", "w1x w2x\nw3x -w4x\n");
    desk.run("import glove.txt -o m.slm");
    desk.run("index m.slm texts.txt -o i.sli --threads 3");
    desk.run("index m.slm texts.txt -o small.sli --threads 1 --memory 16M");
    assert!(desk.read("i.sli") == desk.read("small.sli"));
    for query in ["--queries queries.txt", "--like 6990"] {
        let without = desk.json(&format!("search m.slm texts.txt {query} --top 50"));
        assert_eq!(
            desk.json(&format!("search i.sli {query} --top 50")),
            without
        );
    }
}

#[test]
fn an_index_keeps_nested_columns_and_its_way_of_reading() {
    let desk = Desk::new();
    let posts = r#"{"key": "a", "user": {"name": "Ann"}, "body": "C++ beats C"}
        {"key": "b", "user": {"name": "Bo"}, "body": "c++ and Go"}"#;
    desk.write("posts.jsonl", posts);
    desk.write("glove.txt", "C++ 1 0\nGo 0 1\n");
    desk.run("import glove.txt -o m.slm");
    desk.run("index m.slm posts.jsonl --text-column body --id-column key --pretokenized -o i.sli");
    let rows = desk.json("search i.sli C++ --top 1 --keep-columns user.name");
    assert_eq!([&rows[0]["id"], &rows[0]["user.name"]], ["a", "Ann"]);
    let facts = &desk.json("info i.sli")[0];
    assert_eq!([&facts["kind"], &facts["metric"]], ["index", "cosine"]);
    assert_eq!(facts["documents"], 2);
}

#[test]
fn what_an_index_cannot_do_is_refused() {
    let desk = with_posts();
    desk.run("train bm25 posts.csv -o m.slm");
    desk.run("train lsa posts.csv -k 4 -o lsa.slm");
    desk.run("index m.slm posts.csv -o i.sli");
    desk.run("index lsa.slm posts.csv -o lsa.sli");
    desk.run("transform lsa.slm posts.csv -o x.npy");
    let model = desk.read("lsa.slm");
    desk.write("model", &model);
    for (command, status, expected) in [
        ("search i.sli", 2, "exactly one of"),
        ("search i.sli dough --like baking-1", 2, "exactly one of"),
        ("search i.sli posts.csv dough", 2, "leave out posts.csv"),
        (
            "search i.sli dough --where label=baking",
            2,
            "--where cannot change",
        ),
        (
            "search i.sli dough --pretokenized",
            2,
            "--pretokenized cannot change",
        ),
        (
            "search i.sli dough --vectors x.npy",
            2,
            "takes no --vectors",
        ),
        (
            "search i.sli dough --metric cosine",
            2,
            "cannot rank by --metric cosine",
        ),
        (
            "search lsa.sli dough --metric euclidean",
            2,
            "another --metric",
        ),
        ("search i.sli dough --keep-columns nope", 1, "nope"),
        ("search i.sli --like nobody", 1, "no document has the id"),
        ("search missing.sli dough", 1, "missing.sli"),
        ("search m.slm --like baking-1", 2, "name the documents"),
        ("index x.npy posts.csv -o e.sli", 2, "needs a model"),
        ("transform i.sli posts.csv", 1, "an index"),
        ("index m.slm posts.csv", 2, "result.sli"),
        ("index m.slm posts.csv -o lsa.slm", 2, "end it in .sli"),
        ("index m.slm posts.csv -o model", 2, "a model"),
        (
            "index m.slm posts.csv --metric euclidean -o e.sli",
            2,
            "cannot rank by",
        ),
    ] {
        assert_mentions(&desk.error(command, status), &[expected]);
    }
    assert!(desk.read("lsa.slm") == model && desk.read("model") == model);
}

#[test]
fn damage_gives_an_error_or_the_right_rows() {
    let desk = with_posts();
    desk.run("train bm25 posts.csv -o m.slm");
    desk.run("index m.slm posts.csv -o i.sli");
    let search = "search i.sli --queries queries.txt --json";
    let right = desk.run(search).0;
    let whole = desk.read("i.sli");
    for at in (100..whole.len()).step_by(whole.len() / 12) {
        let mut damaged = whole.clone();
        damaged[at] ^= 0x10;
        desk.write("i.sli", damaged);
        assert_mentions(&desk.error("info i.sli", 1), &["damaged"]);
        let output = desk.command(search).output().unwrap();
        match output.status.success() {
            true => assert_eq!(expect_status(output, 0).0, right),
            false => assert_mentions(&expect_status(output, 1).1, &["damaged"]),
        }
    }
}

#[test]
fn an_open_index_outlives_its_replacement() {
    let desk = with_posts();
    desk.run("train bm25 posts.csv -o m.slm");
    desk.run("index m.slm posts.csv -o i.sli");
    let hits = |index: &IndexInput| {
        let found = Search::default().run_on_index(index, &"dough".into(), &Context::default());
        found.unwrap().result
    };
    let path = IndexInput::from(desk.path("i.sli"));
    let open = SearchIndex::open(desk.path("i.sli")).unwrap().into();
    let before = hits(&path);
    desk.run("index m.slm posts.csv --where label=none -o i.sli");
    assert_eq!(hits(&open), before);
    assert_eq!(hits(&path)[0].len(), 1);
}

#[test]
fn a_snippet_finds_both_the_chinese_and_the_latin_in_a_run() {
    let desk = Desk::new();
    let filler = "some other words ".repeat(20);
    desk.write(
        "texts.txt",
        format!("{filler}我们在北京使用linux系统 {filler}\nmore\n"),
    );
    desk.run("train bm25 texts.txt -o m.slm");
    desk.run("index m.slm texts.txt -o i.sli");
    for query in ["linux", "北京"] {
        let rows = desk.json(&format!("search i.sli {query}"));
        assert_mentions(rows[0]["snippet"].as_str().unwrap(), &["北京使用linux"]);
    }
}

#[test]
fn an_empty_query_is_called_that_with_an_index_and_without() {
    let desk = Desk::new();
    desk.write("d.txt", "ant bee\ncow dog\n");
    desk.run("train bm25 d.txt -o m.slm");
    desk.run("index m.slm d.txt -o i.sli");
    // Each ends in an empty argument.
    for command in ["search i.sli ", "search m.slm d.txt "] {
        assert_mentions(&desk.error(command, 2), &["the query is empty"]);
    }
    assert_mentions(&desk.error("search m.slm  ant", 2), &["name the documents"]);
}
