//! Which topic each word of a document most likely came from.

use std::ops::Range;

use super::passage::Passage;
use crate::models::topic::{Shares, TopicModel};
use crate::{Corpus, Engine, Error, Observer, Result};

/// One document's topic shares, and the likeliest topic of each of its words.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Explanation<'a> {
    /// The document as it was read, or the tokens of a prepared one.
    pub text: String,
    /// The share of each topic, as [`transform`](TopicModel::transform) gives them.
    pub shares: Vec<f32>,
    /// The tokens that the model knows, in order.
    pub words: Vec<ExplainedWord<'a>>,
    /// The tokens that most likely came from a dropped topic instead.
    pub dropped: Vec<&'a str>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ExplainedWord<'a> {
    /// Its bytes in the text.
    pub span: Range<usize>,
    /// The word, as the model spells it.
    pub word: &'a str,
    /// The topic with the highest p(word | topic) x share.
    pub topic: usize,
    /// That product, as a part of its sum over all topics.
    pub probability: f64,
}

impl TopicModel {
    pub(crate) fn explain(
        &self,
        corpus: &Corpus,
        document: usize,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Explanation<'_>> {
        let only = corpus.subset(&[document])?;
        let shares = self.transform(&only, engine, observer)?;
        if shares.tokens[0] == 0 {
            let problem = format!(
                "document {:.60} has no word that the model knows{}",
                &corpus.ids()[document],
                self.outside_dropped()
            );
            return Err(Error::input(corpus.name(), problem));
        }
        let passage = Passage::of(&only, &self.vocabulary().known_words(&only)?, 0)?;
        let variant = self.variant_of_each(&only)?.map(|places| places[0]);
        Ok(Explanation::new(self, variant, passage, &shares, 0))
    }
}

impl<'a> Explanation<'a> {
    /// `row` is the document's among `shares`. `variant` is the place of its period or group, if the topics vary.
    pub(crate) fn new(
        model: &'a TopicModel,
        variant: Option<u32>,
        passage: Passage,
        shares: &Shares,
        row: usize,
    ) -> Self {
        let variant = variant.map(|place| place as usize);
        let counts = model.counts_in(variant);
        let kept = shares.tokens[row];
        let shares = shares.shares.row(row).to_vec();
        // The shares sum to 1 without the dropped topics, which have this much beside them.
        let dropped_odds = passage.words.len().saturating_sub(kept) as f64 / kept.max(1) as f64;
        let dropped_probability = model.dropped_probabilities(variant);
        let mut known = foldhash::HashMap::default();
        let weight =
            |topic: usize, count| model.probability(topic, count) * f64::from(shares[topic]);
        // A word weighs this much in each topic that has no token of it, which is most of them.
        let floors = Vec::from_iter((0..shares.len()).map(|topic| weight(topic, 0.0)));
        let floor_total: f64 = floors.iter().sum();
        let heavier = |a: (usize, f64), b: (usize, f64)| match (b.1, a.0) > (a.1, b.0) {
            true => b,
            false => a,
        };
        let best_floor = floors.iter().copied().enumerate().fold((0, 0.0), heavier);
        let likeliest = |word: u32| {
            let mut best = best_floor;
            let mut total = floor_total;
            for (topic, count) in counts.row(word as usize) {
                let weight = weight(topic, count);
                best = heavier(best, (topic, weight));
                total += weight - floors[topic];
            }
            let of_dropped = match dropped_odds > 0.0 {
                true => dropped_odds * dropped_probability(word as usize),
                false => 0.0,
            };
            (best.1 >= of_dropped).then_some((best.0, best.1 / (total + of_dropped)))
        };
        let mut words = Vec::new();
        let mut dropped = Vec::new();
        for (span, id) in passage.words {
            let word = &model.vocabulary().words()[id as usize];
            match *known.entry(id).or_insert_with(|| likeliest(id)) {
                Some((topic, probability)) => words.push(ExplainedWord {
                    span,
                    word,
                    topic,
                    probability,
                }),
                None => dropped.push(word),
            }
        }
        Self {
            text: passage.text,
            shares,
            words,
            dropped,
        }
    }

    /// The topics that have a word here, the largest share first.
    pub fn topics(&self) -> Vec<usize> {
        let mut has_word = vec![false; self.shares.len()];
        self.words
            .iter()
            .for_each(|word| has_word[word.topic] = true);
        let mut topics = Vec::from_iter((0..has_word.len()).filter(|&topic| has_word[topic]));
        topics.sort_by(|&a, &b| self.shares[b].total_cmp(&self.shares[a]));
        topics
    }

    /// A topic's words here with their tokens, the most frequent first.
    pub fn words_of(&self, topic: usize) -> Vec<(&'a str, usize)> {
        let mut counts = indexmap::IndexMap::<&str, usize>::new();
        let own = self.words.iter().filter(|word| word.topic == topic);
        own.for_each(|word| *counts.entry(word.word).or_default() += 1);
        counts.sort_by(|_, a, _, b| b.cmp(a));
        counts.into_iter().collect()
    }

    /// These bytes of the text in stretches, each with its topic if it is a known word.
    pub fn stretches(&self, bytes: Range<usize>) -> Vec<(&str, Option<usize>)> {
        let mut stretches = Vec::new();
        let mut end = bytes.start;
        for word in &self.words {
            if word.span.start >= end && word.span.end <= bytes.end {
                stretches.push((&self.text[end..word.span.start], None));
                stretches.push((&self.text[word.span.clone()], Some(word.topic)));
                end = word.span.end;
            }
        }
        stretches.push((&self.text[end..bytes.end], None));
        stretches.retain(|(text, _)| !text.is_empty());
        stretches
    }

    /// The [best passage](Self::best_passage) in stretches, of which every second one is a word of the topic.
    pub fn marked_passage(&self, topic: usize, len: usize) -> Vec<String> {
        let passage = self.best_passage(topic, len);
        let mut parts = vec![if passage.start > 0 { "… " } else { "" }.to_owned()];
        let end = (passage.end < self.text.trim_end().len()).then_some((" …", None));
        for (text, of) in self.stretches(passage).into_iter().chain(end) {
            match parts.last_mut() {
                Some(plain) if of != Some(topic) => plain.push_str(text),
                _ => parts.extend([text.to_owned(), String::new()]),
            }
        }
        parts
    }

    /// The first stretch of about `len` bytes that has the most different words of a topic.
    fn best_passage(&self, topic: usize, len: usize) -> Range<usize> {
        const LEAD: usize = 40;
        let own = Vec::from_iter(self.words.iter().filter(|word| word.topic == topic));
        let different = |&first: &usize| {
            let within = own[first..]
                .iter()
                .take_while(|word| word.span.end + LEAD <= own[first].span.start + len);
            foldhash::HashSet::from_iter(within.map(|word| word.word)).len()
        };
        let first = (0..own.len())
            .rev()
            .max_by_key(different)
            .map_or(0, |first| own[first].span.start);
        let lead = first
            .saturating_sub(LEAD)
            .min(self.text.len().saturating_sub(len));
        let lead = self.text.floor_char_boundary(lead);
        let start = match self.text[lead..first].find(' ') {
            Some(space) if lead > 0 => lead + space + 1,
            _ => lead,
        };
        let end = self.text.floor_char_boundary(start + len);
        match self.text[start..end].rfind(' ') {
            Some(space) if end < self.text.len() && 2 * space > len => start..start + space,
            _ => start..end,
        }
    }
}
