//! Topic intrusion: the start of a document, its three largest topics, and one that it has little of.

use super::{IntrusionKind, IntrusionOption, IntrusionTask, filled_topics, into_sheet};
use crate::analysis::{Passage, min_shown_tokens};
use crate::compute::random::{Shuffle, Stream};
use crate::corpus::NearCopies;
use crate::models::topic::{Ranking, TopicModel};
use crate::{Corpus, Engine, Error, Observer, Result};

const OWN_TOPICS: usize = IntrusionKind::Topic.option_count() - 1;
const TOPIC_WORDS: usize = 8;
const SHOWN_CHARACTERS: usize = 1000;
/// Each true option has this many times the intruder's share.
const MIN_RATIO: f64 = 2.0;
/// It also leads by this share and by one token, since the prior alone can make any ratio of tiny shares.
const MIN_LEAD: f64 = 0.05;
/// The most documents that are inferred at once.
const MAX_BATCH: usize = 4096;
/// An intruder is also in the document's smaller half of topics, or has at most this part of the third's share.
const MAX_PART_OF_THIRD: f64 = 0.25;
/// A topic that is among no document's largest is drawn as if it were among this many.
const MIN_USES: f64 = 0.05;

/// A document that is asked about.
struct Sampled {
    document: usize,
    /// Its topics with their shares, the largest first.
    topics: Vec<(usize, f64)>,
    /// The place among those from which each may be the intruder.
    first_intruder: usize,
}

/// Tasks for up to `count` random documents, less the very short ones and near copies. It also
/// returns how many were passed over because their largest topics clearly exceed no other.
pub(crate) fn topic_tasks(
    model: &TopicModel,
    corpus: &Corpus,
    count: usize,
    seed: u64,
    engine: &Engine,
    observer: &dyn Observer,
) -> Result<(Vec<IntrusionTask>, usize)> {
    let topics = filled_topics(model).len();
    if topics <= OWN_TOPICS {
        return Err(Error::setting(format!(
            "topic intrusion needs four topics that have words, and the model has {topics}"
        )));
    }
    if !corpus.has_word_order() {
        let problem = "it has only counts, and people need to read the documents";
        return Err(Error::input(corpus.name(), problem));
    }
    let (sample, passed_over) = sample(model, corpus, count, seed, engine, observer)?;
    // Intruders are drawn as often as topics are true options, so that being rare gives none away.
    let mut uses = vec![MIN_USES; model.topic_count()];
    for &(topic, _) in sample.iter().flat_map(|one| &one.topics[..OWN_TOPICS]) {
        uses[topic] += 1.0;
    }
    let words = model.vocabulary().words();
    let label = |own: &Vec<(f64, usize)>| {
        Vec::from_iter(own.iter().map(|&(_, word)| &words[word])).join(", ")
    };
    let ranked = model.rank_among(Ranking::Probability, TOPIC_WORDS, |_| true);
    let labels = Vec::from_iter(ranked.iter().map(label));
    let known = model.vocabulary().known_words(corpus)?;
    let mut tasks = Vec::new();
    for (turn, one) in (0..).zip(&sample) {
        let uniform = f64::from(Stream::new(seed, 1).at(turn)) / 2_f64.powi(32);
        let intruder = draw_intruder(&one.topics[one.first_intruder..], &uses, uniform);
        let options = one.topics[..OWN_TOPICS].iter().copied().chain([intruder]);
        let options = options.map(|(topic, probability)| IntrusionOption {
            text: labels[topic].clone(),
            topic,
            probability,
        });
        tasks.push(IntrusionTask {
            id: String::new(),
            kind: IntrusionKind::Topic,
            topic: one.topics[0].0,
            document: corpus.ids()[one.document].to_owned(),
            text: opening(&Passage::of(corpus, &known, one.document)?.text),
            options: options.collect(),
            intruder: OWN_TOPICS,
        });
    }
    Ok((into_sheet(tasks, model, seed), passed_over))
}

/// The documents to ask about, and how many had no intruder. Only those that are drawn are inferred.
fn sample(
    model: &TopicModel,
    corpus: &Corpus,
    count: usize,
    seed: u64,
    engine: &Engine,
    observer: &dyn Observer,
) -> Result<(Vec<Sampled>, usize)> {
    let known = model.vocabulary().known_words(corpus)?;
    let lengths = known.lengths();
    let least = min_shown_tokens(&lengths);
    let order = Shuffle::new(lengths.len(), seed, 0);
    let mut kept = NearCopies::new(&known);
    let drawn = (0..lengths.len()).map(|at| order.at(at));
    let mut drawn = drawn.filter(|&at| lengths[at] >= least);
    let filled = filled_topics(model);
    let mut sample = Vec::new();
    let mut passed_over = 0;
    let mut batch = count.min(MAX_BATCH);
    while sample.len() < count {
        let documents = Vec::from_iter(drawn.by_ref().take(batch));
        if documents.is_empty() {
            break;
        }
        batch = MAX_BATCH.min(2 * batch);
        let subset = corpus.subset(&documents)?;
        let shares = model.transform(&subset, engine, observer)?;
        for (row, document) in documents.into_iter().enumerate() {
            // Dropped topics may leave too little of a document.
            if sample.len() == count || shares.tokens[row] < least {
                continue;
            }
            let with_share = |&topic: &usize| (topic, f64::from(shares.shares[[row, topic]]));
            let mut topics = Vec::from_iter(filled.iter().map(with_share));
            topics.sort_by(|a, b| b.1.total_cmp(&a.1));
            match first_intruder(&topics, shares.tokens[row]) {
                Some(first_intruder) if kept.keep_if_new(document) => sample.push(Sampled {
                    document,
                    topics,
                    first_intruder,
                }),
                Some(_) => {}
                None => passed_over += 1,
            }
        }
    }
    Ok((sample, passed_over))
}

/// The place of the largest topic that a reader could tell from the true options, in a document of
/// so many `tokens`. Its `topics` have the largest first.
fn first_intruder(topics: &[(usize, f64)], tokens: usize) -> Option<usize> {
    let third = topics[OWN_TOPICS - 1].1;
    let first_within = |most: f64| topics.partition_point(|&(_, share)| share > most);
    let lead = MIN_LEAD.max((tokens as f64).recip());
    let first_clear = first_within((third / MIN_RATIO).min(third - lead));
    let first_small = first_within(MAX_PART_OF_THIRD * third).min(topics.len() / 2);
    Some(first_clear.max(first_small)).filter(|&first| first < topics.len())
}

/// One of the `candidates`, with a chance in proportion to its `uses`.
fn draw_intruder(candidates: &[(usize, f64)], uses: &[f64], uniform: f64) -> (usize, f64) {
    let mut left = uniform * candidates.iter().map(|one| uses[one.0]).sum::<f64>();
    let drawn = candidates.iter().find(|one| {
        left -= uses[one.0];
        left < 0.0
    });
    *drawn.unwrap_or(&candidates[0])
}

/// The first words of a text, on one line.
fn opening(text: &str) -> String {
    let line = Vec::from_iter(text.split_whitespace().take(SHOWN_CHARACTERS)).join(" ");
    match line.char_indices().nth(SHOWN_CHARACTERS) {
        Some((end, _)) => {
            let space = line[..end].rfind(' ').filter(|&space| 2 * space > end);
            format!("{} ...", &line[..space.unwrap_or(end)])
        }
        None => line,
    }
}
