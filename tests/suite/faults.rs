//! A lost device, a full disk and their like lose nothing, and damage is never used.

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::time::Duration;

use semlat::models::lda::LdaParams;
use semlat::models::topic::Method;
use semlat::models::word2vec::Word2VecParams;
use semlat::testing::GpuOptions;
use semlat::train::{Checkpoints, OnExisting, Run};
use semlat::{Engine, Error, Event, Silent};

use crate::failures::snapshot;
use crate::generated::Story;
use crate::long_runs::*;
use crate::support::*;

#[test]
fn after_a_lost_device_the_cpu_goes_on_or_a_checkpoint_is_left() {
    let desk = Desk::new();
    let corpus = Story::new(8, 300, 1).corpus(400, 60);
    let params = params(8, 600);
    let vocabulary = whole_vocabulary(&corpus);
    let whole = fit(&params, &corpus, &cpu());
    let checkpoints =
        |earlier| Checkpoints::new(desk.path(CHECKPOINT), Duration::ZERO, earlier).unwrap();
    let heard = Mutex::new(String::new());
    let observer = |event: Event| {
        *heard.lock().unwrap() += &format!("{event:?}");
        ControlFlow::Continue(())
    };
    for fallback in [Some(cpu()), None] {
        let Some(engine) = gpu(GpuOptions {
            lose_after: Some(500),
            ..Default::default()
        }) else {
            return;
        };
        let first = checkpoints(OnExisting::Refuse);
        let run = Run {
            fallback: fallback.clone(),
            checkpoints: Some(&first),
            ..Run::new(&engine, &observer)
        };
        let outcome = params.fit_in(&corpus, &vocabulary, &run);
        if fallback.is_some() {
            assert!(outcome.unwrap() == whole);
            assert_mentions(
                &heard.lock().unwrap(),
                &["Going on with the CPU", "Resumed"],
            );
        } else {
            assert_mentions(
                &outcome.unwrap_err().to_string(),
                &["`resume: true`", CHECKPOINT],
            );
            let second = checkpoints(OnExisting::Resume);
            let run = Run {
                checkpoints: Some(&second),
                ..Run::new(&cpu(), &Silent)
            };
            assert!(params.fit_in(&corpus, &vocabulary, &run).unwrap() == whole);
        }
        first.remove().unwrap();
    }
}

#[test]
fn em_and_word_vectors_lose_nothing_with_a_device() {
    let desk = Desk::new();
    let corpus = Story::new(8, 300, 1).corpus(400, 60);
    let vocabulary = whole_vocabulary(&corpus);
    let saved = desk.path("m.slm");
    let lda = LdaParams {
        method: Method::Variational,
        ..params(8, 30)
    };
    let vectors = Word2VecParams {
        dimensions: 8,
        epochs: Some(30),
        ..Default::default()
    };
    let train = |is_lda: bool, run: &Run| {
        match is_lda {
            true => lda.fit_in(&corpus, &vocabulary, run)?.save(&saved),
            false => vectors.fit_in(&corpus, &vocabulary, run)?.save(&saved),
        }
        .map(|()| desk.read("m.slm"))
    };
    let Some(sound) = gpu(GpuOptions::default()) else {
        return;
    };
    for (is_lda, lose_after) in [(true, 100), (false, 60)] {
        let whole = train(is_lda, &Run::new(&sound, &Silent)).unwrap();
        let checkpoints =
            Checkpoints::new(desk.path(CHECKPOINT), Duration::ZERO, OnExisting::Resume).unwrap();
        let keeping = |engine: &Engine| Run {
            checkpoints: Some(&checkpoints),
            ..Run::new(engine, &Silent)
        };
        let failing = gpu(GpuOptions {
            lose_after: Some(lose_after),
            ..Default::default()
        })
        .unwrap();
        let message = train(is_lda, &keeping(&failing)).unwrap_err().to_string();
        assert_mentions(&message, &["`resume: true`", CHECKPOINT]);
        assert!(
            train(is_lda, &keeping(&sound)).unwrap() == whole,
            "{is_lda}"
        );
        checkpoints.remove().unwrap();
    }
}

#[test]
fn every_flipped_byte_of_a_checkpoint_is_reported() {
    let desk = Desk::new();
    let corpus = Story::new(2, 20, 1).corpus(10, 10);
    let params = params(2, 5);
    let vocabulary = whole_vocabulary(&corpus);
    let checkpoints =
        Checkpoints::new(desk.path(CHECKPOINT), Duration::ZERO, OnExisting::Resume).unwrap();
    let run = Run {
        checkpoints: Some(&checkpoints),
        ..Run::new(&cpu(), &Silent)
    };
    params.fit_in(&corpus, &vocabulary, &run).unwrap();
    let whole = desk.read(CHECKPOINT);
    params.fit_in(&corpus, &vocabulary, &run).unwrap();
    for at in 0..whole.len() {
        let mut flipped = whole.clone();
        flipped[at] ^= 1 << (at % 8);
        desk.write(CHECKPOINT, flipped);
        let outcome = params.fit_in(&corpus, &vocabulary, &run);
        assert!(matches!(outcome, Err(Error::Stored { .. })), "byte {at}");
    }
}

#[cfg(unix)]
#[test]
fn a_full_disk_keeps_the_old_model_and_the_last_checkpoint() {
    let desk = desk_of(400);
    let command = "train lda c.slc --topics 8 --iterations 600 --device cpu";
    let whole = model_bytes(&desk, command);
    desk.run("train lda c.slc --topics 2 --iterations 1 -o m.slm");
    let old = desk.read("m.slm");
    kill(start(&desk, &format!("{command} --checkpoint-every 0")));
    let saved = desk.read(CHECKPOINT);
    // A limit on the size of files fails a write midway, as a full disk does.
    let resume_within = |blocks: usize, status: i32| {
        let script = format!(
            "trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {command} --resume --checkpoint-every 0.01 -o m.slm"
        );
        let mut full = std::process::Command::new("sh");
        full.args(["-c", &script, env!("CARGO_BIN_EXE_semlat")]);
        expect_status(full.current_dir(desk.path("")).output().unwrap(), status).1
    };
    assert_mentions(&resume_within(2, 1), &["m.slm", "needs at least"]);
    assert!(desk.read("m.slm") == old && desk.read(CHECKPOINT) == saved);
    assert_eq!(
        file_names(&desk),
        ["c.slc", "m.slm", CHECKPOINT, "whole.slm"]
    );
    // This much holds the model, and no checkpoint.
    let message = resume_within(whole.len().div_ceil(512), 0);
    assert_mentions(&message, &["goes on without this checkpoint"]);
    assert!(desk.read("m.slm") == whole);
}

/// Permissions would not stop a test that runs as root.
#[cfg(target_os = "linux")]
#[test]
fn a_folder_that_takes_no_files_is_refused_before_training() {
    let desk = desk_of(400);
    let before = snapshot(&desk);
    let message = desk.error(&format!("{ENDLESS} -o /proc/m.slm"), 1);
    assert_mentions(&message, &["/proc/m.slm"]);
    assert!(snapshot(&desk) == before);
}

#[test]
fn closed_pipes_do_not_lose_the_model() {
    let desk = desk_of(400);
    let whole = model_bytes(&desk, GIBBS);
    let (reader, closed) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = desk.process(&format!("{GIBBS} -o m.slm"));
    command.stdout(closed.try_clone().unwrap()).stderr(closed);
    assert!(command.status().unwrap().success() && desk.read("m.slm") == whole);
}

#[test]
fn a_second_run_toward_one_file_is_refused() {
    let desk = desk_of(400);
    let mut first = start(&desk, ENDLESS);
    for command in [&format!("{GIBBS} --restart"), "train tfidf c.slc"] {
        assert_mentions(
            &desk.error(&format!("{command} -o m.slm"), 1),
            &["m.slm", "another run"],
        );
    }
    assert!(first.try_wait().unwrap().is_none() && desk.path(CHECKPOINT).exists());
    kill(first);
}

#[cfg(unix)]
#[test]
fn a_model_on_standard_output_is_not_mixed_with_its_topics() {
    let desk = desk_of(400);
    for command in [GIBBS, "train lsa c.slc --dimensions 3"] {
        let output = desk.command(&format!("{command} -o /dev/stdout")).output();
        assert!(
            output.unwrap().stdout == model_bytes(&desk, command),
            "{command}"
        );
    }
}
