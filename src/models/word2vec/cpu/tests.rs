//! Wrong schedules fail the check in `ownership`. They run on one thread, so nothing truly races.

use super::*;
use crate::compute::random::Stream;
use crate::models::word2vec::schedule::FIRST;
use crate::models::word2vec::{Noise, Rows, Word2VecParams};

/// Trains on a small text, by the usual schedule after `change`.
fn train_with(change: impl FnOnce(&mut Vec<Vec<Task<Work>>>) + Send) {
    let train = || {
        let words = ["ant", "bee", "cow", "dog"].into_iter().collect();
        let setup = Setup {
            settings: &Word2VecParams::default().settings(1, None),
            dimensions: 64,
            rows: &Rows::new(&words, None, &[]).unwrap(),
            noise: Noise::new(&[1; 4]),
            windows: 1.0,
            batch_size: Some(64),
            resumed_runs: None,
            remainders: &[],
            write_first_row: &|_, values| values.fill(0.01),
        };
        let mut trainer = CpuTrainer::new(&setup, SimdLevel::best());
        let mut tokens = Vec::from_iter((0..1000).map(|at| at % 4));
        tokens[0] |= FIRST;
        let epoch = Epoch {
            tokens: tokens.into(),
            stream: Stream::new(1, 0),
            runs: trainer.runs(),
            negatives: setup.settings.negatives,
            rates: (0.1, 0.0),
        };
        let mut schedule = trainer.schedule();
        change(&mut schedule);
        trainer.follow(&schedule, &epoch, 0..epoch.steps());
        assert!(trainer.buffers.take_loss() > 0.0);
    };
    crate::store::thread_pool(1).unwrap().install(train);
}

#[test]
fn the_usual_schedule_passes() {
    train_with(|_| ());
}

#[test]
#[should_panic(expected = "both read and written in one phase")]
fn adding_while_gradients_are_found_is_caught() {
    train_with(|schedule| {
        let adding = schedule[2].remove(0);
        schedule[1].push(adding);
    });
}

#[test]
#[should_panic(expected = "two items write row")]
fn two_items_for_the_same_rows_are_caught() {
    train_with(|schedule| {
        let again = Task { ..schedule[2][0] };
        schedule[2].push(again);
    });
}
