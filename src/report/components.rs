//! The page of LSA or PCA.

use serde_json::json;

use super::{Body, Work, counted, nothing_known, rounded, short};
use crate::compute::random::Shuffle;
use crate::corpus::TellingWords;
use crate::models::lsa::Lsa;
use crate::{Corpus, Result};

const MAX_POINTS: usize = 3000;
const MAX_AXES: usize = 10;
const MAX_LISTED: usize = 100;
const OPENING_CHARACTERS: usize = 200;

pub(super) fn body(model: &Lsa, corpus: &Corpus, work: &Work) -> Result<Body> {
    model.check_reads_text(corpus.name())?;
    let groups = work.groups(corpus)?;
    let groups = groups.as_deref();
    let lengths = model.terms().vocabulary().known_words(corpus)?.lengths();
    let order = Shuffle::new(lengths.len(), work.options.seed, 0);
    let filled = (0..lengths.len())
        .map(|at| order.at(at))
        .filter(|&document| lengths[document] > 0);
    let mut shown = Vec::from_iter(filled.clone().take(MAX_POINTS));
    if shown.is_empty() {
        return Err(nothing_known(corpus));
    }
    shown.sort_unstable();
    let sample = corpus.subset(&shown)?;
    let axes = model.dimensions().min(MAX_AXES);
    let vectors = model
        .transform(&sample, work.engine, work.observer)?
        .vectors;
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
            "place": Vec::from_iter((0..axes).map(|axis| rounded(vectors[[at, axis]]))),
            "opening": work.quotes(corpus).then(|| opening(at)),
        })
    });
    let sides = |dimension| {
        model
            .extremes_among(dimension, 8, |term| work.disclosure.shows(term))
            .map(|side: TellingWords| side.words)
    };
    Ok(Body {
        script: include_str!("page/components.js"),
        facts: vec![
            model.kind().to_uppercase(),
            counted(model.dimensions(), "dimension", "dimensions"),
            counted(model.terms().term_count(), "term", "terms"),
            counted(corpus.document_count(), "document", "documents"),
        ],
        data: json!({
            "isCentred": model.kind() == "pca",
            "variances": Vec::from_iter(model.variance_shares().iter().copied().map(rounded)),
            "sides": Vec::from_iter((0..model.dimensions().min(MAX_LISTED)).map(sides)),
            "column": groups.map(|column| short(&column.name)),
            "documents": Vec::from_iter(documents),
            "all": filled.count(),
        }),
        quoted: if work.quotes(corpus) { shown.len() } else { 0 },
    })
}
