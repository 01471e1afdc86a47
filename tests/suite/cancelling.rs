//! Work stops inside its long stretches, and says meanwhile what it is busy with.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use ndarray::Array2;
use semlat::models::lda::LdaParams;
use semlat::models::topic::Method;
use semlat::models::word2vec::Word2VecParams;
use semlat::similarity::{Comparison, Metric, Rows, SparseRows};
use semlat::store::run_observed;
use semlat::tasks::options::FilePath;
use semlat::tasks::{Context, Documents, Index, Train, TrainingRequest};
use semlat::testing::{cancel_run, in_threads};
use semlat::train::{Checkpoints, OnExisting, Run};
use semlat::{Corpus, Error, Event, Observer, Result, Silent};

use crate::generated::Story;
use crate::long_runs::file_names;
use crate::support::*;

fn corpus() -> Corpus {
    Story::new(4, 100, 1).corpus(100, 30)
}

/// The run is cancelled at an event, whose observer lets it go on. It must end before the next.
fn assert_stops_after(
    is_trigger: impl Fn(Event) -> bool + Sync,
    work: impl FnOnce(&dyn Observer) -> Result<()> + Send,
) {
    let is_cancelled = AtomicBool::new(false);
    let observer = |event: Event| {
        assert!(!is_cancelled.load(SeqCst), "it went on to {event:?}");
        if is_trigger(event) {
            is_cancelled.store(true, SeqCst);
            cancel_run();
        }
        ControlFlow::Continue(())
    };
    let outcome = run_observed(None, Some(2), &Silent, || work(&observer));
    assert!(matches!(outcome, Err(Error::Cancelled)), "{outcome:?}");
}

fn is_engine(event: Event) -> bool {
    matches!(event, Event::Engine(_))
}

fn is_step(event: Event) -> bool {
    matches!(event, Event::Step { .. })
}

#[test]
fn training_stops_inside_its_first_step_and_inside_a_later_one() {
    let corpus = corpus();
    let vocabulary = whole_vocabulary(&corpus);
    let engines = Vec::from_iter([cpu()].into_iter().chain(gpu(Default::default())));
    for method in [Method::Gibbs, Method::Variational, Method::Online] {
        let params = LdaParams {
            method,
            ..params(4, 5)
        };
        for engine in &engines {
            for trigger in [is_engine, is_step] {
                assert_stops_after(trigger, |observer| {
                    params.fit(&corpus, &vocabulary, engine, observer).map(drop)
                });
            }
        }
    }
}

#[test]
fn word_vectors_stop_inside_a_round() {
    let corpus = corpus();
    let vocabulary = whole_vocabulary(&corpus);
    assert_stops_after(is_engine, |observer| {
        Word2VecParams::default()
            .fit(&corpus, &vocabulary, &cpu(), observer)
            .map(drop)
    });
}

#[test]
fn all_members_stop_though_only_the_first_has_an_observer() {
    let corpus = corpus();
    let vocabulary = whole_vocabulary(&corpus);
    assert_stops_after(is_step, |observer| {
        in_threads(2, |communicator| {
            let observer = [observer, &Silent][communicator.rank()];
            let run = Run {
                communicator,
                ..Run::new(&cpu(), observer)
            };
            params(4, 5).fit_in(&corpus, &vocabulary, &run).map(drop)
        })
    });
}

#[test]
fn a_comparison_stops_inside_a_band() {
    let value = |(row, column): (usize, usize)| ((row * 7 + column * 3) % 11 + 1) as f32;
    let dense = Rows::from(Array2::from_shape_fn((200, 8), value));
    let mut sparse = SparseRows::new(8);
    (0..200).for_each(|row| sparse.push([(row % 8, 1.0)]));
    for rows in [dense, sparse.into()] {
        let comparison = Comparison::new(&rows, &rows, Metric::Cosine).unwrap();
        assert_stops_after(is_engine, |observer| {
            comparison.nearest(3, &cpu(), observer, |_, _| Ok(()))
        });
    }
}

#[test]
fn a_request_for_a_checkpoint_is_taken_only_once_there_are_steps_to_save() {
    let desk = Desk::new();
    let corpus = corpus();
    let checkpoints = Checkpoints::new(desk.path("c"), Duration::MAX, OnExisting::Refuse).unwrap();
    let observer = |event: Event| {
        if is_engine(event) || is_step(event) {
            assert_eq!(checkpoints.ask_to_stop(), is_step(event));
        }
        ControlFlow::Continue(())
    };
    let run = Run {
        checkpoints: Some(&checkpoints),
        ..Run::new(&cpu(), &observer)
    };
    let outcome = params(4, 5).fit_in(&corpus, &whole_vocabulary(&corpus), &run);
    assert!(matches!(outcome, Err(Error::Stopped { after, .. }) if after == "sweep 1"));
}

/// Runs a task toward a file that exists, and cancels it at each of its events in turn. Returns the
/// first that comes too late to keep the old file.
fn first_late_event(desk: &Desk, name: &str, task: impl Fn(&Context) -> Result<()>) -> String {
    let files = file_names(desk);
    let old = desk.read(name);
    let mut refused = 0;
    loop {
        let count = AtomicUsize::new(0);
        let refusal = std::sync::OnceLock::new();
        let observer = |event: Event| {
            if matches!(event, Event::Working(_)) || count.fetch_add(1, SeqCst) != refused {
                return ControlFlow::Continue(());
            }
            refusal.get_or_init(|| format!("{event:?}"));
            ControlFlow::Break(())
        };
        let mut context = Context {
            observer: &observer,
            ..Default::default()
        };
        context.options.output = Some(FilePath::new(desk.path(name)));
        let outcome = task(&context);
        assert_eq!(file_names(desk), files);
        if desk.read(name) != old {
            return refusal.into_inner().unwrap();
        }
        assert!(matches!(outcome, Err(Error::Cancelled)), "{outcome:?}");
        refused += 1;
    }
}

#[test]
fn a_task_that_is_cancelled_before_it_has_written_leaves_the_old_file_and_no_other() {
    let desk = Desk::new();
    desk.write("old.txt", "ant bee\nbee cow\n".repeat(5));
    let documents = Documents::from(desk.write("new.txt", "dog elk\nelk fox\n".repeat(5)));
    desk.run("train lda old.txt --topics 2 --iterations 3 --keep-all -o m.slm");
    desk.run("index m.slm old.txt -o i.sli");

    let mut train = Train::new(params(2, 3));
    train.recipe.filtering.keep_all = true;
    let late = first_late_event(&desk, "m.slm", |context| {
        train.run(&documents, None, context).map(drop)
    });
    assert_mentions(&late, &["wrote"]);
    let late = first_late_event(&desk, "i.sli", |context| {
        let model = desk.path("m.slm").into();
        Index::default().run(&model, &documents, context).map(drop)
    });
    assert_eq!(late, "Idle");
}

#[test]
fn work_that_reports_nothing_is_cancelled_through_the_event_of_the_waiting_thread() {
    let corpus = corpus();
    let observer = |event: Event| {
        assert!(matches!(event, Event::Working("working")), "{event:?}");
        ControlFlow::Break(())
    };
    let outcome = run_observed::<()>(None, Some(1), &observer, || {
        loop {
            corpus.subset(&[0, 1])?;
        }
    });
    assert!(matches!(outcome, Err(Error::Cancelled)));
    let next_run = run_observed(None, Some(1), &Silent, || corpus.subset(&[0, 1]));
    assert_eq!(next_run.unwrap().document_count(), 2);
}

#[test]
#[should_panic(expected = "a real fault")]
fn a_panic_is_not_taken_for_a_cancellation() {
    let _ = run_observed::<()>(None, Some(1), &Silent, || {
        cancel_run();
        panic!("a real fault")
    });
}

#[cfg(unix)]
#[test]
fn a_write_that_waits_says_how_far_it_has_come() {
    let desk = Desk::new();
    let pipe = desk.path("pipe");
    let made = std::process::Command::new("mkfifo").arg(&pipe).status();
    assert!(made.unwrap().success());
    let corpus = Corpus::from_tokens([["ant", "bee"].repeat(100_000)]).unwrap();
    let (sender, heard) = std::sync::mpsc::channel();
    let observer = |event: Event| {
        let _ = sender.send(format!("{event:?}"));
        ControlFlow::Continue(())
    };
    let pipe = &pipe;
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut reader = std::fs::File::open(pipe).unwrap();
            // The pipe fills up, and is emptied only once that has been reported.
            let _ = heard
                .iter()
                .find(|event| event.contains("writing") && event.contains('%'));
            std::io::copy(&mut reader, &mut std::io::sink()).unwrap();
        });
        run_observed(None, Some(1), &observer, || corpus.save(pipe)).unwrap();
    });
}
