//! How a dynamic model's topics word themselves over time: in each period, and which words rise and fall.

use rayon::prelude::*;

use crate::models::topic::{Periods, Ranking, TopicModel, keep_best};
use crate::progress::stop_if_cancelled;

/// A topic's early and late words are those of this part of its tokens, at either end of time.
const END_PART: f64 = 0.25;
/// A word that changes by a smaller factor neither rises nor falls.
const MIN_FACTOR: f64 = 1.01;

/// One topic in one period's words.
#[derive(Debug, Clone, PartialEq)]
pub struct PeriodWords {
    /// The topic's number.
    pub topic: usize,
    /// The period's name, such as `2024-03`.
    pub period: String,
    /// The part of the period's training tokens that the topic holds. None if the period has no tokens.
    pub share: Option<f64>,
    /// The topic's best words in this period, with their scores under the ranking.
    pub words: Vec<(String, f64)>,
}

/// One word's course in one topic.
#[derive(Debug, Clone, PartialEq)]
pub struct WordCourse {
    /// The topic's number.
    pub topic: usize,
    /// The word, as the vocabulary spells it.
    pub word: String,
    /// p(word | topic) in every period.
    pub probabilities: Vec<f64>,
    /// Its mean over the earliest quarter of the topic's tokens.
    pub early: f64,
    /// Its mean over the latest quarter.
    pub late: f64,
}

/// The words of one topic that change most, by (late - early) ln(late / early).
#[derive(Debug, Clone, PartialEq)]
pub struct WordChanges {
    /// The topic's number.
    pub topic: usize,
    /// Those that rise, the strongest first.
    pub rising: Vec<WordCourse>,
    /// Those that fall, the strongest first.
    pub falling: Vec<WordCourse>,
}

/// A model that has periods, ready to be asked about its words.
pub(crate) struct WordHistory<'a> {
    pub model: &'a TopicModel,
    pub periods: &'a Periods,
    /// Periods x topics: the totals of the periods' own counts.
    totals: Vec<Vec<f64>>,
    /// For each topic, the periods' weights in its early words and in its late ones.
    ends: Vec<[Vec<f64>; 2]>,
}

/// The weight of each period in the first part of these tokens.
fn leading_weights(tokens: impl Iterator<Item = f64> + Clone) -> Vec<f64> {
    let wanted = (END_PART * tokens.clone().sum::<f64>()).max(f64::MIN_POSITIVE);
    let mut left = wanted;
    let weight = |tokens: f64| {
        let taken = tokens.min(left);
        left -= taken;
        taken / wanted
    };
    tokens.map(weight).collect()
}

impl<'a> WordHistory<'a> {
    /// None unless the model is dynamic.
    pub fn of(model: &'a TopicModel) -> Option<Self> {
        let periods = model.periods()?;
        let ends = periods.tokens.columns().into_iter().map(|tokens| {
            let tokens = tokens.to_vec();
            let mut late = leading_weights(tokens.iter().rev().copied());
            late.reverse();
            [leading_weights(tokens.iter().copied()), late]
        });
        let tables = model.variants()?.counts.par_iter();
        Some(Self {
            model,
            periods,
            totals: tables
                .map(|(_, counts)| counts.topic_totals(model.topic_count()))
                .collect(),
            ends: ends.collect(),
        })
    }

    fn spelt(&self, word: usize) -> String {
        self.model.vocabulary().words()[word].to_owned()
    }

    /// For each topic, its `top` words in each period.
    pub fn by_period(
        &self,
        ranking: Ranking,
        top: usize,
        is_shown: impl Fn(usize) -> bool + Sync,
    ) -> Vec<Vec<PeriodWords>> {
        let mut topics = vec![Vec::new(); self.model.topic_count()];
        for period in 0..self.totals.len() {
            stop_if_cancelled();
            let ranked = self
                .model
                .in_variant(period)
                .rank_among(ranking, top, &is_shown);
            for (topic, words) in ranked.into_iter().enumerate() {
                let words = words
                    .into_iter()
                    .map(|(score, word)| (self.spelt(word), score));
                topics[topic].push(PeriodWords {
                    topic,
                    period: self.periods.timeline.name(period),
                    share: self.periods.share(period, topic),
                    words: words.collect(),
                });
            }
        }
        topics
    }

    /// `word` is a place in the vocabulary.
    pub fn course(&self, topic: usize, word: usize) -> WordCourse {
        let in_period = |(period, totals): (usize, &Vec<f64>)| {
            let mut cells = self.model.counts_in(Some(period)).row(word);
            let count = cells
                .find(|cell| cell.0 == topic)
                .map_or(0.0, |cell| cell.1);
            self.model.smoothed(count, totals[topic])
        };
        let probabilities = Vec::from_iter(self.totals.iter().enumerate().map(in_period));
        let mean =
            |weights: &Vec<f64>| weights.iter().zip(&probabilities).map(|(w, p)| w * p).sum();
        let [early, late] = self.ends[topic].each_ref().map(mean);
        WordCourse {
            topic,
            word: self.spelt(word),
            probabilities,
            early,
            late,
        }
    }

    /// For each topic, the `top` words that rise most and those that fall most.
    pub fn changes(&self, top: usize, is_shown: impl Fn(usize) -> bool) -> Vec<WordChanges> {
        let topics = self.model.topic_count();
        let mut scored = vec![[Vec::new(), Vec::new()]; topics];
        // A probability is linear in its count, so a mean is that of no count plus a term for each stored one.
        let mean_floor = |topic: usize, weights: &[f64]| -> f64 {
            let floors = self
                .totals
                .iter()
                .map(|totals| self.model.smoothed(0.0, totals[topic]));
            floors
                .zip(weights)
                .map(|(floor, weight)| floor * weight)
                .sum()
        };
        let of_topic = |topic: usize| self.ends[topic].each_ref().map(|it| mean_floor(topic, it));
        let floors = Vec::from_iter((0..topics).map(of_topic));
        for word in (0..self.model.vocabulary().len()).filter(|&word| is_shown(word)) {
            stop_if_cancelled();
            let mut means = floors.clone();
            for (period, totals) in self.totals.iter().enumerate() {
                for (topic, count) in self.model.counts_in(Some(period)).row(word) {
                    let smoothed = |count| self.model.smoothed(count, totals[topic]);
                    let added = smoothed(count) - smoothed(0.0);
                    for (mean, weights) in means[topic].iter_mut().zip(&self.ends[topic]) {
                        *mean += weights[period] * added;
                    }
                }
            }
            for ([early, late], scored) in means.into_iter().zip(&mut scored) {
                if early.max(late) > MIN_FACTOR * early.min(late) {
                    let scored = &mut scored[usize::from(late < early)];
                    scored.push(((late - early) * libm::log(late / early), word));
                    if scored.len() > top.saturating_mul(2) {
                        keep_best(scored, top);
                    }
                }
            }
        }
        let of_topic = |(topic, scored): (usize, [Vec<(f64, usize)>; 2])| {
            let [rising, falling] = scored.map(|mut words| {
                keep_best(&mut words, top);
                Vec::from_iter(words.into_iter().map(|(_, word)| self.course(topic, word)))
            });
            WordChanges {
                topic,
                rising,
                falling,
            }
        };
        scored.into_iter().enumerate().map(of_topic).collect()
    }

    /// The courses of at most `count` of one topic's words, which lead it at different times.
    pub fn leading(&self, periods: &[PeriodWords], count: usize) -> Vec<WordCourse> {
        const SAMPLED_PERIODS: usize = 4;
        let shown = self.periods.timeline.without_strays();
        let period = |at| shown.start + (shown.len() - 1) * at / (SAMPLED_PERIODS - 1);
        let lists = Vec::from_iter((0..SAMPLED_PERIODS).map(|at| &periods[period(at)].words));
        let ranked =
            (0..count).flat_map(|rank| lists.iter().filter_map(move |list| list.get(rank)));
        let words = indexmap::IndexSet::<&str>::from_iter(ranked.map(|(word, _)| word.as_str()));
        let ids = self
            .model
            .vocabulary()
            .ids_of(words.into_iter().take(count));
        let course = |word: u32| self.course(periods[0].topic, word as usize);
        ids.into_iter().flatten().map(course).collect()
    }
}

impl WordChanges {
    /// At most `each` of the rising words, and then as many of the falling ones.
    pub(crate) fn strongest(&self, each: usize) -> impl Iterator<Item = &WordCourse> {
        (self.rising.iter().take(each)).chain(self.falling.iter().take(each))
    }
}
