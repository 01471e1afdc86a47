//! Other tools' word vectors, in and out. The real fastText program is the truth for its format.

use std::process::Command;

use semlat::models::vectors::WordVectors;

use crate::skip;
use crate::support::*;

type Row = (String, Vec<f32>);

fn contents(desk: &Desk, name: &str) -> Vec<Row> {
    let model = WordVectors::open(desk.path(name)).unwrap();
    let words = model.vocabulary().words().iter().enumerate();
    words
        .map(|(id, word)| (word.to_owned(), model.rows(id..id + 1).unwrap().to_vec()))
        .collect()
}

fn import(desk: &Desk, bytes: impl AsRef<[u8]>) -> (Vec<Row>, String) {
    desk.write("in.dat", bytes);
    let summary = desk.run("import in.dat -o in.slm").1;
    (contents(desk, "in.slm"), summary)
}

fn binary(rows: &[(&[u8], [f32; 2])], ending: &[u8]) -> Vec<u8> {
    let row = |(word, vector): &(&[u8], [f32; 2])| {
        [word, &b" "[..], bytemuck::cast_slice(vector), ending].concat()
    };
    [
        format!("{} 2\n", rows.len()).into_bytes(),
        rows.iter().flat_map(row).collect(),
    ]
    .concat()
}

#[test]
fn text_files_as_tools_and_people_save_them_give_the_same_vectors() {
    let desk = Desk::new();
    let expected = [
        ("ant".to_owned(), vec![1.0, -0.5]),
        ("2024".to_owned(), vec![2e-5, 3.0]),
    ];
    for text in [
        "2 2\nant 1 -0.5\n2024 2e-05 3\n",
        "2 2\nant 1.000000 -0.500000 \n2024 0.000020 3.000000 \n",
        "\u{feff}2 2\r\nant 1 -.5\r\n\r\n2024 2E-5 3",
        "ant 1 -0.5\n2024 2e-05 3\n\n",
        "2 2\rant 1 -0.5\r2024 2e-05 3\r",
        "ant\t1\t-0.5\n2024\t2e-05\t3\n",
        "3 2\nant 1 -0.5\n2024 2e-05 3\nant 9 9\n",
    ] {
        assert_eq!(import(&desk, text).0, expected, "{text}");
    }
    assert_eq!(import(&desk, "1 2\nant 1 0\n<unk> 0 1\n").0.len(), 2);
    assert_mentions(
        &import(&desk, "ant 1\nant 2\n").1,
        &["second time", "`ant`"],
    );
}

#[test]
fn words_may_hold_or_be_other_white_space() {
    let (rows, _) = import(
        &Desk::new(),
        "new\u{a0}york 1 0\n\u{a0} 0 1\nyork 1 1\n. . . 2 2\n",
    );
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| &*row.0)),
        ["new\u{a0}york", "\u{a0}", "york", ". . ."]
    );
    assert!(rows.iter().all(|row| row.1.len() == 2));
}

#[test]
fn binary_files_read_alike_with_and_without_line_feeds_and_a_damaged_word_draws_a_warning() {
    let awkward = f32::from_le_bytes([0x0a, 0x20, 0x80, 0x3f]);
    let rows: [(&[u8], _); 3] = [
        (b"ant", [awkward, 1.0]),
        (b"bee", [0.5, awkward]),
        (b"caf\xC3", [2.0, 3.0]),
    ];
    for ending in [&b"\n"[..], b""] {
        let (found, summary) = import(&Desk::new(), binary(&rows, ending));
        assert_eq!(
            Vec::from_iter(found.iter().map(|row| &*row.0)),
            ["ant", "bee", "caf\u{fffd}"]
        );
        assert!(found.iter().zip(&rows).all(|(found, row)| found.1 == row.1));
        assert_mentions(&summary, &["warning", "1 of the words are not valid UTF-8"]);
    }
}

#[test]
fn every_export_imports_as_it_was() {
    let desk = Desk::with_model();
    for kind in ["word2vec", "word2vec --half", "fasttext --buckets 999"] {
        desk.run(&format!(
            "train {kind} sample.csv --dimensions 7 --epochs 5 -o v.slm"
        ));
        let expected = contents(&desk, "v.slm");
        for format in ["word2vec", "word2vec-binary", "glove", "fasttext"] {
            desk.run(&format!("export v.slm --format {format} -o out.dat"));
            let (found, summary) = import(&desk, desk.read("out.dat"));
            assert_mentions(&summary, &[&format!("as {format}\n")]);
            let rounding = if format == "fasttext" && kind.starts_with("fasttext") {
                1e-5
            } else {
                0.0
            };
            let is_same = |(a, b): (&Row, &Row)| {
                a.0 == b.0 && a.1.iter().zip(&b.1).all(|(x, y)| (x - y).abs() <= rounding)
            };
            assert!(
                found.len() == expected.len() && found.iter().zip(&expected).all(is_same),
                "{kind}, {format}"
            );
        }
        desk.run("export v.slm --format npy -o arrays");
        let matrix: ndarray::Array2<f32> =
            ndarray_npy::read_npy(desk.path("arrays/vectors.npy")).unwrap();
        assert_eq!(matrix.row(3).to_vec(), expected[3].1);
    }
}

#[test]
fn a_cut_or_wrong_file_names_the_place_and_trusts_no_header() {
    let desk = Desk::with_model();
    desk.run("train fasttext sample.csv --buckets 999 --dimensions 8 --epochs 1 -o f.slm");
    desk.run("export f.slm --format fasttext -o f.bin");
    let whole = desk.read("f.bin");
    let rows = binary(&[(b"ant", [1.0, 2.0]), (b"bee", [3.0, 4.0])], b"\n");
    let cases: [(&[u8], &[&str]); 17] = [
        (
            b"2 2\nant 1 0\nbee 0\n",
            &["line 3", "`bee` has 1 values, but the vectors have 2"],
        ),
        (
            b"2 2\nant 1 0 7\nbee 0 1\n",
            &["line 2", "`ant` has 3 values"],
        ),
        (b"ant 1 0\nbee 0 1 1\n", &["line 2", "`bee` has 3 values"]),
        (
            b"ant 1 0\nbee nan 1\n",
            &["line 2", "`nan` is not a finite number"],
        ),
        (
            b"3 2\nant 1 0\nbee 0 1\n",
            &["line 3", "after 2 of its 3 words"],
        ),
        (b"1 2\nant 1 0\nbee 0 1\n", &["line 3", "past the 1 words"]),
        (b"8000000000 600\nant 1 0\n", &["line 2", "2 values"]),
        (b"2 4000000000\nant 1 0\n", &["line 1", "dimensions"]),
        (b"a 1 2\nb 1 1 c 2 2\n", &["line 2", "`b` has 5 values"]),
        (b"2 2\na 1 2\nb nan 1 2\n", &["line 3", "`b` has 3 values"]),
        (b"a 0.1 oops 3 4\nb 1 2 3 4\n", &["line 1", "`oops`"]),
        (b"The ant and the bee.\n", &["no file of word vectors"]),
        (
            &rows[..rows.len() - 4],
            &["byte 26", "the vector of `bee`, word 2 of 2"],
        ),
        (
            &[&rows[..], b"cow 12345678"].concat(),
            &["goes on after the 2 vectors"],
        ),
        (&whole[..50], &["ends in its header"]),
        (
            &whole[..whole.len() / 2],
            &["byte", "of the input matrix", "cut short"],
        ),
        (&whole[..whole.len() - 1], &["of the output matrix"]),
    ];
    for (bytes, parts) in cases {
        desk.write("bad.dat", bytes);
        let message = desk.error("import bad.dat -o x.slm", 1);
        assert_mentions(&message, parts);
        assert!(message.contains("bad.dat") && !desk.path("x.slm").exists());
    }
    desk.write("text.bin", "2 2\nant 1 0\nbee 0 1\n");
    assert_mentions(
        &desk.error("import text.bin --format fasttext -o x.slm", 1),
        &["text.bin", "expected a fastText .bin"],
    );
}

#[test]
fn a_damaged_vector_is_found_when_it_is_read() {
    let desk = Desk::with_model();
    desk.run("train word2vec sample.csv --dimensions 2000 --epochs 1 -o v.slm");
    let mut bytes = desk.read("v.slm");
    bytes[1_200_000] ^= 1;
    desk.write("v.slm", bytes);
    desk.write("more.txt", "a telescope at night\nflour in the oven\n");
    for command in [
        "neighbors v.slm the",
        "info v.slm",
        "export v.slm --format glove -o v.txt",
        "train word2vec more.txt --update v.slm -o w.slm",
    ] {
        assert_mentions(&desk.error(command, 1), &["damaged"]);
    }
}

/// Its standard output, if the program is installed. `words` go to its standard input.
fn fasttext(desk: &Desk, arguments: &str, words: &[&str]) -> Option<String> {
    let input = std::fs::File::open(desk.write("words.txt", words.join("\n") + "\n")).unwrap();
    let run = Command::new("fasttext")
        .args(arguments.split(' '))
        .current_dir(desk.path(""))
        .stdin(input)
        .output();
    if let Err(error) = &run {
        let required = std::env::var("SEMLAT_REQUIRE_FASTTEXT").is_ok_and(|value| value == "1");
        assert!(!required, "SEMLAT_REQUIRE_FASTTEXT=1, but {error}");
        skip::announce("the fasttext program is not installed");
    }
    Some(expect_status(run.ok()?, 0).0)
}

const ASKED: [&str; 10] = [
    "telescope",
    "the",
    "née",
    "日本語",
    "telescopic",
    "naïveté",
    "日本",
    "x",
    "🙂🙂",
    "</s>",
];

#[track_caller]
fn assert_equal_to_fasttext(desk: &Desk, model: &str, bin: &str, words: &[&str]) {
    let printed = fasttext(desk, &format!("print-word-vectors {bin}"), words).unwrap();
    let model = WordVectors::open(desk.path(model)).unwrap();
    assert_eq!(printed.lines().count(), words.len());
    for (line, word) in printed.lines().zip(words) {
        let theirs: Vec<f32> = line
            .split(' ')
            .skip(1)
            .filter_map(|field| field.parse().ok())
            .collect();
        let ours = model
            .vector(word)
            .map_or(vec![0.0; model.dimensions()], |vector| vector.to_vec());
        assert!(
            ours.len() == theirs.len()
                && ours.iter().zip(&theirs).all(|(a, b)| (a - b).abs() < 1e-4),
            "{word}: {ours:?} {theirs:?}"
        );
    }
}

fn with_text() -> Desk {
    let desk = Desk::new();
    let sample = std::fs::read_to_string(SAMPLE)
        .unwrap()
        .to_lowercase()
        .replace([',', '.', '"'], " ");
    desk.write("d.txt", (sample + "the née 日本語 star\n").repeat(5));
    desk
}

#[test]
fn models_from_the_real_fasttext_import_with_its_vectors_for_known_and_unseen_words() {
    let desk = with_text();
    let common = "-input d.txt -output real -dim 12 -thread 1 -minCount 1 -bucket 3000 -verbose 0";
    desk.write(
        "labels.txt",
        desk.text("d.txt")
            .lines()
            .map(|line| format!("__label__{} {line}\n", line.len() % 2))
            .collect::<String>(),
    );
    for method in [
        "skipgram",
        "cbow -minn 1 -maxn 3 -loss hs",
        "skipgram -maxn 0",
        "supervised -minn 2 -maxn 4 -input labels.txt",
    ] {
        let (name, options) = method
            .split_once(' ')
            .map_or((method, String::new()), |(name, rest)| {
                (name, format!(" {rest}"))
            });
        if fasttext(&desk, &format!("{name} {common}{options}"), &[]).is_none() {
            return;
        }
        desk.run("import real.bin -o m.slm");
        assert_equal_to_fasttext(&desk, "m.slm", "real.bin", &ASKED);
        desk.run("import real.vec -o vec.slm");
        assert_equal_to_fasttext(&desk, "vec.slm", "real.bin", &ASKED[..4]);
        desk.run("export m.slm --format fasttext -o again.bin");
        assert_equal_to_fasttext(&desk, "m.slm", "again.bin", &ASKED);
        if method == "skipgram" {
            desk.write("more.txt", desk.text("d.txt").replace(" and ", " "));
            desk.run("train fasttext more.txt --update m.slm --epochs 1 -o updated.slm");
        }
    }
    fasttext(
        &desk,
        "quantize -input labels.txt -output real -verbose 0",
        &[],
    );
    assert_mentions(&desk.error("import real.ftz -o m.slm", 1), &["quantised"]);
    assert_mentions(
        &desk.error("train fasttext d.txt --update m.slm -o m.slm", 2),
        &["output vectors"],
    );
}

#[test]
fn the_real_fasttext_reads_what_semlat_trains() {
    let desk = with_text();
    for kind in ["fasttext --buckets 3000", "word2vec --method cbow"] {
        desk.run(&format!(
            "train {kind} d.txt --pretokenized --dimensions 12 --epochs 5 -o m.slm"
        ));
        desk.run("export m.slm --format fasttext -o ours.bin");
        let Some(nearest) = fasttext(&desk, "nn ours.bin 1", &["telescope"]) else {
            return;
        };
        assert_mentions(
            &nearest,
            &[desk.json("neighbors m.slm telescope")[0]["word"]
                .as_str()
                .unwrap()],
        );
        assert_equal_to_fasttext(&desk, "m.slm", "ours.bin", &ASKED);
        desk.run("export m.slm --format vec -o ours.vec");
        fasttext(
            &desk,
            "skipgram -input d.txt -output next -dim 12 -epoch 1 -bucket 10 -thread 1 -pretrainedVectors ours.vec",
            &[],
        );
    }
}
