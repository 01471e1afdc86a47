//! `relevance` and `compare`.

use serde_json::Value;

use crate::search::{desk, number};
use crate::support::*;

#[test]
fn a_document_is_known_in_the_reference_by_its_tokens_and_ties_are_owned_up_to() {
    let desk = Desk::new();
    desk.write("d.txt", "eel\nant bee\ncow\n");
    desk.write("r.txt", "Ant, bee!\ndog\nfox\ngnu\nhen\n");
    desk.run("train tfidf r.txt -o t.slm");
    let filter = "relevance t.slm d.txt --reference r.txt --recall 0.5";
    assert_eq!(desk.json(filter)[1]["score"], 0.0);
    assert_mentions(&desk.run(filter).1, &["recall 0.833", "more is kept"]);
}

#[test]
fn a_reference_may_be_laid_out_like_the_documents_or_in_the_usual_way() {
    let desk = desk();
    desk.write(
        "named.csv",
        desk.text("sample.csv")
            .replacen("id,label,text", "key,kind,body", 1),
    );
    desk.run("prepare sample.csv -o sample.slc");
    let (named, picked) = (
        "--text-column body --id-column key --label-column kind",
        "--reference-where label=baking",
    );
    let expected = desk.json(&format!("relevance m.slm sample.csv {picked} --sort"));
    for (documents, reference) in [
        ("named.csv", "named.csv"),
        ("named.csv", "sample.csv"),
        ("named.csv", "sample.slc"),
        ("sample.slc", "named.csv"),
    ] {
        assert_eq!(
            desk.json(&format!(
                "relevance m.slm {documents} --reference {reference} {named} {picked} --sort"
            )),
            expected
        );
    }
    assert!(
        expected
            .windows(2)
            .all(|pair| number(&pair[0]["score"]) >= number(&pair[1]["score"]))
    );
}

#[test]
fn compare_tests_one_score_for_each_document() {
    let desk = desk();
    let common = "m.slm docs.csv --reference-where label=baking";
    let rows = desk.json(&format!("relevance {common} --keep-columns label"));
    let scores = |label: &Value| {
        Vec::from_iter(
            rows.iter()
                .filter(|row| row["label"] == *label)
                .filter_map(|row| row["score"].as_f64()),
        )
    };
    let pairs = desk.json(&format!("compare {common} --by label --curves curves.csv"));
    assert_eq!(
        (pairs.len(), desk.text("curves.csv").lines().count()),
        (10, 1 + 5 * 200)
    );
    for pair in &pairs {
        let (a, b) = (scores(&pair["group"]), scores(&pair["other"]));
        let test = semlat::analysis::statistics::kolmogorov_smirnov(&a, &b);
        assert_eq!(
            [&pair["ks"], &pair["ks_p"], &pair["documents"]].map(number),
            [test.statistic, test.p, 12.0]
        );
        assert!((number(&pair["other_mean"]) - b.iter().sum::<f64>() / 12.0).abs() < 1e-12);
    }
    assert_mentions(
        &desk.run(&format!("compare {common}")).0,
        &["mean_low", "welch_p", "Anderson-Darling", "p at most 0.001"],
    );
}

#[test]
fn the_filter_separates_newsgroups_at_the_recall_asked_for() {
    let (desk, Some(folder)) = (Desk::new(), real_data("20newsgroups")) else {
        return;
    };
    let mut both = Vec::new();
    for part in ["train", "test"] {
        let raw = std::fs::read(folder.join(format!("{part}-stripped.jsonl.gz"))).unwrap();
        desk.write("raw.jsonl.gz", &raw);
        both.extend(raw);
        desk.run(&format!(
            "prepare raw.jsonl.gz --where label={FIVE_GROUPS} -o {part}.slc"
        ));
    }
    let (common, mut auc) = (
        "m.slm test.slc --reference train.slc --reference-where label=rec.motorcycles --min-tokens 20",
        0.0,
    );
    for seed in 1..=5 {
        desk.run(&format!(
            "train lda train.slc --topics 100 --min-tokens 20 --seed {seed} -o m.slm"
        ));
        desk.run(&format!(
            "relevance {common} --relevant-label rec.motorcycles --summary s.jsonl"
        ));
        let summary: Value = serde_json::from_str(&desk.text("s.jsonl")).unwrap();
        assert!(
            (number(&summary["recall"]) - 0.95).abs() <= 0.05 + 1e-12,
            "{summary}"
        );
        auc += number(&summary["auc"]) / 5.0;
        let pairs = desk.json(&format!("compare {common}"));
        let ks = |a: &str, b: &str| {
            number(
                &pairs
                    .iter()
                    .find(|pair| pair["group"] == a && pair["other"] == b)
                    .unwrap()["ks"],
            )
        };
        assert!(
            ks("rec.motorcycles", "talk.politics.mideast") > ks("rec.autos", "rec.motorcycles")
        );
    }
    assert!(auc >= 0.83, "{auc}");

    // Only with the reference and the documents on an equal footing does any recall hold.
    let filter = format!(
        "relevance {common} --relevant-label rec.motorcycles --recall 0.8 --summary s.jsonl"
    );
    assert_mentions(&desk.run(&filter).1, &["trained on only one"]);
    desk.write("both.jsonl.gz", both);
    desk.run(&format!(
        "train lda both.jsonl.gz --where label={FIVE_GROUPS} --topics 100 -o m.slm"
    ));
    assert!(
        !desk
            .run(&filter.replace(" --min-tokens 20", ""))
            .1
            .contains("warning")
    );
    let summary: Value = serde_json::from_str(&desk.text("s.jsonl")).unwrap();
    assert!(
        (number(&summary["recall"]) - 0.8).abs() <= 0.05,
        "{summary}"
    );
}
