//! A lack of room stops a run before its work, and a last write that fails loses nothing.

use std::path::PathBuf;

use crate::support::*;

/// Where an error says that the result is.
pub fn rescued_file(message: &str) -> PathBuf {
    let place = message.split_once("it is in ").expect(message).1;
    place.trim_end().trim_end_matches('.').into()
}

/// Runs a command whose files may have at most this many bytes, rounded up to 512.
#[cfg(unix)]
fn run_limited(desk: &Desk, bytes: usize, arguments: &str, status: i32) -> String {
    let script = format!("ulimit -f {}; exec \"$0\" {arguments}", bytes.div_ceil(512));
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_semlat")]);
    let shell = shell.current_dir(desk.path("")).env("POSIXLY_CORRECT", "1");
    expect_status(shell.output().unwrap(), status).1
}

#[cfg(unix)]
#[test]
fn training_does_not_start_without_room_and_is_not_refused_with_just_enough() {
    let desk = Desk::new();
    desk.write("sample.csv", std::fs::read(SAMPLE).unwrap());
    for kind in [
        "lda -k 2 --iterations 2",
        "lda -k 2 --iterations 2 --method variational",
        "lda -k 2 --iterations 2 --method online",
        "plsi -k 2 --iterations 2",
        "lsa --dimensions 5",
        "word2vec --epochs 1 --dimensions 16 --half",
        "fasttext --epochs 1 --dimensions 16",
    ] {
        let command = format!("train {kind} sample.csv -o m.slm");
        desk.run(&command);
        let model = desk.read("m.slm");
        let message = run_limited(&desk, 512, &command, 1);
        assert_mentions(&message, &["m.slm", "needs at least"]);
        assert!(!message.contains("trained"), "{message}");
        assert_eq!(desk.read("m.slm"), model);
        run_limited(&desk, model.len(), &command, 0);
    }
    let message = run_limited(&desk, 0, "train svm absent.csv -o m.slm", 1);
    assert_mentions(&message, &["m.slm", "no room"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_result_whose_last_write_fails_is_kept_privately_elsewhere() {
    use std::os::unix::fs::MetadataExt;
    let desk = Desk::new();
    desk.write("sample.csv", std::fs::read(SAMPLE).unwrap());
    for command in [
        "train lda sample.csv -k 2 --iterations 2",
        "train lsa sample.csv --dimensions 2",
        "train svm sample.csv",
        "train word2vec sample.csv --epochs 1 --dimensions 8",
        "prepare sample.csv",
    ] {
        desk.run(&format!("{command} -o whole"));
        let message = desk.error(&format!("{command} --scratch . -o /dev/full"), 1);
        assert_mentions(&message, &["No space left"]);
        let kept = desk.path("").join(rescued_file(&message));
        assert_eq!(std::fs::read(&kept).unwrap(), desk.read("whole"));
        assert_eq!(kept.metadata().unwrap().mode() & 0o077, 0);
        std::fs::remove_file(desk.path("whole")).unwrap();
    }
}

#[cfg(target_os = "linux")]
#[test]
fn rows_whose_write_fails_midway_are_kept_whole() {
    let desk = Desk::new();
    desk.write("d.txt", "telescope orbit\ndough oven\n".repeat(3000));
    desk.run("train tfidf d.txt -o m.slm");
    let rows = desk.run("transform m.slm d.txt --json").0;
    let message = desk.error("transform m.slm d.txt --json --scratch . -o /dev/full", 1);
    assert!(desk.text(&rescued_file(&message).to_string_lossy()) == rows);
}
