//! `split` and `--dedupe`.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::*;

fn documents(desk: &Desk, corpus: &str) -> Vec<Value> {
    desk.json(&format!("export {corpus} --format jsonl --keep-columns"))
}

#[test]
fn each_label_is_split_in_proportion_and_each_document_is_on_one_side_whole() {
    let desk = Desk::new();
    let sizes = [
        ("big", 200),
        ("middle", 50),
        ("small", 10),
        ("pair", 2),
        ("alone", 1),
    ];
    let labels = sizes
        .iter()
        .flat_map(|&(label, size)| std::iter::repeat_n(label, size));
    let rows = labels
        .enumerate()
        .map(|(row, label)| format!("d{row},{label},w{row} ant\n"));
    desk.write(
        "d.csv",
        format!("id,label,text\n{}", rows.collect::<String>()),
    );
    let all = documents(&desk, "d.csv");
    let mut tests = BTreeSet::new();
    for seed in 1..=5 {
        let summary = desk.json(&format!("split d.csv --holdout 0.2 --seed {seed} -o parts"));
        let [train, test] =
            ["parts/train.slc", "parts/test.slc"].map(|side| documents(&desk, side));
        let (held, kept): (Vec<Value>, Vec<Value>) =
            all.iter().cloned().partition(|row| test.contains(row));
        assert_eq!((&train, &test), (&kept, &held));
        assert!(summary[1]["documents"] == test.len() && (52..=53).contains(&test.len()));
        for (label, size) in sizes {
            let held = test.iter().filter(|row| row["label"] == label).count();
            assert!(
                held < size && (held as f64 - 0.2 * size as f64).abs() <= 1.0,
                "{label}"
            );
        }
        tests.insert(desk.read("parts/test.slc"));
    }
    desk.run("split d.csv --holdout 0.2 --seed 3 --threads 7 --train a.slc --test b.slc");
    assert!(tests.len() == 5 && tests.contains(&desk.read("b.slc")));
}

#[test]
fn whole_groups_are_held_out_of_every_label_that_can_spare_one_and_no_class_is_lost() {
    let desk = Desk::new();
    // Ten labels with six books of ten pieces, three labels with one book, and one in a mixed book.
    let label = |row: usize| match row {
        5 => "stray".to_owned(),
        ..600 => format!("l{}", row / 60),
        _ => format!("alone{}", row / 10),
    };
    let rows = (0..630).map(|row| format!("{},b{},w{row}\n", label(row), row / 10));
    desk.write(
        "d.csv",
        format!("label,book,text\n{}", rows.collect::<String>()),
    );
    for seed in 1..=8 {
        let summary = desk
            .run(&format!(
                "split d.csv --group-by book --seed {seed} -o parts"
            ))
            .1;
        assert_mentions(&summary, &["4 labels with too little"]);
        let held = documents(&desk, "parts/test.slc");
        let held = Vec::from_iter(held.iter().map(|row| row["label"].as_str().unwrap()));
        assert_eq!(
            held,
            Vec::from_iter((0..100).map(|row| format!("l{}", row / 10)))
        );
    }
}

#[test]
fn grouping_pieces_by_a_source_column_of_the_users_own_is_never_guessed() {
    let desk = Desk::new();
    let rows = (0..40).map(|row| format!("s{},,a{row} b{row}\n", row / 10));
    desk.write(
        "d.csv",
        format!("source,blank,text\n{}", rows.collect::<String>()),
    );
    let split =
        |column| format!("split d.csv --pieces 2 --holdout 0.2 --group-by {column} -o parts");
    assert_mentions(
        &desk.error(&split("source"), 1),
        &["`source_original`", "`id`"],
    );
    assert_mentions(&desk.error(&split("blank"), 1), &["empty"]);
    assert_eq!(desk.json(&split("source_original"))[1]["documents"], 20);
    assert_eq!(desk.json(&split("id"))[1]["documents"], 16);
}

#[test]
fn copies_never_land_on_both_sides_even_under_different_labels() {
    let desk = Desk::new();
    let rows =
        (0..300).map(|row| format!("l{},w{} ant{}\n", row % 7, row % 100, "!".repeat(row / 100)));
    desk.write("d.csv", format!("label,text\n{}", rows.collect::<String>()));
    assert_mentions(
        &desk.run("split d.csv --holdout 0.3 -o parts").1,
        &["200 documents"],
    );
    let texts = |side| {
        BTreeSet::from_iter(
            documents(&desk, side)
                .iter()
                .map(|row| row["tokens"].to_string()),
        )
    };
    let train = texts("parts/train.slc");
    let test = texts("parts/test.slc");
    assert!(train.is_disjoint(&test) && (train.len(), test.len()) == (70, 30));
}

#[test]
fn a_tiny_corpus_and_one_whose_labels_all_differ_still_have_two_sides() {
    let desk = Desk::new();
    desk.write("two.txt", "ant\nbee\n");
    let rows = (0..20).map(|row| format!("l{row},w{row}\n"));
    desk.write("d.csv", format!("label,text\n{}", rows.collect::<String>()));
    for (arguments, sizes) in [
        ("two.txt", [1, 1]),
        ("two.txt --holdout 0.99", [1, 1]),
        ("d.csv", [18, 2]),
    ] {
        let rows = desk.json(&format!("split {arguments} -o parts"));
        assert_eq!([&rows[0]["documents"], &rows[1]["documents"]], sizes);
    }
}

#[test]
fn dedupe_keeps_the_first_copy_under_its_own_id_and_every_empty_document() {
    let desk = Desk::new();
    desk.write(
        "d.txt",
        "Ant bee.\n\nbee ant\nant  BEE\n\nant bee cow\nant bee\n",
    );
    assert_mentions(
        &desk.run("prepare d.txt --dedupe -o c.slc").1,
        &["2 documents left out"],
    );
    let kept = documents(&desk, "c.slc");
    assert_eq!(
        Vec::from_iter(kept.iter().map(|row| &row["id"])),
        ["1", "2", "3", "5", "6"]
    );
    desk.run("prepare d.txt -o all.slc");
    assert_eq!(documents(&desk, "all.slc --dedupe"), kept);
}
