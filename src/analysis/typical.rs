//! The documents that show best what each topic is about.
//!
//! A few words can make a whole document of one topic by chance. So the very shortest documents are left
//! out, and the rest are ranked by the share that their length vouches for: the lower end of Wilson's
//! interval. One that has no token of the topic, or nearly repeats a better one, is passed over.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use rayon::prelude::*;

use super::explain::Explanation;
use super::passage::Passage;
use super::statistics::wilson_interval;
use crate::corpus::KnownWords;
use crate::corpus::NearCopies;
use crate::models::topic::{Shares, TopicModel};
use crate::progress::stop_if_cancelled;
use crate::{Corpus, Result};

/// A document with this many known tokens is never too short.
const ENOUGH_TOKENS: usize = 30;
/// The square of the standard errors by which a share is lowered.
const CAUTION: f64 = 4.0;

/// One of the documents that have most of a topic.
#[derive(Debug, Clone, PartialEq)]
pub struct TypicalDocument {
    /// The topic's number.
    pub topic: usize,
    /// The document's place in the input.
    pub document: usize,
    /// The document's id.
    pub id: String,
    /// Its share of the topic.
    pub share: f32,
    /// How many of its tokens the model knows.
    pub tokens: usize,
    /// The passage with the most words of the topic, in stretches of which every second is such a word.
    /// Empty where the documents are counts.
    pub passage: Vec<String>,
}

/// What is wanted of each topic's typical documents.
pub(crate) struct Typical<'a> {
    pub topics: &'a [usize],
    /// The most documents for each topic.
    pub count: usize,
    /// The length of a passage, or None for no passages.
    pub passage_bytes: Option<usize>,
}

/// The fewest known tokens with which a document is fit to be shown: those of the lower quartile, or enough.
pub(crate) fn min_shown_tokens(lengths: &[usize]) -> usize {
    let mut filled = Vec::from_iter(lengths.iter().copied().filter(|&tokens| tokens > 0));
    match filled.len() {
        0 => 1,
        count => ENOUGH_TOKENS.min(*filled.select_nth_unstable(count / 4).1),
    }
}

impl Typical<'_> {
    /// For each of the topics, its documents with the best first. `shares` are the model's, of all of `corpus`.
    pub fn find(
        &self,
        model: &TopicModel,
        corpus: &Corpus,
        shares: &Shares,
    ) -> Result<Vec<Vec<TypicalDocument>>> {
        let known = model.vocabulary().known_words(corpus)?;
        let least = min_shown_tokens(&shares.tokens);
        let lengths = shares
            .tokens
            .par_iter()
            .map(|&tokens| model.smoothed_length(tokens));
        let lengths: Vec<f64> = lengths.collect();
        let of_topic = |&topic: &usize| {
            if !model.has_counts(topic) {
                return Vec::new();
            }
            let has_topic = |&document: &usize| {
                let share = shares.shares[[document, topic]];
                let tokens =
                    model.topic_tokens(topic, share, shares.tokens[document], lengths[document]);
                tokens.round() >= 1.0
            };
            let mut kept = NearCopies::new(&known);
            let ranked = ranked(shares, topic, least).filter(has_topic);
            let chosen = ranked.filter(|&document| kept.keep_if_new(document));
            Vec::from_iter(chosen.take(self.count).map(|document| TypicalDocument {
                topic,
                document,
                id: corpus.ids()[document].to_owned(),
                share: shares.shares[[document, topic]],
                tokens: shares.tokens[document],
                passage: Vec::new(),
            }))
        };
        let mut found: Vec<Vec<TypicalDocument>> = self.topics.par_iter().map(of_topic).collect();
        if let Some(bytes) = self.passage_bytes.filter(|_| corpus.has_word_order()) {
            add_passages(&mut found, model, &known, shares, bytes)?;
        }
        Ok(found)
    }
}

/// The documents with at least so many tokens, the most typical first. Ties go to the earlier.
fn ranked(shares: &Shares, topic: usize, least: usize) -> impl Iterator<Item = usize> + use<> {
    let column = shares.shares.column(topic);
    let documents = column.iter().zip(&shares.tokens).enumerate();
    let documents = documents.filter(|&(_, (_, &tokens))| tokens >= least);
    let mut heap = BinaryHeap::from_iter(documents.map(|(document, (&share, &tokens))| {
        let (low, _) = wilson_interval(share.into(), CAUTION / tokens as f64);
        // The bits of numbers that are not negative are in the numbers' order.
        (low.abs().to_bits(), Reverse(document))
    }));
    std::iter::from_fn(move || {
        stop_if_cancelled();
        heap.pop().map(|(_, Reverse(document))| document)
    })
}

/// A long document may be typical of many topics, and is explained only once.
fn add_passages(
    found: &mut [Vec<TypicalDocument>],
    model: &TopicModel,
    known: &KnownWords,
    shares: &Shares,
    bytes: usize,
) -> Result<()> {
    let mut by_document = BTreeMap::<usize, Vec<&mut TypicalDocument>>::new();
    for typical in found.iter_mut().flatten() {
        let uses = by_document.entry(typical.document).or_default();
        uses.push(typical);
    }
    let variants = model.variant_of_each(known.source)?;
    by_document
        .into_par_iter()
        .try_for_each(|(document, uses)| {
            let passage = Passage::of(known.source, known, document)?;
            let variant = variants.as_ref().map(|places| places[document]);
            let explanation = Explanation::new(model, variant, passage, shares, document);
            for typical in uses {
                typical.passage = explanation.marked_passage(typical.topic, bytes);
            }
            Ok(())
        })
}
