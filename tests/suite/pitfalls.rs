//! Faults that users of other topic modelling tools have met.

use ndarray::Array2;
use semlat::models::topic::TopicModel;
use serde_json::json;

use crate::support::*;

const CORPUS_A: &str = "ant bee ant cow\nbee cow dog ant\nelk fox elk dog\nfox gnu elk bee\n";

#[test]
fn empty_documents_keep_their_rows_and_get_the_prior() {
    let desk = Desk::new();
    desk.write("d.txt", "ant bee\n\nthe\ncow dog\n");
    desk.write("stop.txt", "the\n");
    let (_, summary) = desk.run("train lda d.txt --stop-words stop.txt --topics 3 -o m.slm");
    assert_mentions(&summary, &["2 documents with no words left"]);
    assert_mentions(
        &desk.run("transform m.slm d.txt").1,
        &["2 documents with no known word"],
    );

    let rows = desk.json("transform m.slm d.txt");
    let marks: Vec<_> = rows
        .iter()
        .map(|row| json!([row["id"], row["tokens"]]))
        .collect();
    assert_eq!(
        json!(marks),
        json!([["1", 2], ["2", 0], ["3", 0], ["4", 2]])
    );
    let alpha = numbers(&desk.json("info m.slm")[0]["alpha"]);
    for row in &rows[1..3] {
        for (share, prior) in numbers(&row["vector"]).iter().zip(&alpha) {
            assert!((share - prior / alpha.iter().sum::<f64>()).abs() < 1e-6);
        }
    }
}

#[test]
fn a_byte_order_mark_does_not_stick_to_the_first_word() {
    let desk = Desk::new();
    desk.write("stop.txt", "\u{feff}the\r\nand\r\n");
    desk.write("d.txt", "\u{feff}the ant and bee");
    for tokenizer in ["", " --pretokenized"] {
        let arguments = format!("d.txt --keep-all --stop-words stop.txt{tokenizer}");
        assert_eq!(desk.vocabulary(&arguments), ["ant", "bee"]);
    }
}

fn tokens(text: &str) -> Vec<String> {
    semlat::Tokenizer::Unicode.tokens(text)
}

#[test]
fn combining_marks_stay_in_their_words() {
    assert_eq!(tokens("किताब पानी"), ["किताब", "पानी"]);
    assert_eq!(tokens("cafe\u{301} caf\u{e9}"), ["café", "café"]);
}

#[test]
fn a_dotted_capital_i_folds_to_plain_i() {
    assert_eq!(tokens("İstanbul istanbul I\u{307}stanbul"), ["istanbul"; 3]);
}

#[test]
fn chinese_words_survive_the_length_limit_and_unspaced_text_is_split() {
    assert_eq!(tokens("我 爱 猫 北京"), ["我", "爱", "猫", "北京"]);
    assert_eq!(tokens("我爱北京"), ["我", "爱", "北京"]);
    let desk = Desk::new();
    desk.write("d.txt", "我 爱 猫 北京\n");
    assert_eq!(
        desk.vocabulary("d.txt --stop-words none"),
        ["北京", "我", "爱", "猫"]
    );
    assert_eq!(desk.vocabulary("d.txt"), ["北京", "爱", "猫"]);
}

#[test]
fn the_stop_list_is_normalised_like_the_text() {
    let desk = Desk::new();
    desk.write("stop.txt", "The\ndon't\n");
    desk.write("d.txt", "The cats don't swim\nTHE cats DON’T swim\n");
    assert_eq!(
        desk.vocabulary("d.txt --stop-words stop.txt"),
        ["cats", "swim"]
    );
}

#[test]
fn one_seed_gives_one_file_on_any_number_of_threads_and_on_the_gpu() {
    let desk = Desk::new();
    desk.write("d.txt", CORPUS_A.repeat(500));
    let mut settings = vec!["--threads 1", "--threads 2", "--threads 8"];
    settings.extend(has_gpu().then_some("--device gpu"));
    let mut files = settings.repeat(2).into_iter().map(|setting| {
        desk.run(&format!(
            "train lda d.txt --topics 3 --seed 1 --iterations 60 {setting} -o m.slm"
        ));
        desk.read("m.slm")
    });
    let first = files.next().unwrap();
    assert!(files.all(|file| file == first));
}

#[test]
fn a_documents_shares_do_not_depend_on_the_call_or_its_neighbours() {
    let desk = Desk::new();
    desk.write("d.txt", CORPUS_A);
    desk.write("alone.txt", "fox gnu elk bee\n");
    desk.write("hundred.txt", CORPUS_A.repeat(25));
    desk.run("train lda d.txt --topics 3 -o m.slm");
    for device in ["cpu", "reference"]
        .into_iter()
        .chain(has_gpu().then_some("gpu"))
    {
        let last = |file| {
            desk.json(&format!("transform m.slm {file} --device {device}"))
                .pop()
                .unwrap()["vector"]
                .take()
        };
        assert_eq!(last("alone.txt"), last("alone.txt"));
        assert_eq!(last("alone.txt"), last("hundred.txt"));
    }
}

#[test]
fn alpha_is_for_each_topic_and_alpha_sum_for_all() {
    let desk = Desk::new();
    // Ten words that never meet, so that a topic holds the whole of each.
    let document = |d: usize| format!("{}\n", format!("word{} ", d % 10).repeat(200));
    desk.write("d.txt", (0..20).map(document).collect::<String>());
    desk.write(
        "five.txt",
        (0..10)
            .map(|w| format!("word{w} ").repeat(5) + "\n")
            .collect::<String>(),
    );
    for (option, expected) in [
        ("--alpha 0.5", 0.55),
        ("--alpha-sum 5", 0.55),
        ("--alpha-sum 0.5", 0.918),
    ] {
        let (_, summary) = desk.run(&format!(
            "train lda d.txt --topics 10 {option} --fixed-priors -o m.slm"
        ));
        assert_mentions(&summary, &["for each topic, sum"]);
        let rows = desk.json("transform m.slm five.txt");
        let largest = rows
            .iter()
            .flat_map(|row| numbers(&row["vector"]))
            .fold(0.0, f64::max);
        assert!((largest - expected).abs() < 1e-3, "{option}: {largest}");
    }
    assert_mentions(
        &desk.run("train lda --help").0,
        &["EACH topic", "SUMMED over topics"],
    );
}

#[test]
fn small_shares_are_not_cut() {
    let desk = Desk::new();
    desk.write("d.txt", CORPUS_A);
    desk.run("train lda d.txt --topics 50 --alpha 0.02 --fixed-priors -o m.slm");
    let shares = numbers(&desk.json("transform m.slm d.txt")[0]["vector"]);
    assert_eq!(shares.iter().filter(|&&share| share > 0.0).count(), 50);
    assert!((shares.iter().sum::<f64>() - 1.0).abs() < 1e-5);
}

#[test]
fn a_topic_has_one_number_in_every_listing_and_export() {
    let desk = Desk::new();
    desk.write("d.txt", format!("ant bee\n{}", "cow dog\n".repeat(9)));
    let mut numbers_seen = Vec::new();
    for seed in 1..=8 {
        let train = format!(
            "train lda d.txt --topics 2 --alpha 0.01 --fixed-priors --seed {seed} -o m.slm"
        );
        let shown = desk.json(&train);
        let listed = desk.json("topics m.slm");
        assert_eq!(shown, listed);
        desk.run("export m.slm --format npy -o out");
        let matrix: Array2<f64> = ndarray_npy::read_npy(desk.path("out/topic_word.npy")).unwrap();
        let words = desk.text("out/vocabulary.txt");
        let column = |word: &str| words.lines().position(|line| line == word).unwrap();
        for (number, topic) in listed.iter().enumerate() {
            assert_eq!(topic["topic"], number);
            assert_eq!(
                topic["weights"][0],
                matrix[[number, column(topic["words"][0].as_str().unwrap())]]
            );
        }
        let of_ants = usize::from(matrix[[1, column("ant")]] > matrix[[0, column("ant")]]);
        assert!(numbers(&desk.json("transform m.slm d.txt")[0]["vector"])[of_ants] > 0.5);
        numbers_seen.push(of_ants);
    }
    assert!(
        numbers_seen.contains(&0) && numbers_seen.contains(&1),
        "sorted by size"
    );
}

#[test]
fn variational_counts_do_not_underflow_under_tiny_priors() {
    let desk = Desk::new();
    desk.write("a.txt", CORPUS_A);
    for device in ["cpu", "reference", "gpu"]
        .into_iter()
        .filter(|&d| d != "gpu" || has_gpu())
    {
        for (method, topics) in [("variational", 100), ("variational", 200), ("online", 200)] {
            let prior = 1.0 / f64::from(topics);
            desk.run(&format!(
                "train lda a.txt --keep-all --method {method} -k {topics} --iterations 3 \
                 --alpha {prior} --beta {prior} --fixed-priors --device {device} -o m.slm"
            ));
            let model = TopicModel::open(desk.path("m.slm")).unwrap();
            let total: f64 = model.topic_totals().iter().sum();
            assert!((total - 16.0).abs() < 1e-4, "{method} on {device}: {total}");
        }
    }
}

#[test]
fn totals_and_sizes_past_32_bits_are_refused_by_their_true_numbers() {
    let desk = Desk::new();
    desk.write("huge.dat", "1 0:2000000000\n".repeat(3));
    let message = desk.error("info huge.dat", 1);
    assert_mentions(
        &message,
        &["line 2", "4000000000 tokens", "at most 2147483647"],
    );

    let words: String = (0..80_000).map(|word| format!("w{word} ")).collect();
    desk.write("wide.txt", words);
    for kind in ["plsi", "lda --method variational", "lda --method online"] {
        let message = desk.error(
            &format!("train {kind} wide.txt --keep-all -k 60000 -o m.slm"),
            1,
        );
        assert_mentions(
            &message,
            &["4800000000 cells", "19.2 GB", "at most 1073741824"],
        );
    }
}
