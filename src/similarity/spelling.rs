//! Words that are spelt alike, without comparing every pair.
//!
//! Two words within a few edits become equal when at most that many characters are deleted from
//! each. So words are indexed by what their deletions leave, and only those that meet are compared.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use rayon::prelude::*;

use super::SparseRows;

/// A longer word is like itself alone, since its deletions grow with the square of its length.
const MAX_CHARACTERS: usize = 40;

fn allowed_edits(characters: usize) -> usize {
    (characters / 4).min(2)
}

/// The weights of Charlet and Damnati (2017), held to at most 1.
fn similarity(a: &str, b: &str) -> Option<f32> {
    let edits = strsim::levenshtein(a, b);
    let longer = a.chars().count().max(b.chars().count());
    let same = 1.0 - edits as f32 / longer.max(1) as f32;
    (edits <= allowed_edits(longer)).then(|| (1.8 * same.powi(5)).min(1.0))
}

/// Hashes of the word, and of all that its allowed deletions leave.
fn remainders(word: &str) -> Vec<u64> {
    let whole: Vec<char> = word.chars().collect();
    if whole.len() > MAX_CHARACTERS {
        return Vec::new();
    }
    let edits = allowed_edits(whole.len());
    let mut all = vec![whole];
    let mut latest = 0..1;
    for _ in 0..edits {
        for longer in latest.clone() {
            for at in 0..all[longer].len() {
                all.push([&all[longer][..at], &all[longer][at + 1..]].concat());
            }
        }
        latest = latest.end..all.len();
    }
    let mut hashes: Vec<u64> = all
        .iter()
        .map(|rest| FixedState::default().hash_one(rest))
        .collect();
    hashes.sort_unstable();
    hashes.dedup();
    hashes
}

/// Each word's `most` nearest among the first `candidates`. Ties go to the earlier word.
pub(super) fn similar_words(words: &[&str], candidates: usize, most: usize) -> SparseRows {
    let entries = words.par_iter().take(candidates).enumerate();
    let entries = entries.flat_map_iter(|(id, word)| {
        remainders(word)
            .into_iter()
            .map(move |hash| (hash, id as u32))
    });
    let mut index: Vec<(u64, u32)> = entries.collect();
    index.par_sort_unstable();
    SparseRows::build(
        0..words.len(),
        words.len(),
        || (),
        |(), word| {
            let sharing = |hash: u64| {
                let from = &index[index.partition_point(|entry| entry.0 < hash)..];
                from.iter()
                    .take_while(move |entry| entry.0 == hash)
                    .map(|entry| entry.1)
            };
            let mut met: Vec<u32> = remainders(words[word])
                .into_iter()
                .flat_map(sharing)
                .collect();
            met.sort_unstable();
            met.dedup();
            let others = met.into_iter().filter(|&other| other as usize != word);
            let scored = others
                .filter_map(|other| Some((other, similarity(words[word], words[other as usize])?)));
            let mut similar = Vec::from_iter(scored);
            similar.sort_by(|a, b| b.1.total_cmp(&a.1));
            similar.truncate(most);
            similar
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::random::{Stream, below};

    #[test]
    fn the_index_finds_what_comparing_every_pair_finds() {
        let stream = Stream::new(1, 0);
        let spell = |word: u32| {
            let letters = 1..=below(stream.at(word * 16), 11);
            String::from_iter(
                letters.map(|at| ['a', 'é', 'c'][below(stream.at(word * 16 + at), 3) as usize]),
            )
        };
        let words: Vec<String> = (0..400).map(spell).collect();
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let mut expected = SparseRows::new(words.len());
        for (word, spelling) in words.iter().enumerate() {
            let others = (0..300).filter(|&other| other != word);
            expected.push(
                others
                    .filter_map(|other| Some((other as u32, similarity(spelling, words[other])?))),
            );
        }
        assert!(expected.weights().len() > 1000);
        assert_eq!(similar_words(&words, 300, usize::MAX), expected);
    }
}
