//! `relevance` and `compare`.

use serde_json::Value;

use crate::search::{desk, number};
use crate::support::*;

#[test]
fn a_document_is_known_in_the_reference_by_its_tokens_and_ties_are_owned_up_to() {
    let desk = Desk::new();
    desk.write("d.txt", "eel\nant bee\ncow\n");
    desk.write("r.txt", "Ant, bee!\ndog\nfox\ngnu\nhen\n");
    desk.run("train tfidf r.txt d.txt -o t.slm");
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

const MOTORCYCLES: &str =
    "m.slm test.slc --reference train.slc --reference-where label=rec.motorcycles --min-tokens 20";

/// With the five groups as `train.slc` and `test.slc`.
fn newsgroups() -> Option<Desk> {
    let (desk, folder) = (Desk::new(), real_data("20newsgroups")?);
    for part in ["train", "test"] {
        let raw = std::fs::read(folder.join(format!("{part}-stripped.jsonl.gz"))).unwrap();
        desk.write("raw.jsonl.gz", &raw);
        desk.run(&format!(
            "prepare raw.jsonl.gz --where label={FIVE_GROUPS} -o {part}.slc"
        ));
    }
    Some(desk)
}

/// The recall reached and the AUC.
fn filter(desk: &Desk, recall: f64) -> (f64, f64) {
    desk.run(&format!(
        "relevance {MOTORCYCLES} --relevant-label rec.motorcycles --recall {recall} --summary s.jsonl"
    ));
    let summary: Value = serde_json::from_str(&desk.text("s.jsonl")).unwrap();
    (number(&summary["recall"]), number(&summary["auc"]))
}

#[test]
fn the_filter_separates_newsgroups_at_the_recall_asked_for() {
    let Some(desk) = newsgroups() else { return };
    let (mut auc, mut low_recall) = (0.0, 0.0);
    for seed in 1..=5 {
        desk.run(&format!(
            "train lda train.slc --topics 100 --min-tokens 20 --seed {seed} -o m.slm"
        ));
        let (recall, area) = filter(&desk, 0.95);
        assert!((0.9..1.0).contains(&recall), "{recall}");
        auc += area / 5.0;
        low_recall += filter(&desk, 0.8).0 / 5.0;
        let pairs = desk.json(&format!("compare {MOTORCYCLES}"));
        let ks = |a: &str, b: &str| {
            let pair = pairs
                .iter()
                .find(|pair| pair["group"] == a && pair["other"] == b);
            number(&pair.unwrap()["ks"])
        };
        assert!(
            ks("rec.motorcycles", "talk.politics.mideast") > ks("rec.autos", "rec.motorcycles")
        );
    }
    assert!(auc >= 0.83, "{auc}");
    assert!((low_recall - 0.8).abs() <= 0.05, "{low_recall}");
}

#[test]
fn the_recall_holds_whichever_side_a_model_was_trained_on() {
    let Some(desk) = newsgroups() else { return };
    for training in [
        "lda train.slc --topics 50 --method variational",
        "plsi train.slc --topics 50",
        "plsi test.slc --topics 50",
        "lda test.slc --topics 50",
        "lsa train.slc",
        "pca test.slc",
    ] {
        desk.run(&format!("train {training} -o m.slm"));
        let (recall, _) = filter(&desk, 0.8);
        // Three standard errors of a share of about 180 posts, at a threshold from about 350.
        assert!((recall - 0.8).abs() <= 0.11, "{training}: {recall}");
    }
}

#[test]
fn a_refit_takes_a_reference_of_any_size_and_is_the_same_on_any_threads() {
    let desk = desk();
    desk.write(
        "new.txt",
        "flour and yeast make the dough rise in the oven\n",
    );
    for kind in ["lda", "lda --method online", "plsi", "lsa", "pca"] {
        desk.run(&format!("train {kind} sample.csv -o m.slm"));
        for picked in ["label=baking", "id=baking-1,baking-2"] {
            let run = |threads: u8| {
                let (_, summary) = desk.run(&format!(
                    "relevance m.slm new.txt --reference sample.csv --reference-where {picked} --threads {threads} --summary s.csv"
                ));
                assert_mentions(&summary, &["refitted"]);
                desk.text("s.csv")
            };
            assert_eq!(run(1), run(3), "{kind}");
        }
    }
}
