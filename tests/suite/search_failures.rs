//! What the commands that compare documents refuse.

use ndarray::{Array2, array};
use ndarray_npy::write_npy;

use crate::search::desk;
use crate::support::*;

#[test]
fn each_failure_names_its_cause_and_changes_no_file() {
    let desk = desk();
    let save = |name, matrix: Array2<f32>| write_npy(desk.path(name), &matrix).unwrap();
    save("good.npy", array![[0.5, 0.5], [1.0, 0.0]]);
    save("nan.npy", array![[0.5, 0.5], [f32::NAN, 1.0]]);
    save("signed.npy", array![[1.5, -0.5]]);
    save("zero.npy", array![[0.0, 0.0]]);
    save("wide.npy", array![[0.2, 0.3, 0.5]]);
    save("none.npy", Array2::zeros((0, 2)));
    save("tall.npy", Array2::ones((10_000_000, 1)));
    desk.write("cut.npy", &desk.read("tall.npy")[..1000]);
    desk.write("text.npy", "1,2\n3,4\n");
    desk.write("empty.txt", "");
    desk.write("unknown.txt", "zzz yyy\nxxx\n");
    desk.write("one.txt", "dough\n");
    desk.write("bad.qrels", "1 0 baking-1 1\n1 0 baking-2\n");
    desk.write("typo.qrels", "1 0 baking-1 l\n1 0 baking-2 1\n");
    desk.write("far.qrels", "1 0 17 1\n");
    desk.write("old.npy", "old");
    let before = crate::failures::snapshot(&desk);
    let cases: &[(&str, i32, &[&str])] = &[
        (
            "pairwise good.npy nan.npy -o old.npy",
            1,
            &["nan.npy", "row 2, column 1", "NaN"],
        ),
        (
            "pairwise signed.npy --metric hellinger",
            1,
            &["row 1, column 2", "negative"],
        ),
        (
            "pairwise zero.npy --metric js",
            1,
            &["zero.npy", "all zeros"],
        ),
        (
            "pairwise good.npy wide.npy",
            1,
            &["2 columns", "wide.npy have 3"],
        ),
        ("pairwise none.npy", 1, &["empty"]),
        ("pairwise cut.npy", 1, &["cut short"]),
        ("pairwise text.npy", 1, &["not a .npy"]),
        ("pairwise tall.npy -o old.npy", 1, &["400000.0 GB", "--top"]),
        ("pairwise good.npy --top 1 -o old.npy", 2, &[".csv"]),
        ("pairwise good.npy -o good.npy", 2, &["is an input"]),
        ("pairwise good.npy --metric soft-cosine", 2, &["--model"]),
        ("pairwise docs.csv", 2, &["--model"]),
        ("pairwise good.npy --where a=b", 2, &["--model"]),
        ("pairwise good.npy --also wide.npy", 2, &["--model"]),
        (
            "evaluate t.slm docs.csv --queries one.txt --qrels typo.qrels",
            1,
            &["line 1"],
        ),
        (
            "relevance m.slm /dev/null --reference-where a=b",
            2,
            &["only once"],
        ),
        (
            "search t.slm docs.csv sky --metric jensen-shannon",
            2,
            &["does not suit", "cosine"],
        ),
        (
            "search v.slm docs.csv sky --metric hellinger",
            2,
            &["not probabilities"],
        ),
        (
            "search m.slm docs.csv sky --metric soft-cosine",
            2,
            &["does not suit"],
        ),
        (
            "search t.slm docs.csv sky --metric soft-cosine",
            2,
            &["--word-similarity"],
        ),
        ("search t.slm docs.csv zzz", 1, &["knows none"]),
        ("search t.slm docs.csv --like nobody", 1, &["`nobody`"]),
        ("search m.slm good.npy sky", 2, &["--vectors"]),
        (
            "relevance m.slm docs.csv --reference empty.txt",
            1,
            &["empty.txt", "no documents"],
        ),
        (
            "relevance m.slm docs.csv --reference unknown.txt",
            1,
            &["unknown.txt", "nothing to compare"],
        ),
        (
            "relevance v.slm docs.csv --reference unknown.txt --metric soft-cosine",
            1,
            &["nothing to compare"],
        ),
        (
            "relevance m.slm docs.csv --reference one.txt",
            1,
            &["at least two"],
        ),
        (
            "relevance m.slm docs.csv --reference-where label=x",
            1,
            &["--reference-where", "`baking`"],
        ),
        (
            "relevance m.slm docs.csv --reference sample.csv --recall 95",
            2,
            &["0.95"],
        ),
        (
            "relevance m.slm docs.csv --reference sample.csv --relevant-label x",
            1,
            &["`x`", "`baking`"],
        ),
        (
            "relevance m.slm docs.csv --reference sample.csv --summary sample.csv",
            2,
            &["is an input"],
        ),
        (
            "compare m.slm docs.csv --reference sample.csv --by colour",
            1,
            &["`colour`", "--by"],
        ),
        (
            "compare m.slm docs.csv --reference sample.csv --where label=baking",
            1,
            &["2 to 200 groups"],
        ),
        ("evaluate t.slm docs.csv", 2, &["--qrels"]),
        (
            "evaluate t.slm docs.csv --queries one.txt --qrels bad.qrels",
            1,
            &["line 2"],
        ),
        (
            "evaluate t.slm docs.csv --queries one.txt --qrels far.qrels",
            1,
            &["`17`", "`baking-1`"],
        ),
        ("train tfidf docs.csv --ngrams 9 -o t.slm", 2, &["--ngrams"]),
    ];
    for &(arguments, status, parts) in cases {
        assert_mentions(&desk.error(arguments, status), parts);
    }
    assert!(crate::failures::snapshot(&desk) == before);
}
