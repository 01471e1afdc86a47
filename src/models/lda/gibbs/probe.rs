//! Whether an adapter samples as the reference does, to the last bit of every weight.
//!
//! WGSL lets an adapter round either way. One unit in the last place changes about one draw in a
//! million, so a short run cannot show it by its draws. Both engines therefore also sum the bits of
//! each piece's weights.

use super::gpu::ResidentSampler;
use super::reference::ReferenceSampler;
use super::statistics::Statistics;
use super::{Chain, Sampler};
use crate::Result;
use crate::compute::gpu::Gpu;
use crate::corpus::Bags;
use crate::models::topic::{Priors, SeedCount, SeedCounts};

/// So few that the most frequent has a list of hundreds of topics.
const WORDS: u32 = 30;
/// The reference weighs every topic for every token, so with many topics there are fewer tokens.
const MAX_WEIGHTS: usize = 1 << 22;
/// Long enough to have stored counts, and two pieces in a slice.
const LONG_DOCUMENT: usize = 4200;

pub(crate) fn agrees(topics: usize, gpu: &Gpu) -> Result<bool> {
    let mut tokens = 0;
    let lengths = (0..40)
        .map(|document| 1 + document * 37 % 100)
        .chain([300, LONG_DOCUMENT]);
    let lengths = Vec::from_iter(lengths.take_while(|length| {
        let fits = tokens * topics < MAX_WEIGHTS;
        tokens += length;
        fits
    }));
    let mut bags = Bags::scattered_with_lengths(&lengths, WORDS)?;
    let chain = &as_if_huge(&mut bags, topics)?.seeded(&large_seed_counts(topics));
    let mut expected = ReferenceSampler::new(chain)?;
    let mut found = ResidentSampler::new(chain, gpu)?;
    for (sweep, alpha, beta) in [(1, 0.3, 0.037), (2, 17.0, 1.3)] {
        let priors = Priors {
            alpha: (0..topics).map(|k| alpha / (1 + k % 7) as f64).collect(),
            beta,
        };
        expected.sweep(chain.stream(sweep), &priors)?;
        found.sweep(chain.stream(sweep), &priors)?;
    }
    let tokens = chain.bags.words.len();
    Ok(found.digests()? == expected.digests
        && found.assignments(tokens)?[..] == expected.assignments(tokens)?[..]
        && found.word_topics()? == expected.word_topics()?
        && Statistics::gather(chain, &found)? == Statistics::gather(chain, &expected)?)
}

/// A chain whose positions and some of whose totals pass 32 bits, as in a huge corpus.
pub(super) fn as_if_huge(bags: &mut Bags, topics: usize) -> Result<Chain<'_>> {
    // Half-way through the tokens, a position's low half wraps round.
    let first = (1 << 32) - bags.all_tokens as u64 / 2;
    for origin in &mut bags.origins {
        origin.position += first + ((origin.document as u64 % 3) << 32);
    }
    // A total carries when the first tokens are counted, and borrows as they leave so unlikely a topic.
    let lacking = (bags.all_tokens / topics / 2) as i64;
    let extra = |topic: i64| match topic % 8 {
        1 => ((1 + topic / 8 % 30) << 32) - lacking,
        5 => 100_000_000_000 + 1021 * topic,
        _ => 0,
    };
    Ok(Chain {
        extra_totals: (0..topics as i64).map(extra).collect(),
        ..Chain::new(bags, topics, 1)?
    })
}

/// Counts as a large corpus has them, up to some that a float must round.
fn large_seed_counts(topics: usize) -> SeedCounts {
    let seed_count = |word: u32| SeedCount {
        word,
        topic: (word as usize * 7 % topics) as u16,
        count: 3u32.pow(word - 12),
    };
    SeedCounts::from_iter((17..WORDS).map(seed_count))
}
