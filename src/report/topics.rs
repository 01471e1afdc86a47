//! The page of a topic model.

use foldhash::HashSet;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::topic_distances::distances;
use super::topic_shares::Breakdowns;
use super::topic_structure;
use super::topic_words::TopicWords;
use super::{Body, Work, counted, nothing_known, rounded, short};
use crate::analysis::{Explanation, Passage, layout, nearest_others};
use crate::corpus::KnownWords;
use crate::evaluate::CoherenceOptions;
use crate::models::topic::{Shares, TopicModel};
use crate::{Corpus, Error, Result};

const MAX_TOPICS: usize = 2000;
const NEAREST: usize = 4;
const TYPICAL: usize = 5;
const PASSAGE_BYTES: usize = 420;
/// A few words can make a whole document of one topic, and show nothing of it.
const ENOUGH_TOKENS: usize = 30;

pub(super) fn body(model: &TopicModel, corpus: &Corpus, work: &Work) -> Result<Body> {
    let count = model.topic_count();
    if count > MAX_TOPICS {
        return Err(Error::limit(format!(
            "a report shows at most {MAX_TOPICS} topics, and the model has {count}"
        )));
    }
    let groups = work.groups(corpus)?;
    let breakdowns = Breakdowns::new(
        corpus,
        groups.as_deref(),
        work.options.cluster_by.as_deref(),
        count,
    )?;
    let effects = topic_structure::effects(model, corpus, work)?;
    let _memory = model.reserve_shares(corpus)?;
    let shares = model.transform(corpus, work.engine, work.observer)?;
    if shares.tokens.iter().all(|&tokens| tokens == 0) {
        return Err(nothing_known(corpus));
    }
    // A group that an STM's prior pulls one way would seem to differ, whatever its words.
    let neutral = model
        .without_covariates()
        .filter(|_| breakdowns.columns().next().is_some());
    let by_group = match neutral {
        Some(neutral) => {
            let _memory = neutral.reserve_shares(corpus)?;
            let shares = neutral.transform(corpus, work.engine, work.observer)?;
            breakdowns.data(corpus, &shares, work.options.seed)?
        }
        None => breakdowns.data(corpus, &shares, work.options.seed)?,
    };
    let coherence = CoherenceOptions::default().of_model(model, corpus)?;
    let distances = distances(model, work.observer)?;
    let words = TopicWords::of(model, &work.disclosure);
    let ids = work.disclosure.ids(corpus);
    let filled = (0..corpus.document_count()).filter(|&document| shares.tokens[document] > 0);
    let document_shares = shares.weighted_mean(&Vec::from_iter(filled), |_| 1);
    let known = model.vocabulary().known_words(corpus)?;
    let sizes = model.topic_shares();
    let places = layout(&distances, work.options.seed);
    let typical = typical_documents(&shares, &known);

    let document = |topic: usize, document: usize| -> Result<Value> {
        let passage = work
            .quotes(corpus)
            .then(|| Passage::of(corpus, &known, document))
            .transpose()?;
        let explain =
            |passage| Explanation::new(model, passage, shares.shares.row(document).to_vec());
        Ok(json!({
            "id": short(&ids[document]),
            "share": rounded(shares.shares[[document, topic]]),
            "tokens": shares.tokens[document],
            "about": Vec::from_iter(breakdowns.columns().map(|column| short(&column.values[document]))),
            "passage": passage.map(|passage| marked(&explain(passage), topic)),
        }))
    };
    let topic = |topic: usize| -> Result<Value> {
        let scores = coherence.topics[topic].scores;
        let nearest = nearest_others(&distances, topic, NEAREST).into_iter();
        Ok(json!({
            "name": model.topic_name(topic).map(short),
            "share": rounded(sizes[topic]),
            "documentShare": rounded(document_shares[topic]),
            "place": places[topic].map(rounded),
            "coherence": rounded(scores.headline().1),
            "cv": scores.by_windows.map(|scores| rounded(scores.c_v)),
            "nearest": Vec::from_iter(nearest.map(|other| (other, rounded(distances[[topic, other]])))),
            "words": words.ranked[topic],
            "documents": typical[topic].iter().map(|&typical| document(topic, typical)).collect::<Result<Vec<_>>>()?,
        }))
    };
    let topics = (0..count)
        .into_par_iter()
        .map(topic)
        .collect::<Result<Vec<_>>>()?;
    let warning = model.long_documents_warning(&shares.tokens);
    if let Some(warning) = &warning {
        work.observer.warn(warning)?;
    }
    let quoted = HashSet::from_iter(typical.iter().flatten()).len();
    Ok(Body {
        script: concat!(
            include_str!("page/topic_map.js"),
            include_str!("page/topic_shares.js"),
            include_str!("page/topic_structure.js"),
            include_str!("page/search.js"),
            include_str!("page/topics.js")
        ),
        facts: vec![
            model.family().title().to_owned(),
            counted(count, "topic", "topics"),
            counted(model.vocabulary().len(), "word", "words"),
            counted(corpus.document_count(), "document", "documents"),
        ],
        data: json!({
            "topics": topics,
            "words": words.listed,
            "vocabulary": model.vocabulary().len(),
            "absences": super::absences::data(model.vocabulary(), work.options.quotes),
            "coherence": coherence.mean.headline().0,
            "exposure": super::exposure(model.exposure(corpus)?),
            "longDocuments": warning,
            "breakdowns": by_group,
            "effects": effects,
            "correlations": topic_structure::correlations(model, &shares)?,
            "groupWords": topic_structure::group_words(model, corpus, work)?,
        }),
        quoted: if work.quotes(corpus) { quoted } else { 0 },
    })
}

/// For each topic, those with the largest share of it. One that nearly repeats another is passed over.
fn typical_documents(shares: &Shares, known: &KnownWords) -> Vec<Vec<usize>> {
    const CANDIDATES: usize = 8 * TYPICAL;
    let mut lengths = Vec::from_iter(shares.tokens.iter().copied().filter(|&tokens| tokens > 0));
    lengths.sort_unstable();
    let least = lengths[lengths.len() / 4].min(ENOUGH_TOKENS);
    let of_topic = |topic: usize| {
        let mut best = Vec::<(f32, usize)>::new();
        for (document, &share) in shares.shares.column(topic).iter().enumerate() {
            let place = best.partition_point(|other| other.0 >= share);
            if place < CANDIDATES && shares.tokens[document] >= least {
                best.insert(place, (share, document));
                best.truncate(CANDIDATES);
            }
        }
        let mut seen = Vec::<HashSet<u32>>::new();
        let is_new = |&document: &usize| {
            let words = HashSet::from_iter(known.of(document));
            let repeats = |other: &HashSet<u32>| {
                5 * words.intersection(other).count() > 4 * words.len().min(other.len())
            };
            let is_new = !seen.iter().any(repeats);
            seen.extend(is_new.then_some(words));
            is_new
        };
        best.into_iter()
            .map(|(_, document)| document)
            .filter(is_new)
            .take(TYPICAL)
            .collect()
    };
    (0..shares.shares.ncols())
        .into_par_iter()
        .map(of_topic)
        .collect()
}

/// A passage in stretches, of which every second one is a word of the topic.
fn marked(explanation: &Explanation, topic: usize) -> Vec<String> {
    let passage = explanation.best_passage(topic, PASSAGE_BYTES);
    let mut parts = vec![if passage.start > 0 { "… " } else { "" }.to_owned()];
    let end = (passage.end < explanation.text.trim_end().len()).then_some((" …", None));
    for (text, of) in explanation.stretches(passage).into_iter().chain(end) {
        match parts.last_mut() {
            Some(plain) if of != Some(topic) => plain.push_str(text),
            _ => parts.extend([text.to_owned(), String::new()]),
        }
    }
    parts
}
