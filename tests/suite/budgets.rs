//! Memory budgets move data to disk or back to the host, and change no result.

use std::sync::Barrier;

use semlat::models::lda::LdaParams;
use semlat::models::topic::Method;
use semlat::models::word2vec::Word2VecParams;
use semlat::store::Budget;
use semlat::testing::{GpuOptions, in_threads, require_memory};
use semlat::{Engine, Silent};

use crate::generated::Story;
use crate::long_runs::*;
use crate::support::*;

const SHORT_RUNS: [&str; 4] = [
    "train lda c.slc --topics 8 --iterations 4",
    "train lda c.slc --topics 8 --method variational --iterations 2",
    "train plsi c.slc --topics 8 --iterations 2",
    "train word2vec c.slc --dimensions 8 --epochs 1 --method cbow --sample 0",
];

fn desk_of_long_documents() -> Desk {
    let desk = Desk::new();
    let texts = Story::new(8, 2000, 1).texts(2000, 600, &[0.5; 8]);
    desk.write("c.txt", texts.join("\n"));
    desk.run("prepare c.txt -o c.slc");
    desk
}

/// The least whole number of MB that is not refused.
fn least_memory(desk: &Desk, command: &str) -> String {
    let budgets = (1..200).map(|size| format!("{command} --memory {size}MB"));
    let is_enough = |command: &String| {
        let output = desk.command(&format!("{command} -o m.slm")).output();
        output.unwrap().status.success()
    };
    budgets.into_iter().find(is_enough).unwrap()
}

#[cfg(target_os = "linux")]
#[test]
fn the_least_memory_gives_the_same_bytes_through_scratch_files() {
    let desk = desk_of_long_documents();
    desk.run("prepare c.txt --memory 1MB -o small.slc");
    assert!(desk.read("small.slc") == desk.read("c.slc"));
    for command in SHORT_RUNS.map(|command| format!("{command} --device cpu --threads 2")) {
        let whole = model_bytes(&desk, &command);
        let tight = least_memory(&desk, &command);
        assert!(desk.read("m.slm") == whole, "{tight}");
        // A folder that takes no files shows that the run did need one.
        let message = desk.error(&format!("{tight} --scratch /proc -o m.slm"), 1);
        assert_mentions(&message, &["scratch file", "/proc"]);
    }
    assert_eq!(
        file_names(&desk),
        ["c.slc", "c.txt", "m.slm", "small.slc", "whole.slm"]
    );
}

#[test]
fn a_model_that_cannot_fit_is_refused_with_its_size_and_what_to_lower() {
    let desk = desk_of(400);
    for (command, lower) in [
        ("train lda c.slc --topics 400", "--topics"),
        (
            "train lda c.slc --topics 400 --method variational",
            "--topics",
        ),
        ("train word2vec c.slc --dimensions 500", "--dimensions"),
    ] {
        let message = desk.error(&format!("{command} --memory 100K -o m.slm"), 1);
        assert_mentions(&message, &["needs", "--memory", lower]);
        if has_gpu() {
            let options = "--device gpu --gpu-memory 100K -o m.slm";
            let message = desk.error(&format!("{command} {options}"), 1);
            assert_mentions(&message, &["needs", "--gpu-memory", lower]);
        }
    }
    assert_eq!(file_names(&desk), ["c.slc"]);
}

#[test]
fn a_small_or_nearly_full_gpu_gives_the_same_bytes() {
    // The tokens alone take 960 kB.
    let desk = Desk::new();
    let corpus = Story::new(8, 300, 1).corpus(2000, 120);
    let vocabulary = whole_vocabulary(&corpus);
    let bytes = |method: Option<Method>, engine: Engine| {
        let vectors = Word2VecParams {
            dimensions: 8,
            epochs: Some(1),
            sample: Some(0.0),
            batch_size: Some(256),
            ..Default::default()
        };
        let saved = match method {
            Some(method) => fit(
                &LdaParams {
                    method,
                    ..params(8, 2)
                },
                &corpus,
                &engine,
            )
            .save(desk.path("m")),
            None => vectors
                .fit(&corpus, &vocabulary, &engine, &Silent)
                .unwrap()
                .save(desk.path("m")),
        };
        saved.map(|()| desk.read("m")).unwrap()
    };
    // Small bindings give EM many shards, as a large corpus would.
    for (method, binding_limit, memory, largest_allocation) in [
        (Some(Method::Gibbs), None, Some(600_000), None),
        (Some(Method::Gibbs), None, None, Some(30_000)),
        (
            Some(Method::Variational),
            Some(1 << 16),
            Some(600_000),
            None,
        ),
        // One shard, in which frequent words have several segments.
        (Some(Method::Variational), None, Some(600_000), None),
        // The first fails a shared buffer, and the second only a part's own.
        (Some(Method::Variational), None, None, Some(30_000)),
        (Some(Method::Variational), None, None, Some(700_000)),
        (None, None, Some(600_000), None),
        (None, None, None, Some(100_000)),
    ] {
        let ample = GpuOptions {
            binding_limit,
            ..Default::default()
        };
        let Some(engine) = gpu(ample) else { return };
        let tight = gpu(GpuOptions {
            memory,
            largest_allocation,
            ..ample
        })
        .unwrap();
        assert!(
            bytes(method, engine) == bytes(method, tight),
            "{method:?} {memory:?}"
        );
    }
}

#[test]
fn a_dry_run_projects_from_the_whole_corpus_and_writes_nothing() {
    let desk = desk_of(400);
    let rows = desk.json(&format!("{GIBBS} --dry-run --device cpu -o m.slm"));
    assert!(rows[0]["engine"].as_str().unwrap().starts_with("cpu"));
    let [rate, seconds] =
        ["tokens_per_second", "seconds"].map(|name| rows[0][name].as_f64().unwrap());
    assert!(seconds >= 119.0 * 20_000.0 / rate);
    // Two bytes for each token, and at most ten for each of 300 words in each of 8 topics.
    let checkpoint = rows[0]["checkpoint_bytes"].as_u64().unwrap();
    assert!((48_000..=72_000).contains(&checkpoint), "{checkpoint}");
    for command in [VARIATIONAL, ONLINE, PLSI, WORD2VEC] {
        let rows = desk.json(&format!("{command} --dry-run --device cpu"));
        assert!(rows[0]["seconds"].as_f64().unwrap() > 0.0, "{command}");
    }
    assert_eq!(file_names(&desk), ["c.slc"]);
}

#[test]
fn two_runs_at_once_each_have_their_own_budget_on_all_of_their_threads() {
    let both_started = Barrier::new(2);
    let run = |bytes| {
        let budget = Budget {
            bytes,
            gpu_bytes: None,
            scratch: std::env::temp_dir(),
        };
        budget.clone().install(Some(2), || {
            both_started.wait();
            let mut seen = rayon::broadcast(|_| Budget::current());
            seen.push(in_threads(2, |_| Ok(Budget::current()))?);
            assert_eq!(seen, vec![Some(budget); 3]);
            require_memory(100_000_000, "the work", "Do less.")
        })
    };
    let (tight, ample) = std::thread::scope(|scope| {
        let tight = scope.spawn(|| run(70_000_000));
        let ample = run(200_000_000);
        (tight.join().unwrap(), ample)
    });
    assert_mentions(&tight.unwrap_err().to_string(), &["`memory` allows 70"]);
    ample.unwrap();
    assert_eq!(Budget::current(), None);
}
