//! What the commands write.

use ndarray::Array2;
use serde_json::json;

use crate::support::*;

#[test]
fn train_summarises_on_standard_error_and_shows_the_topics() {
    let desk = Desk::with_model();
    let (topics, summary) = desk.run("train lda sample.csv -o m.slm");
    assert_mentions(
        &summary,
        &[
            "60 documents",
            "English stop words",
            "--min-df 2",
            "5 topics",
            "learned",
            "tokens/s",
        ],
    );
    assert_eq!(topics, desk.run("topics m.slm").0);
    assert_eq!(topics.lines().count(), 6);
    assert_eq!(desk.run("train lda sample.csv -o m.slm --quiet").1, "");
}

#[test]
fn info_counts_what_is_in_a_corpus_and_a_model() {
    let desk = Desk::new();
    desk.write("d.txt", "the ant and the bee\n\nant\n");
    desk.run("prepare d.txt -o c.slc");
    desk.run(
        "train lda c.slc --topics 4 --iterations 7 --alpha 0.25 --fixed-priors --seed 9 -o m.slm",
    );
    let fields = |file: &str, names: &[&str]| {
        let info = desk.json(&format!("info {file}")).remove(0);
        json!(names.iter().map(|&name| &info[name]).collect::<Vec<_>>())
    };
    let sizes = ["kind", "documents", "empty_documents", "tokens", "words"];
    assert_eq!(fields("c.slc", &sizes), json!(["corpus", 3, 1, 6, 4]));
    assert_eq!(fields("m.slm", &sizes), json!(["lda", 3, 1, 3, 2]));
    assert_eq!(
        fields("m.slm", &["topics", "iterations", "seed", "alpha_sum"]),
        json!([4, 7, 9, 1.0])
    );
}

#[test]
fn csv_jsonl_and_npy_hold_the_same_shares() {
    let desk = Desk::with_model();
    desk.run("transform m.slm sample.csv -o s.npy");
    desk.run("transform m.slm sample.csv -o s.csv --keep-columns label");
    desk.run("transform m.slm sample.csv -o s.jsonl");
    let matrix: Array2<f32> = ndarray_npy::read_npy(desk.path("s.npy")).unwrap();
    let mut table = csv::Reader::from_path(desk.path("s.csv")).unwrap();
    let header = "id,tokens,label,topic_0,topic_1,topic_2,topic_3,topic_4";
    assert_eq!(table.headers().unwrap(), Vec::from_iter(header.split(',')));
    let records = Vec::from_iter(table.records().flatten());
    let lines = desk.text("s.jsonl");
    assert_eq!(
        (matrix.nrows(), records.len(), lines.lines().count()),
        (60, 60, 60)
    );
    for ((row, record), line) in matrix.rows().into_iter().zip(records).zip(lines.lines()) {
        assert!(record[0].starts_with(&record[2]));
        let from_csv: Vec<f32> = record
            .iter()
            .skip(3)
            .map(|cell| cell.parse().unwrap())
            .collect();
        let mut object: serde_json::Value = serde_json::from_str(line).unwrap();
        let from_json: Vec<f32> = serde_json::from_value(object["vector"].take()).unwrap();
        assert_eq!((row.to_vec(), row.to_vec()), (from_csv, from_json));
    }
}

#[test]
fn rows_keep_their_order_across_batches() {
    let desk = Desk::with_model();
    desk.run("train lda sample.csv --topics 4096 --iterations 20 -o wide.slm");
    desk.write("d.txt", "dough oven\n\ngoal\n".repeat(400));
    desk.run("transform wide.slm d.txt -o s.npy");
    let matrix: Array2<f32> = ndarray_npy::read_npy(desk.path("s.npy")).unwrap();
    assert_eq!(matrix.dim(), (1200, 4096));
    assert_ne!(matrix.row(0), matrix.row(2));
    assert!((3..1200).all(|row| matrix.row(row) == matrix.row(row % 3)));
}

#[test]
fn exported_topics_are_the_smoothed_word_frequencies() {
    let desk = Desk::new();
    desk.write("d.txt", "bee ant bee\nbee cow\n");
    desk.run("train lda d.txt --topics 1 --beta 0.5 --fixed-priors -o m.slm");
    desk.run("export m.slm --format npy -o out");
    let matrix: Array2<f64> = ndarray_npy::read_npy(desk.path("out/topic_word.npy")).unwrap();
    assert_eq!(matrix, ndarray::array![[3.5 / 6.5, 1.5 / 6.5, 1.5 / 6.5]]);
    assert_eq!(desk.text("out/vocabulary.txt"), "bee\nant\ncow\n");
}

#[test]
fn a_kept_column_does_not_hide_a_result() {
    let desk = Desk::with_model();
    desk.write("d.csv", "text,tokens,vector,topic_1\ndough,a,b,c\n");
    let row = desk.json("transform m.slm d.csv --keep-columns").remove(0);
    assert_eq!(
        json!([
            row["tokens"],
            row["tokens_original"],
            row["vector_original"]
        ]),
        json!([1, "a", "b"])
    );
    desk.run("transform m.slm d.csv --keep-columns -o s.csv");
    assert!(
        desk.text("s.csv")
            .starts_with("id,tokens,tokens_original,vector,topic_1_original,topic_0,topic_1,")
    );
}

#[test]
fn users_text_stays_text_in_spreadsheets_and_terminals() {
    let desk = Desk::new();
    let nasty = "\u{1b}[2J\u{9b}\u{202e}";
    desk.write(
        "d.csv",
        format!("id,text,@note\n=1+1,=cmd,-5\n{nasty},{nasty},+A1\n"),
    );
    desk.run("train lda d.csv --pretokenized --topics 1 -o m.slm");
    desk.run("transform m.slm d.csv --keep-columns -o s.csv");
    assert_mentions(&desk.text("s.csv"), &["'@note", "\n'=1+1,1,-5,", ",'+A1,"]);
    assert_eq!(desk.json("transform m.slm d.csv")[1]["id"], nasty);
    let shown = [
        desk.run("topics m.slm").0,
        desk.run("topics m.slm --json").0,
        desk.run("transform m.slm d.csv").0,
        desk.error("info d.csv --where id=none", 1),
    ];
    for text in shown {
        assert!(
            text.contains("[2J") && !text.contains(['\u{1b}', '\u{9b}', '\u{202e}']),
            "{text:?}"
        );
    }
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let desk = Desk::with_model();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = desk.process("topics m.slm");
    command.stdout(writer);
    assert_eq!(expect_status(command.output().unwrap(), 0).1, "");
}

#[test]
fn devices_selftest_and_bench_report_each_engine() {
    let desk = Desk::with_model();
    assert_eq!(desk.json("devices")[0]["device"], "cpu");
    let checks = desk.json("selftest --device cpu");
    assert!(!checks.is_empty() && checks.iter().all(|check| check["passed"] == true));
    for other in ["reference"].into_iter().chain(has_gpu().then_some("gpu")) {
        for corpus in ["sample.csv", "--documents 10"] {
            let rows = desk.json(&format!(
                "bench {corpus} --topics 12 --iterations 2 --device {other}"
            ));
            assert_eq!(rows.len(), 34);
            assert!(rows[1]["engine"].as_str().unwrap().starts_with(other));
            for (at, row) in rows.iter().enumerate() {
                let rate = if at < 18 {
                    "tokens_per_second"
                } else {
                    "pairs_per_second"
                };
                assert!(
                    row["agrees"] == true && row[rate].as_u64() > Some(0),
                    "{row}"
                );
                let is_gpu = row["engine"].as_str().unwrap().starts_with("gpu");
                for column in ["kernel_seconds", "dispatches", "bytes_up"] {
                    assert_eq!(row[column].as_f64() > Some(0.0), is_gpu, "{row}");
                }
                // Sweeps under fixed priors read nothing back.
                let reads_back = is_gpu && row["kernel"] != "gibbs";
                assert_eq!(row["bytes_down"].as_f64() > Some(0.0), reads_back, "{row}");
                assert!(
                    row["kernel_seconds"].as_f64() <= row["seconds"].as_f64(),
                    "{row}"
                );
            }
        }
    }
}
