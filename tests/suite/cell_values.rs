//! Missing values and labels mean the same in every column, option and format.

use semlat::input::label_key;
use serde_json::{Value, json};

use crate::support::*;

fn column(rows: &[Value], name: &str) -> Value {
    rows.iter().map(|row| row[name].clone()).collect()
}

#[test]
fn a_bare_na_is_no_class_and_no_group() {
    let desk = Desk::with_case("label-na-is-a-class");
    let (_, summary) = desk.run("train nb coded.csv -o m.slm");
    assert_mentions(
        &summary,
        &[
            "2 classes",
            "3 documents with no label",
            "`NA` in `label` (3 cells)",
        ],
    );
    desk.run("train lda coded.csv -k 2 --iterations 2 -o l.slm");
    let groups = desk.json("topics l.slm coded.csv --by label --only 0");
    assert_eq!(column(&groups, "group"), json!(["nature", "travel"]));
    for condition in ["label=NA", "label="] {
        let rows = desk.json(&format!("predict m.slm coded.csv --where {condition}"));
        assert_eq!(column(&rows, "id"), json!(["5", "6", "7"]));
    }
}

#[test]
fn na_is_north_america_in_quotation_marks_or_when_asked() {
    let desk = Desk::new();
    desk.write("r.csv", "\"text\",\"label\"\r\n\"maple\",\"NA\"\r\n\"a \"\"b\"\",\nolive\",\"EU\"\r\n\"fog\",NA\r\n");
    let (_, summary) = desk.run("train nb r.csv -o r.slm");
    assert_mentions(
        &summary,
        &["2 classes on 2 documents", "warning", "as a value"],
    );
    assert_eq!(
        column(&desk.json("predict r.slm r.csv --where label=NA"), "id"),
        json!(["1"])
    );

    desk.run("prepare r.csv -o r.slc");
    assert_mentions(
        &desk.run("train nb r.slc -o r.slm").1,
        &["warning", "`NA` in `label`"],
    );

    desk.write("pandas.csv", "text,label\nmaple,NA\nolive,EU\nfog,\n");
    desk.run("train nb pandas.csv --keep-na -o p.slm");
    let scores = &desk.json("evaluate p.slm pandas.csv")[0];
    assert_eq!(scores["labels"], json!(["EU", "NA"]));
    assert_eq!(scores["documents"], 2);
}

#[test]
fn spellings_of_one_label_agree_and_different_labels_do_not() {
    for same in [
        ["1", "1.0", " 1.00", "[1]"],
        ["TRUE", "True", "true", "[True]"],
        [
            "caf\u{e9}",
            "cafe\u{301}",
            r#"["caf\u00e9"]"#,
            "['caf\u{e9}']",
        ],
        ["", " ", "[]", "[null]"],
    ] {
        assert!(
            same.iter()
                .all(|cell| label_key(cell) == label_key(same[0])),
            "{same:?}"
        );
    }
    for [a, b] in [
        ["01", "1"],
        ["1.10", "1.1"],
        ["10", "1"],
        ["Sport", "sport"],
        ["[deleted]", "deleted"],
        ["None", ""],
        ["9007199254740993", "9007199254740992"],
    ] {
        assert_ne!(label_key(a), label_key(b));
    }
}

#[test]
fn a_classifier_is_scored_on_labels_that_another_writer_spelt() {
    let desk = Desk::new();
    desk.write(
        "a.csv",
        "text,label\nant,2.0\nbee,10.0\ncow,TRUE\nant ant,2\n",
    );
    desk.write(
        "b.jsonl",
        r#"{"text": "ant", "label": [2.0]}
           {"text": "bee", "label": 10}
           {"text": "cow", "label": true}
           {"text": "cow", "label": null}"#,
    );
    desk.run("train nb a.csv -o m.slm");
    let scores = &desk.json("evaluate m.slm b.jsonl")[0];
    assert_eq!(scores["labels"], json!(["10.0", "2", "TRUE"]));
    assert_eq!([&scores["documents"], &scores["accuracy"]], [3.0, 1.0]);
    let rows = desk.json("predict m.slm b.jsonl --where label=2,True");
    assert_eq!(column(&rows, "id"), json!(["1", "3"]));
}

#[test]
fn several_labels_are_refused_where_a_document_needs_one() {
    let desk = Desk::with_case("multi-label-lists");
    desk.run("train lda tags.jsonl -k 2 --iterations 2 -o l.slm");
    for command in [
        "train nb tags.jsonl -o m.slm",
        "topics l.slm tags.jsonl --by label",
    ] {
        assert_mentions(
            &desk.error(command, 1),
            &["several labels in 2", r#"["nature", "travel"]"#],
        );
    }
    let rows = desk.json("transform l.slm tags.jsonl --where label=nature");
    assert_eq!(column(&rows, "id"), json!(["1", "3", "4"]));
    desk.write(
        "joined.csv",
        "text,label\npond,a\ntrain,b\npond train,b; a\n",
    );
    assert_mentions(
        &desk.run("train nb joined.csv -o m.slm").1,
        &["`b; a` looks like several"],
    );
    desk.write(
        "bins.csv",
        "text,label\npond,\"[0,10]\"\ntrain,\"(10,20]\"\n",
    );
    assert_mentions(&desk.run("train nb bins.csv -o m.slm").1, &["2 classes"]);
}

#[test]
fn lists_without_quotation_marks_are_several_labels_too() {
    let desk = Desk::new();
    for [a, both, b] in [["[a]", "[a, b]", "[b]"], ["{a}", "{a,b}", "{b}"]] {
        desk.write(
            "d.csv",
            format!("text,label\nant,{a}\nbee,\"{both}\"\ncow,{b}\n"),
        );
        assert_mentions(
            &desk.error("train nb d.csv -o m.slm", 1),
            &["several labels in 1", both],
        );
    }
    desk.write("d.csv", "text,label\nant,[deleted]\nbee,\"Arts, crafts\"\n");
    assert_mentions(&desk.run("train nb d.csv -o m.slm").1, &["2 classes"]);
}
