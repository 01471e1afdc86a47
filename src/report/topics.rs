//! The page of a topic model.

use foldhash::HashSet;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::topic_history::word_history;
use super::topic_shares::Breakdowns;
use super::topic_words::TopicWords;
use super::{Body, Work, counted, nothing_known, rounded, short, topic_structure, topic_tree};
use crate::analysis::{Typical, TypicalDocument, layout, nearest_others, topic_distances};
use crate::evaluate::CoherenceOptions;
use crate::models::topic::TopicModel;
use crate::{Corpus, Error, Result};

const MAX_TOPICS: usize = 2000;
const NEAREST: usize = 4;
const TYPICAL: usize = 5;
const PASSAGE_BYTES: usize = 420;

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
        return Err(nothing_known(corpus, model.outside_dropped()));
    }
    let by_group = match model.reads_columns() && breakdowns.columns().next().is_some() {
        true => {
            let _memory = model.reserve_shares(corpus)?;
            let shares = model.transform_words_alone(corpus, work.engine, work.observer)?;
            breakdowns.data(corpus, &shares, work.options.seed)?
        }
        false => breakdowns.data(corpus, &shares, work.options.seed)?,
    };
    let coherence = CoherenceOptions::default().of_model(model, corpus)?;
    let distances = topic_distances(model, work.observer)?;
    let words = TopicWords::of(model, &work.disclosure);
    let ids = work.disclosure.ids(corpus);
    let filled = (0..corpus.document_count()).filter(|&document| shares.tokens[document] > 0);
    let document_shares = shares.weighted_mean(&Vec::from_iter(filled), |_| 1);
    let sizes = model.topic_shares();
    let places = layout(&distances, work.options.seed);
    let typical = Typical {
        topics: &Vec::from_iter(0..count),
        count: TYPICAL,
        passage_bytes: work.quotes(corpus).then_some(PASSAGE_BYTES),
    };
    let typical = typical.find(model, corpus, &shares)?;

    let document = |typical: &TypicalDocument| {
        let document = typical.document;
        json!({
            "id": short(&ids[document]),
            "share": rounded(typical.share),
            "tokens": typical.tokens,
            "about": Vec::from_iter(breakdowns.columns().map(|column| short(&column.values[document]))),
            "passage": work.quotes(corpus).then_some(&typical.passage),
        })
    };
    let topic = |topic: usize| {
        let scores = coherence.topics[topic].scores;
        let nearest = nearest_others(&distances, topic, NEAREST).into_iter();
        json!({
            "name": model.topic_name(topic).map(short),
            "share": rounded(sizes[topic]),
            "documentShare": rounded(document_shares[topic]),
            "place": places[topic].map(rounded),
            "coherence": rounded(scores.headline().1),
            "cv": scores.by_windows.map(|scores| rounded(scores.c_v)),
            "nearest": Vec::from_iter(nearest.map(|other| (other, rounded(distances[[topic, other]])))),
            "words": words.ranked[topic],
            "documents": Vec::from_iter(typical[topic].iter().map(document)),
        })
    };
    let topics: Vec<Value> = (0..count).into_par_iter().map(topic).collect();
    let warning = model.long_documents_warning(&shares.tokens);
    if let Some(warning) = &warning {
        work.observer.warn(warning)?;
    }
    let quoted = HashSet::from_iter(typical.iter().flatten().map(|one| one.document)).len();
    let mut facts = vec![
        model.family().title().to_owned(),
        counted(count, "topic", "topics"),
        counted(model.vocabulary().len(), "word", "words"),
        counted(corpus.document_count(), "document", "documents"),
    ];
    facts.extend(model.edits_in_brief());
    Ok(Body {
        script: concat!(
            include_str!("page/topic_map.js"),
            include_str!("page/topic_shares.js"),
            include_str!("page/topic_structure.js"),
            include_str!("page/topic_tree.js"),
            include_str!("page/topic_history.js"),
            include_str!("page/search.js"),
            include_str!("page/topics.js")
        ),
        facts,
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
            "tree": topic_tree::data(model, &distances, work),
            "groupWords": topic_structure::group_words(model, corpus, work)?,
            "wordHistory": word_history(model, work),
        }),
        quoted: if work.quotes(corpus) { quoted } else { 0 },
    })
}
