//! A query's operators choose the documents that a plain scan would, and the summary says what was done.

use std::collections::BTreeSet;

use crate::support::*;

const WORDS: [&str; 9] = [
    "price",
    "caps",
    "the",
    "of",
    "california",
    "manipulate",
    "manipulation",
    "oil",
    "manual",
];

/// Sixty documents of random words, with a model of each kind.
fn desk() -> (Desk, Vec<String>) {
    let mut state = 7u64;
    let mut word = || {
        state = state
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        WORDS[(state >> 33) as usize % WORDS.len()]
    };
    let texts = Vec::from_iter((0..60).map(|_| [(); 7].map(|()| word()).join(" ")));
    let desk = Desk::new();
    desk.write("d.txt", texts.join("\n"));
    desk.run("train tfidf d.txt --language en -o t.slm");
    (desk, texts)
}

/// The ids of the hits, and the summary.
fn search(desk: &Desk, files: &str, query: &[&str]) -> (BTreeSet<usize>, String) {
    let mut command = desk.command(&format!("search {files}"));
    let output = command
        .args(query)
        .args(["--top", "1000", "--json"])
        .output();
    let (rows, summary) = expect_status(output.unwrap(), 0);
    let id = |row: &str| {
        let row: serde_json::Value = serde_json::from_str(row).unwrap();
        row["id"].as_str().unwrap().parse().unwrap()
    };
    (rows.lines().map(id).collect(), summary)
}

/// The numbers of the texts that pass a test. The texts are given with a space at each end.
fn scan(texts: &[String], test: fn(&str) -> bool) -> BTreeSet<usize> {
    let passing = texts
        .iter()
        .zip(1..)
        .filter(|(text, _)| test(&format!(" {text} ")));
    let found = BTreeSet::from_iter(passing.map(|(_, number)| number));
    assert!(!found.is_empty() && found.len() < texts.len());
    found
}

type Case = (&'static str, fn(&str) -> bool);

const CONDITIONS: [Case; 7] = [
    ("\"price caps\"", |t| t.contains("price caps")),
    ("\"of the\"", |t| t.contains(" of the ")),
    ("“oil manip*”", |t| t.contains("oil manip")),
    ("\"Price caps\" AND NOT california", |t| {
        t.contains("price caps") && !t.contains("california")
    }),
    ("+oil -\"the price\"", |t| {
        t.contains("oil") && !t.contains("the price")
    }),
    ("(oil OR caps) AND manual NOT manip*", |t| {
        (t.contains("oil") || t.contains("caps")) && t.contains("manual") && !t.contains("manip")
    }),
    ("price AND oil -(caps manual)", |t| {
        t.contains("price") && t.contains("oil") && !t.contains("caps") && !t.contains("manual")
    }),
];

#[test]
fn conditions_choose_the_documents_that_a_scan_does_with_any_model() {
    let (desk, texts) = desk();
    desk.run("train tfidf d.txt --language en --stem -o stem.slm");
    desk.run("train lsa d.txt --language en -k 3 -o lsa.slm");
    desk.run("prepare d.txt -o d.slc");
    for files in ["t.slm d.txt", "stem.slm d.slc", "lsa.slm d.txt"] {
        for (query, test) in CONDITIONS {
            let (hits, _) = search(&desk, files, &[query]);
            assert_eq!(hits, scan(&texts, test), "{files}: {query}");
        }
    }
}

#[test]
fn a_prefix_finds_every_word_that_starts_so_even_if_the_model_stems_or_lacks_it() {
    let (desk, texts) = desk();
    desk.run("train tfidf d.txt --language en --stem -o stem.slm");
    desk.run("train tfidf d.txt --extra-stop-words manipulate -o lacking.slm");
    for model in ["t", "stem", "lacking"] {
        let (hits, summary) = search(&desk, &format!("{model}.slm d.txt"), &["manipulat*"]);
        assert_eq!(hits, scan(&texts, |t| t.contains("manipulat")), "{model}");
        assert_mentions(&summary, &["manipulat* matches 2 words"]);
    }
}

#[test]
fn an_exclusion_changes_no_score_and_no_order() {
    let (desk, texts) = desk();
    let mut expected = desk.json("search t.slm d.txt price caps --top 100");
    expected.retain(|hit| {
        let number: usize = hit["id"].as_str().unwrap().parse().unwrap();
        !texts[number - 1].contains("oil")
    });
    let hits = desk.json("search t.slm d.txt -oil price caps --top 5");
    assert_eq!(hits.len(), 5);
    for (hit, expected) in hits.iter().zip(&expected) {
        assert_eq!(hit["id"], expected["id"]);
        assert!(
            (hit["score"].as_f64().unwrap() - expected["score"].as_f64().unwrap()).abs() < 1e-6
        );
    }
}

#[test]
fn a_phrase_that_the_shell_unquoted_is_still_a_phrase() {
    let (desk, texts) = desk();
    let (hits, summary) = search(
        &desk,
        "t.slm d.txt",
        &["price caps", "AND", "NOT", "california"],
    );
    assert_eq!(hits, scan(&texts, CONDITIONS[3].1));
    assert_mentions(
        &summary,
        &["only documents with: \"price caps\" AND NOT california"],
    );
    let (hits, _) = search(&desk, "t.slm d.txt", &["+oil", "-the price"]);
    assert_eq!(hits, scan(&texts, CONDITIONS[4].1));
}

#[test]
fn prose_has_no_operators() {
    let (desk, texts) = desk();
    let either = scan(&texts, |t| t.contains("oil") || t.contains("caps"));
    for query in [
        &["a) oil-caps - and (not 5\" or?"][..],
        &["\"oil\" -caps", "--plain"],
    ] {
        assert_eq!(search(&desk, "t.slm d.txt", query).0, either);
    }
}

#[test]
fn a_file_of_queries_has_operators_and_names_those_that_it_cannot_read() {
    let (desk, texts) = desk();
    desk.write(
        "q.txt",
        "zebra\n\"price caps\"\nzeb*ra\nis it \"the zebra\" of zebras -or not?\n",
    );
    let (hits, summary) = search(&desk, "t.slm d.txt", &["--queries", "q.txt"]);
    assert_eq!(hits, scan(&texts, CONDITIONS[0].1));
    assert_mentions(
        &summary,
        &[
            "operators in 1 of 4",
            "read as prose: 4\n",
            "`3` is read as plain words",
        ],
    );
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    let (desk, _) = desk();
    for (query, problem) in [
        ("*tion", "only at the end"),
        ("wom?n", "wildcard `?`"),
        ("oil~2", "fuzzy"),
        ("oil NEAR/3 caps", "by distance"),
        ("oil AND caps OR price", "need brackets"),
        ("oil OR NOT price", "need brackets"),
        ("oil AND ()", "holds no word"),
        ("oil AND", "a word on each side"),
        ("oil AND (caps", "bracket is not closed"),
        ("\"oil caps", "quote is not closed"),
        ("-oil", "only excludes"),
        (&format!("{}oil", "NOT ".repeat(9999)), "nested"),
    ] {
        let message = desk.error(&format!("search t.slm d.txt {query}"), 1);
        assert_mentions(&message, &[problem, "--plain"]);
    }
}

#[test]
fn a_count_file_has_words_to_exclude_but_no_phrases() {
    let desk = Desk::new();
    desk.write("docword.c.txt", "2\n3\n4\n1 1 1\n1 2 1\n2 1 1\n2 3 1\n");
    desk.write("v.txt", "price\ncaps\nOil\n");
    desk.run("train tfidf docword.c.txt --vocabulary v.txt -o t.slm");
    let (hits, _) = search(
        &desk,
        "t.slm docword.c.txt --vocabulary v.txt",
        &["pri* -oil"],
    );
    assert_eq!(hits, BTreeSet::from([1]));
    let message = desk.error(
        "search t.slm docword.c.txt --vocabulary v.txt \"price caps\"",
        1,
    );
    assert_mentions(&message, &["no word order"]);
}

#[test]
fn each_word_that_is_left_out_has_its_true_reason() {
    let desk = Desk::new();
    desk.write(
        "d.txt",
        "the bread x oven\nthe bread oven\nbread yeast\nbread stars\n",
    );
    desk.run("train tfidf d.txt --language en -o all.slm");
    desk.run("train tfidf d.txt --language en --min-df 2 --max-df 3 -o few.slm");
    let (_, summary) = search(
        &desk,
        "all.slm d.txt",
        &["oven whom q zebra ann@example.com"],
    );
    assert_mentions(
        &summary,
        &[
            ": whom (a stop word in English)",
            ": q (too short for --min-length 2)",
            ": zebra (not in the training text)",
            ": ann@example.com (an address)",
        ],
    );
    let reasons = [
        "bread (dropped by --max-df 3)",
        "yeast zebra (not in the training text, or dropped by --min-df 2)",
    ];
    assert_mentions(
        &desk.error("search few.slm d.txt bread yeast zebra", 1),
        &reasons,
    );
    desk.write("seeds.txt", "oven bread yeast zebra\n");
    assert_mentions(
        &desk.run("cluster few.slm d.txt --seeds seeds.txt").1,
        &reasons,
    );
}

/// Short documents with numbers, codes and signs.
fn desk_of_codes() -> Desk {
    let desk = Desk::new();
    let texts = [
        "C# and .NET job",
        "nice job 😡",
        "job pays $50",
        "temperature fell to -5 degrees",
        "compile with gcc -Wall",
        "new COVID-19 cases",
        "new covid 19 rules",
        "covid hit 19 towns",
        "#covid19 cases",
        "type 1 diabetes",
        "type 2 diabetes",
    ];
    desk.write("d.txt", texts.join("\n"));
    desk.run("train tfidf d.txt --language en -o t.slm");
    desk
}

fn assert_hits(desk: &Desk, files: &str, cases: &[(&str, &[usize])]) {
    for (query, expected) in cases {
        let (hits, _) = search(desk, files, &[query]);
        assert_eq!(Vec::from_iter(hits), *expected, "{query}");
    }
}

#[test]
fn a_sign_takes_any_token_but_a_minus_belongs_to_its_number() {
    assert_hits(
        &desk_of_codes(),
        "t.slm d.txt",
        &[
            ("job -.NET", &[2, 3]),
            ("job -😡", &[1, 3]),
            ("job -$50", &[1, 2]),
            ("job +$50", &[3]),
            ("job -> --nice", &[1, 2, 3]),
            ("temperature -5", &[4]),
            ("temperature gcc NOT 5", &[5]),
        ],
    );
}

#[test]
fn a_typed_sentence_is_prose_unless_it_has_a_phrase_a_prefix_or_a_named_operator() {
    assert_hits(
        &desk_of_codes(),
        "t.slm d.txt",
        &[
            ("Why did the temperature fall to -5 degrees?", &[4]),
            ("How do I compile with gcc -Wall?", &[5]),
            ("Is the temperature of a 27\" monitor high?", &[4]),
            ("What is known of \"type 1\" diabetes?", &[10]),
            ("What is known of the temperat* there?", &[4]),
            ("What is known of diabetes NOT 1?", &[11]),
        ],
    );
}

#[test]
fn a_file_of_one_query_is_read_as_a_file_of_many() {
    let desk = desk_of_codes();
    for (query, warning) in [
        ("gcc AND", "read as plain words"),
        ("How do I \"compile it\" with gcc?", "read as prose"),
    ] {
        desk.write("q.txt", query);
        let (hits, summary) = search(&desk, "t.slm d.txt", &["--queries", "q.txt"]);
        assert_eq!(hits, BTreeSet::from([5]));
        assert_mentions(&summary, &[warning]);
    }
}

#[test]
fn a_phrase_matches_the_parts_of_a_code_in_order() {
    assert_hits(
        &desk_of_codes(),
        "t.slm d.txt",
        &[
            ("\"covid 19\"", &[6, 7, 9]),
            ("\"new covid 19 cases\"", &[6]),
            ("\"19 covid\"", &[]),
            ("\"covid covid\"", &[]),
            ("covid -\"covid 19\"", &[8]),
        ],
    );
}

#[test]
fn a_code_matches_its_parts_side_by_side_but_a_sign_must_be_there() {
    assert_hits(
        &desk_of_codes(),
        "t.slm d.txt",
        &[
            ("\"covid-19\"", &[6, 7, 9]),
            ("+covid19", &[6, 7, 9]),
            ("\"new covid-19 rules\"", &[7]),
            ("covid -covid-19", &[8]),
            ("\"type-2\"", &[11]),
            ("+#covid19", &[9]),
            ("+$19", &[]),
        ],
    );
}

#[test]
fn a_condition_that_the_tokeniser_would_cut_short_is_refused() {
    let desk = desk_of_codes();
    desk.write("old.slm", include_bytes!("../fixtures/format-1/tfidf.slm"));
    for query in ["diabetes -\"type 1\"", "+covid-19", "job -$50", "job -C#"] {
        let message = desk.error(&format!("search old.slm d.txt {query}"), 1);
        assert_mentions(&message, &["semlat 0.1", "drops numbers"]);
    }
    assert_hits(&desk, "old.slm d.txt", &[("+job -\"nice job\"", &[1, 3])]);
    let message = desk.error("search t.slm d.txt \"job ann@example.com\"", 1);
    assert_mentions(&message, &["drops `ann@example.com`"]);
}
