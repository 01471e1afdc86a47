//! The Jensen-Shannon distances between a model's topics.
//!
//! With g(x) = x log2 x, the divergence in bits is 1 + (sum g(p) + sum g(q) - sum g(p + q)) / 2.
//! A topic gives one small probability, its floor, to all the words that it does not hold. So the
//! last sum needs a logarithm only for the words that either topic holds, and the more topics a model
//! has, the fewer each one holds.

use std::f64::consts::LN_2;

use fearless_simd::{f32x16, prelude::*};
use ndarray::Array2;
use rayon::prelude::*;

use crate::compute::SimdLevel;
use crate::compute::dispatch;
use crate::compute::simd::{LANES, Vector, sums};
use crate::compute::vector_math::rough_log2;
use crate::models::topic::TopicModel;
use crate::similarity::cut;
use crate::{Event, Observer, Result};

/// The counts that are not zero. Past that many, the rarest words count as one.
const MAX_COMPARED_CELLS: usize = 1 << 24;
/// Smaller probabilities would make subnormal products.
const MIN_PROBABILITY: f64 = 1e-30;

struct Topic {
    floor: f32,
    /// The columns where its probability is not the floor, with those probabilities.
    held: Vec<(u32, f32)>,
}

/// One topic's part of sum g(p + q) with another: the words that it holds, of which those that both
/// hold count half.
#[derive(Clone, Copy)]
struct Part {
    sum: f32,
    words: f32,
}

/// Topics x topics, in nats as [`Metric::JensenShannon`](crate::similarity::Metric::JensenShannon) has them.
pub(crate) fn topic_distances(model: &TopicModel, observer: &dyn Observer) -> Result<Array2<f32>> {
    let count = model.topic_count();
    let ends = &model.counts().offsets[1..];
    let columns = ends.partition_point(|&end| end <= MAX_COMPARED_CELLS as u64);
    let topics = topics(model, columns);
    let level = SimdLevel::best().level;
    let mut parts = Vec::<Vec<[Part; LANES]>>::new();
    for others in cut(0..count, 2 * LANES * rayon::current_num_threads()) {
        let done = others.end;
        let panels = topics[others].par_chunks(LANES);
        parts.par_extend(
            panels.map(|panel| dispatch!(level, simd => meet(simd, &topics, panel, columns))),
        );
        observer.report(Event::Compared { done, total: count })?;
    }

    let g = |x: f64| if x > 0.0 { x * libm::log2(x) } else { 0.0 };
    let own_sum = |topic: &Topic| {
        let held: f64 = topic.held.iter().map(|&(_, p)| g(p.into())).sum();
        held + (columns - topic.held.len()) as f64 * g(topic.floor.into())
    };
    let own_sums: Vec<f64> = topics.par_iter().map(own_sum).collect();
    let distance = |cell: usize| {
        let a = cell / count;
        let b = cell % count;
        let both = [
            parts[b / LANES][a][b % LANES],
            parts[a / LANES][b][a % LANES],
        ];
        let unheld = columns as f64 - f64::from(both[0].words + both[1].words);
        let floors = f64::from(topics[a].floor) + f64::from(topics[b].floor);
        let mixed = f64::from(both[0].sum) + f64::from(both[1].sum) + unheld * g(floors);
        let bits = 1.0 + (own_sums[a] + own_sums[b] - mixed) / 2.0;
        match a == b {
            true => 0.0,
            false => (LN_2 * bits.clamp(0.0, 1.0)).sqrt() as f32,
        }
    };
    let cells = (0..count * count).into_par_iter().map(distance).collect();
    Ok(Array2::from_shape_vec((count, count), cells).expect("there is a cell for each pair"))
}

/// The last column stands for its own word and all rarer ones.
fn topics(model: &TopicModel, columns: usize) -> Vec<Topic> {
    let words = model.vocabulary().len();
    let last = columns - 1;
    let floors =
        Vec::from_iter((0..model.topic_count()).map(|topic| model.probability(topic, 0.0)));
    let mut rest = Vec::from_iter(floors.iter().map(|floor| floor * (words - last) as f64));
    let mut topics = Vec::from_iter(floors.iter().map(|&floor| Topic {
        floor: floor as f32,
        held: Vec::new(),
    }));
    let mut hold = |topic: usize, column: usize, p: f64| {
        if p >= MIN_PROBABILITY && p as f32 != topics[topic].floor {
            topics[topic].held.push((column as u32, p as f32));
        }
    };
    for word in 0..words {
        for (topic, count) in model.counts().row(word) {
            let p = model.probability(topic, count);
            match word < last {
                true => hold(topic, word, p),
                false => rest[topic] += p - floors[topic],
            }
        }
    }
    for (topic, p) in rest.into_iter().enumerate() {
        hold(topic, last, p);
    }
    topics
}

/// Each topic's parts with a panel of up to 16 others.
#[inline(always)]
fn meet<S: Simd>(simd: S, topics: &[Topic], panel: &[Topic], columns: usize) -> Vec<[Part; LANES]> {
    let floors: Vector = std::array::from_fn(|lane| panel.get(lane).map_or(0.0, |own| own.floor));
    let mut table = vec![floors; columns];
    for (lane, topic) in panel.iter().enumerate() {
        for &(column, q) in &topic.held {
            table[column as usize][lane] = q;
        }
    }
    let floors = f32x16::load_array(simd, floors);
    let mut parts = Vec::with_capacity(topics.len());
    for topic in topics {
        let [sum, words] = sums(
            simd,
            topic.held.len(),
            #[inline(always)]
            |at, [sum, words]| {
                let (column, p) = topic.held[at];
                let q = f32x16::load_array_ref(simd, &table[column as usize]);
                let is_unshared = q.simd_eq(floors);
                let weight = is_unshared.select(f32x16::splat(simd, 1.0), f32x16::splat(simd, 0.5));
                *sum += weight * (q + p) * rough_log2(q + p);
                *words += weight;
            },
        );
        parts.push(std::array::from_fn(|lane| Part {
            sum: sum[lane],
            words: words[lane],
        }));
    }
    parts
}
