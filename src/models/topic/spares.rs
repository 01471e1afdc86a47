//! Starting with spare topics, and merging them away.
//!
//! A run with exactly as many topics as the text has often ends with two themes in one topic and
//! another theme cut in two, and no later step can undo that. With spares every theme gets a topic,
//! and the pieces of one theme are easy to tell: they have the same words, or the same documents.

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use crate::compute::communicator::Communicator;
use crate::progress::stop_if_cancelled;

/// With more topics than this, one lost theme matters little beside the cost of comparing them all.
const MAX_TOPICS_WITH_SPARES: usize = 200;
/// Documents that are compared, spread over the corpus.
const MAX_DOCUMENTS: usize = 10_000;
/// Smaller expected counts hardly change an overlap, and most counts are smaller.
const MIN_COUNT: f64 = 0.1;

/// A topic and the root of its count.
type Root = (usize, f64);

fn roots(counts: &[f64]) -> impl Iterator<Item = Root> {
    let large = counts
        .iter()
        .enumerate()
        .filter(|(_, count)| **count >= MIN_COUNT);
    large.map(|(topic, count)| (topic, count.sqrt()))
}

/// A topic that a document has.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    /// Its place in the sample.
    document: u32,
    topic: u32,
    root: f64,
}

/// Documents from all over the corpus, in its order.
pub(crate) struct Sample(Vec<Entry>);

impl Sample {
    /// `places` has the place of each of this process's documents among `all`. `write` puts a
    /// document's counts over zeros.
    pub fn gather(
        (places, all): (impl Iterator<Item = usize>, usize),
        topics: usize,
        write: impl Fn(usize, &mut [f64]) + Sync,
        communicator: &dyn Communicator,
    ) -> Self {
        let stride = all.div_ceil(MAX_DOCUMENTS).max(1);
        let chosen = Vec::from_iter(places.enumerate().filter(|(_, place)| place % stride == 0));
        let entries = |(document, place): (usize, usize)| {
            let mut counts = vec![0.0; topics];
            write(document, &mut counts);
            Vec::from_iter(roots(&counts).map(|(topic, root)| Entry {
                document: (place / stride) as u32,
                topic: topic as u32,
                root,
            }))
        };
        let own: Vec<_> = chosen.into_par_iter().flat_map_iter(entries).collect();
        let of_members = communicator.gather(&own);
        drop(own);
        let mut all = of_members.concat();
        all.par_sort_unstable_by_key(|entry| (entry.document, entry.topic));
        Self(all)
    }
}

/// The number of topics to start with.
pub(crate) fn with_spares(topics: usize) -> usize {
    match topics {
        2..=MAX_TOPICS_WITH_SPARES => topics + topics / 4 + 1,
        _ => topics,
    }
}

/// Merges the topics that cost least to merge, until `kept` are left, and returns each one's new
/// number. The words come as their number, and a way to write one's counts over zeros. The first `seeded`
/// topics keep their numbers.
pub(crate) fn merge_spares(
    (topics, kept, seeded): (usize, usize, usize),
    (words, write_word): (usize, impl Fn(usize, &mut [f64]) + Sync),
    Sample(documents): &Sample,
) -> Vec<usize> {
    let word_roots = (0..words).map(|word| {
        let mut counts = vec![0.0; topics];
        write_word(word, &mut counts);
        Vec::from_iter(roots(&counts))
    });
    let document_roots = documents.chunk_by(|a, b| a.document == b.document);
    let document_roots = document_roots.map(|entries| {
        Vec::from_iter(
            entries
                .iter()
                .map(|entry| (entry.topic as usize, entry.root)),
        )
    });
    let ((of_words, mut sizes), (of_documents, _)) = rayon::join(
        || overlaps(topics, word_roots),
        || overlaps(topics, document_roots),
    );
    let pairs = of_words.iter().zip(of_documents);
    let mut unlike: Vec<f64> = pairs.map(|(a, b)| 1.0 - a.max(b)).collect();

    let mut left = Vec::from_iter(0..topics);
    let mut merged_into = Vec::from_iter(0..topics);
    while left.len() > kept {
        // As in Ward's method, so that a tiny topic goes before two large ones are joined.
        let cost =
            |(a, b): (usize, usize)| unlike[a * topics + b] / (1.0 / sizes[a] + 1.0 / sizes[b]);
        let pairs = left[seeded..].iter().flat_map(|&b| {
            left.iter()
                .take_while(move |&&a| a < b)
                .map(move |&a| (a, b))
        });
        let Some((_, (a, b))) = pairs
            .map(|pair| (cost(pair), pair))
            .min_by(|x, y| x.0.total_cmp(&y.0))
        else {
            break;
        };
        let part = sizes[b] / (sizes[a] + sizes[b]);
        for &other in &left {
            let mean =
                (1.0 - part) * unlike[a * topics + other] + part * unlike[b * topics + other];
            (unlike[a * topics + other], unlike[other * topics + a]) = (mean, mean);
        }
        sizes[a] += sizes[b];
        left.retain(|&topic| topic != b);
        merged_into
            .iter_mut()
            .filter(|into| **into == b)
            .for_each(|into| *into = a);
    }
    let number = |into: &usize| left.partition_point(|topic| topic < into);
    merged_into.iter().map(number).collect()
}

/// The Bhattacharyya coefficient of every two columns, and each column's sum. A row has its topics in
/// rising order.
pub(crate) fn overlaps(
    topics: usize,
    rows: impl Iterator<Item = Vec<Root>>,
) -> (Vec<f64>, Vec<f64>) {
    let mut products = vec![0.0; topics * topics];
    for roots in rows {
        stop_if_cancelled();
        for (place, &(a, root)) in roots.iter().enumerate() {
            for &(b, other) in &roots[place..] {
                products[a * topics + b] += root * other;
            }
        }
    }
    let sizes = Vec::from_iter((0..topics).map(|k| products[k * topics + k] + MIN_COUNT));
    let overlap = |cell: usize| {
        let a = cell / topics;
        let b = cell % topics;
        products[a.min(b) * topics + a.max(b)] / (sizes[a] * sizes[b]).sqrt()
    };
    ((0..topics * topics).map(overlap).collect(), sizes)
}

#[cfg(test)]
mod tests {
    use super::{Sample, merge_spares};
    use crate::compute::communicator::Alone;

    #[test]
    fn pieces_of_a_theme_are_merged_and_an_empty_topic_joins_no_two_themes() {
        // Topics 0 and 3 have the same words, 1 and 4 the same documents, and 2 is empty.
        let words = [
            [50, 0, 0, 40, 0, 0],
            [0, 60, 0, 0, 0, 0],
            [0, 0, 0, 0, 60, 0],
            [0, 0, 0, 0, 0, 9],
        ];
        let documents = [
            [50, 0, 0, 0, 0, 0],
            [0, 0, 0, 40, 0, 0],
            [0, 60, 0, 0, 60, 0],
            [0, 0, 0, 0, 0, 9],
        ];
        let table = |rows: [[u8; 6]; 4]| {
            (4, move |row: usize, counts: &mut [f64]| {
                counts.copy_from_slice(&rows[row].map(f64::from))
            })
        };
        let numbers = merge_spares(
            (6, 3, 0),
            table(words),
            &Sample::gather((0..4, 4), 6, table(documents).1, &Alone),
        );
        assert_eq!([0, 3, 1, 4, 5].map(|topic| numbers[topic]), [0, 0, 1, 1, 2]);
    }
}
