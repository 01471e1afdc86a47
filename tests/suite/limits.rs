//! Input past a stated limit is refused within 1 GB of memory.
#![cfg(unix)]

use std::io::Write;
use std::process::{Command, Output, Stdio};

use crate::input::gzip;
use crate::support::*;

/// Runs `info` on `start`, `body` repeated to `bytes`, and `end`, until it stops reading.
fn capped(options: &str, [start, body, end]: [&[u8]; 3], bytes: usize) -> Output {
    let script = format!("ulimit -d 1000000 && exec \"$0\" info - --json --threads 2 {options}");
    let mut command = Command::new("sh");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_semlat")]);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    let piece = body.repeat(1_000_000 / body.len());
    let pieces = [start]
        .into_iter()
        .chain(std::iter::repeat_n(&piece[..], bytes / 1_000_000))
        .chain([end]);
    drop(
        pieces
            .into_iter()
            .try_for_each(|piece| input.write_all(piece)),
    );
    drop(input);
    child.wait_with_output().unwrap()
}

#[test]
fn endless_input_is_refused_by_the_limit_that_it_passes() {
    let cases = [
        ("", "", "word ", "line is over the limit of 250 MB"),
        ("--input-format document", "", "word\n", "file is over"),
        (
            "",
            "id,text\n1,a\n2,\"",
            "word\n",
            "line 3: this row is over",
        ),
        ("", "id,text\n1,a\n", ",", "16384 columns"),
        ("", "[{\"text\": \"", "word ", "JSON value is over"),
        (
            "",
            "TY  - JOUR\nAB  - ",
            "many more words of an abstract\n",
            "record is over",
        ),
        (
            "",
            "From: a\nSubject: b\n\n",
            "many more words of a message\n",
            "message is over",
        ),
        ("", "From: a\nSubject: b\n", "X: y\n", "headers and parts"),
        (
            "",
            "From: a\nSubject: b\n",
            "Content-Type: message/rfc822\n\n",
            "enclosed messages",
        ),
    ];
    for (options, start, body, limit) in cases {
        let output = capped(options, [start, body, ""].map(str::as_bytes), 2_000_000_000);
        assert_mentions(&expect_status(output, 1).1, &[limit]);
    }
}

#[test]
fn nesting_tokens_keys_and_unpacking_have_limits() {
    let nested = format!(
        "{{\"text\": \"a\", \"b\": {}{}}}",
        "[".repeat(129),
        "]".repeat(129)
    );
    let keys = String::from_iter((0..1001).map(|key| format!(",\"{key}\":1")));
    let mut book = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    book.start_file("xl/workbook.xml", zip::write::SimpleFileOptions::default())
        .unwrap();
    book.write_all(&vec![b' '; 30_000_000]).unwrap();
    let cases = [
        ("", nested.into_bytes(), "128 deep"),
        (
            "",
            format!("{{\"text\": \"a\"{keys}}}").into(),
            "1000 different keys",
        ),
        ("--pretokenized", vec![b'a'; 65_537], "65536 bytes"),
        ("", gzip(&vec![b'\n'; 10_000_000]).repeat(200), "250 times"),
        (
            "",
            zstd::encode_all(&vec![b'\n'; 10_000_000][..], 1)
                .unwrap()
                .repeat(200),
            "250 times",
        ),
        ("", book.finish().unwrap().into_inner(), "250 times"),
    ];
    for (options, bytes, limit) in cases {
        assert_mentions(
            &expect_status(capped(options, [&bytes, b" ", b""], 0), 1).1,
            &[limit],
        );
    }
}

#[test]
fn a_line_of_200_megabytes_is_one_document() {
    let output = capped("", [b"", b"Several plain words ", b""], 200_000_000);
    assert_mentions(
        &expect_status(output, 0).0,
        &["\"documents\":1,", "\"tokens\":30000000,"],
    );
}
