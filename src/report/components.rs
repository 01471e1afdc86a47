//! The page of LSA or PCA: a map of the documents along the components.

use ndarray::Array2;
use serde_json::json;

use super::{Body, Work, counted, nothing_known, rounded, short};
use crate::compute::random::Shuffle;
use crate::corpus::TellingWords;
use crate::models::lsa::Lsa;
use crate::{Corpus, Result};

const MAX_POINTS: usize = 3000;
pub(super) const MAX_AXES: usize = 10;
pub(super) const WORDS_OF_SIDE: usize = 8;
const MAX_LISTED: usize = 100;
const OPENING_CHARACTERS: usize = 200;

/// Axes along which some documents lie, and what they mean.
pub(super) struct Components {
    /// Documents x components.
    pub points: Array2<f32>,
    pub is_centred: bool,
    pub variance_shares: Vec<f64>,
    /// Whose variance that is, as the page words it.
    pub variance_of: &'static str,
    /// For each component, the words of its positive and of its negative side.
    pub sides: Vec<[Vec<String>; 2]>,
    /// The line under the title, but for the number of documents.
    pub facts: Vec<String>,
}

pub(super) fn body(model: &Lsa, corpus: &Corpus, work: &Work) -> Result<Body> {
    model.check_reads_text(corpus.name())?;
    let lengths = model.terms().vocabulary().known_words(corpus)?.lengths();
    let sides = |dimension| {
        model
            .extremes_among(dimension, WORDS_OF_SIDE, |term| work.disclosure.shows(term))
            .map(|side: TellingWords| side.words)
    };
    body_of(corpus, &lengths, work, &|sample| {
        Ok(Components {
            points: model.transform(sample, work.engine, work.observer)?.vectors,
            is_centred: model.kind() == "pca",
            variance_shares: model.variance_shares().to_vec(),
            variance_of: "the training documents'",
            sides: (0..model.dimensions().min(MAX_LISTED)).map(sides).collect(),
            facts: vec![
                model.kind().to_uppercase(),
                counted(model.dimensions(), "dimension", "dimensions"),
                counted(model.terms().term_count(), "term", "terms"),
            ],
        })
    })
}

/// Maps a sample of the documents whose `lengths` are over 0, by the components that `place` gives for it.
pub(super) fn body_of(
    corpus: &Corpus,
    lengths: &[usize],
    work: &Work,
    place: &dyn Fn(&Corpus) -> Result<Components>,
) -> Result<Body> {
    let groups = work.groups(corpus)?;
    let groups = groups.as_deref();
    let order = Shuffle::new(lengths.len(), work.options.seed, 0);
    let filled = (0..lengths.len())
        .map(|at| order.at(at))
        .filter(|&document| lengths[document] > 0);
    let mut shown = Vec::from_iter(filled.clone().take(MAX_POINTS));
    if shown.is_empty() {
        return Err(nothing_known(corpus, ""));
    }
    shown.sort_unstable();
    let sample = corpus.subset(&shown)?;
    let components = place(&sample)?;
    let axes = components.variance_shares.len().min(MAX_AXES);
    let tokens = sample.tokens()?;
    let opening = |at: usize| {
        let words: Vec<&str> = match sample.texts() {
            Some(texts) => texts[at]
                .split_whitespace()
                .take(OPENING_CHARACTERS)
                .collect(),
            None => tokens[sample.span(at)]
                .iter()
                .take(OPENING_CHARACTERS)
                .map(|&word| &sample.words()[word as usize])
                .collect(),
        };
        let text = words.join(" ");
        match text.char_indices().nth(OPENING_CHARACTERS) {
            Some((end, _)) => format!("{} …", &text[..end]),
            None => text,
        }
    };
    let ids = work.disclosure.ids(corpus);
    let documents = shown.iter().enumerate().map(|(at, &document)| {
        json!({
            "id": short(&ids[document]),
            "group": groups.map(|column| short(column.values[document].trim())),
            "place": Vec::from_iter((0..axes).map(|axis| rounded(components.points[[at, axis]]))),
            "opening": work.quotes(corpus).then(|| opening(at)),
        })
    });
    let mut facts = components.facts.clone();
    facts.push(counted(corpus.document_count(), "document", "documents"));
    Ok(Body {
        script: include_str!("page/components.js"),
        facts,
        data: json!({
            "isCentred": components.is_centred,
            "variances": Vec::from_iter(components.variance_shares.iter().copied().map(rounded)),
            "varianceOf": components.variance_of,
            "sides": components.sides,
            "column": groups.map(|column| short(&column.name)),
            "documents": Vec::from_iter(documents),
            "all": filled.count(),
        }),
        quoted: if work.quotes(corpus) { shown.len() } else { 0 },
    })
}
