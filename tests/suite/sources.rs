//! What is particular to each kind of source, and what is said where one is ambiguous.

use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};
use semlat::testing::without_quoted;
use serde_json::json;

use crate::input::documents;
use crate::support::*;

#[test]
fn the_prose_column_is_taken_only_where_it_is_clear() {
    let desk = Desk::new();
    desk.write(
        "clear.csv",
        "title,url,body\nAnts,https://example.org/a/b/c,ants build their nests under flat stones\n",
    );
    assert_mentions(&desk.run("info clear.csv").1, &["took", "`body`"]);
    desk.write(
        "nested.jsonl",
        r#"{"user": {"about": "one two three four five six"}, "post": "ants and bees"}"#,
    );
    assert_eq!(
        documents(&desk, "nested.jsonl")[0]["tokens"],
        json!(["ants", "and", "bees"])
    );
    desk.write(
        "survey.csv",
        "n,What did you like most about the course?\n1,the clear examples\n",
    );
    assert_eq!(
        documents(&desk, "survey.csv")[0]["tokens"],
        json!(["the", "clear", "examples"])
    );
    let unclear = [
        (
            "rivals.csv",
            "pros,cons\nquick and cheap,slow to arrive\n",
            &["`pros`, `cons`", "--text-column"][..],
        ),
        ("numbers.csv", "year,size\n2020,3\n", &["`year`, `size`"]),
        (
            "headless.tsv",
            "d1\tants build nests\nd2\tbees make honey\n",
            &["--no-header"],
        ),
        (
            "labelled.csv",
            "spam,buy it now\nham,see you at noon\nspam,win a prize\n",
            &["--no-header"],
        ),
        (
            "sentences.csv",
            "The first answer is a whole sentence\nAnd so is the second\n",
            &["--no-header"],
        ),
        (
            "columns.json",
            r#"{"text": ["ant", "bee"], "label": ["a", "b"]}"#,
            &["records"],
        ),
        (
            "pandas.json",
            r#"{"text": {"0": "ant", "1": "bee"}}"#,
            &["records"],
        ),
        (
            "tokens.jsonl",
            "[\"ant\", \"bee\"]\n[\"cow\"]\n",
            &["line 2", "end of the array"],
        ),
    ];
    for (name, text, parts) in unclear {
        desk.write(name, text);
        assert_mentions(&desk.error(&format!("info {name}"), 1), parts);
    }
}

#[test]
fn the_header_and_the_delimiter_are_found_in_what_programs_export() {
    let one = "the cat sat down";
    let two = "dogs bark at night";
    let cases = [
        ("index.csv", format!(",type,content\n0,text,{one}\n1,photo,{two}\n"), ""),
        ("title.csv", format!("Customer feedback\r\n\r\ntext\r\n{one}\r\n{two}\r\n"), ""),
        ("remarks.csv", format!("Report:,Feedback\nDate:,2024-03-05\n\nName,Comment\nAnn,{one}\nBob,{two}\n"), ""),
        ("decimal.csv", format!("Kommentar;Note\n{one};4,5\n{two};2,0\n"), ""),
        ("decimal.txt", format!("Kommentar\tNote\n{one}\t4,5\n{two}\t2,0\n"), ""),
        ("survey.csv", format!("Please tell us about your stay,Age\n{one},31\n{two},45\n"), ""),
        ("qualtrics.csv", format!("ResponseId,Q1\nResponse ID,Why?\n\"{{\"\"ImportId\"\":1}}\",x\nR_1,{one}\nR_2,{two}\n"), ""),
        ("unquoted.tsv", format!("id\ttext\n1\t\"{one}\n2\t{two}\n"), " --no-quotes"),
        ("savedrecs.txt", "PT\tTI\tID\tAB\tUT\nJ\t\"The cat\tX\tsat down\tW:1\t\nJ\tDogs\tX\tbark at night\tW:2\t\n".to_owned(), " --input-format tsv"),
        ("wrapped.ris", "TY  - JOUR\nAB  - the\nCAT - sat down\nER  - \nTY  - JOUR\nTI\u{a0} – dogs bark at night\n".to_owned(), ""),
    ];
    let desk = Desk::new();
    for (name, text, options) in cases {
        desk.write(name, text);
        let found = desk.json(&format!("export {name} --format jsonl{options}"));
        let expected = [one, two].map(|text| json!(Vec::from_iter(text.split(' '))));
        assert_eq!(
            Vec::from_iter(found.iter().map(|row| row["tokens"].clone())),
            expected,
            "{name}"
        );
    }
    desk.write("twice.csv", "id,text\na,NA\na,bee\n");
    assert_mentions(&desk.run("info twice.csv").1, &["warning", "the id `a`"]);
    assert_eq!(documents(&desk, "twice.csv")[0]["tokens"], json!([]));
    desk.write("in/README.md", "About the data");
    desk.write("in/_SUCCESS", "");
    desk.write("in/a.csv", format!("text\n{one}\n"));
    assert_eq!(desk.json("info in")[0]["documents"], 1);
    desk.write("in/b.csv", format!("Comment,Reply\n{one},{two}\n"));
    assert_mentions(&desk.error("info in", 1), &["b.csv", "`Comment`, `Reply`"]);
}

#[test]
fn what_is_not_read_is_named() {
    let zipped = |entry: &str| {
        let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        archive
            .start_file(entry, zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.finish().unwrap().into_inner()
    };
    let desk = Desk::new();
    // Enough that the folder is never mostly skipped.
    let texts = Vec::from_iter((0..10).map(|number| format!("a{number}.txt")));
    for name in &texts {
        desk.write(&format!("in/{name}"), "ant");
    }
    for (name, bytes, kind) in [
        ("letter.docx", zipped("word/document.xml"), "a Word file"),
        ("data.zip", zipped("data.csv"), "a zip archive"),
        ("paper.pdf", b"%PDF-1.7\n".into(), "a PDF file"),
        (
            "old.doc",
            b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1".into(),
            "Word",
        ),
        (
            "export.xls",
            b"<html><table><tr><td>ant".into(),
            "an HTML page",
        ),
        (
            "library.bib",
            b"@article{a,\n title = {Ants}}".into(),
            "BibTeX",
        ),
        ("dump.txt.bz2", b"BZh91AY&SY".into(), "bzip2"),
    ] {
        desk.write(&format!("in/{name}"), bytes);
        assert_mentions(&desk.error(&format!("info in/{name}"), 1), &[name, kind]);
        assert_mentions(&desk.run("info in").1, &[name, kind]);
    }
    let expected = texts.iter().map(|id| json!({"id": id, "tokens": ["ant"]}));
    assert_eq!(documents(&desk, "in"), json!(Vec::from_iter(expected)));
}

#[test]
fn a_workbook_keeps_its_types_and_asks_which_sheet() {
    let mut book = Workbook::new();
    for (name, word) in [("2023", "ant"), ("2024", "bee")] {
        let sheet = book.add_worksheet().set_name(name).unwrap();
        sheet
            .write_row(0, 0, ["text", "day", "score", "ok"])
            .unwrap();
        sheet
            .write(1, 0, format!("{word}\r\nhive"))
            .unwrap()
            .write(1, 2, 2.5)
            .unwrap()
            .write(1, 3, true)
            .unwrap();
        let day = ExcelDateTime::from_ymd(2024, 3, 4).unwrap();
        let format = Format::new().set_num_format("d/m/yy");
        sheet.write_with_format(1, 1, &day, &format).unwrap();
    }
    let desk = Desk::new();
    desk.write("b.xlsx", book.save_to_buffer().unwrap());
    assert_mentions(
        &desk.error("info b.xlsx", 1),
        &["`2023`, `2024`", "--sheet"],
    );
    assert_mentions(
        &desk.error("info b.xlsx --sheet 2025", 1),
        &["no sheet `2025`"],
    );
    let found = json!([{"id": "1", "tokens": ["bee", "hive"], "day": "2024-03-04", "score": "2.5", "ok": "TRUE"}]);
    assert_eq!(documents(&desk, "b.xlsx --sheet 2024"), found);
    assert_eq!(documents(&desk, "b.xlsx --sheet 2"), found);
}

#[test]
fn references_have_their_columns() {
    let desk = Desk::new();
    desk.write(
        "r.ris",
        "TY  - JOUR\nT1  - Ants\nAU  - Ant, A.\nAU  - Bee, B.\nPY  - 2019/03/05/\nKW  - nests\nsoil\nN1  - a note\nthat goes on\nDO  - 10.1/x\nER  -\n",
    );
    desk.write(
        "r.nbib",
        "PMID- 7\nDP  - 2019 Mar 5\nTI  - Ants\nLID - e12 [pii]\nLID - 10.1/x [doi]\nFAU - Ant, A.\nAU  - Ant A\nFAU - Bee, B.\nMH  - nests\nMH  - soil\n",
    );
    for name in ["r.ris", "r.nbib"] {
        let found = &documents(&desk, &format!("{name} --period day"))[0];
        let cells = [
            "tokens", "title", "authors", "year", "period", "keywords", "doi",
        ]
        .map(|column| &found[column]);
        assert_eq!(
            json!(cells),
            json!([
                ["ants"],
                "Ants",
                "Ant, A.; Bee, B.",
                "2019",
                "2019-03-05",
                "nests; soil",
                "10.1/x"
            ])
        );
        assert_mentions(&desk.run(&format!("info {name}")).1, &["no abstract"]);
    }
}

#[test]
fn mail_gives_its_words_without_attachments_or_garbling() {
    let desk = Desk::new();
    let start = "From a@example.org Tue Mar  5 09:30:00 2024\nFrom: Ann <a@example.org>\nDate: Tue, 5 Mar 2024 23:30:00 -0800\n";
    let mbox = format!(
        "{start}Subject: one\nContent-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: text/html\n\n<div style=\"color\">ant&amp;</div><div>bee</div><table><td>elk</td><td>fox</td></table>\n\
         --b\nContent-Type: text/plain\nContent-Disposition: attachment; filename=x.txt\n\nsecret\n--b--\n\n\
         {start}X-Mozilla-Status: 0009\nSubject: deleted\n\n\
         {start}Subject: two\n\nFrom now on\n>From here\n\n\
         {start}Subject: three\nContent-Type: text/plain; charset=utf-8\nContent-Transfer-Encoding: quoted-printable\n\ncow na=EFve dog\n"
    );
    desk.write("m.mbox", mbox);
    let found = documents(&desk, "m.mbox");
    assert_eq!(
        json!([0, 1, 2].map(|message| &found[message]["tokens"])),
        json!([
            ["one", "ant", "bee", "elk", "fox"],
            ["two", "from", "now", "on", "from", "here"],
            ["three", "cow", "dog"]
        ])
    );
    assert_eq!(
        json!([&found[0]["from"], &found[0]["date"]]),
        json!(["a@example.org", "2024-03-05T23:30:00-08:00"])
    );
    assert_mentions(&desk.run("info m.mbox").1, &["warning", "character set"]);
    desk.write("old.eml", b"From: a@example.org\nSubject: old\n\ncaf\xe9\n");
    assert_mentions(&desk.error("info old.eml", 1), &["line 4", "--encoding"]);
    assert_eq!(
        documents(&desk, "old.eml --encoding latin1")[0]["tokens"],
        json!(["old", "café"])
    );
}

#[test]
fn strip_quoted_leaves_the_writers_own_words() {
    let cases = [
        (
            "From: a@b.org\nSubject: Re: x\n folded\nLines: 9\n\nmine\n",
            "mine",
        ),
        (
            "In article <1@b.org> c@b.org writes:\n> theirs\n|> older\n: oldest\nAB> too\nmine\n-- \nAnn\n",
            "mine",
        ),
        (
            "mine\n\nOn Tue, 5 Mar 2024 at 09:30, Ann <\na@b.org> wrote:\n\n> theirs\n\nmore\n",
            "mine more",
        ),
        (
            "mine\nOn 5 March 2024, Ann <a@b.org> wrote:\ntheirs, from HTML\n",
            "mine",
        ),
        (
            "mine\r\n -----Original Message-----\r\nFrom: Ann\r\ntheirs\r\n",
            "mine",
        ),
        (
            "mine\n\nFrom: Ann\nSent: Tuesday\nTo: Bob\nSubject: x\n\ntheirs\n",
            "mine",
        ),
        (
            "mine\nAm 05.03.2024 schrieb Ann:\n> theirs\nSent from my iPhone",
            "mine",
        ),
        (
            "mine\n---------- Forwarded message ---------\nFrom: Ann\nDate: today\n\nnews\n",
            "mine news",
        ),
        (
            "mine\nFrom: London\nTo: Paris\n---\nmore",
            "mine From: London To: Paris --- more",
        ),
        (
            "hello\nFrom: a@b.org\nSubject: x\n\n> theirs\nmine",
            "hello mine",
        ),
        ("mine\n--\nAnn\nof a firm\n", "mine"),
        (
            "Note: this is prose\nWarning: so is this\n\n| a | table |\nAs Darwin wrote:\nall of it\n",
            "Note: this is prose Warning: so is this | a | table | As Darwin wrote: all of it",
        ),
    ];
    for (text, own) in cases {
        assert_eq!(
            Vec::from_iter(without_quoted(text).split_whitespace()).join(" "),
            own,
            "{text}"
        );
    }
    let desk = Desk::new();
    desk.write("in/post", cases[0].0);
    desk.write(
        "d.jsonl",
        json!({"title": "kept", "body": cases[0].0}).to_string(),
    );
    assert_mentions(&desk.run("info in").1, &["--strip-quoted"]);
    assert_eq!(
        documents(&desk, "in --strip-quoted")[0]["tokens"],
        json!(["mine"])
    );
    assert_eq!(
        documents(
            &desk,
            "d.jsonl --strip-quoted --text-column title --text-column body"
        )[0]["tokens"],
        json!(["kept", "mine"])
    );
}

#[test]
fn several_paths_and_a_folders_tables_keep_their_documents_apart() {
    let desk = Desk::new();
    desk.write("in/a/one.csv", "text,year\nant,1\nbee,2\n");
    desk.write(
        "in/b/two.jsonl",
        r#"{"Year": 3, "text": "cow", "label": "own"}"#,
    );
    desk.write("in/b/three.txt", "dog\nelk");
    desk.write(
        "in/index.csv",
        "file,title\nb/three.txt,Of dogs and elks and others\n",
    );
    let found = json!([
        {"id": "a/one.csv:1", "tokens": ["ant"], "year": "1", "label": "a"},
        {"id": "a/one.csv:2", "tokens": ["bee"], "year": "2", "label": "a"},
        {"id": "b/three.txt", "tokens": ["dog", "elk"], "year": "", "label": "b"},
        {"id": "b/two.jsonl:1", "tokens": ["cow"], "year": "3", "label": "own"},
    ]);
    assert_eq!(documents(&desk, "in"), found);
    desk.run("prepare in/b/two.jsonl -o two.slc");
    let found = json!([
        {"id": "in/a/one.csv:2", "tokens": ["bee"], "year": "2", "label": "", "file": "in/a/one.csv"},
        {"id": "two.slc:1", "tokens": ["cow"], "year": "3", "label": "own", "file": "two.slc"},
    ]);
    assert_eq!(
        documents(&desk, "in/a/one.csv two.slc --where year=2,3"),
        found
    );
    desk.write("four.txt", "fox");
    assert_mentions(
        &desk.run("info in/b/three.txt four.txt").1,
        &["a document a line"],
    );
    assert_eq!(
        documents(&desk, "in/b/three.txt four.txt --input-format document")[1]["id"],
        "four.txt"
    );
    assert_mentions(&desk.error("info four.txt ./four.txt", 2), &["twice"]);
    for command in [
        "info in -o in/a/one.csv",
        "info four.txt in/a/one.csv -o in/a/one.csv",
    ] {
        assert_mentions(&desk.error(command, 2), &["is an input"]);
    }
    desk.run("train tfidf in -o t.slm");
    assert_eq!(
        desk.json("search t.slm four.txt cow --also two.slc")[0]["id"],
        "two.slc:1"
    );
}

#[test]
fn bytes_that_are_invalid_in_a_named_encoding_stop_the_run() {
    let desk = Desk::new();
    desk.write("d.txt", b"\x93\xfa\x96\x7b\nant \x93\x20\n");
    assert_mentions(
        &desk.error("info d.txt --encoding shift_jis", 1),
        &["d.txt, line 2", "Shift_JIS", "--encoding"],
    );
}
