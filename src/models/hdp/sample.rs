//! The text of the search: a bounded sample of the documents, with some tokens of each held out.
//!
//! Every member of a run draws the same sample, so the search needs no exchange between them.
//!
//! It has no repeated text. A token that is held out of one copy would be trained on in another, and a topic
//! for that single text would then seem to predict well.

use rayon::prelude::*;

use super::{Draws, Purpose};
use crate::Result;
use crate::compute::communicator::Alone;
use crate::corpus::{Bags, FirstVersions, KnownWords};
use crate::models::lda::gibbs::Text;

const HELD_OUT_PART: f64 = 0.125;
/// A longer document is thinned, so that a few books do not fill the sample.
const LONG_DOCUMENT: f64 = 4096.0;
/// A smaller gain in the log-likelihood may be chance. This one is about 1.6 of its standard errors.
const MIN_NATS: f64 = 5.0;

/// About how many tokens the sample may have. A smaller gain needs more to show.
pub(super) fn sample_size(min_gain: f64) -> usize {
    (1000.0 / min_gain).clamp(2e6, 2e7) as usize
}

pub(super) struct Sample {
    pub text: Text<'static>,
    /// The words that are held out, for each document of the bags.
    pub held_out: Vec<Vec<u32>>,
    /// Each document's place in the corpus and in the bags, in the corpus's order.
    places: Vec<(usize, usize)>,
}

impl Sample {
    pub fn draw(known: &KnownWords, words: usize, size: usize, seed: u64) -> Result<Self> {
        let lengths = known.lengths();
        let part = (size as f64 / lengths.iter().sum::<usize>() as f64).min(1.0);
        let choose = |(document, &length): (usize, &usize)| {
            let mut draws = Draws::new(seed, Purpose::Sampling, 0, document);
            // Either way, every token has the same chance to be in the sample.
            let of_tokens = (LONG_DOCUMENT / length as f64).clamp(part, 1.0);
            let is_chosen = length > 0 && draws.uniform() * of_tokens < part;
            is_chosen.then_some((document, of_tokens, draws))
        };
        let chosen: Vec<_> = lengths.par_iter().enumerate().filter_map(choose).collect();
        let mut versions = FirstVersions::default();
        let added = chosen
            .iter()
            .map(|&(document, ..)| versions.added_words(known, document));
        let added = Vec::from_iter(added);
        drop(versions);

        let chosen = chosen.into_par_iter().zip(added);
        let divided = chosen.filter_map(|((document, of_tokens, draws), added)| {
            let sides = match added {
                Some(words) => divide(words.into_iter(), of_tokens, draws),
                None => divide(known.of(document), of_tokens, draws),
            };
            Some((document, sides?))
        });
        let (documents, (kept, mut held_out)): (Vec<_>, (Vec<_>, Vec<_>)) = divided.unzip();

        let bags = Bags::of_documents(&kept, words)?;
        let order = bags.origins.iter().map(|origin| origin.document);
        let mut places = Vec::from_iter(order.clone().map(|at| documents[at]).zip(0..));
        places.sort_unstable();
        Ok(Self {
            held_out: order.map(|at| std::mem::take(&mut held_out[at])).collect(),
            places,
            text: Text::new(bags, &Alone),
        })
    }

    pub fn bags(&self) -> &Bags {
        &self.text.bags
    }

    /// Where a document of the corpus is in the bags, if it was drawn.
    pub fn place_of(&self, document: usize) -> Option<usize> {
        let found = self.places.binary_search_by_key(&document, |place| place.0);
        found.ok().map(|at| self.places[at].1)
    }

    pub fn held_out_tokens(&self) -> usize {
        self.held_out.iter().map(Vec::len).sum()
    }

    /// What a topic must add to the log-likelihood of all held-out tokens together.
    pub fn needed_nats(&self, min_gain: f64) -> f64 {
        (min_gain * self.held_out_tokens() as f64).max(MIN_NATS)
    }

    /// Whether chance, and not `min_gain`, decides [`needed_nats`](Self::needed_nats).
    pub fn is_short(&self, min_gain: f64) -> bool {
        min_gain * (self.held_out_tokens() as f64) < MIN_NATS
    }
}

/// The words that are trained on and those that are held out, from about `part` of all. None if none is drawn.
fn divide(
    words: impl Iterator<Item = u32>,
    part: f64,
    mut draws: Draws,
) -> Option<(Vec<u32>, Vec<u32>)> {
    let mut kept = Vec::new();
    let mut held_out = Vec::new();
    for word in words {
        match draws.uniform() / part {
            ..HELD_OUT_PART => held_out.push(word),
            ..1.0 => kept.push(word),
            _ => {}
        }
    }
    if kept.is_empty() {
        kept.push(held_out.pop()?);
    }
    Some((kept, held_out))
}
