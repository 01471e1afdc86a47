//! Look-ups by id never fall back on row numbers while a column holds the ids.

use crate::support::*;

fn desk() -> Desk {
    let desk = Desk::with_case("query-id-column-ignored");
    desk.run("train tfidf docs.csv -o m.slm");
    desk
}

#[test]
fn queries_meet_their_judgements_wherever_their_ids_stand() {
    let desk = desk();
    desk.write(
        "number.csv",
        desk.text("queries.csv").replace("topic_id", "Number"),
    );
    desk.write(
        "bare.tsv",
        desk.text("queries.txt")
            .replace("3 ", "3\t")
            .replace("1 ", "1.0\t")
            .replace("2 ", "2\t"),
    );
    desk.write(
        "dotted.txt",
        "3. violin concert\n\n1. frogs pond\n2. train ticket\n",
    );
    desk.write(
        "two.csv",
        "user_id,Topic No,query\n1,3,violin concert\n2,1,frogs pond\n3,2,train ticket\n",
    );
    for file in [
        "two.csv",
        "queries.csv",
        "queries.txt",
        "queries-id.csv",
        "number.csv",
        "bare.tsv",
        "dotted.txt",
    ] {
        let command = format!("evaluate m.slm docs.csv --queries {file} --qrels qrels.txt");
        assert_eq!(desk.json(&command)[0]["map"], 1.0, "{file}");
        assert_mentions(&desk.run(&command).1, &[&format!("of {file}")]);
        let hits = desk.json(&format!("search m.slm docs.csv --queries {file}"));
        assert_eq!(hits[0]["query"], "3", "{file}");
    }
}

#[test]
fn a_column_that_may_or_may_not_hold_the_ids_stops_the_run() {
    let desk = desk();
    desk.write(
        "q.csv",
        desk.text("queries.csv").replace("topic_id", "thema"),
    );
    let command = "evaluate m.slm docs.csv --queries q.csv --qrels qrels.txt";
    assert_mentions(
        &desk.error(command, 1),
        &["row numbers", "--id-column thema"],
    );
    assert_eq!(
        desk.json(&format!("{command} --id-column thema"))[0]["map"],
        1.0
    );
}

#[test]
fn queries_that_start_with_years_keep_them() {
    let desk = desk();
    desk.write("q.txt", "2020 pond\n1999 train\n");
    assert_eq!(
        desk.json("search m.slm docs.csv --queries q.txt")[0]["query"],
        "1"
    );
}

#[test]
fn documents_are_found_by_the_column_that_holds_their_ids() {
    let desk = Desk::new();
    desk.write(
        "d.csv",
        "Document ID,text\n3,ant bee\n1,cow dog\n2,ant elk\n",
    );
    desk.write(
        "own.csv",
        "id,docno,text\n1,3,ant bee\n2,1,cow dog\n3,2,ant elk\n",
    );
    desk.run("train tfidf d.csv -o t.slm");
    desk.run("train lda d.csv -k 2 --iterations 2 -o l.slm");
    desk.run("prepare d.csv -o d.slc");
    desk.run("prepare own.csv -o own.slc");
    for file in ["d.csv", "d.slc"] {
        let command = format!("search t.slm {file} --like 3");
        assert_eq!(desk.json(&command)[0]["id"], "2");
        assert_mentions(
            &desk.run(&command).1,
            &["the column `Document ID` as the ids"],
        );
        assert_mentions(
            &desk.run(&format!("explain l.slm {file} --id 1")).0,
            &["cow"],
        );
    }
    for file in ["own.csv", "own.slc"] {
        assert_eq!(
            desk.json(&format!("search t.slm {file} --like 3"))[0]["id"],
            "1"
        );
    }
}

#[test]
fn a_foreign_key_or_a_column_with_repeats_gives_no_ids() {
    let desk = Desk::new();
    let others = String::from_iter((4..20).map(|id| format!("{id},fox\n")));
    for (name, third) in [("user_id", 1), ("authorId", 1), ("doc_id", 2)] {
        desk.write(
            "d.csv",
            format!("{name},text\n2,ant bee\n3,cow dog\n{third},ant elk\n{others}"),
        );
        desk.run("train tfidf d.csv -o t.slm");
        assert_eq!(desk.json("search t.slm d.csv elk")[0]["id"], "3", "{name}");
        assert_eq!(
            desk.json("search t.slm d.csv --like 1")[0]["id"],
            "3",
            "{name}"
        );
    }
}

#[test]
fn scattered_numbers_belong_to_the_queries_unless_they_are_judged() {
    let desk = Desk::new();
    desk.write(
        "d.txt",
        "downing street\n10 downing street\neleven hotels\n",
    );
    desk.write("q.txt", "10 downing street\n7 eleven hotels\n");
    desk.run("train tfidf d.txt -o m.slm");
    let hit = &desk.json("search m.slm d.txt --queries q.txt")[0];
    assert_eq!([&hit["query"], &hit["id"]], ["1", "2"]);
    for qrels in ["10 0 1 1\n7 0 3 1\n", "1 0 2 1\n2 0 3 1\n"] {
        desk.write("qrels.txt", qrels);
        let scores = desk.json("evaluate m.slm d.txt --queries q.txt --qrels qrels.txt");
        assert_eq!(scores[0]["map"], 1.0, "{qrels}");
    }
}

#[test]
fn a_foreign_key_that_ties_with_the_row_numbers_stops_the_run() {
    let desk = Desk::new();
    desk.write(
        "docs.csv",
        "user_id,text\n2,pond frogs\n3,late train\n1,violin concert\n",
    );
    desk.write("queries.csv", "id,text\n1,frogs\n2,violin\n");
    desk.write("qrels.txt", "1 0 1 1\n2 0 3 1\n");
    desk.run("train tfidf docs.csv -o m.slm");
    let command = "evaluate m.slm docs.csv --queries queries.csv --qrels qrels.txt";
    assert_mentions(&desk.error(command, 1), &["`user_id`", "row numbers"]);
}
