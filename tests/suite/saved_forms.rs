//! One clean sample, saved in every form that semlat reads, gives the same documents, ids and tokens.

use std::sync::Arc;

use parquet::data_type::{ByteArray, ByteArrayType, Int64Type};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use rust_xlsxwriter::Workbook;
use serde_json::{Value, json};

use crate::input::{gzip, utf16};
use crate::support::*;

/// An id, a title and a body. The last body is longer than the part of a file that is looked at first.
fn sample() -> Vec<(u32, String, String)> {
    let rows = [
        (
            101,
            "Café culture",
            "The crème is \"very\" good, they say; really | truly.\nFrom here a second line follows.",
        ),
        (
            102,
            "Rivers",
            "Salmon swim up the river in spring, and bears wait for them",
        ),
        (
            103,
            "Straße",
            "=Sum of all roads, bridges and tunnels in the old town",
        ),
        (
            104,
            "Long",
            &"Many more words about the weather, again. ".repeat(4000),
        ),
    ];
    rows.map(|(id, title, body)| (id, title.to_owned(), body.to_owned()))
        .into()
}

fn joined((_, title, body): &(u32, String, String)) -> String {
    format!("{title}\n{body}")
}

fn table(
    delimiter: u8,
    header: &[&str],
    cells: impl Fn(&(u32, String, String)) -> Vec<String>,
) -> String {
    let mut writer = csv::WriterBuilder::new()
        .delimiter(delimiter)
        .flexible(true)
        .from_writer(Vec::new());
    if !header.is_empty() {
        writer.write_record(header).unwrap();
    }
    sample()
        .iter()
        .for_each(|row| writer.write_record(cells(row)).unwrap());
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}

fn two_columns(delimiter: u8, header: &[&str]) -> String {
    table(delimiter, header, |row| {
        vec![row.0.to_string(), joined(row)]
    })
}

/// Excel's cells hold 32,767 characters, so the text is spread over columns.
pub fn workbook(first_row: u32, has_notes: bool) -> Vec<u8> {
    let mut book = Workbook::new();
    if has_notes {
        book.add_worksheet()
            .set_name("Notes")
            .unwrap()
            .write(0, 0, "About this survey")
            .unwrap();
    }
    let sheet = book.add_worksheet().set_name("Answers").unwrap();
    if first_row > 0 {
        sheet.write(0, 1, "Survey results").unwrap();
    }
    sheet
        .write_row(first_row, 1, ["ID", " Text ", "b", "c", "d", "e", "f"])
        .unwrap();
    for (row, at) in sample().iter().zip((first_row + 1..).step_by(2)) {
        let text = joined(row);
        let words = Vec::from_iter(text.split_inclusive(' '));
        sheet.write(at, 1, row.0).unwrap();
        sheet
            .write_row(at, 2, words.chunks(5000).map(<[_]>::concat))
            .unwrap();
    }
    book.save_to_buffer().unwrap()
}

pub fn parquet() -> Vec<u8> {
    let schema = "message m { required int64 id; required binary content (UTF8); }";
    let schema = Arc::new(parse_message_type(schema).unwrap());
    let mut file = SerializedFileWriter::new(Vec::new(), schema, Default::default()).unwrap();
    for rows in sample().chunks(3) {
        let ids = Vec::from_iter(rows.iter().map(|row| i64::from(row.0)));
        let texts = Vec::from_iter(rows.iter().map(|row| ByteArray::from(&*joined(row))));
        let mut group = file.next_row_group().unwrap();
        let mut column = group.next_column().unwrap().unwrap();
        column
            .typed::<Int64Type>()
            .write_batch(&ids, None, None)
            .unwrap();
        column.close().unwrap();
        let mut column = group.next_column().unwrap().unwrap();
        column
            .typed::<ByteArrayType>()
            .write_batch(&texts, None, None)
            .unwrap();
        column.close().unwrap();
        group.close().unwrap();
    }
    file.into_inner().unwrap()
}

fn each(write: impl Fn(u32, &str, &str) -> String) -> String {
    sample()
        .iter()
        .map(|(id, title, body)| write(*id, title, body))
        .collect()
}

/// In Latin-1 and quoted-printable, with soft line breaks inside words.
fn message(id: u32, title: &str, body: &str) -> String {
    let encoded = |text: &str, width: usize| {
        let spell = |(at, c): (usize, char)| {
            let soft = if at % width == width - 1 { "=\n" } else { "" };
            match c {
                ' ' | '=' | '\u{80}'.. => format!("={:02X}{soft}", u32::from(c)),
                _ => format!("{c}{soft}"),
            }
        };
        String::from_iter(text.chars().enumerate().map(spell))
    };
    format!(
        "From: Ann <ann@example.org>\nDate: Tue, 5 Mar 2024 09:30:00 +0100\nMessage-ID: <{id}>\n\
         Subject: =?iso-8859-1?Q?{}?=\nContent-Type: text/plain; charset=iso-8859-1\n\
         Content-Transfer-Encoding: quoted-printable\n\n{}\n",
        encoded(title, usize::MAX),
        encoded(body, 23)
    )
}

/// A file's name and bytes, and the options that it needs.
pub fn forms() -> Vec<(&'static str, Vec<u8>, &'static str)> {
    const SPREAD: &str = "--text-column text --text-column b --text-column c --text-column d --text-column e --text-column f";
    let csv = two_columns(b',', &["id", "text"]);
    let body = two_columns(b';', &["id", "Body"]);
    let objects = Value::from_iter(
        sample()
            .iter()
            .map(|row| json!({"id": row.0, "text": joined(row)})),
    );
    let lines = String::from_iter(
        objects
            .as_array()
            .unwrap()
            .iter()
            .map(|object| format!("{object}\n")),
    );
    let indented = objects
        .as_array()
        .unwrap()
        .iter()
        .map(|object| format!("{object:#}\n"));
    let ris = each(|id, title, body| {
        format!("TY  - JOUR\nAU  - Ant, A.\nTI  - {title}\nAB  - {body}\nID  - {id}\nER  - \n\n")
    });
    let pubmed = each(|id, title, body| {
        format!(
            "PMID- {id}\nDP  - 2024 Mar 5\nTI  - {title}\nAB  - {}\nFAU - Ant, Ann\n\n",
            body.replace('\n', " ").replace(", ", ",\n      ")
        )
    });
    let mbox = each(|id, title, body| {
        format!(
            "From ann@example.org Tue Mar  5 09:30:00 2024\n{}\n",
            message(id, title, body)
        )
    });
    let mallet = |separator| {
        each(|id, title, body| {
            format!(
                "{id}{separator}x{separator}{title} {}\n",
                body.replace('\n', " ")
            )
        })
    };
    let wide = |header: &[&str]| {
        table(b',', header, |row| {
            vec![row.0.to_string(), joined(row), String::new(), String::new()]
        })
    };
    let titled = table(b',', &["key", "title", "body"], |row| {
        vec![row.0.to_string(), row.1.clone(), row.2.clone()]
    });
    let headless = "--no-header --id-column column_1";
    vec![
        ("comma.csv", csv.clone().into(), ""),
        (
            "semicolon.csv",
            two_columns(b';', &["id", "text"]).into(),
            "",
        ),
        ("tab.txt", two_columns(b'\t', &["id", "text"]).into(), ""),
        ("bar.csv", two_columns(b'|', &["id", "text"]).into(), ""),
        ("crlf.csv", csv.replace('\n', "\r\n").into(), ""),
        ("cr.csv", csv.replace('\n', "\r").into(), ""),
        ("bom.csv", format!("\u{feff}{csv}").into(), ""),
        (
            "unicode.txt",
            utf16(&two_columns(b'\t', &["id", "text"])),
            "",
        ),
        (
            "ansi.csv",
            csv.chars().map(|c| c as u8).collect(),
            "--encoding windows-1252",
        ),
        (
            "headers.csv",
            two_columns(b',', &[" ID", "TEXT "]).into(),
            "",
        ),
        (
            "titles.csv",
            format!("Survey results\n\nExported in March,\n{csv}").into(),
            "",
        ),
        (
            "empty-rows.csv",
            csv.replace("\n102,", "\n\n,\n102,").into(),
            "",
        ),
        (
            "spare-columns.csv",
            wide(&["id", "text", "", ""]).into(),
            "",
        ),
        ("body.csv", body.clone().into(), ""),
        ("body.txt", two_columns(b'\t', &["id", "Body"]).into(), ""),
        ("body-sep.csv", format!("\u{feff}sep=;\n{body}").into(), ""),
        (
            "body-titles.csv",
            format!("Survey results, 2024;\n;\n{body}").into(),
            "",
        ),
        (
            "body-spare.csv",
            format!("Survey results,,,\n{}", wide(&["id", "review", "", ""])).into(),
            "",
        ),
        (
            "title-and-body.csv",
            titled.into(),
            "--id-column key --text-column title --text-column body",
        ),
        ("headless.tsv", two_columns(b'\t', &[]).into(), headless),
        ("packed.csv.gz", gzip(csv.as_bytes()), ""),
        (
            "packed.jsonl.zst",
            zstd::encode_all(lines.as_bytes(), 3).unwrap(),
            "",
        ),
        ("book.xlsx", workbook(0, false), SPREAD),
        ("misnamed.csv", workbook(3, true), SPREAD),
        ("frame.parquet", parquet(), ""),
        ("frame.parquet.gz", gzip(&parquet()), ""),
        ("lines.json", lines.into(), ""),
        ("array.json", objects.to_string().into(), ""),
        ("indented-array.txt", format!("{objects:#}").into(), ""),
        ("indented.json", String::from_iter(indented).into(), ""),
        (
            "answer.json",
            json!({"count": 4, "results": objects}).to_string().into(),
            "",
        ),
        (
            "references.ris",
            format!("Provider: a library\n\n{ris}")
                .replace('\n', "\r\n")
                .into(),
            "",
        ),
        ("references.txt", format!("\u{feff}{ris}").into(), ""),
        ("pubmed.txt", pubmed.into(), ""),
        ("Inbox", mbox.clone().into(), "--id-column message_id"),
        (
            "crlf.mbox",
            mbox.replace('\n', "\r\n").into(),
            "--id-column message_id",
        ),
        ("mallet.txt", mallet("\t").into(), ""),
        ("spaced.txt", mallet(" ").into(), "--input-format mallet"),
    ]
}

#[test]
fn every_form_gives_the_same_ids_and_tokens() {
    let words = |text: String| {
        let text = text.to_lowercase().replace('ß', "ss");
        Value::from_iter(
            text.split(|c: char| !c.is_alphabetic())
                .filter(|word| !word.is_empty()),
        )
    };
    let expected = Vec::from_iter(
        sample()
            .iter()
            .map(|row| json!({"id": row.0.to_string(), "tokens": words(joined(row))})),
    );
    let desk = Desk::new();
    let check = |arguments: &str| {
        let found = desk.json(&format!("export {} --format jsonl", arguments.trim()));
        assert!(
            found == expected,
            "{arguments}: {:.600}",
            json!(found).to_string()
        );
    };
    for (name, bytes, options) in forms() {
        desk.write(name, &bytes);
        check(&format!("{name} {options}"));
        let piped = format!("prepare - -o piped.slc {options}");
        if !matches!(
            name,
            "body.csv" | "body-sep.csv" | "body-titles.csv" | "body-spare.csv"
        ) {
            desk.command(piped.trim())
                .write_stdin(bytes)
                .assert()
                .success();
            check("piped.slc");
        }
    }

    let csv = two_columns(b',', &["id", "text"]);
    desk.write("shards/a.csv", &csv[..csv.find("103,").unwrap()]);
    let rest = String::from_iter(
        sample()[2..]
            .iter()
            .map(|row| format!("{}\n", json!({"text": joined(row), "id": row.0}))),
    );
    desk.write("shards/b.jsonl.gz", gzip(rest.as_bytes()));
    desk.write("shards/.hidden", "not this");
    desk.write("shards/paper.pdf", "%PDF-1.7 nor this");
    check("shards");
    check("shards/a.csv shards/b.jsonl.gz");
    for (id, title, body) in sample() {
        desk.write(&format!("mail/{id}.eml"), message(id, &title, &body));
        desk.write(
            &format!("maildir/cur/{id}.host"),
            message(id, &title, &body),
        );
    }
    check("mail --id-column message_id");
    check("maildir --id-column message_id");
}
