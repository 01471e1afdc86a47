//! A run that is broken off, however and whenever, goes on to the bytes of an unbroken one.

use std::time::Duration;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::dtm::Chronicle;
use crate::long_runs::*;
use crate::stm::Survey;
use crate::support::*;

/// Each attempt takes the next of `devices`.
fn assert_survives_kills(command: &str, kills: usize, devices: &[&str]) {
    assert_survives_kills_at(&desk_of(400), command, kills, devices);
}

fn assert_survives_kills_at(desk: &Desk, command: &str, kills: usize, devices: &[&str]) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(8);
    let whole = model_bytes(desk, &format!("{command} --device {}", devices[0]));
    let mut attempts = devices.iter().cycle().map(|device| {
        format!("{command} --device {device} --resume --checkpoint-every 0 -o m.slm")
    });
    let mut killed = 0;
    let mut resumed = 0;
    let checkpoint = || std::fs::read(desk.path(CHECKPOINT)).ok();
    while killed < kills {
        let before = checkpoint();
        let mut run = spawn(desk.process(&attempts.next().unwrap()));
        // The others are killed while they start.
        if random.random_bool(0.8) {
            wait_until(&mut run, || checkpoint() != before);
        }
        std::thread::sleep(Duration::from_micros(random.random_range(0..12_000)));
        run.kill().unwrap();
        let output = run.wait_with_output().unwrap();
        let messages = String::from_utf8(output.stderr).unwrap();
        resumed += usize::from(messages.contains("resumed"));
        match output.status.code() {
            None => killed += 1,
            Some(0) => assert!(desk.read("m.slm") == whole, "{command}"),
            Some(_) => panic!("{messages}"),
        }
    }
    desk.run(&attempts.next().unwrap());
    assert!(desk.read("m.slm") == whole && resumed > 0, "{command}");
    assert_eq!(file_names(desk), ["c.slc", "m.slm", "whole.slm"]);
}

#[test]
fn an_stm_resumes_to_the_same_bytes_from_its_trials_and_its_iterations() {
    let desk = Survey::new(300, 30, true).desk();
    std::fs::remove_file(desk.path("survey.csv")).unwrap();
    assert_survives_kills_at(&desk, STM, 12, &["cpu"]);
    if has_gpu() {
        let once = STM.replace(
            "--restarts 2 --iterations 30",
            "--restarts 1 --iterations 8",
        );
        assert_survives_kills_at(&desk, &once, 2, &["gpu"]);
    }
}

#[test]
fn a_dtm_resumes_to_the_same_bytes_from_its_eras_its_trials_and_its_iterations() {
    let desk = Chronicle::new(0.2, 300, 30).desk();
    std::fs::remove_file(desk.path("c.csv")).unwrap();
    let command = "train dtm c.slc --topics 4 --time-column year --iterations 12";
    assert_survives_kills_at(&desk, command, 12, &["cpu"]);
}

#[test]
fn twenty_kills_change_no_byte() {
    for command in [GIBBS, VARIATIONAL, WORD2VEC] {
        assert_survives_kills(command, 20, &["cpu"]);
    }
}

#[test]
fn the_other_trainers_resume_to_the_same_bytes() {
    let fasttext = "train fasttext c.slc --dimensions 16 --epochs 10 --buckets 1000";
    for command in [SPARSE_GIBBS, ONLINE, PLSI, fasttext] {
        assert_survives_kills(command, 8, &["cpu"]);
    }
}

#[test]
fn a_gpu_resumes_to_the_same_bytes() {
    if has_gpu() {
        assert_survives_kills(&VARIATIONAL.replace("30", "8"), 6, &["gpu"]);
        assert_survives_kills(&WORD2VEC.replace("30", "4"), 4, &["gpu"]);
    }
}

#[test]
fn gibbs_gives_the_same_bytes_when_each_resume_changes_the_engine() {
    let devices = ["cpu", "reference", "gpu"];
    assert_survives_kills(GIBBS, 20, &devices[..2 + usize::from(has_gpu())]);
}

#[test]
fn an_hdp_resumes_to_the_same_bytes_from_its_search_and_its_last_stage() {
    assert_survives_kills(HDP, 20, &["cpu"]);
}

#[test]
fn sigterm_saves_a_checkpoint_before_one_is_due() {
    let desk = desk_of(400);
    let command = "train lda c.slc --topics 8 --iterations 3000 --device cpu";
    let whole = model_bytes(&desk, command);
    kill(start(&desk, &format!("{command} --checkpoint-every 0")));
    let first = desk.read(CHECKPOINT);
    let mut run = spawn(desk.process(&format!("{command} --resume -o m.slm")));
    let mut lines = std::io::BufRead::lines(std::io::BufReader::new(run.stderr.take().unwrap()));
    lines.find(|line| line.as_ref().unwrap().starts_with("resumed"));
    signal("TERM", run.id());
    let rest: String = lines.map(Result::unwrap).collect();
    assert_eq!(run.wait().unwrap().code(), Some(143), "{rest}");
    assert_mentions(&rest, &[CHECKPOINT, "--resume"]);
    assert!(desk.read(CHECKPOINT) != first);
    desk.run(&format!("{command} --resume -o m.slm"));
    assert!(desk.read("m.slm") == whole);
}

#[test]
fn a_checkpoint_of_another_run_is_refused_by_name_and_kept() {
    let desk = desk_of(400);
    desk.write("d.slc", desk_of(401).read("c.slc"));
    kill(start(&desk, ENDLESS));
    let saved = desk.read(CHECKPOINT);
    for (command, cause) in [
        (ENDLESS.replace("topics 8", "topics 9"), "--topics is 8"),
        (ENDLESS.replace("c.slc", "d.slc"), "the corpus is 400"),
        (format!("{ENDLESS} --seed 2"), "--seed is 1"),
        (format!("{ENDLESS} --beta 0.5"), "--beta"),
        (format!("{ENDLESS} --max-words 50"), "the vocabulary"),
        (WORD2VEC.to_owned(), "the model"),
    ] {
        let message = desk.error(&format!("{command} --resume -o m.slm"), 1);
        assert_mentions(&message, &[CHECKPOINT, cause, "--restart"]);
    }
    let message = desk.error(&format!("{GIBBS} -o m.slm"), 1);
    assert_mentions(&message, &["--resume", "--restart"]);
    desk.error("train lda missing.slc --restart -o m.slm", 1);
    desk.error(&format!("{GIBBS} -o {CHECKPOINT}"), 2);
    assert!(desk.read(CHECKPOINT) == saved);

    desk.run(&format!("{GIBBS} --restart -o m.slm"));
    let (_, messages) = desk.run(&format!("{GIBBS} --resume -o m.slm"));
    assert_mentions(&messages, &["no checkpoint", "afresh"]);
    assert_eq!(file_names(&desk), ["c.slc", "d.slc", "m.slm"]);
}

/// Never regenerate the fixture.
#[test]
fn a_checkpoint_of_format_version_1_resumes() {
    let desk = Desk::new();
    desk.write("c.slc", include_bytes!("../fixtures/version-1.slc"));
    desk.write(
        CHECKPOINT,
        include_bytes!("../fixtures/version-1.checkpoint"),
    );
    let (topics, messages) =
        desk.run("train lda c.slc --topics 5 --iterations 300 --resume -o m.slm");
    assert_mentions(&messages, &["after sweep 29"]);
    assert_mentions(&topics, &["telescope orbit", "goal match", "dough flour"]);
}
