//! The page of precomputed vectors: their principal components, in the words of the documents at each end.

use ndarray::Array2;

use super::components::{Components, MAX_AXES, WORDS_OF_SIDE, body_of};
use super::{Body, Work, counted};
use crate::analysis::PrincipalComponents;
use crate::linalg::Svd;
use crate::models::{Model, Precomputed};
use crate::{Corpus, Error, Result};

/// Enough to fill a side's list after the words that a page withholds are gone.
const CANDIDATE_WORDS: usize = 100;

/// `model` is the one that holds `precomputed`, and has the words of `corpus`.
pub(super) fn body(
    precomputed: &Precomputed,
    model: &Model,
    corpus: &Corpus,
    work: &Work,
) -> Result<Body> {
    let svd = Svd {
        dimensions: MAX_AXES,
        centred: true,
        iterations: None,
        seed: work.options.seed,
    };
    body_of(
        corpus,
        &precomputed.known_tokens(corpus)?,
        work,
        &|sample| {
            let vectors = precomputed.vectors_of(sample)?;
            let rows = vectors.to_array()?.into();
            let found = PrincipalComponents::of(&rows, svd, work.engine, work.observer)?;
            let axes = found.variance_shares.len();
            if axes == 0 {
                let problem = "the documents' vectors are all the same, so there is nothing to map";
                return Err(Error::input(vectors.name(), problem));
            }
            Ok(Components {
                sides: sides(&found.points, axes, model, sample, work)?,
                points: found.points.mapv(|x| x as f32),
                is_centred: true,
                variance_shares: found.variance_shares,
                variance_of: "the mapped documents'",
                facts: vec![
                    "Precomputed vectors".to_owned(),
                    counted(model.width(), "dimension", "dimensions"),
                ],
            })
        },
    )
}

/// For each axis, the telling words of the tenth of the documents that lie furthest out on either side.
fn sides(
    points: &Array2<f64>,
    axes: usize,
    model: &Model,
    sample: &Corpus,
    work: &Work,
) -> Result<Vec<[Vec<String>; 2]>> {
    let documents = points.nrows();
    let outermost = documents.div_ceil(10);
    let mut ends = Vec::new();
    for axis in 0..axes {
        let mut order = Vec::from_iter(0..documents);
        order.sort_by(|&a, &b| points[[b, axis]].total_cmp(&points[[a, axis]]));
        ends.push(order[..outermost].to_vec());
        ends.push(order[documents - outermost..].to_vec());
    }
    let telling = model
        .vocabulary()
        .telling_words(sample, &ends, CANDIDATE_WORDS)?;
    let shows = work.disclosure.spelt_terms(model);
    let words = |end: usize| {
        let shown = telling[end].words.iter().filter(|word| shows(word));
        shown.take(WORDS_OF_SIDE).cloned().collect()
    };
    Ok((0..axes)
        .map(|axis| [words(2 * axis), words(2 * axis + 1)])
        .collect())
}
