//! A folder of which most would be skipped stops the run, and clutter does not.

use crate::support::*;

const TEXT: (&str, &[u8]) = ("txt", b"ant bee cow");
const PDF: (&str, &[u8]) = ("pdf", b"%PDF-1.4\n");
const PAGE: (&str, &[u8]) = ("html", b"<!doctype html><p>ant");
const IMAGE: (&str, &[u8]) = ("png", b"\x89PNG\r\n\x1a\n");
const PREPARE: &str = "prepare in -o c.slc";

fn add(desk: &Desk, count: usize, (extension, bytes): (&str, &[u8])) {
    for number in 0..count {
        desk.write(&format!("in/{number}.{extension}"), bytes);
    }
}

#[test]
fn a_folder_that_is_mostly_unread_documents_is_refused_with_their_kinds() {
    let desk = Desk::new();
    add(&desk, 4, TEXT);
    add(&desk, 3, PDF);
    desk.run(PREPARE);
    add(&desk, 2, PAGE);
    let parts = [
        "5 files, against 4",
        "PDF file: 3",
        "HTML page: 2",
        "pdftotext",
    ];
    assert_mentions(&desk.error(PREPARE, 1), &parts);
    desk.run("prepare in/0.txt in/1.txt --input-format document -o c.slc");
}

#[test]
fn hidden_files_and_a_few_images_pass_but_a_folder_of_scans_does_not() {
    let desk = Desk::new();
    add(&desk, 2, TEXT);
    add(&desk, 5, IMAGE);
    for number in 0..20 {
        desk.write(&format!("in/.{number}.pdf"), PDF.1);
    }
    assert_mentions(&desk.run(PREPARE).1, &["2 documents"]);
    add(&desk, 30, IMAGE);
    assert_mentions(&desk.error(PREPARE, 1), &["PNG image: 30"]);
}
