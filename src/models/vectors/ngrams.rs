//! Character n-grams, cut and hashed exactly as fastText does it.

use serde::{Deserialize, Serialize};

/// How fastText cuts a word into character n-grams, and hashes them to rows of vectors.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ngrams {
    /// The fewest characters in an n-gram, the `<` and `>` around a word included.
    pub shortest: u32,
    /// The most characters in an n-gram, counted in the same way.
    pub longest: u32,
    /// N-grams whose hashes are equal modulo this share a vector.
    pub buckets: u32,
}

impl Default for Ngrams {
    fn default() -> Self {
        Self {
            shortest: 3,
            longest: 6,
            buckets: 2_000_000,
        }
    }
}

impl Ngrams {
    pub(crate) const MAX_BUCKETS: u32 = 100_000_000;

    /// Appends the bucket of each n-gram of `<word>`, repeats included.
    pub(crate) fn add_buckets(self, word: &str, buckets: &mut Vec<u32>) {
        // fastText's name for the end of a line.
        if word == "</s>" {
            return;
        }
        let wrapped = format!("<{word}>");
        for (start, _) in wrapped.char_indices() {
            let mut hash = 2_166_136_261;
            for (len, (at, character)) in (1..=self.longest).zip(wrapped[start..].char_indices()) {
                let end = start + at + character.len_utf8();
                hash = wrapped.as_bytes()[start + at..end]
                    .iter()
                    .fold(hash, add_byte);
                let is_lone_mark = len == 1 && (start == 0 || end == wrapped.len());
                buckets
                    .extend((len >= self.shortest && !is_lone_mark).then(|| hash % self.buckets));
            }
        }
    }
}

/// FNV-1a, but for the sign extension that fastText's files depend on.
fn add_byte(hash: u32, &byte: &u8) -> u32 {
    (hash ^ byte as i8 as u32).wrapping_mul(16_777_619)
}

#[cfg(test)]
mod tests {
    use super::Ngrams;

    #[test]
    fn bytes_are_hashed_with_their_sign_and_lengths_count_characters() {
        let buckets = |word, shortest, longest| {
            let ngrams = Ngrams {
                shortest,
                longest,
                buckets: u32::MAX,
            };
            let mut found = Vec::new();
            ngrams.add_buckets(word, &mut found);
            found
        };
        let firsts = ["cat", "née", "日本語"].map(|word| buckets(word, 3, 6)[0]);
        assert_eq!(firsts, [1_066_916_747, 3_020_065_143, 3_018_758_587]);
        let lens = [
            buckets("née", 3, 6),
            buckets("né", 1, 1),
            buckets("</s>", 3, 6),
        ]
        .map(|b| b.len());
        assert_eq!(lens, [3 + 2 + 1, 2, 0]);
    }
}
