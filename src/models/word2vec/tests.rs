use super::merge::{Merger, PIECES_IN_PART, PIECES_IN_ROUND};
use super::reference::ReferenceTrainer;
use super::schedule::FIRST;
use super::subsample::{Fate, Subsampler};
use super::*;
use crate::compute::Communicator;
use crate::compute::member_threads::in_threads;
use crate::compute::random::Stream;
use crate::models::vectors::{Method, Ngrams};
use crate::{Corpus, Tokenizer};

fn epoch(tokens: Vec<u32>, runs: usize) -> Epoch {
    Epoch {
        tokens: tokens.into(),
        stream: Stream::new(1, 0),
        runs,
        negatives: 5,
        rates: (0.1, 0.0),
    }
}

#[test]
fn gradients_match_finite_differences() {
    let words = ["ant", "bee", "cow", "dog", "elk", "fox"]
        .into_iter()
        .collect();
    // N-grams this long belong to one word each, so every row is behind one mean.
    let ngrams = Ngrams {
        shortest: 4,
        longest: 5,
        buckets: 100_000,
    };
    for (method, ngrams) in [Method::Cbow, Method::Skipgram]
        .into_iter()
        .flat_map(|m| [(m, None), (m, Some(ngrams))])
    {
        let params = Word2VecParams {
            method: Some(method),
            window: Some(2),
            negatives: Some(4),
            ..Default::default()
        };
        let rows = Rows::new(&words, ngrams, &[]).unwrap();
        let setup = Setup {
            settings: &params.settings(1, None),
            dimensions: 3,
            rows: &rows,
            noise: Noise::new(&[1; 6]),
            windows: 1.0,
            batch_size: None,
            resumed_runs: None,
            remainders: &[],
            write_first_row: &|row, values| {
                (0..3).for_each(|d| values[d] = ((7 * row + 3 * d) as f32).sin())
            },
        };
        let mut trainer = ReferenceTrainer::new(&setup);
        let epoch = epoch(vec![FIRST, 1, 2, 1, 3, 4], 1);
        for centre in 0..6 {
            let mut updates = Vec::new();
            trainer.window(&epoch, centre, &mut updates);
            for (row, dimension) in (0..rows.len()).flat_map(|row| (0..3).map(move |d| (row, d))) {
                let mut loss_after = |change: f64| {
                    trainer.table[row][dimension] += change;
                    trainer.window(&epoch, centre, &mut Vec::new())
                };
                let slope = (loss_after(1e-6) - loss_after(-2e-6)) / 2e-6;
                loss_after(1e-6);
                // An input row gets the whole gradient of the means that it is in.
                let contexts = if method == Method::Cbow {
                    epoch.window(centre, 2).len() - 1
                } else {
                    1
                };
                let averaged = if row < rows.output(0) {
                    contexts * rows.inputs(0).len()
                } else {
                    1
                };
                let ascent: f64 = updates
                    .iter()
                    .filter(|u| u.0 == row)
                    .map(|u| u.1[dimension])
                    .sum();
                assert!(
                    (ascent + averaged as f64 * slope).abs() < 1e-6,
                    "{method:?}, row {row}"
                );
            }
        }
    }
}

#[test]
fn negatives_follow_counts_to_the_power_three_quarters() {
    let counts = [100_000, 10_000, 10_000, 500, 81, 16, 1];
    let noise = Noise::new(&counts);
    let epoch = epoch(Vec::new(), 1);
    let mut drawn = [0.0; 7];
    (0..200_000)
        .flat_map(|centre| epoch.negatives(centre, &noise).take(5))
        .for_each(|word| drawn[word] += 1.0);
    let weights = counts.map(|count| (count as f64).powf(0.75));
    let expected = weights.map(|weight| 1e6 * weight / weights.iter().sum::<f64>());
    let mut chances = noise.chances().into_iter().zip(expected);
    assert!(chances.all(|(chance, expected)| (1e6 * chance - expected).abs() < 1e-2));
    let chi_square: f64 = drawn
        .iter()
        .zip(expected)
        .map(|(n, e)| (n - e).powi(2) / e)
        .sum();
    assert!(chi_square < 22.5, "{chi_square} with 6 degrees of freedom");
}

#[test]
fn every_token_is_a_centre_once_and_no_window_leaves_its_document() {
    let texts = (0..700).map(|document| format!("w{document} ").repeat(document % 9));
    let corpus = Corpus::from_texts(texts, Tokenizer::Pretokenized);
    let fates = Vec::from_iter((0..corpus.words().len() as u32).map(|word| Fate {
        word,
        chance: 1 << 31,
    }));
    let documents = 0..corpus.document_count();
    let subsampler = Subsampler::new(&corpus, documents, &fates, Stream::new(1, 1));
    let epoch = epoch(subsampler.unwrap().finish().to_vec(), 7);
    let each_run = (0..7).flat_map(|run| (0..epoch.steps()).map(move |step| (step, run)));
    let centres: Vec<usize> = each_run
        .flat_map(|(step, run)| epoch.centres(step, run))
        .collect();
    assert!(
        centres
            .iter()
            .copied()
            .eq(0..corpus.spans().map(|s| s.len()).filter(|&len| len > 1).sum())
    );
    let mut reaches = [0; 4];
    for centre in centres {
        let mut window = epoch.window(centre, 3);
        reaches[(centre - window.start).max(window.end - 1 - centre)] += 1;
        assert!(window.all(|position| epoch.word(position) == epoch.word(centre)));
    }
    assert!(
        reaches[0] == 0 && reaches[1..].iter().all(|&times| times > 500),
        "{reaches:?}"
    );
}

#[test]
#[cfg(target_os = "linux")]
fn every_engine_trains_the_right_windows_of_100_billion_tokens() {
    use crate::compute::gpu::GpuOptions;

    const RUNS: usize = 3;
    const WORDS: usize = 1 + RUNS;
    const DIMENSIONS: usize = 20;
    let words = ["unused", "ant", "bee", "cow"].into_iter().collect();
    let first_value = |row: usize, at: usize| ((7 * row + 3 * at) as f32).sin() / 4.0;
    let setup = &Setup {
        settings: &Word2VecParams::default().settings(1, None),
        dimensions: DIMENSIONS,
        rows: &Rows::new(&words, None, &[]).unwrap(),
        noise: Noise::new(&[1; WORDS]),
        windows: 1e11,
        batch_size: Some(RUNS * RUN),
        resumed_runs: None,
        remainders: &[],
        write_first_row: &|row, values| {
            (0..DIMENSIONS).for_each(|at| values[at] = first_value(row, at))
        },
    };
    let mut epoch = Epoch {
        tokens: Spill::unreserved(100_000_000_000),
        ..epoch(Vec::new(), RUNS)
    };
    // Each lane has a word of its own around this step, and word 0 is everywhere else.
    let step = epoch.steps() / 2;
    for run in 0..RUNS {
        let around = epoch.centres(step - 2, run).start..epoch.centres(step + 2, run).end;
        epoch.tokens[around].fill(1 + run as u32);
    }
    let trained = |trainer: Result<Box<dyn Trainer + '_>>| {
        let mut trainer = trainer.unwrap();
        trainer.train(&epoch, step..step + 1).unwrap();
        trainer.finish().unwrap()
    };
    let truth = trained(setup.on_reference());
    let has_moved = |word: usize| truth[word * DIMENSIONS] != first_value(word, 0);
    assert!((0..WORDS).all(|word| has_moved(word) == (word > 0)));
    let gpu = crate::skip::without_gpu(Gpu::open(0, GpuOptions::default()));
    let on_gpu = gpu.map(|gpu| setup.on_gpu(&Arc::new(gpu)));
    for trainer in on_gpu.into_iter().chain([setup.on_cpu(SimdLevel::best())]) {
        let mut pairs = trained(trainer).into_iter().zip(&truth);
        assert!(pairs.all(|(found, expected)| (found - expected).abs() <= STEP_TOLERANCE));
    }
}

#[test]
fn a_sample_drawn_in_parts_is_the_one_drawn_at_once() {
    let text = |document: usize| format!("a b{} c ", document % 7).repeat(document % 5);
    let corpus = Corpus::from_texts((0..1000).map(text), Tokenizer::Pretokenized);
    let fates = Vec::from_iter((0..corpus.words().len() as u32).map(|word| Fate {
        word,
        chance: 1 << 30,
    }));
    let subsampler = || Subsampler::new(&corpus, 3..990, &fates, Stream::new(1, 1)).unwrap();
    let mut in_parts = subsampler();
    for done in [1, 1, 2, 5] {
        in_parts.advance_to(done, 7);
    }
    let whole = subsampler().finish();
    assert!(whole.len() > 2000 && *in_parts.finish() == *whole);
}

#[test]
fn only_a_long_run_has_a_trial_and_resuming_does_not_change_it() {
    let words = ["ant", "bee", "cow"].into_iter().collect();
    let rows = Rows::new(&words, None, &[]).unwrap();
    let settings = Word2VecParams::default().settings(1, None);
    let trial = |windows, resumed_runs| {
        generated::trial(&Setup {
            settings: &settings,
            dimensions: 100,
            rows: &rows,
            noise: Noise::new(&[1; 3]),
            windows,
            batch_size: None,
            resumed_runs,
            remainders: &[],
            write_first_row: &|_, _| {},
        })
    };
    assert!(trial(1e7, None).is_none());
    let fresh = trial(1e9, None).unwrap();
    assert_eq!(fresh.name, trial(1e9, Some(32)).unwrap().name);
    let rate = (fresh.rate)(&crate::Engine::Cpu(SimdLevel::best()), 1.0 / 16.0).unwrap();
    assert!(rate.is_finite() && rate > 1e3, "{rate}");
}

/// Each member only ever adds 1 to a column of its own, so all changes are perpendicular and exact.
#[test]
fn members_hear_of_changes_one_merge_late_and_end_a_round_with_all_of_them() {
    const MEMBERS: usize = 3;
    let words = ["ant", "bee"].into_iter().collect();
    let rows = Rows::new(&words, None, &[]).unwrap();
    let settings = Word2VecParams::default().settings(1, None);
    let setup = Setup {
        settings: &settings,
        dimensions: MEMBERS,
        rows: &rows,
        noise: Noise::new(&[1; 2]),
        windows: 1.0,
        batch_size: None,
        resumed_runs: None,
        remainders: &[],
        write_first_row: &|_, values| values.fill(0.0),
    };
    let assert_rows_are = |trainer: &dyn Trainer, expected: [usize; MEMBERS]| {
        let table = setup.snapshot(trainer).unwrap().0;
        for (value, expected) in table.iter().zip(expected.iter().cycle()) {
            assert!(
                (value - *expected as f32).abs() < 1e-3,
                "{value} {expected}"
            );
        }
    };
    let member = |communicator: Arc<dyn Communicator>| {
        let rank = communicator.rank();
        let mut trainer = ReferenceTrainer::new(&setup);
        // With so many windows, every row is due at every merge.
        let mut merger = Merger::new(&trainer, &setup, 1e6, &*communicator)?;
        merger.train_round(&mut trainer, |trainer, pieces| {
            let merges = pieces.start / PIECES_IN_PART;
            let mut expected = [merges.saturating_sub(1) * PIECES_IN_PART; MEMBERS];
            expected[rank] = pieces.start;
            assert_rows_are(trainer, expected);
            trainer.update_rows(&setup.all_rows(), &mut |_, values| {
                values[rank] += pieces.len() as f32;
            })
        })?;
        assert_rows_are(&trainer, [PIECES_IN_ROUND; MEMBERS]);
        Ok(())
    };
    in_threads(MEMBERS, member).unwrap();
}
