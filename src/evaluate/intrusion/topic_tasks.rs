//! Topic intrusion: the start of a document, its three largest topics, and one that it has little of.

use super::{IntrusionKind, IntrusionOption, IntrusionTask, into_sheet};
use crate::analysis::{NearCopies, Passage, min_shown_tokens};
use crate::compute::random::{Shuffle, Stream};
use crate::models::topic::TopicModel;
use crate::{Corpus, Engine, Error, Observer, Result};

const OWN_TOPICS: usize = IntrusionKind::Topic.option_count() - 1;
const TOPIC_WORDS: usize = 8;
const SHOWN_CHARACTERS: usize = 1000;
/// An intruder is in the document's smaller half of topics, or has at most this part of the third's share.
const MAX_PART_OF_THIRD: f64 = 0.25;
/// A topic that is among no document's largest is drawn as if it were among this many.
const MIN_USES: f64 = 0.05;

/// A document that is asked about.
struct Sampled {
    document: usize,
    /// Its topics with their shares, the largest first.
    topics: Vec<(usize, f64)>,
}

/// Tasks for up to `count` random documents, less the very short ones and near copies.
pub(crate) fn topic_tasks(
    model: &TopicModel,
    corpus: &Corpus,
    count: usize,
    seed: u64,
    engine: &Engine,
    observer: &dyn Observer,
) -> Result<Vec<IntrusionTask>> {
    if model.topic_count() <= OWN_TOPICS {
        return Err(Error::setting(format!(
            "topic intrusion needs four topics, and the model has {}",
            model.topic_count()
        )));
    }
    if !corpus.has_word_order() {
        let problem = "it has only counts, and people need to read the documents";
        return Err(Error::input(corpus.name(), problem));
    }
    let sample = sample(model, corpus, count, seed, engine, observer)?;
    // Intruders are drawn as often as topics are true options, so that being rare gives none away.
    let mut uses = vec![MIN_USES; model.topic_count()];
    for &(topic, _) in sample.iter().flat_map(|one| &one.topics[..OWN_TOPICS]) {
        uses[topic] += 1.0;
    }
    let words = model.vocabulary().words();
    let labels = Vec::from_iter(
        model
            .top_words(TOPIC_WORDS)
            .iter()
            .map(|ids| Vec::from_iter(ids.iter().map(|&id| &words[id as usize])).join(", ")),
    );
    let known = model.vocabulary().known_words(corpus)?;
    let mut tasks = Vec::new();
    for (turn, one) in (0..).zip(&sample) {
        let uniform = f64::from(Stream::new(seed, 1).at(turn)) / 2_f64.powi(32);
        let intruder = draw_intruder(&one.topics, &uses, uniform);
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
    Ok(into_sheet(tasks, model, seed))
}

/// Only the documents that are drawn are inferred.
fn sample(
    model: &TopicModel,
    corpus: &Corpus,
    count: usize,
    seed: u64,
    engine: &Engine,
    observer: &dyn Observer,
) -> Result<Vec<Sampled>> {
    let known = model.vocabulary().known_words(corpus)?;
    let lengths = known.lengths();
    let least = min_shown_tokens(&lengths);
    let order = Shuffle::new(lengths.len(), seed, 0);
    let mut kept = NearCopies::new(&known);
    let drawn = (0..lengths.len()).map(|at| order.at(at));
    let mut drawn = drawn.filter(|&at| lengths[at] >= least && kept.keep_if_new(at));
    let mut sample = Vec::new();
    // Dropped topics may leave too little of a document, and another then takes its place.
    while sample.len() < count {
        let documents = Vec::from_iter(drawn.by_ref().take(count));
        if documents.is_empty() {
            break;
        }
        let subset = corpus.subset(&documents)?;
        let shares = model.transform(&subset, engine, observer)?;
        for (row, document) in documents.into_iter().enumerate() {
            let own = shares.shares.row(row);
            let mut topics = Vec::from_iter(own.iter().copied().map(f64::from).enumerate());
            topics.sort_by(|a, b| b.1.total_cmp(&a.1));
            sample.extend((shares.tokens[row] >= least).then_some(Sampled { document, topics }));
        }
    }
    sample.truncate(count);
    Ok(sample)
}

/// One of a document's small topics, with a chance in proportion to its `uses`.
fn draw_intruder(topics: &[(usize, f64)], uses: &[f64], uniform: f64) -> (usize, f64) {
    let small = MAX_PART_OF_THIRD * topics[OWN_TOPICS - 1].1;
    let first = topics.partition_point(|&(_, share)| share > small);
    let candidates = &topics[first.min(topics.len() / 2).max(OWN_TOPICS)..];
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
