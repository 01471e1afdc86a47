//! Work that memory cannot hold is refused before it starts, with the size that it needs.

use ndarray::Array2;
use semlat::similarity::{Comparison, Metric, Rows};
use semlat::{Error, Silent};

use crate::support::{Desk, assert_mentions, cpu};

/// Documents of two words each, with 1,000 words and 1,000 labels in all.
fn desk(documents: usize) -> Desk {
    let desk = Desk::new();
    let row = |at: usize| format!("c{},w{} w{}\n", at % 1000, at % 1000, at / 7 % 1000);
    desk.write(
        "d.csv",
        "label,text\n".to_owned() + &String::from_iter((0..documents).map(row)),
    );
    desk
}

#[test]
fn a_matrix_larger_than_any_machine_is_an_error() {
    let rows = Rows::from(Array2::<f32>::ones((2_000_000, 1)));
    let comparison = Comparison::new(&rows, &rows, Metric::Cosine).unwrap();
    let Err(Error::Limit(message)) = comparison.matrix(&cpu(), &Silent) else {
        panic!("16 TB were granted");
    };
    assert_mentions(
        &message.to_string(),
        &["2000000 x 2000000", "16.0 TB", "`top`"],
    );
}

#[test]
fn training_and_results_that_are_held_whole_keep_to_the_budget() {
    let desk = desk(30_000);
    desk.run("train nb d.csv -o nb.slm");
    desk.run("train lda d.csv --topics 1000 --iterations 1 -o lda.slm");
    let cases = [
        (
            "train lsa d.csv --dimensions 900 -o out.slm",
            "factorising 30000 x 1000",
        ),
        (
            "cluster lda.slm d.csv --clusters 2 -o out.csv",
            "30000 vectors of 1000 dimensions needs 1",
        ),
        ("train svm d.csv --features lda.slm -o out.slm", "of memory"),
    ];
    for (command, size) in cases {
        let message = desk.error(&format!("{command} --memory 100M"), 1);
        assert_mentions(&message, &[size, "--memory allows 100"]);
    }
    assert!(!desk.path("out.slm").exists() && !desk.path("out.csv").exists());
    // A table of all the scores would take 240 MB.
    desk.run("predict nb.slm d.csv --top 1 --memory 100M -o out.csv");
    assert_eq!(desk.text("out.csv").lines().count(), 30_001);
}

#[cfg(target_os = "linux")]
#[test]
fn a_limit_on_address_space_gives_an_error_and_no_abort() {
    let desk = desk(300_000);
    let script = "ulimit -v 2000000; exec \"$0\" train lsa d.csv --dimensions 900 --device cpu --threads 2 -o m.slm";
    let output = std::process::Command::new("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_semlat")])
        .current_dir(desk.path(""))
        .output();
    let (_, message) = crate::support::expect_status(output.unwrap(), 1);
    assert_mentions(&message, &["GB of memory", "Lower --dimensions"]);
}
