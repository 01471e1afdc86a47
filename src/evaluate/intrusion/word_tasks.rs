//! Word intrusion: a topic's five most probable words, and one that is improbable in it but probable in another.
//!
//! No task may give another's answer away. So a topic is tested once, and an intruder appears nowhere else.

use foldhash::HashSet;

use super::answers::{folded, place_named};
use super::{IntrusionKind, IntrusionOption, IntrusionTask, into_sheet};
use crate::compute::random::Shuffle;
use crate::models::topic::{Ranking, TopicModel};
use crate::progress::stop_if_cancelled;

const OWN_WORDS: usize = IntrusionKind::Word.option_count() - 1;
/// An intruder is among this many top words of its own topic.
const RANKED_WORDS: usize = 15;
/// In the tested topic it is this many times less probable than there, and than any word beside it.
const MIN_CONTRAST: f64 = 10.0;

/// One of a topic's top words.
#[derive(Clone)]
struct Ranked {
    word: usize,
    topic: usize,
    probability: f64,
    folded: String,
}

/// Tasks for up to `count` topics, in a random order. A topic is passed over if it has too few words,
/// nearly the words of one before it, or no intruder.
pub(crate) fn word_tasks(model: &TopicModel, count: usize, seed: u64) -> Vec<IntrusionTask> {
    let ranked = ranked_words(model);
    let tested = tested_topics(&ranked, count, seed);
    let shown = tested.iter().flat_map(|own| own.iter());
    let mut shown = HashSet::from_iter(shown.map(|word| word.folded.as_str()));
    let pool = ranked.concat();
    let mut tasks = Vec::new();
    for own in tested {
        stop_if_cancelled();
        let topic = own[0].topic;
        let probability = |word: usize| {
            let cell = model.counts().row(word).find(|cell| cell.0 == topic);
            model.probability(topic, cell.map_or(0.0, |cell| cell.1))
        };
        let order = Shuffle::new(pool.len(), seed, 1 + topic as u32);
        let intruder = (0..pool.len()).map(|at| &pool[order.at(at)]).find(|other| {
            let least = other.probability.min(own[OWN_WORDS - 1].probability);
            !shown.contains(other.folded.as_str())
                && MIN_CONTRAST * probability(other.word) <= least
        });
        let Some(intruder) = intruder else {
            continue;
        };
        shown.insert(&intruder.folded);
        let options = own.iter().chain([intruder]).map(|one| IntrusionOption {
            text: model.vocabulary().words()[one.word].to_owned(),
            topic: one.topic,
            probability: probability(one.word),
        });
        tasks.push(IntrusionTask {
            id: String::new(),
            kind: IntrusionKind::Word,
            topic,
            document: String::new(),
            text: String::new(),
            options: options.collect(),
            intruder: OWN_WORDS,
        });
    }
    into_sheet(tasks, model, seed)
}

/// Each topic's top words, less those that an answer could not tell from a letter, a position or one another.
fn ranked_words(model: &TopicModel) -> Vec<Vec<Ranked>> {
    let words = model.vocabulary().words();
    let is_fit = |word: usize| place_named(&words[word]).is_none();
    let lists = model.rank_among(Ranking::Probability, RANKED_WORDS, is_fit);
    let of_topic = |(topic, list): (usize, Vec<(f64, usize)>)| {
        let mut seen = HashSet::from_iter([String::new()]);
        let ranked = list.into_iter().map(|(probability, word)| Ranked {
            word,
            topic,
            probability,
            folded: folded(&words[word]),
        });
        Vec::from_iter(ranked.filter(|word| seen.insert(word.folded.clone())))
    };
    lists.into_iter().enumerate().map(of_topic).collect()
}

/// The words of each topic that is tested.
fn tested_topics(ranked: &[Vec<Ranked>], count: usize, seed: u64) -> Vec<&[Ranked]> {
    let order = Shuffle::new(ranked.len(), seed, 0);
    let lists = (0..ranked.len()).filter_map(|at| ranked[order.at(at)].get(..OWN_WORDS));
    let mut tested = Vec::<&[Ranked]>::new();
    for own in lists {
        stop_if_cancelled();
        let is_own = |other: &&Ranked| own.iter().any(|one| one.word == other.word);
        let is_twin = |other: &&[Ranked]| other.iter().filter(is_own).count() >= OWN_WORDS - 1;
        if tested.len() < count && !tested.iter().any(is_twin) {
            tested.push(own);
        }
    }
    tested
}
