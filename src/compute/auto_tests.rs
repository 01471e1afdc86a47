//! `auto` with a job whose speed and soundness the test decides, on whatever adapter there is.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::auto::Candidate;
use super::gpu::{Gpu, GpuOptions};
use super::{Engine, Job, SimdLevel, Trial};
use crate::{Error, Event, Result, Silent};

#[derive(Default)]
struct Pretend {
    gain: f64,
    same_bytes: bool,
    is_wrong: bool,
    lacks_memory: bool,
    resident_bytes: u64,
    timings: AtomicUsize,
}

impl Job for Pretend {
    type Running = &'static str;

    fn on_reference(&self) -> Result<&'static str> {
        Ok("reference")
    }

    fn on_cpu(&self, _: SimdLevel) -> Result<&'static str> {
        Ok("cpu")
    }

    fn on_gpu(&self, _: &Arc<Gpu>) -> Result<&'static str> {
        (!self.lacks_memory)
            .then_some("gpu")
            .ok_or(Error::gpu_memory("no room"))
    }

    fn describe(&self) -> String {
        "pretending".to_owned()
    }

    fn probe(&self, _: &Arc<Gpu>) -> Result<bool> {
        Ok(!self.is_wrong)
    }

    fn resident_bytes(&self) -> u64 {
        self.resident_bytes
    }

    fn trial(&self) -> Option<Trial<'_>> {
        let rate = |engine: &Engine, _| {
            self.timings.fetch_add(1, Relaxed);
            Ok(if matches!(engine, Engine::Gpu(_)) {
                self.gain
            } else {
                1.0
            })
        };
        Some(Trial {
            name: self.describe(),
            same_bytes: self.same_bytes,
            rate: Box::new(rate),
        })
    }
}

fn with_gain(gain: f64) -> Pretend {
    Pretend {
        gain,
        ..Default::default()
    }
}

/// The engine that the job ends up on, and the warnings.
fn choose(job: &Pretend, verdicts: &Path) -> (&'static str, String) {
    let candidate = Candidate {
        name: "a card".to_owned(),
        driver: String::new(),
        room: Some(1000),
        verdicts: Some(verdicts.to_owned()),
    };
    let warnings = Mutex::new(String::new());
    let observer = |event: Event| {
        if let Event::Notice(notice) = event
            && notice.kind == crate::NoticeKind::Warning
        {
            *warnings.lock().unwrap() += &notice.message.to_string();
        }
        ControlFlow::Continue(())
    };
    let (running, _) =
        Engine::start_auto(job, SimdLevel::best(), || Some(candidate), &observer).unwrap();
    (running, warnings.into_inner().unwrap())
}

fn folder() -> Option<tempfile::TempDir> {
    crate::skip::without_gpu(Gpu::open(0, GpuOptions::default()))
        .map(|_| tempfile::tempdir().unwrap())
}

#[test]
fn a_gpu_is_taken_only_where_it_is_clearly_faster() {
    for (gain, expected) in [(0.1, "cpu"), (1.1, "cpu"), (3.0, "gpu")] {
        let Some(folder) = folder() else { return };
        assert_eq!(
            choose(&with_gain(gain), folder.path()),
            (expected, String::new())
        );
    }
}

#[test]
fn a_job_that_would_not_stay_resident_is_left_to_the_cpu() {
    let Some(folder) = folder() else { return };
    for (resident_bytes, expected) in [(1000, "gpu"), (1001, "cpu")] {
        let job = Pretend {
            resident_bytes,
            ..with_gain(3.0)
        };
        assert_eq!(choose(&job, folder.path()).0, expected);
    }
}

#[test]
fn later_runs_follow_the_stored_verdict_unless_its_file_is_damaged() {
    let Some(folder) = folder() else { return };
    choose(&with_gain(3.0), folder.path());
    let now_slower = with_gain(0.5);
    assert_eq!(choose(&now_slower, folder.path()).0, "gpu");
    assert_eq!(now_slower.timings.load(Relaxed), 0);

    let file = folder
        .path()
        .read_dir()
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    std::fs::write(file, "{").unwrap();
    assert_eq!(choose(&now_slower, folder.path()).0, "cpu");
    assert_eq!(choose(&with_gain(3.0), folder.path()).0, "cpu");
}

#[test]
fn a_verdict_that_cannot_be_stored_decides_only_where_engines_give_the_same_bytes() {
    let Some(folder) = folder() else { return };
    let blocked = folder.path().join("file");
    std::fs::write(&blocked, "").unwrap();
    let (engine, warning) = choose(&with_gain(3.0), &blocked);
    assert!(
        engine == "cpu" && warning.contains("`device: gpu`"),
        "{warning}"
    );
    let exact = Pretend {
        same_bytes: true,
        ..with_gain(3.0)
    };
    assert_eq!(choose(&exact, &blocked).0, "gpu");
}

#[test]
fn a_wrong_or_full_gpu_leaves_the_job_to_the_cpu_however_fast() {
    let Some(folder) = folder() else { return };
    for (is_wrong, cause) in [(true, "are not the CPU's"), (false, "no room")] {
        let job = Pretend {
            is_wrong,
            lacks_memory: !is_wrong,
            ..with_gain(3.0)
        };
        let (engine, warning) = choose(&job, folder.path());
        assert!(engine == "cpu" && warning.contains(cause), "{warning}");
    }
}

#[test]
fn work_that_a_gpu_fails_midway_is_finished_on_the_cpu_only_under_auto() {
    let Some(gpu) = crate::skip::without_gpu(Gpu::open(0, GpuOptions::default())) else {
        return;
    };
    let gpu = Engine::Gpu(Arc::new(gpu));
    let finish = |engine: &Engine, failure: fn() -> Error| {
        let work = |running| (running == "cpu").then_some(running).ok_or_else(failure);
        engine
            .run_started(("gpu", gpu.clone()), &Pretend::default(), &Silent, work)
            .ok()
    };
    let lost = || Error::gpu("lost");
    assert_eq!(finish(&Engine::default(), lost), Some("cpu"));
    assert_eq!(finish(&gpu, lost), None);
    assert_eq!(finish(&Engine::default(), || Error::Cancelled), None);
}
