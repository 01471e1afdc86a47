//! `topics --typical`.

use serde_json::Value;

use crate::intrusion::with_empty_topics;
use crate::properties::Dice;
use crate::support::*;

fn ids(rows: &[Value]) -> Vec<&str> {
    Vec::from_iter(rows.iter().map(|row| row["id"].as_str().unwrap()))
}

#[test]
fn documents_are_ranked_by_the_lower_end_of_wilsons_interval() {
    let desk = Desk::with_model();
    let mut documents = desk.json("transform m.slm sample.csv");
    let tokens = |row: &Value| row["tokens"].as_f64().unwrap();
    documents.sort_by(|a, b| tokens(a).total_cmp(&tokens(b)));
    let least = tokens(&documents[documents.len() / 4]).min(30.0);
    documents.retain(|row| tokens(row) >= least);
    let rows = desk.json("topics m.slm sample.csv --typical 3 --keep-columns label");
    assert_eq!(rows.len(), 15);
    for (topic, rows) in rows.chunks(3).enumerate() {
        let low = |row: &Value| {
            let p = numbers(&row["vector"])[topic];
            let n = tokens(row);
            (2.0 * n * p + 4.0 - 4.0 * (n * p * (1.0 - p) + 1.0).sqrt()) / (2.0 * n + 8.0)
        };
        documents.sort_by(|a, b| low(b).total_cmp(&low(a)));
        assert_eq!(ids(rows), ids(&documents[..3]));
        assert_eq!(rows[0]["share"], documents[0]["vector"][topic]);
        let snippet = rows[0]["snippet"].as_str().unwrap();
        assert!(snippet.len() > 40 && rows[0]["label"].is_string());
        assert_mentions(
            &desk.text("sample.csv"),
            &[snippet.trim_matches(['…', ' '])],
        );
    }
}

#[test]
fn neither_a_flood_of_near_copies_nor_of_short_documents_fills_the_list() {
    let mut dice = Dice::new(1);
    let mut words = |theme: &str, count: usize| {
        String::from_iter((0..count).map(|_| format!("{theme}{}x ", dice.below(20))))
    };
    let mut training = String::new();
    for theme in ["a", "b"].repeat(20) {
        training += &(words(theme, 50) + "\n");
    }
    let template = words("a", 60);
    let mut table = "id,text\n".to_owned();
    for at in 0..200 {
        table += &format!("copy-{at},{template}{}\n", words("a", 4));
        table += &format!("short-{at},{}\n", words("a", 3));
    }
    // These have all of the template's words, and are no copies of it.
    for at in 0..3 {
        table += &format!("own-{at},{}{}\n", words("a", 90 - 10 * at), words("b", 20));
    }
    let desk = Desk::new();
    desk.write("training.txt", training);
    desk.write("d.csv", table);
    desk.run("train plsi training.txt --keep-all -k 2 --iterations 20 -o m.slm");
    let topics = desk.json("topics m.slm");
    let topic = usize::from(topics[0]["words"][0].as_str().unwrap().starts_with('b'));
    let rows = desk.json(&format!("topics m.slm d.csv --typical 4 --only {topic}"));
    assert!(ids(&rows)[0].starts_with("copy-"));
    assert_eq!(ids(&rows)[1..], ["own-0", "own-1", "own-2"]);

    desk.run("export m.slm d.csv --where id=copy-0,copy-1,short-0 --format mm -o counts.mtx");
    let rows = desk.json(&format!(
        "topics m.slm counts.mtx --typical 4 --only {topic}"
    ));
    assert_eq!(rows.len(), 2);
    assert!(rows[0]["snippet"].is_null());
}

#[test]
fn a_document_is_typical_only_of_topics_that_it_has_a_token_of() {
    let desk = with_empty_topics(3);
    desk.write("d.txt", "t0w0 t0w1 t0w2 t0w3\nt0w5 t0w4 t1w1 t1w0\n");
    let rows = desk.json("topics m.slm d.txt --typical 5");
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| row["topic"].clone())),
        [0, 0, 1]
    );
    assert_eq!(ids(&rows), ["1", "2", "2"]);
    desk.run("report m.slm d.txt -o page.html");
}

#[test]
fn a_kept_column_gives_way_to_one_of_ours_that_follows_it() {
    let desk = with_empty_topics(3);
    desk.write("d.csv", "text,snippet,share_of\nt0w0 t0w1,mine,also mine\n");
    let row = &desk.json("topics m.slm d.csv --typical 1 --keep-columns snippet,share_of")[0];
    assert_eq!(
        [&row["snippet"], &row["snippet_original"]],
        ["t0w0 t0w1", "mine"]
    );
    assert_eq!(
        [&row["share_of"], &row["share_of_original"]],
        ["tokens", "also mine"]
    );
    let row = &desk.json("search m.slm d.csv t0w0 --keep-columns snippet")[0];
    assert_eq!(row["snippet_original"], "mine");
}
