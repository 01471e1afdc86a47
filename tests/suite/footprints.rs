//! Commands stay within `--memory`: by streaming, or by a refusal that names a size which is enough.
#![cfg(target_os = "linux")]

use ndarray::Array2;

use crate::support::*;

const DOCUMENTS: usize = 40_000;
const SMALL_BUDGET: u64 = 8;
/// The megabytes that the program's own buffers may take on top of the budget.
const BUFFERS: u64 = 24;

/// With `c.slc`, whose TF-IDF vectors take 19 MB, and the model `terms.slm`.
fn desk() -> Desk {
    let desk = Desk::new();
    let word =
        |document: usize, at: usize| format!(" w{}", (document * (at % 7 + 1) + at * 31) % 2003);
    let row = |document: usize| {
        let text = String::from_iter((0..60).map(|at| word(document, at)));
        format!("c{},{text} v{}\n", document % 4, document / 2003)
    };
    desk.write(
        "d.csv",
        "label,text\n".to_owned() + &String::from_iter((0..DOCUMENTS).map(row)),
    );
    desk.run("prepare d.csv --pretokenized -o c.slc");
    desk.run("train tfidf c.slc -o terms.slm");
    desk
}

fn within(command: &str, megabytes: u64) -> String {
    format!("{command} --device cpu --threads 2 --memory {megabytes}MB")
}

#[track_caller]
fn assert_keeps_to(desk: &Desk, command: &str, megabytes: u64) {
    let peak = desk.peak_kilobytes(&(within(command, megabytes) + " -q")) * 1024 / 1_000_000;
    assert!(
        peak <= megabytes + BUFFERS,
        "{command} took {peak} MB of {megabytes}"
    );
}

/// Gives the command what its refusals ask for.
#[track_caller]
fn assert_asks_for_enough(desk: &Desk, command: &str, max_refusals: usize) {
    let mut megabytes = SMALL_BUDGET;
    for refusals in 0..max_refusals {
        let message = desk.error(&within(command, megabytes), 1);
        let asked = message
            .split_once(" needs ")
            .and_then(|(_, rest)| rest.split_once(" MB of memory"));
        let asked: f64 = asked.expect(&message).0.parse().unwrap();
        assert!(asked > megabytes as f64, "refusal {refusals}: {message}");
        megabytes = asked.ceil() as u64;
    }
    assert_keeps_to(desk, command, megabytes);
}

#[test]
fn work_that_streams_keeps_to_a_small_budget_and_gives_the_same_bytes() {
    let desk = desk();
    desk.run("train nb c.slc -o nb.slm");
    for (command, result) in [
        ("train tfidf c.slc --ngrams 2", "out.slm"),
        ("index terms.slm c.slc", "out.sli"),
        ("transform terms.slm c.slc", "out.jsonl"),
        ("predict nb.slm c.slc", "out.csv"),
    ] {
        let command = format!("{command} -o {result}");
        desk.run(&command);
        let whole = desk.read(result);
        assert_keeps_to(&desk, &command, SMALL_BUDGET);
        assert!(desk.read(result) == whole, "{command}");
    }
}

#[test]
fn work_on_terms_that_is_held_whole_asks_for_enough() {
    let desk = desk();
    for command in [
        "train nb c.slc -o out.slm",
        "train svm c.slc --cost 0.01 -o out.slm",
        "train logistic c.slc --cost 0.01 -o out.slm",
        "train lsa c.slc --dimensions 10 --iterations 1 -o out.slm",
        "cluster terms.slm c.slc -k 2 --restarts 1 -o out.csv",
        "relevance terms.slm c.slc --reference-where id=1,2,3 -o out.csv",
    ] {
        assert_asks_for_enough(&desk, command, 1);
    }
}

#[test]
fn work_on_precomputed_vectors_asks_for_enough() {
    let desk = Desk::new();
    let rows = 20_000;
    let value = |(row, column): (usize, usize)| (row % 2 * 100 + row * column % 17) as f64;
    ndarray_npy::write_npy(
        desk.path("v.npy"),
        &Array2::from_shape_fn((rows, 400), value),
    )
    .unwrap();
    desk.write(
        "d.csv",
        "label,text\n".to_owned() + &"a,ant\nb,bee\n".repeat(rows / 2),
    );
    // The matrix is refused before the documents are read, and the work on it after.
    for command in [
        "cluster --vectors v.npy d.csv -k 2 --restarts 1 --metric euclidean -o out.csv",
        "train svm d.csv --vectors v.npy --cost 1e-6 -o out.slm",
    ] {
        assert_asks_for_enough(&desk, command, 2);
    }
}

#[test]
fn a_table_that_grows_as_it_is_read_is_stopped_at_the_budget() {
    let desk = Desk::new();
    desk.write(
        "words.txt",
        String::from_iter((0..200_000).map(|word| format!("w{word}\n"))),
    );
    desk.write(
        "glove.txt",
        String::from_iter((0..4000).map(|word| format!("w{word}{}\n", " 1".repeat(1000)))),
    );
    for (command, table) in [
        ("prepare words.txt -o out.slc", "distinct words"),
        ("import glove.txt -o out.slm", "vectors"),
    ] {
        let message = desk.error(&format!("{command} --memory 8MB"), 1);
        assert_mentions(&message, &[table, "so far, needs", "--memory allows 8"]);
    }
    desk.run("import glove.txt -o vectors.slm");
    desk.run("neighbors vectors.slm w1 --memory 8MB");
}
