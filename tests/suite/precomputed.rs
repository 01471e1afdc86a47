//! The user's own embeddings in place of a model. python/tests/test_precomputed.py checks the results
//! against NumPy and scikit-learn.

use ndarray::Array2;
use ndarray_npy::write_npy;

use crate::properties::Dice;
use crate::support::*;

/// With `docs.csv` of six documents, and `v.npy`, whose row `n` starts with `n`.
fn desk() -> Desk {
    let desk = Desk::new();
    desk.write(
        "docs.csv",
        "id,label,text\na,x,red apple\nb,y,blue sky\nc,x,\nd,y,blue sea\ne,x,red apple\nf,x,red rose\n",
    );
    save(&desk, "v.npy", numbered(6, 3));
    desk
}

fn numbered(rows: usize, columns: usize) -> Array2<f32> {
    Array2::from_shape_fn((rows, columns), |(row, column)| match column {
        0 => row as f32 + 1.0,
        _ => (row % 2) as f32 * 20.0 - 10.0,
    })
}

fn save(desk: &Desk, name: &str, matrix: Array2<f32>) {
    write_npy(desk.path(name), &matrix).unwrap();
}

#[test]
fn a_row_stays_with_its_document() {
    let desk = desk();
    desk.write("more.txt", "green leaf\n\n");
    save(&desk, "all.npy", numbered(8, 3));
    let rows = |arguments: &str| {
        let found = desk.json(&format!("transform {arguments}"));
        let row = |found: &serde_json::Value| {
            format!(
                "{}={}",
                found["id"].as_str().unwrap(),
                numbers(&found["vector"])[0]
            )
        };
        Vec::from_iter(found.iter().map(row)).join(" ")
    };
    let filtered = "docs.csv --where label=x --dedupe";
    assert_eq!(rows(&format!("--vectors v.npy {filtered}")), "a=1 c=3 f=6");
    assert_eq!(rows(&format!("v.npy {filtered}")), "a=1 c=3 f=6");
    assert_eq!(
        rows("more.txt docs.csv --vectors all.npy --where id=more.txt:2,b"),
        "more.txt:2=2 b=4"
    );
    let (_, summary) = desk.run("cluster --vectors v.npy docs.csv --where label=y -k 1");
    assert_mentions(&summary, &["from row 2 for `b` to row 4 for `d`"]);
}

#[test]
fn a_classifier_learns_from_the_vectors_and_not_from_the_words() {
    let desk = desk();
    // The labels follow the vectors' signs, and have nothing to do with the words.
    let rows = (0..40).map(|row| format!("{},word{} text\n", ["even", "odd"][row % 2], row / 2));
    desk.write(
        "train.csv",
        format!("label,text\n,unlabelled\n,too\n{}", String::from_iter(rows)),
    );
    save(&desk, "train.npy", numbered(42, 3));
    let scores = desk.json("train svm train.csv --vectors train.npy --holdout 0.2 -o own.slm");
    assert_eq!(scores[0]["accuracy"], 1.0);
    let found = desk.json("predict own.slm docs.csv --vectors v.npy --where id=b,c,f");
    let labels = Vec::from_iter(found.iter().map(|row| row["label"].as_str().unwrap()));
    assert_eq!(labels, ["odd", "even", "odd"]);
    assert_eq!(desk.json("info own.slm")[0]["features"], "precomputed");
    let hits = desk.json("search own.slm docs.csv --vectors v.npy --like a --where label=x");
    let ids = Vec::from_iter(hits.iter().map(|row| row["id"].as_str().unwrap()));
    assert_eq!(ids, ["c", "e", "f"]);

    desk.run("train nb train.csv -o words.slm");
    let both = desk.json("evaluate words.slm own.slm train.csv --vectors train.npy");
    assert_eq!([&both[0]["accuracy"], &both[1]["accuracy"]], [0.5, 1.0]);
    for (arguments, cause) in [
        ("predict own.slm docs.csv", "--vectors"),
        ("evaluate own.slm train.csv", "--vectors"),
        ("search own.slm docs.csv red", "--vectors"),
        ("predict words.slm docs.csv --vectors v.npy", "no use"),
        (
            "evaluate words.slm words.slm docs.csv --vectors v.npy",
            "no use",
        ),
        ("export own.slm --format npy -o out", "no model"),
        ("train nb docs.csv --vectors v.npy -o m.slm", "train svm"),
        (
            "train svm docs.csv --vectors v.npy --stem -o m.slm",
            "with --vectors",
        ),
    ] {
        assert_mentions(&desk.error(arguments, 2), &[cause]);
    }
}

#[test]
fn rows_in_another_order_than_their_documents_draw_a_warning() {
    let desk = Desk::new();
    let mut dice = Dice::new(1);
    // Each text has six of its theme's ten words, and its vector is the theme's with noise.
    let themes = Array2::from_shape_simple_fn((100, 16), || dice.below(100) as f32 - 49.5);
    let mut vectors = Array2::from_shape_simple_fn((1000, 16), || dice.below(200) as f32 - 99.5);
    let mut texts = Vec::new();
    for mut row in vectors.rows_mut() {
        let theme = dice.below(100);
        row += &themes.row(theme);
        let words = (0..6).map(|_| format!("w{theme}x{} ", dice.below(10)));
        texts.push(String::from_iter(words));
    }
    save(&desk, "v.npy", vectors);
    let warns = |texts: &[String]| {
        desk.write("docs.txt", texts.join("\n"));
        let (_, summary) = desk.run("search --vectors v.npy docs.txt --like 1");
        summary.contains("in another order")
    };
    assert!(!warns(&texts));
    texts.sort();
    assert!(warns(&texts));
}

#[test]
fn a_folder_draws_a_warning_about_its_order() {
    let desk = desk();
    desk.write("in/10.txt", "red apple");
    desk.write("in/9.txt", "blue sky");
    save(&desk, "two.npy", numbered(2, 3));
    let (_, summary) = desk.run("cluster --vectors two.npy in -k 2");
    assert_mentions(&summary, &["order of their names", "row 1 for `10"]);
}

#[cfg(unix)]
#[test]
fn vectors_may_come_through_a_pipe() {
    let desk = desk();
    let relevance = |vectors| {
        let arguments = format!("relevance --vectors {vectors} docs.csv --reference-where label=x");
        let output = desk
            .command(&arguments)
            .write_stdin(desk.read("v.npy"))
            .output();
        expect_status(output.unwrap(), 0).0
    };
    assert_eq!(relevance("/dev/stdin"), relevance("v.npy"));
}

#[test]
fn vectors_that_do_not_fit_are_refused_with_the_cause() {
    let desk = desk();
    desk.run("train tfidf docs.csv -o m.slm");
    desk.write("seeds.txt", "red\n");
    save(&desk, "five.npy", numbered(5, 3));
    save(&desk, "four.npy", numbered(4, 3));
    save(&desk, "wide.npy", numbered(6, 4));
    save(&desk, "turned.npy", numbered(3, 6));
    save(&desk, "zeros.npy", Array2::zeros((6, 3)));
    save(&desk, "large.npy", Array2::ones((6, 1_000_000)));
    let mut faulty = numbered(6, 3);
    faulty[[4, 1]] = f32::NAN;
    save(&desk, "nan.npy", faulty);
    let cluster = |more: &str| format!("cluster docs.csv -k 2 --vectors {more}");
    let against = |more: &str| format!("relevance docs.csv --vectors v.npy --reference {more}");
    let before = crate::failures::snapshot(&desk);
    let cases: &[(&str, i32, &[&str])] = &[
        (
            &cluster("five.npy"),
            1,
            &["five.npy", "rows is 5", "docs.csv is 6", "blank"],
        ),
        (
            &cluster("four.npy --where label=x"),
            1,
            &["rows is 4", "--where"],
        ),
        (&cluster("turned.npy"), 1, &["transposed"]),
        (
            &cluster("nan.npy"),
            1,
            &["nan.npy", "row 5, column 2", "NaN"],
        ),
        (&cluster("zeros.npy"), 1, &["every value is zero"]),
        (&cluster("docs.csv"), 1, &["not a .npy"]),
        (
            &cluster("large.npy --memory 20M"),
            1,
            &["6 vectors", "--memory"],
        ),
        (&cluster("v.npy --pieces 2"), 2, &["whole documents"]),
        (
            &cluster("v.npy --metric hellinger"),
            2,
            &["cosine, euclidean"],
        ),
        (
            "transform --vectors v.npy docs.csv -o v.npy",
            2,
            &["is an input"],
        ),
        ("cluster --vectors v.npy -k 2", 2, &["DOCS", "v.npy"]),
        (
            "cluster m.slm docs.csv -k 2 --vectors v.npy",
            2,
            &["no use for v.npy"],
        ),
        (
            "cluster --vectors v.npy docs.csv --seeds seeds.txt",
            2,
            &["no model", "`red`"],
        ),
        (
            "search --vectors v.npy docs.csv red",
            2,
            &["no model", "`red`"],
        ),
        ("index v.npy docs.csv -o i.sli", 2, &["needs a model"]),
        ("topics v.npy", 2, &["a trained model is needed"]),
        (
            &against("seeds.txt"),
            2,
            &["seeds.txt", "--reference-vectors"],
        ),
        (
            &against("seeds.txt --reference-vectors v.npy"),
            1,
            &["rows is 6", "seeds.txt is 1"],
        ),
        (
            &against("docs.csv --reference-vectors wide.npy"),
            1,
            &["wide.npy", "4 dimensions", "v.npy have 3"],
        ),
        (
            "compare m.slm docs.csv --reference docs.csv --reference-vectors v.npy",
            2,
            &["--reference-vectors goes with"],
        ),
    ];
    for &(arguments, status, parts) in cases {
        assert_mentions(&desk.error(arguments, status), parts);
    }
    assert!(crate::failures::snapshot(&desk) == before);
}
