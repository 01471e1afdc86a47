//! semlat replaces only what semlat would write there, and one run at a time.

use std::io::Write;
use std::process::{Child, Stdio};

use crate::failures::snapshot;
use crate::long_runs::{file_names, kill, spawn, wait_until};
use crate::support::*;

fn small_desk() -> Desk {
    let desk = Desk::new();
    desk.write("sample.csv", std::fs::read(SAMPLE).unwrap());
    desk.run("train lda sample.csv -k 3 --iterations 2 -o m.slm");
    desk
}

fn hidden_files(desk: &Desk) -> Vec<String> {
    let names = file_names(desk).into_iter();
    names.filter(|name| name.starts_with('.')).collect()
}

/// Starts a command that waits for its standard input, once it has claimed its output.
pub fn waiting_run(desk: &Desk, arguments: &str) -> Child {
    let is_new_lock = {
        let before = hidden_files(desk);
        move |name: &String| name.ends_with("-lock") && !before.contains(name)
    };
    let mut command = desk.process(arguments);
    command.stdin(Stdio::piped());
    let mut run = spawn(command);
    assert!(wait_until(&mut run, || hidden_files(desk)
        .iter()
        .any(&is_new_lock)));
    // More than a pipe holds, so the run is reading when this returns.
    let texts = "telescope orbit\ndough oven\n".repeat(3000);
    run.stdin
        .as_mut()
        .unwrap()
        .write_all(texts.as_bytes())
        .unwrap();
    run
}

#[test]
fn a_file_of_another_kind_stops_the_command_and_nothing_changes() {
    let desk = small_desk();
    desk.run("prepare sample.csv -o corpus");
    desk.write("thesis.docx", b"PK\x03\x04thesis");
    desk.write("thesis.pdf", "%PDF-1.7\nthesis");
    desk.write("photo.png", b"\x89PNG\r\n\x1a\nphoto");
    desk.write("index.html", "<!doctype html>\n<title>Home</title>");
    desk.write("notes.slm", "notes");
    desk.write("x.slm.checkpoint", "weights");
    desk.write("parts/test.slc", "notes");
    desk.write("arrays/vocabulary.txt", "my\nown words\n2\n");
    desk.write("other/vectors.npy", b"\x93NUMPY mine");
    desk.write("counts.ldac.vocab", "1 mine\n");
    let cases = [
        ("train lda absent.txt -o thesis.docx", "thesis.docx"),
        ("train tfidf absent.txt -o notes.slm", "notes.slm"),
        ("train lsa absent.txt -o corpus", "is a prepared corpus"),
        ("prepare absent.txt -o thesis.docx", "thesis.docx"),
        ("import absent.txt -o thesis.docx", "thesis.docx"),
        (
            "train lda absent.txt --restart -o x.slm",
            "x.slm.checkpoint",
        ),
        (
            "select lda absent.txt --save-model thesis.docx",
            "thesis.docx",
        ),
        ("split sample.csv -o parts", "test.slc"),
        ("report m.slm absent.txt -o index.html", "index.html"),
        ("topics m.slm --plot thesis.pdf", "thesis.pdf"),
        ("topics m.slm --plot photo.png", "photo.png"),
        ("export m.slm --format npy -o other", "vectors.npy"),
        (
            "export sample.csv --format lda-c -o counts.ldac",
            "counts.ldac.vocab",
        ),
    ];
    let before = snapshot(&desk);
    for (command, name) in cases {
        assert_mentions(&desk.error(command, 2), &[name, "delete it first"]);
        assert!(snapshot(&desk) == before, "{command}");
    }
    if keeps_marks(&desk) {
        desk.error("export m.slm --format npy -o arrays", 2);
        assert!(snapshot(&desk) == before);
    }
}

#[cfg(unix)]
fn keeps_marks(desk: &Desk) -> bool {
    let is_kept = xattr::set(desk.path("m.slm"), "user.probe", b"1").is_ok();
    if !is_kept {
        crate::skip::announce("the file system has no extended attributes");
    }
    is_kept
}

#[cfg(not(unix))]
fn keeps_marks(_: &Desk) -> bool {
    false
}

#[test]
fn a_table_of_the_user_stays_and_the_rows_go_beside_it() {
    let desk = small_desk();
    desk.run("transform m.slm sample.csv -o shares.csv");
    let shares = desk.text("shares.csv");
    let annotated = shares.replacen('\n', ",my_notes\n", 1);
    for own in ["id,label\n1,spam\n", &annotated] {
        desk.write("shares.csv", own);
        let message = desk.error("transform m.slm sample.csv -o shares.csv", 1);
        assert_mentions(&message, &["not replaced", "shares.semlat.csv"]);
        assert_eq!(desk.text("shares.csv"), own);
        assert_eq!(desk.text("shares.semlat.csv"), shares);
    }
}

#[test]
fn a_command_replaces_its_own_result_even_a_copy_of_it() {
    let desk = small_desk();
    desk.run("train lda sample.csv -k 2 --iterations 2 -o two.slm");
    let cases = [
        ("transform MODEL sample.csv -o", "rows.csv", true),
        ("transform MODEL sample.csv -o", "rows.jsonl", true),
        ("topics MODEL -o", "rows.txt", true),
        ("topics MODEL --plot", "plot.svg", true),
        ("topics MODEL --plot", "plot.png", true),
        ("topics MODEL --plot", "plot.pdf", true),
        ("report MODEL sample.csv -o", "page.html", true),
        ("transform MODEL sample.csv -o", "rows.npy", false),
        ("transform MODEL sample.csv -o", "rows.parquet", false),
    ];
    for (command, name, is_known_by_content) in cases {
        let run = |model| desk.run(&format!("{} {name}", command.replace("MODEL", model)));
        run("m.slm");
        let first = desk.read(name);
        std::fs::remove_file(desk.path(name)).unwrap();
        desk.write(name, &first);
        if !is_known_by_content {
            run("m.slm");
        }
        run("two.slm");
        assert_ne!(desk.read(name), first, "{name}");
    }
}

#[test]
fn an_export_folder_holds_one_model() {
    let desk = small_desk();
    if !keeps_marks(&desk) {
        return;
    }
    desk.run("train tfidf sample.csv -o t.slm");
    desk.write("arrays/notes.md", "mine");
    desk.write("arrays/terms.txt", "mine");
    desk.run("export m.slm --format npy -o arrays");
    desk.run("export t.slm --format npy -o arrays");
    let entries = std::fs::read_dir(desk.path("arrays")).unwrap().flatten();
    let mut names = Vec::from_iter(entries.map(|entry| entry.file_name()));
    names.sort();
    assert_eq!(
        names,
        ["idf.npy", "notes.md", "terms.txt", "vocabulary.txt"]
    );

    // Documents' vectors are no leftover of an export.
    desk.run("transform m.slm sample.csv -o arrays/vectors.npy");
    let message = desk.error("export m.slm --format npy -o arrays", 2);
    assert_mentions(&message, &["vectors.npy", "would pass for"]);
}

#[test]
fn a_second_run_toward_one_table_is_refused_and_the_first_is_undisturbed() {
    let desk = small_desk();
    let first = waiting_run(&desk, "transform m.slm - -o shares.csv");
    let message = desk.error("topics m.slm -o ./shares.csv", 1);
    assert_mentions(&message, &["another run"]);
    // This one sweeps the folder.
    desk.run("topics m.slm -o topics.csv");
    assert_eq!(hidden_files(&desk).len(), 1);
    expect_status(first.wait_with_output().unwrap(), 0);
    assert_eq!(desk.text("shares.csv").lines().count(), 6001);
}

#[test]
fn any_later_run_clears_what_killed_runs_left_but_not_a_live_draft() {
    let desk = small_desk();
    kill(waiting_run(&desk, "train lda - -o first.slm"));
    kill(waiting_run(&desk, "transform m.slm - -o second.csv"));
    desk.write(".semlat-0123abcd-Ab3xYz", "the draft of a killed run");
    desk.write(".semlat-notes", "mine");
    semlat::testing::write_atomically(&desk.path("live.txt"), |out| {
        desk.run("topics m.slm -o topics.csv");
        out.write_all(b"whole").unwrap();
        Ok(())
    })
    .unwrap();
    assert_eq!(desk.text("live.txt"), "whole");
    assert_eq!(hidden_files(&desk), [".semlat-notes"]);
}

#[test]
fn a_file_that_appears_during_training_stays_and_so_does_the_model() {
    let desk = Desk::new();
    let run = waiting_run(&desk, "train tfidf - -o m.slm");
    desk.write("m.slm", "mine");
    let message = expect_status(run.wait_with_output().unwrap(), 1).1;
    assert_eq!(desk.text("m.slm"), "mine");
    let place = crate::full_disks::rescued_file(&message);
    assert_eq!(semlat::models::Model::open(place).unwrap().width(), 4);
}

#[cfg(target_os = "linux")]
#[test]
fn a_result_that_was_corrected_by_hand_is_not_replaced() {
    let desk = Desk::with_model();
    desk.run("transform m.slm sample.csv -o shares.csv");
    if xattr::get(desk.path("shares.csv"), "user.semlat")
        .ok()
        .flatten()
        .is_none()
    {
        return crate::skip::announce("the file system has no extended attributes");
    }
    let corrected = desk.text("shares.csv").replace("baking-1,", "checked,");
    desk.write("shares.csv", &corrected);
    let message = desk.error("transform m.slm sample.csv -o shares.csv", 1);
    assert_mentions(&message, &["changed since semlat wrote it"]);
    assert_eq!(desk.text("shares.csv"), corrected);
}
