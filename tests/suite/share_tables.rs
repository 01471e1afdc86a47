//! Shares by group and period together, what each share is of, and documents that must not sway one.

use ndarray::Array2;
use serde_json::Value;

use crate::support::*;

/// `d.csv` has the sample's texts in two parties and three years, and one text with no known word.
fn dated() -> Desk {
    let desk = Desk::with_model();
    let mut table = "party,when,text\n".to_owned();
    let records = csv::Reader::from_path(SAMPLE).unwrap().into_records();
    for (row, record) in records.flatten().enumerate() {
        let party = ["green", "red"][row % 2];
        // The reds have nothing in 2021.
        let year = if row % 6 == 1 { 2020 } else { 2020 + row % 3 };
        let text = [&record[2]; 3][..1 + row % 5 / 2].join(" ");
        table += &format!("{party},{year}-03-04,\"{text}\"\n");
    }
    desk.write("d.csv", table + "red,2022-01-01,zzz\n");
    desk
}

const BY_BOTH: &str = "topics m.slm d.csv --by party --date-column when --period year --only 2";

fn column<'a>(rows: &'a [Value], name: &str) -> Vec<&'a str> {
    Vec::from_iter(rows.iter().map(|row| row[name].as_str().unwrap()))
}

#[test]
fn each_group_has_a_row_in_each_period_with_its_share_of_documents_and_of_tokens() {
    let desk = dated();
    let documents = desk.json("transform m.slm d.csv --keep-columns party,when");
    let rows = desk.json(BY_BOTH);
    assert_eq!(
        column(&rows, "group"),
        ["green", "green", "green", "red", "red"]
    );
    assert_eq!(
        column(&rows, "period"),
        ["2020", "2021", "2022", "2020", "2022"]
    );
    for row in &rows {
        let mean = |weight: fn(f64) -> f64| {
            let mut sum = 0.0;
            let mut weights = 0.0;
            for document in &documents {
                let year = &document["when"].as_str().unwrap()[..4];
                if document["party"] == row["group"] && row["period"] == year {
                    let weight = weight(document["tokens"].as_f64().unwrap());
                    sum += weight * numbers(&document["vector"])[2];
                    weights += weight;
                }
            }
            sum / weights
        };
        assert!((row["share"].as_f64().unwrap() - mean(|tokens| tokens.min(1.0))).abs() < 1e-6);
        assert!((row["token_share"].as_f64().unwrap() - mean(|tokens| tokens)).abs() < 1e-6);
    }
    let gap = rows[4]["share"].as_f64().unwrap() - rows[3]["share"].as_f64().unwrap();
    assert!((rows[4]["difference"].as_f64().unwrap() - gap).abs() < 1e-9);
}

#[test]
fn a_group_meets_its_own_past_or_the_baseline_in_the_same_period() {
    let desk = dated();
    for (options, against) in [
        ("", &["", "green, 2020", "green, 2021", "", "red, 2020"][..]),
        (" --baseline red", &["red, 2020", "", "red, 2022", "", ""]),
        (
            " --baseline 2022",
            &["green, 2022", "green, 2022", "", "red, 2022", ""],
        ),
        (" --where period=2020", &["the rest", "the rest"]),
    ] {
        assert_eq!(
            column(&desk.json(&format!("{BY_BOTH}{options}")), "against"),
            against
        );
    }
}

#[test]
fn the_plot_and_compare_split_groups_by_period_too() {
    let desk = dated();
    desk.run(&format!("{BY_BOTH} --plot p.svg"));
    assert_mentions(
        &desk.text("p.svg"),
        &["green", "red", "2021", "share of documents"],
    );
    let pairs = desk.json(
        "compare m.slm d.csv --reference sample.csv --by party --date-column when --period year",
    );
    assert_eq!(pairs.len(), 10);
    assert_eq!(pairs[0]["other"], "green, 2021");
}

#[test]
fn every_share_says_what_it_is_of() {
    let desk = dated();
    desk.run("train lsa sample.csv -k 3 -o lsa.slm");
    desk.run("train nb sample.csv -o nb.slm");
    for (command, of) in [
        (
            "train plsi sample.csv -k 2 --iterations 2 -o p.slm",
            "tokens",
        ),
        ("topics m.slm", "tokens"),
        ("explain m.slm d.csv --id 1", "tokens"),
        ("topics m.slm d.csv --by party", "documents"),
        ("topics nb.slm", "documents"),
        ("topics lsa.slm", "variance"),
    ] {
        let row = &desk.json(command)[0];
        assert!(
            row["share"].is_f64() && row["share_of"] == of,
            "{command}: {row}"
        );
        assert_mentions(&desk.run(command).0, &[&format!("share_of_{of}")]);
    }
}

#[test]
fn training_topics_and_the_report_tell_of_a_few_long_documents() {
    let desk = Desk::new();
    // 98 documents of 4 tokens, and two of 804, of which one is too few for half of the 2,000.
    let short = "ant bee cow dog\n".repeat(98);
    let long = ("ant bee cow dog ".repeat(201) + "\n").repeat(2);
    desk.write("even.txt", &short);
    desk.write("d.txt", short + &long);
    let train = "--keep-all -k 2 --iterations 2 -q -o";
    let figures = "2 of the 100 training documents hold 80% of the known tokens";
    for command in [
        &format!("train lda d.txt {train} m.slm"),
        &format!("train plsi d.txt {train} m.slm"),
        "topics m.slm -q",
        "report m.slm even.txt -o r.html",
    ] {
        assert_mentions(&desk.run(command).1, &[figures, "shares of documents"]);
    }
    assert_mentions(&desk.text("r.html"), &[figures]);
    assert_eq!(
        desk.run(&format!("train lda even.txt {train} even.slm")).1,
        ""
    );
    assert_mentions(
        &desk.run("report even.slm d.txt -o r.html").1,
        &["2 of the 100 documents given"],
    );
}

#[test]
fn a_matrix_has_zeros_for_a_document_with_no_known_word_and_no_distance_to_it() {
    let desk = Desk::with_model();
    desk.write("d.txt", "dough\nzzz\noven\nyyy\n");
    desk.run("train pca sample.csv -k 3 -o pca.slm");
    for model in ["pca", "m"] {
        let (_, said) = desk.run(&format!("transform {model}.slm d.txt -o v.npy -q"));
        assert_mentions(&said, &["2 documents with no known word", "zeros"]);
        let matrix: Array2<f32> = ndarray_npy::read_npy(desk.path("v.npy")).unwrap();
        let is_filled = matrix
            .rows()
            .into_iter()
            .map(|row| row.iter().any(|&x| x != 0.0));
        assert_eq!(Vec::from_iter(is_filled), [true, false, true, false]);
        let search = format!("search {model}.slm d.txt dough");
        assert_eq!(
            desk.json(&format!("{search} --vectors v.npy")),
            desk.json(&search)
        );
    }
    assert_eq!(
        desk.json("pairwise v.npy --metric jensen-shannon --top 3"),
        desk.json("pairwise d.txt --model m.slm --top 3")
    );
}

#[test]
fn a_document_with_no_known_word_gets_no_label() {
    let desk = Desk::with_model();
    desk.write("d.txt", "dough oven\nzzz\n");
    for kind in ["nb", "svm", "svm --features m.slm"] {
        desk.run(&format!("train {kind} sample.csv -o c.slm"));
        let rows = desk.json("predict c.slm d.txt");
        assert!(
            rows[0]["label"] == "baking" && rows[1]["label"].is_null(),
            "{kind}"
        );
    }
}
