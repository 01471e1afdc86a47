//! How alike the topics of several runs are.

use foldhash::HashMap;
use pathfinding::kuhn_munkres::kuhn_munkres;
use pathfinding::matrix::Matrix;

use super::coherence::mean;

/// The part of their top words that two runs share, when their topics are matched one to one in the
/// best way; averaged over every two runs. Each run is a list of word ids for each topic.
pub(super) fn stability(runs: &[Vec<Vec<u32>>]) -> Option<f64> {
    let pairs = (0..runs.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    (runs.len() > 1).then(|| mean(pairs.map(|(a, b)| agreement(&runs[a], &runs[b]))))
}

fn agreement(ours: &[Vec<u32>], theirs: &[Vec<u32>]) -> f64 {
    let mut topics_of = HashMap::<u32, Vec<usize>>::default();
    for (topic, words) in theirs.iter().enumerate() {
        words
            .iter()
            .for_each(|&word| topics_of.entry(word).or_default().push(topic));
    }
    let mut shared = Matrix::new(ours.len(), theirs.len(), 0i32);
    for (topic, words) in ours.iter().enumerate() {
        let others = words
            .iter()
            .filter_map(|word| topics_of.get(word))
            .flatten();
        others.for_each(|&other| shared[(topic, other)] += 1);
    }
    f64::from(kuhn_munkres(&shared).0) / ours.iter().map(Vec::len).sum::<usize>() as f64
}

#[cfg(test)]
mod tests {
    use super::stability;

    #[test]
    fn topics_are_matched_in_the_best_way_and_not_greedily() {
        let run = vec![vec![1, 2, 3, 4, 5], vec![1, 2, 6, 7, 8]];
        let renumbered = vec![run[1].clone(), run[0].clone()];
        assert_eq!(stability(&[run.clone(), renumbered]), Some(1.0));
        // The closest two share 3 words and leave 0, while the crosswise matches share 2 and 2.
        let other = vec![vec![1, 2, 3, 10, 11], vec![4, 5, 12, 13, 14]];
        assert_eq!(stability(&[run.clone(), other]), Some(0.4));
        assert_eq!(stability(&[run]), None);
    }
}
