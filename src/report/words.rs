//! The page of word vectors.

use ndarray::{Array2, aview1};
use serde_json::json;

use super::{Body, Work, counted, rounded};
use crate::analysis::layout;
use crate::message::switch;
use crate::models::vectors::WordVectors;
use crate::similarity::{Comparison, Metric, Rows};
use crate::{Error, Result, Silent};

const MAPPED: usize = 500;
/// The commonest words of all are grammar, and would take up the map.
const MAX_SKIPPED: usize = 150;
/// The commonest words get neighbours, from among this many.
const MAX_LISTED: usize = 10_000;
const MAX_CANDIDATES: usize = 50_000;
const NEIGHBOURS: usize = 10;

pub(super) fn body(model: &WordVectors, work: &Work) -> Result<Body> {
    let vocabulary = model.vocabulary();
    let dimensions = model.dimensions();
    let shown = (0..vocabulary.len()).filter(|&word| work.disclosure.shows(word));
    let words = Vec::from_iter(shown.take(MAX_CANDIDATES));
    if words.is_empty() {
        let problem = format!(
            "with {} there is no word to show, since none is in more than one text",
            switch("no_text")
        );
        return Err(Error::setting(problem));
    }
    let rows = |places: std::ops::Range<usize>| -> Result<Rows> {
        let mut rows = Array2::<f32>::zeros((places.len(), dimensions));
        for (mut row, &word) in rows.rows_mut().into_iter().zip(&words[places]) {
            row.assign(&aview1(&model.rows(word..word + 1)?));
        }
        Ok(rows.into())
    };
    let first = words.len().saturating_sub(MAPPED).min(MAX_SKIPPED);
    let mapped = rows(first..words.len().min(first + MAPPED))?;
    let cosines =
        Comparison::new(&mapped, &mapped, Metric::Cosine)?.matrix(work.engine, &Silent)?;
    let places = layout(
        &cosines.mapv(|cosine| (2.0 - 2.0 * cosine).max(0.0).sqrt()),
        work.options.seed,
    );

    let listed = rows(0..words.len().min(MAX_LISTED))?;
    let candidates = rows(0..words.len())?;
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
        script: concat!(
            include_str!("page/search.js"),
            include_str!("page/words.js")
        ),
        facts: vec![
            if model.ngrams().is_some() {
                "fastText"
            } else {
                "word2vec"
            }
            .to_owned(),
            counted(vocabulary.len(), "word", "words"),
            counted(dimensions, "dimension", "dimensions"),
        ],
        data: json!({
            "words": Vec::from_iter(words.iter().map(|&word| &vocabulary.words()[word])),
            "vocabulary": vocabulary.len(),
            "absences": super::absences::data(vocabulary, work.options.quotes),
            "firstMapped": first,
            "places": Vec::from_iter(places.into_iter().map(|place| place.map(rounded))),
            "neighbours": neighbours,
        }),
        quoted: 0,
    })
}
