//! Ranking by an index's dense vectors, in one pass over them.
//!
//! They are read and compared a chunk at a time, by the kernels that compare any two matrices. A
//! pair's value depends on its two rows alone, so the hits are those of a search with no index.

use std::ops::Range;
use std::sync::Arc;

use ndarray::{Array2, ArrayViewMut2};
use rayon::prelude::*;

use super::Space;
use super::pairing::Side;
use super::postings::nothing_known;
use super::ranking::{Filter, Hit, Ranker, Selection};
use crate::models::EmbedRun;
use crate::similarity::{Comparison, Metric, Rows, cut};
use crate::store::{Container, ContainerWriter, Paged, Spill};
use crate::{Corpus, Engine, Event, Observer, Result};

const VALUES: &str = "dense.values";
const PLACES: &str = "dense.places";
/// Few enough for the cache to hold between reading and comparing.
const CHUNK_VALUES: usize = 1 << 21;

/// The vectors of the documents that have a known word.
pub(super) struct StoredVectors {
    width: usize,
    /// Row by row.
    values: Paged<'static, f32>,
    /// The document of each row.
    places: Paged<'static, u32>,
}

impl StoredVectors {
    pub fn build(
        space: &Space,
        corpus: &Corpus,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let run = EmbedRun {
            engine,
            observer,
            weighting: space.weighting(),
            weights_from: corpus,
        };
        let width = space.model.width();
        let mut values = Spill::<f32>::zeroed(corpus.document_count() * width)?;
        let mut places = Spill::default();
        let mut first = 0;
        (space.model.embedding()).embed_in_batches(corpus, &run, &mut |batch| {
            let side = space.side_of(batch.vectors, batch.tokens);
            let rows = side.rows.into_dense().expect("the model is dense");
            let room = &mut values[places.len() * width..][..rows.len()];
            let room = ArrayViewMut2::from_shape(rows.dim(), room);
            room.expect("the length fits").assign(&rows);
            let own = side.places.iter().map(|&place| (first + place) as u32);
            places.extend_from_slice(&Vec::from_iter(own))?;
            first += side.tokens.len();
            Ok(())
        })?;
        if places.is_empty() {
            return Err(nothing_known(corpus));
        }
        values.truncate(places.len() * width);
        Ok(Self {
            width,
            values: values.into(),
            places: places.into(),
        })
    }

    pub fn add_to<'a>(&'a self, file: &mut ContainerWriter<'a>) {
        self.values.add_to(file, VALUES);
        self.places.add_to(file, PLACES);
    }

    pub fn open(file: &Arc<Container>, width: usize) -> Result<Self> {
        let values = Paged::open(file, VALUES)?;
        let places = Paged::open(file, PLACES)?;
        if places.len().checked_mul(width) != Some(values.len()) {
            return Err(file.damaged("its parts disagree on the vectors"));
        }
        Ok(Self {
            width,
            values,
            places,
        })
    }

    /// The number of vectors.
    pub fn len(&self) -> usize {
        self.places.len()
    }

    /// Hands on each chunk's rows, with their numbers.
    fn each_chunk(&self, mut visit: impl FnMut(Range<usize>, &Rows) -> Result<()>) -> Result<()> {
        // One buffer serves all chunks, since fresh pages take longer to get than to fill.
        let mut buffer = Vec::new();
        for rows in cut(0..self.len(), CHUNK_VALUES.div_ceil(self.width)) {
            buffer.resize(rows.len() * self.width, 0.0);
            self.values.copy_to(rows.start * self.width, &mut buffer)?;
            let values = Array2::from_shape_vec((rows.len(), self.width), buffer);
            let vectors = Rows::from(values.expect("the length fits")).named("the index's vectors");
            visit(rows, &vectors)?;
            let values = vectors.into_dense().expect("they were read as dense");
            buffer = values.into_raw_vec_and_offset().0;
        }
        Ok(())
    }
}

/// Queries, with the vectors that they are compared with.
pub(super) struct Scan<'a> {
    pub queries: Side,
    pub vectors: &'a StoredVectors,
    pub metric: Metric,
}

impl Scan<'_> {
    /// One pass, which finds the hits of these queries.
    fn rank_some(
        &self,
        queries: Range<usize>,
        selection: &Selection,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Vec<Vec<Hit>>> {
        let filters = queries
            .clone()
            .into_par_iter()
            .map(|query| selection.of(query));
        let filters: Vec<Filter> = filters.collect::<Result<_>>()?;
        let row_of = |query| self.queries.places.partition_point(|&place| place < query);
        let rows = Vec::from_iter(row_of(queries.start)..row_of(queries.end));
        let own = Vec::from_iter(
            rows.iter()
                .map(|&row| self.queries.places[row] - queries.start),
        );
        let asked = self.queries.rows.clone().select(&rows);

        let mut all = vec![Vec::new(); queries.len()];
        let mut places = self.vectors.places.cursor();
        let compare = |chunk: Range<usize>, vectors: &Rows| {
            let places = places.get(chunk.clone())?;
            let hit = |row: usize, value: f32| Hit {
                document: places[row] as usize,
                score: self.metric.score(value.into()),
            };
            let mut merge = |row: usize, found: Vec<Hit>| {
                let hits = &mut all[own[row]];
                *hits = filters[own[row]].best(hits.iter().copied().chain(found));
            };
            let of_whole_pass = |event: Event| match event {
                Event::Compared { .. } => observer.observe(Event::Compared {
                    done: chunk.start,
                    total: self.vectors.len(),
                }),
                event => observer.observe(event),
            };
            let comparison = Comparison::new(&asked, vectors, self.metric)?;
            if selection.constraints.is_none() {
                let top = selection
                    .top
                    .saturating_add(selection.skipped.is_some().into());
                return comparison.nearest(top, engine, &of_whole_pass, |row, matches| {
                    merge(
                        row,
                        Vec::from_iter(matches.iter().map(|m| hit(m.other, m.value))),
                    );
                    Ok(())
                });
            }
            comparison.in_bands(engine, &of_whole_pass, |band, values| {
                let rows = band
                    .clone()
                    .into_par_iter()
                    .zip(values.par_chunks(chunk.len()));
                let best = rows.map(|(row, values)| {
                    let scored = values.iter().enumerate();
                    filters[own[row]].best(scored.map(|(other, &value)| hit(other, value)))
                });
                let best: Vec<Vec<Hit>> = best.collect();
                band.zip(best).for_each(|(row, found)| merge(row, found));
                Ok(())
            })
        };
        match own.is_empty() {
            true => observer.report(Event::Engine(&engine.to_string())),
            false => self.vectors.each_chunk(compare),
        }?;
        let complete = |(filter, hits): (&Filter, _)| filter.complete(hits, f64::NAN);
        Ok(filters.iter().zip(all).map(complete).collect())
    }
}

impl Ranker for Scan<'_> {
    fn query_tokens(&self) -> &[usize] {
        &self.queries.tokens
    }

    fn meaning_of_score(&self) -> String {
        self.metric.meaning_of_score()
    }

    fn rank(
        &self,
        selection: &Selection,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Vec<Vec<Hit>>> {
        /// A query with operators holds two bits for each document throughout its pass.
        const MAX_CONSTRAINED_PAIRS: usize = 1 << 28;
        let count = self.queries.tokens.len();
        let together = match selection.constraints {
            Some(_) => MAX_CONSTRAINED_PAIRS / self.vectors.len().max(1),
            None => count,
        };
        let mut all = Vec::new();
        for queries in cut(0..count, together.max(1)) {
            all.extend(self.rank_some(queries, selection, engine, observer)?);
        }
        Ok(all)
    }
}
