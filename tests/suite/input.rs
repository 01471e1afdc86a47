//! Files as people save them give the documents of a clean file, or an error that names the cause.

use std::io::Write;

use semlat::testing::Planted;
use semlat::{Corpus, Silent, Tokenizer};
use serde_json::{Value, json};

use crate::support::*;

const CSV: &str = "id,label,text\na,x,\"Café, \"\"ant\"\"\nbee\"\nb,y,\nc,x,cow dog\n";
const JSONL: &str = r#"{"id":"a","label":"x","text":"Caf\u00e9, \"ant\"\nbee"}
{"text":null,"label":"y","id":"b"}
{"id":"c","label":"x","text":["cow","dog"]}
"#;

fn expected() -> Value {
    json!([
        {"id": "a", "tokens": ["café", "ant", "bee"], "label": "x"},
        {"id": "b", "tokens": [], "label": "y"},
        {"id": "c", "tokens": ["cow", "dog"], "label": "x"},
    ])
}

pub fn documents(desk: &Desk, arguments: &str) -> Value {
    json!(desk.json(&format!("export {arguments} --format jsonl --keep-columns")))
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect()
}

#[test]
fn every_saved_form_of_a_table_gives_the_same_documents() {
    let tsv = CSV.replace(',', "\t");
    let (first, second) = JSONL.as_bytes().split_at(30);
    let forms: Vec<(&str, Vec<u8>)> = vec![
        ("plain.csv", CSV.into()),
        ("plain.tsv", tsv.clone().into()),
        ("plain.jsonl", JSONL.into()),
        ("bom.csv", format!("\u{feff}{CSV}").into()),
        ("bom.jsonl", format!("\u{feff}{JSONL}").into()),
        ("crlf.CSV", CSV.replace('\n', "\r\n").into()),
        ("cr.csv", CSV.replace('\n', "\r").into()),
        ("crlf.jsonl", JSONL.replace('\n', "\r\n\r\n").into()),
        ("unended.csv", CSV.trim_end().into()),
        ("semicolons.csv", CSV.replace(',', ";").into()),
        (
            "sep.csv",
            format!("sep=;\n{}", CSV.replace(',', ";")).into(),
        ),
        ("title.csv", format!("Survey results,,\n,,\n{CSV}").into()),
        (
            "headers.csv",
            CSV.replace("id,label,text", "ID, Label , Text").into(),
        ),
        (
            "blank-rows.csv",
            CSV.replace("b,y,\n", "\nb,y,\n,,\n").into(),
        ),
        (
            "spare-columns.csv",
            "id,label,text,,\na,x,café ant bee,,\nb,y,,,\nc,x,cow dog,,\n".into(),
        ),
        (
            "padded.csv",
            "id, label, text\na, x, café ant bee\nb, y, \nc, x, cow dog\n".into(),
        ),
        (
            "wide-title.csv",
            format!("Exported,on,Monday\n{CSV}").into(),
        ),
        ("title.txt", format!("Survey results\n{CSV}").into()),
        ("excel-unicode.txt", utf16(&tsv)),
        ("zipped.csv.gz", gzip(CSV.as_bytes())),
        ("two-members", [gzip(first), gzip(second)].concat()),
    ];
    let desk = Desk::new();
    for (name, bytes) in forms {
        desk.write(name, bytes);
        assert_eq!(documents(&desk, name), expected(), "{name}");
    }
    desk.run("prepare plain.csv -o c.slc");
    assert_eq!(documents(&desk, "c.slc"), expected());
}

#[test]
fn standard_input_is_read_as_what_it_holds() {
    let desk = Desk::new();
    for input in [CSV.into(), JSONL.into(), gzip(JSONL.as_bytes())] {
        desk.command("prepare - -o c.slc")
            .write_stdin(input)
            .assert()
            .success();
        assert_eq!(documents(&desk, "c.slc"), expected());
    }
    desk.command("prepare - -o c.slc")
        .write_stdin("ant, bee\n{cow}\n")
        .assert()
        .success();
    let lines = json!([{"id": "1", "tokens": ["ant", "bee"]}, {"id": "2", "tokens": ["cow"]}]);
    assert_eq!(documents(&desk, "c.slc"), lines);
}

#[test]
fn a_line_is_a_document_under_any_line_ending() {
    let desk = Desk::new();
    let lines = json!([{"id": "1", "tokens": ["ant", "bee"]}, {"id": "2", "tokens": []}, {"id": "3", "tokens": ["cow"]}]);
    for text in [
        "ant bee\n\ncow\n",
        "ant bee\r\n\r\ncow",
        "ant bee\r\rcow\r",
        "ant\rbee\n\ncow\n",
    ] {
        desk.write("d.txt", text);
        assert_eq!(documents(&desk, "d.txt"), lines, "{text:?}");
    }
}

#[test]
fn a_folder_gives_paths_as_ids_and_subfolders_as_labels() {
    let desk = Desk::new();
    desk.write("in/pets/b.txt", "dog\ncat");
    desk.write("in/pets/a.txt.gz", gzip(b"ant"));
    desk.write("in/empty.txt", "");
    desk.write("in/.git/config", "hidden");
    desk.write("in/photo.png", b"\x89PNG\0\0\0\xff");
    desk.write("in/index.csv", "file,year\nb.txt,1999\n");
    let found = json!([
        {"id": "empty.txt", "tokens": [], "label": ""},
        {"id": "pets/a.txt.gz", "tokens": ["ant"], "label": "pets"},
        {"id": "pets/b.txt", "tokens": ["dog", "cat"], "label": "pets"},
    ]);
    assert_eq!(documents(&desk, "in"), found);
    assert_mentions(&desk.run("info in").1, &[".git", "photo.png", "index.csv"]);
}

#[test]
fn json_keys_may_come_and_go_and_long_numbers_keep_their_digits() {
    let desk = Desk::new();
    desk.write(
        "d.jsonl",
        "{\"id\":123456789012345678901234567890}\n{\"text\":\"ant \\ud83d bee\",\"year\":1.50}\n",
    );
    let found = json!([
        {"id": "123456789012345678901234567890", "tokens": [], "year": ""},
        {"id": "2", "tokens": ["ant", "bee"], "year": "1.50"},
    ]);
    assert_eq!(documents(&desk, "d.jsonl"), found);
}

#[test]
fn what_pandas_writes_is_read_whole() {
    let desk = Desk::new();
    desk.write("one-column", "text\n\"ant\nbee\"\n\"\"\n");
    let found = json!([{"id": "1", "tokens": ["ant", "bee"]}, {"id": "2", "tokens": []}]);
    assert_eq!(documents(&desk, "one-column --encoding utf-8-sig"), found);
    desk.write("index.csv", ",text\n7,ant\n");
    assert_eq!(
        documents(&desk, "index.csv"),
        json!([{"id": "1", "tokens": ["ant"], "column_1": "7"}])
    );
    desk.write("nan.jsonl", r#"{"text": "a \"NaN\" b", "score": NaN}"#);
    assert_eq!(
        documents(&desk, "nan.jsonl"),
        json!([{"id": "1", "tokens": ["a", "nan", "b"], "score": ""}])
    );
}

#[test]
fn input_that_may_mean_something_else_draws_a_warning_and_clean_input_none() {
    let cases = [
        (
            "body",
            "id,body\n1,ant\n2,bee\n3,cow\n",
            "looks like a table",
        ),
        (
            "mallet.txt",
            "a\tx\tant bee\nb\ty\tcow\nc\tx\tdog\n",
            "looks like a table",
        ),
        ("gap.csv", "text\nant\n\nbee\n", "the ids do not count: 1"),
        (
            "gaps.csv",
            "text,n\r\nant,1\r\n,\r\n,\r\nbee,2\r\n",
            "the ids do not count: 2",
        ),
        (
            "merged.tsv",
            "id\ttext\n1\t\"ant\n2\tbee\n3\tcow\"\n",
            "line 2: a quoted cell spans",
        ),
        ("prose.txt", "ant, bee\ncow, dog\nelk, fox\n", ""),
        ("lf.csv", "text\n\"ant\nbee\"\ncow\ndog", ""),
        ("crlf.csv", "text\r\n\"ant\nbee\"\r\ncow\r\ndog\r\n\r\n", ""),
        (
            "inner-crlf.csv",
            "text\nelk\n\"ant\r\nbee\"\ncow\ndog\n",
            "",
        ),
        ("cr.csv", "text\rant\rcow\r", ""),
    ];
    let desk = Desk::new();
    for (name, text, warning) in cases {
        desk.write(name, text);
        let (_, said) = desk.run(&format!("info {name}"));
        assert!(
            said.contains(warning) && said.is_empty() == warning.is_empty(),
            "{name}: {said}"
        );
    }
}

#[test]
fn columns_can_be_chosen_by_name() {
    let desk = Desk::new();
    desk.write("d.csv", CSV.replace("id,label,text", "key,group,body"));
    assert_eq!(
        documents(
            &desk,
            "d.csv --text-column body --id-column key --label-column group"
        ),
        expected()
    );
}

#[test]
fn where_keeps_ids_and_gives_one_corpus_from_raw_and_prepared_input() {
    let desk = Desk::new();
    desk.write(
        "d.csv",
        "text,kind,year\nant,a,1\nbee,b,1\ncow,\"c, d\",1\ndog,b,2\n",
    );
    desk.run("prepare d.csv -o all.slc");
    for source in ["d.csv", "all.slc"] {
        let mut command = desk.command(&format!(
            "prepare {source} -o {source}.slc --where year=1 --where"
        ));
        command.arg("kind=b,\"c, d\"").assert().success();
        let ids: Vec<Value> = documents(&desk, &format!("{source}.slc"))
            .as_array()
            .unwrap()
            .iter()
            .map(|d| d["id"].clone())
            .collect();
        assert_eq!(ids, ["2", "3"]);
        assert_mentions(
            &desk.error(&format!("info {source} --where kind=z"), 1),
            &["`z`", "`a`, `b`"],
        );
        assert_mentions(
            &desk.error(&format!("info {source} --where sort=a"), 1),
            &["no column `sort`", "`kind`"],
        );
        assert_mentions(
            &desk.run(&format!("info {source} --where kind=a,z")).1,
            &["warning", "`z`"],
        );
    }
    assert_eq!(desk.read("d.csv.slc"), desk.read("all.slc.slc"));
}

#[test]
fn another_encoding_is_an_error_until_it_is_named() {
    let desk = Desk::new();
    desk.write("d.txt", b"ant\ncaf\xe9\n");
    desk.write("d.csv", b"text\r\n\"ant\r\nbee\"\r\ncaf\xe9\r\n");
    desk.write("in/d.txt", b"ant\ncaf\xe9\n");
    for (source, place) in [
        ("d.txt", "d.txt, line 2"),
        ("d.csv", "d.csv, line 4"),
        ("in", "d.txt, line 2"),
    ] {
        for option in ["", " --encoding utf-8"] {
            assert_mentions(
                &desk.error(&format!("info {source}{option}"), 1),
                &[place, "--encoding"],
            );
        }
        assert_mentions(
            &documents(&desk, &format!("{source} --encoding latin-1")).to_string(),
            &["café"],
        );
    }
}

#[test]
fn malformed_input_is_refused_with_its_place_and_cause() {
    let zipped = gzip(CSV.repeat(50).as_bytes());
    let cases: [(&str, &[u8], &[&str]); 10] = [
        (
            "wide.csv",
            b"id,text\n1,ant\n2,bee, cow\n",
            &["line 3", "2 columns", "has 3"],
        ),
        ("short.csv", b"id,text\n1,ant\nbee\n", &["line 3", "has 1"]),
        (
            "open.csv",
            b"id,text\n1,\"ant\n2,bee\n",
            &["line 2", "quotation mark"],
        ),
        (
            "stray.tsv",
            b"id\ttext\n1\t\"ant\n2\tsaid \"bee\" twice\n",
            &["line 2", "quotation mark"],
        ),
        ("twice.csv", b"text,text\nant,bee\n", &["two columns"]),
        (
            "array.json",
            b"[\n{\"text\": \"ant\"},\n{\"text\": }\n]",
            &["line 3", "not a JSON object"],
        ),
        (
            "cut.jsonl",
            b"{\"text\": \"ant\"}\n{\"text\": \"be",
            &["line 2", "does not end"],
        ),
        ("cut.csv.gz", &zipped[..zipped.len() - 20], &["gzip"]),
        ("paper.txt", b"%PDF-1.7 text", &["PDF"]),
        ("book.xlsx", b"PK\x03\x04 text", &["Excel"]),
    ];
    let desk = Desk::new();
    for (name, bytes, parts) in cases {
        desk.write(name, bytes);
        assert_mentions(
            &desk.error(&format!("info {name}"), 1),
            &[&[name], parts].concat(),
        );
    }
}

#[test]
fn a_large_corpus_keeps_every_token_in_order_on_any_number_of_threads() {
    let planted = Planted {
        documents: 8000,
        mean_tokens: 100,
        topics: 20,
        words: 200_000,
        seed: 1,
    };
    let texts: Vec<String> = planted
        .texts()
        .map(|text| text.replace("w1", "a-longer-word"))
        .collect();
    let desk = Desk::new();
    let path = desk.write("d.txt", texts.join("\n"));
    let files = [1, 2, 7].map(|threads| {
        let load = || Corpus::load(&path, &Default::default(), Tokenizer::Pretokenized, &Silent);
        with_threads(threads, load)
            .unwrap()
            .save(desk.path("c.slc"))
            .unwrap();
        desk.read("c.slc")
    });
    assert!(files[0] == files[1] && files[0] == files[2]);
    let corpus = Corpus::open(desk.path("c.slc")).unwrap();
    assert_eq!(corpus.document_count(), texts.len());
    for (span, text) in corpus.spans().zip(&texts) {
        let words = corpus.tokens().unwrap()[span]
            .iter()
            .map(|&w| &corpus.words()[w as usize]);
        assert!(words.eq(text.split_whitespace()));
    }
}
