//! Using word vectors: neighbours, analogies, rated pairs and documents' vectors.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use crate::support::*;

fn with_vectors(text: &str) -> Desk {
    let desk = Desk::new();
    desk.write("v.txt", text);
    desk.run("import v.txt -o m.slm");
    desk
}

#[test]
fn neighbours_equal_a_brute_force_ranking_in_both_precisions() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    // Enough for several parts, and in steps that half precision holds exactly.
    let mut vector =
        |_| Vec::from_iter((0..37).map(|_| f64::from(random.random_range(-64..64)) / 64.0));
    let vectors: Vec<Vec<f64>> = (0..20_000).map(&mut vector).collect();
    let line = |(word, vector): (usize, &Vec<f64>)| {
        format!(
            "w{word} {}\n",
            Vec::from_iter(vector.iter().map(f64::to_string)).join(" ")
        )
    };
    let desk = with_vectors(&vectors.iter().enumerate().map(line).collect::<String>());
    desk.run("import v.txt --half -o half.slm");
    assert!(desk.read("m.slm").len() - desk.read("half.slm").len() > 20_000 * 37 * 2 - 100);

    let unit = |vector: &[f64]| {
        Vec::from_iter(
            vector
                .iter()
                .map(|x| x / vector.iter().map(|x| x * x).sum::<f64>().sqrt()),
        )
    };
    let [a, b, c] = [5, 19_999, 77].map(|word| unit(&vectors[word]));
    let query = unit(&Vec::from_iter((0..37).map(|d| a[d] + b[d] - c[d])));
    let cosine = |word: usize| {
        (
            unit(&vectors[word])
                .iter()
                .zip(&query)
                .map(|(x, y)| x * y)
                .sum::<f64>(),
            word,
        )
    };
    let mut expected = Vec::from_iter(
        (0..20_000)
            .filter(|word| ![5, 19_999, 77].contains(word))
            .map(cosine),
    );
    expected.sort_by(|x, y| y.0.total_cmp(&x.0));
    for model in ["m.slm", "half.slm"] {
        let rows = desk.json(&format!(
            "neighbors {model} w5 --plus w19999 --minus w77 --top 25"
        ));
        assert_eq!(rows.len(), 25);
        for (row, (score, word)) in rows.iter().zip(&expected) {
            assert!(
                row["word"] == format!("w{word}")
                    && (row["score"].as_f64().unwrap() - score).abs() < 1e-6
            );
        }
    }
}

#[test]
fn zero_and_extreme_vectors_have_finite_cosines_and_ties_go_to_the_earlier_word() {
    let desk = with_vectors("Ant 1 0\nzero 0 0\nhuge 3e30 4e30\nbee 2 0\ncow 5 0\n=x\u{1b} -1 0\n");
    let rows = desk.json("neighbors m.slm ant");
    let found = Vec::from_iter(
        rows.iter()
            .map(|row| json!([row["word"], (row["score"].as_f64().unwrap() * 10.0).round()])),
    );
    assert_eq!(
        json!(found),
        json!([
            ["bee", 10.0],
            ["cow", 10.0],
            ["huge", 6.0],
            ["zero", 0.0],
            ["=x\u{1b}", -10.0]
        ])
    );
    assert!(!desk.run("neighbors m.slm bee").0.contains('\u{1b}'));
    assert_mentions(
        &desk.error("neighbors m.slm bee --minus cow", 1),
        &["is zero"],
    );
}

#[test]
fn analogies_leave_out_the_given_words_ignore_case_and_report_coverage() {
    let desk =
        with_vectors("man 1 0 0\nwoman 1 1 0\nKing 1 0 1\nking 1 0.1 1\nqueen 1 1 2\ncow -1 0 0\n");
    desk.write("q.txt", ": royal\r\nMan woman KING Queen\r\nman woman king cow\r\n\r\n: other\r\nman woman yak queen\r\n");
    let row = &desk.json("evaluate m.slm --analogies q.txt")[0];
    assert_eq!(
        *row,
        json!({"accuracy": 0.5, "questions": 3, "analogy_coverage": 2.0 / 3.0})
    );
    let rows = desk.json("evaluate m.slm --analogies q.txt --by-section");
    assert_eq!(
        rows[1],
        json!({"section": "other", "accuracy": null, "questions": 1, "analogy_coverage": 0.0})
    );
    assert_eq!(
        desk.json("evaluate m.slm --analogies q.txt --max-words 5")[0]["accuracy"],
        1.0
    );
    desk.write("q.txt", "man woman king queen\nman woman king\n");
    assert_mentions(
        &desk.error("evaluate m.slm --analogies q.txt", 1),
        &["q.txt, line 2"],
    );
}

#[test]
fn pair_correlations_are_right_with_ties_however_the_file_is_saved() {
    let desk = with_vectors("a 1 0\nb 1 0\nc 3 4\nd 0 1\ne -1 0\n");
    // Cosines 1, 0.6, 0, -1 against ratings 9, 4.5, 4.5, 1: ranks 4, 3, 2, 1 against 4, 2.5, 2.5, 1.
    let spearman = 4.5 / (5.0f64 * 4.5).sqrt();
    let pearson = 7.85 / (2.27f64 * 32.25).sqrt();
    for file in [
        "# rated\na\tb\t9\na\tc\t4.5\na\td\t4.5\nA\te\t1\na\tyak\t3\n",
        "\u{feff}Word 1,Word 2,Human\r\na,b,9\r\n\"a\",c,4.5\r\na,d,4.5\r\na,e,1\r\na,yak,3\r\n\r\n",
        ",w1,w2,sim\n0,a,b,9\n1,a,c,4.5\n2,a,d,4.5\n3,a,e,1\n4,a,yak,3\n",
        "a;b;9\na;c;4,5\na;d;4,5\na;e;1\na;yak;3\n",
        "word1 word2 POS score more\na b N 9 0\na  c N 4.5 0\na d N 4.5 0\na e N 1 0\na yak N 3 0\n",
    ] {
        desk.write("p.txt", file);
        let row = &desk.json("evaluate m.slm --pairs p.txt")[0];
        let is = |name: &str, value: f64| (row[name].as_f64().unwrap() - value).abs() < 1e-6;
        assert!(
            is("spearman", spearman) && is("pearson", pearson) && is("pair_coverage", 0.8),
            "{file}: {row}"
        );
    }
}

#[test]
fn a_missing_or_mistyped_rating_is_an_error_and_the_most_frequent_spelling_stands_for_a_word() {
    let desk = with_vectors("Ant 1 0\nbee 1 0\ncow 0 1\nant 0 1\n");
    for (file, line) in [
        ("w1,w2,sim,sd\nant,bee,7,1\nant,cow,,9\n", "line 3"),
        ("ant,bee,7.5x\nant,cow,1\n", "line 1"),
    ] {
        desk.write("p.txt", file);
        assert_mentions(
            &desk.error("evaluate m.slm --pairs p.txt", 1),
            &[line, "`ant,"],
        );
    }
    desk.write("p.txt", "ant,bee,9\nant,cow,1\n");
    assert!(desk.json("evaluate m.slm --pairs p.txt")[0]["pearson"].as_f64() > Some(0.99));
}

#[test]
fn a_document_is_the_mean_of_its_words_and_imported_weights_come_from_the_documents() {
    let desk = with_vectors("Ant 1 0\nbee 0 1\n");
    desk.write("d.txt", "ant ant, bee and yak\n\nbee\n");
    let rows = desk.json("transform m.slm d.txt");
    assert_eq!(
        rows[1],
        json!({"id": "2", "tokens": 0, "vector": [0.0, 0.0]})
    );
    assert!(rows[0]["tokens"] == 3 && (numbers(&rows[0]["vector"])[0] - 2.0 / 3.0).abs() < 1e-6);
    let ant = (4.0f64 / 2.0).ln() + 1.0;
    let bee = (4.0f64 / 3.0).ln() + 1.0;
    let weighted = numbers(&desk.json("transform m.slm d.txt --weighting tfidf")[0]["vector"]);
    assert!((weighted[0] - 2.0 * ant / (2.0 * ant + bee)).abs() < 1e-6);
    desk.run("transform m.slm d.txt -o v.csv");
    assert!(
        desk.text("v.csv")
            .starts_with("id,tokens,dimension_0,dimension_1\n")
    );
}

#[test]
fn words_that_were_dropped_on_purpose_get_no_vector_from_their_n_grams() {
    let desk = Desk::new();
    desk.write(
        "train.txt",
        "the other ants report\nreport their honey bees\nreport theme ox cows\n",
    );
    desk.write(
        "d.txt",
        "bees themes\nThe bees, their themes: report ox cows theirs\n",
    );
    for more in ["--seed 1", "--stem"] {
        desk.run(&format!("train fasttext train.txt --language en --extra-stop-words cows --max-df 2 --min-length 3 --sample 0 --dimensions 4 {more} -o m.slm"));
        for step in ["train fasttext d.txt --update m.slm -o m.slm", "info m.slm"] {
            let rows = desk.json("transform m.slm d.txt --weighting tfidf");
            assert_eq!(rows[1]["tokens"], 2, "{more}");
            assert_eq!(rows[0]["vector"], rows[1]["vector"]);
            desk.run(step);
        }
        assert_mentions(&desk.error("neighbors m.slm the", 1), &["dropped it"]);
    }
}

#[test]
fn a_trained_model_weighs_by_its_training_text_and_counts_unseen_words_as_rarest() {
    let desk = Desk::new();
    desk.write("train.txt", "ant bee\nant cow\nant bee\n");
    desk.write("d.txt", "ant\nbee\nants\nant bee ants\n");
    desk.run("train fasttext train.txt --sample 0 --dimensions 4 -o m.slm");
    let rows = desk.json("transform m.slm d.txt --weighting tfidf");
    let vectors = Vec::from_iter(rows.iter().map(|row| numbers(&row["vector"])));
    let weights = [3.0, 2.0, 0.0].map(|documents: f64| (4.0 / (1.0 + documents)).ln() + 1.0);
    for (dimension, found) in vectors[3].iter().enumerate() {
        let sum: f64 = (0..3)
            .map(|word| weights[word] * vectors[word][dimension])
            .sum();
        assert!((found - sum / weights.iter().sum::<f64>()).abs() < 1e-6 && rows[3]["tokens"] == 3);
    }
}
