//! `--plot`, and what `report` refuses. tests/browser/ opens the reports.

use resvg::usvg::roxmltree::Document;

use crate::support::*;

const LABEL: &str = "<b>&$x^2$</svg>";

fn desk() -> Desk {
    let desk = Desk::with_model();
    let mut table = "label,date,text\n".to_owned();
    for (row, record) in csv::Reader::from_path(SAMPLE)
        .unwrap()
        .records()
        .flatten()
        .enumerate()
    {
        let label = if record[2].contains("telescope") {
            LABEL
        } else {
            "\u{1b}other"
        };
        table += &format!("{label},2024-{:02}-03,\"{}\"\n", 1 + row % 5, &record[2]);
    }
    desk.write("d.csv", table);
    for kind in ["nb", "svm", "lsa", "tfidf", "word2vec"] {
        desk.run(&format!("train {kind} d.csv -o {kind}.slm"));
    }
    desk
}

/// Parsing also shows that the file is well-formed.
fn words_in(svg: &str) -> String {
    let document = Document::parse(svg).unwrap();
    assert!(!svg.contains("NaN") && !svg.contains("inf\""));
    Vec::from_iter(
        document
            .descendants()
            .filter(|node| node.is_text())
            .filter_map(|node| node.text()),
    )
    .join(" ")
}

#[test]
fn every_plot_shows_its_result_and_changes_no_row() {
    let desk = desk();
    for (command, wanted) in [
        (
            "info d.csv",
            &[
                "Document lengths",
                LABEL,
                "\\u{1b}other",
                "Word frequencies",
            ][..],
        ),
        ("info m.slm", &["Sweep", "telescope"]),
        ("info lsa.slm", &["Explained variance"]),
        ("info word2vec.slm", &["Epoch"]),
        ("topics m.slm --rank relevance", &["Topic 4", "telescope"]),
        ("topics lsa.slm --only 1", &["Component 1"]),
        ("topics nb.slm", &[LABEL, "telescope"]),
        ("topics m.slm d.csv --by label", &[LABEL, "Mean share"]),
        ("topics m.slm d.csv --period month", &["2024-03"]),
        ("topics m.slm d.csv --period year", &["2024"]),
        ("explain m.slm d.csv --id 1", &["Document 1", "Share"]),
        (
            "select lda d.csv --topics 2,5 --iterations 20",
            &["perplexity", "NPMI", "recommended"],
        ),
        ("select lsa d.csv --dimensions 2", &["accuracy"]),
        (
            "compare m.slm d.csv --reference sample.csv",
            &["Density", "Cumulative", LABEL],
        ),
        (
            "relevance tfidf.slm d.csv --reference sample.csv",
            &["threshold", "discarded", LABEL],
        ),
        (
            "cluster lsa.slm d.csv --clusters 5",
            &["Sizes", "telescope"],
        ),
        ("evaluate m.slm d.csv", &["NPMI", "telescope"]),
        ("evaluate nb.slm d.csv", &["Confusion", "AUC", LABEL]),
        (
            "evaluate nb.slm svm.slm d.csv",
            &["nb (AUC", "svm (AUC", LABEL],
        ),
    ] {
        assert_eq!(
            desk.run(&format!("{command} --plot p.svg")).0,
            desk.run(command).0,
            "{command}"
        );
        assert_mentions(&words_in(&desk.text("p.svg")), wanted);
    }
    desk.run("bench d.csv --topics 4 --iterations 1 --dimensions 4 --plot p.svg");
    assert_mentions(&words_in(&desk.text("p.svg")), &["gibbs", "Pairs a second"]);

    desk.run("topics m.slm --plot p.PNG");
    desk.run("topics m.slm --plot p.pdf");
    assert!(desk.read("p.PNG").starts_with(b"\x89PNG") && desk.read("p.pdf").starts_with(b"%PDF"));
}

#[test]
fn several_classifiers_get_the_scores_that_each_has_alone() {
    let desk = desk();
    let rows = desk.json("evaluate nb.slm svm.slm d.csv");
    for (row, model) in rows.iter().zip(["nb.slm", "svm.slm"]) {
        let alone = &desk.json(&format!("evaluate {model} d.csv"))[0];
        assert!(
            row["model"] == model
                && ["accuracy", "macro_f1", "auc"]
                    .iter()
                    .all(|&name| row[name] == alone[name])
        );
    }
}

#[test]
fn a_wrong_request_is_refused_before_anything_is_written() {
    let desk = desk();
    desk.write("in.svg", "a document\n");
    let before = crate::failures::snapshot(&desk);
    for (command, status, cause) in [
        (
            "topics m.slm --plot p.jpg -o t.csv",
            2,
            ".svg, .png or .pdf",
        ),
        ("info in.svg --plot in.svg", 2, "is an input"),
        ("topics m.slm --plot nowhere/p.svg -o t.csv", 1, "nowhere"),
        ("topics m.slm --only 5", 2, "from 0 to 4"),
        ("evaluate nb.slm m.slm d.csv", 2, "only classifiers"),
        ("report m.slm d.csv", 2, "-o result.html"),
        ("report m.slm d.csv -o r.pdf", 2, ".html"),
        ("report m.slm -o r.html", 2, "DOCS"),
        ("report tfidf.slm d.csv -o r.html", 2, "train lsa"),
        ("report m.slm d.csv --by nothing -o r.html", 1, "nothing"),
    ] {
        assert_mentions(&desk.error(command, status), &[cause]);
    }
    assert!(crate::failures::snapshot(&desk) == before);
}

#[test]
fn a_report_says_that_it_quotes_and_has_no_passage_without_text() {
    let desk = Desk::with_model();
    desk.write(
        "d.txt",
        desk.text("sample.csv")
            .replace("telescope", "telescope xyzzy"),
    );
    desk.run("train lsa sample.csv -o lsa.slm");
    for model in ["m", "lsa"] {
        let command = format!("report {model}.slm d.txt --input-format csv -q");
        assert_mentions(
            &desk.run(&format!("{command} -o r.html")).1,
            &["quotes", "--no-text"],
        );
        assert_eq!(desk.run(&format!("{command} --no-text -o bare.html")).1, "");
        assert!(desk.text("r.html").contains("xyzzy") && !desk.text("bare.html").contains("xyzzy"));
        desk.run(&format!("{command} --threads 1 -o again.html"));
        assert!(desk.read("again.html") == desk.read("r.html"));
    }
}
