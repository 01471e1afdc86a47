//! The page of word vectors.

use ndarray::Array2;
use serde_json::json;

use super::{Body, Work, counted, rounded};
use crate::analysis::layout;
use crate::models::vectors::WordVectors;
use crate::similarity::{Comparison, Metric, Rows};
use crate::{Result, Silent};

const MAPPED: usize = 500;
/// The commonest words of all are grammar, and would take up the map.
const MOST_SKIPPED: usize = 150;
/// The commonest words get neighbours, from among this many.
const MOST_LISTED: usize = 10_000;
const MOST_CANDIDATES: usize = 50_000;
const NEIGHBOURS: usize = 10;

pub(super) fn body(model: &WordVectors, work: &Work) -> Result<Body> {
    let (words, dimensions) = (model.vocabulary().words(), model.dimensions());
    let rows = |words: std::ops::Range<usize>| -> Result<Rows> {
        let values = model.rows(words.clone())?;
        Ok(
            Array2::from_shape_fn((words.len(), dimensions), |(word, at)| {
                values[word * dimensions + at]
            })
            .into(),
        )
    };
    let first = words.len().saturating_sub(MAPPED).min(MOST_SKIPPED);
    let mapped = rows(first..words.len().min(first + MAPPED))?;
    let cosines =
        Comparison::new(&mapped, &mapped, Metric::Cosine)?.matrix(work.engine, &Silent)?;
    let places = layout(
        &cosines.mapv(|cosine| (2.0 - 2.0 * cosine).max(0.0).sqrt()),
        work.options.seed,
    );

    let (listed, candidates) = (
        rows(0..words.len().min(MOST_LISTED))?,
        rows(0..words.len().min(MOST_CANDIDATES))?,
    );
    let mut neighbours = Vec::new();
    Comparison::new(&listed, &candidates, Metric::Cosine)?.nearest(
        NEIGHBOURS + 1,
        work.engine,
        work.observer,
        |word, found| {
            let others = found
                .into_iter()
                .filter(|found| found.other != word)
                .take(NEIGHBOURS);
            neighbours.push(Vec::from_iter(others.flat_map(|found| {
                [found.other as i64, (1000.0 * found.value).round() as i64]
            })));
            Ok(())
        },
    )?;
    Ok(Body {
        script: include_str!("page/words.js"),
        facts: vec![
            if model.ngrams().is_some() {
                "fastText"
            } else {
                "word2vec"
            }
            .to_owned(),
            counted(words.len(), "word", "words"),
            counted(dimensions, "dimension", "dimensions"),
        ],
        data: json!({
            "words": Vec::from_iter(words.iter().take(MOST_CANDIDATES)),
            "vocabulary": words.len(),
            "firstMapped": first,
            "places": Vec::from_iter(places.into_iter().map(|place| place.map(rounded))),
            "neighbours": neighbours,
        }),
        quoted: 0,
    })
}
