//! Two sets of vectors that are ready to be compared, less the documents that have no known word.

use ndarray::{Array2, aview1};
use rayon::prelude::*;

use crate::compute::cache::in_huge_pages;
use crate::similarity::{Comparison, Match, Metric, Rows, WordSimilarity};
use crate::store::{Charge, FEWER_DOCUMENTS, reserve_table};
use crate::{Engine, Error, Observer, Result};

pub(super) const NOTHING_KNOWN: &str =
    "no document has enough words that the model knows, so there is nothing to compare with";

/// One set of documents as vectors.
#[derive(Clone)]
pub(super) struct Side {
    /// The vectors of the documents that have a known word.
    pub rows: Rows,
    /// Where those are among all the documents.
    pub places: Vec<usize>,
    /// The number of known tokens in every document.
    pub tokens: Vec<usize>,
}

impl Side {
    pub fn new(rows: Rows, tokens: Vec<usize>, min_tokens: usize) -> Self {
        let mut places = in_huge_pages(0..tokens.len());
        places.retain(|&document| tokens[document] >= min_tokens.max(1));
        Self {
            rows: rows.select(&places),
            places,
            tokens,
        }
    }
}

/// Two sets of documents as vectors, from [`Space::pair`](super::Space::pair). Each of the first
/// set is compared with all of the second, "the others".
pub struct Pairing {
    /// None where the two sets are one.
    first: Option<Side>,
    others: Side,
    metric: Metric,
    words: Option<WordSimilarity>,
    /// Its part of the budget, which covers the work of comparing too.
    _memory: Option<Charge>,
}

impl Pairing {
    pub(super) fn new(
        first: Option<Side>,
        others: Side,
        metric: Metric,
        words: Option<WordSimilarity>,
    ) -> Result<Self> {
        if others.places.is_empty() {
            return Err(Error::input(others.rows.name(), NOTHING_KNOWN));
        }
        Ok(Self {
            first,
            others,
            metric,
            words,
            _memory: None,
        })
    }

    pub(super) fn charged(self, memory: Charge) -> Self {
        Self {
            _memory: Some(memory),
            ..self
        }
    }

    /// Pairs plain matrices. With no `others`, the first is compared with itself.
    ///
    /// Under a metric for distributions, a row of zeros is a document with no known word.
    pub(crate) fn of_rows(first: Rows, others: Option<Rows>, metric: Metric) -> Result<Self> {
        let side = |rows: Rows| {
            let tokens = match metric.needs_distributions() {
                true => rows
                    .are_distributions(metric)?
                    .into_iter()
                    .map(usize::from)
                    .collect(),
                false => in_huge_pages(std::iter::repeat_n(1, rows.len())),
            };
            Ok::<_, Error>(Side::new(rows, tokens, 1))
        };
        let compared_with = others.as_ref().unwrap_or(&first);
        if compared_with.is_empty() {
            let problem = "it has no rows, so there is nothing to compare with";
            return Err(Error::input(compared_with.name(), problem));
        }
        let (first, others) = match others {
            Some(others) => (Some(side(first)?), side(others)?),
            None => (None, side(first)?),
        };
        Self::new(first, others, metric, None)
    }

    /// Leaves only these of the others, which must be rising.
    pub(super) fn keep_others(&mut self, documents: &[usize]) {
        let rows = Vec::from_iter(
            documents
                .iter()
                .filter_map(|document| self.others.places.binary_search(document).ok()),
        );
        let all = &self.others;
        let entries = |(): &mut (), at: usize| all.rows.entries(rows[at]);
        let kept = Side {
            rows: all
                .rows
                .like(rows.len(), || (), entries)
                .named(all.rows.name()),
            places: rows.iter().map(|&row| all.places[row]).collect(),
            tokens: all.tokens.clone(),
        };
        self.first
            .get_or_insert(std::mem::replace(&mut self.others, kept));
    }

    /// The metric that each pair is compared by.
    pub fn metric(&self) -> Metric {
        self.metric
    }

    fn first(&self) -> &Side {
        self.first.as_ref().unwrap_or(&self.others)
    }

    /// How many tokens the model knows in each document of the first set.
    pub(crate) fn tokens(&self) -> &[usize] {
        &self.first().tokens
    }

    /// How many tokens the model knows in each of the others.
    pub(crate) fn other_tokens(&self) -> &[usize] {
        &self.others.tokens
    }

    /// The others that can be scored.
    pub(crate) fn other_places(&self) -> &[usize] {
        &self.others.places
    }

    /// Whether documents are compared word by word, so that many pairs have nothing in common.
    pub(super) fn is_sparse(&self) -> bool {
        self.others.rows.as_sparse().is_some()
            && self.words.as_ref().is_none_or(WordSimilarity::is_sparse)
    }

    fn comparison<'a>(&'a self, first: &'a Side) -> Result<Comparison<'a>> {
        match &self.words {
            Some(words) => Comparison::soft(&first.rows, &self.others.rows, words),
            None => Comparison::checking_late(&first.rows, &self.others.rows, self.metric),
        }
    }

    /// The metric's value for every pair: a row for each of the first set, and a column for each of
    /// the others. A pair in which a document has no known word is NaN.
    pub fn matrix(&self, engine: &Engine, observer: &dyn Observer) -> Result<Array2<f32>> {
        let first = self.first();
        let is_whole = |side: &Side| side.places.len() == side.tokens.len();
        if is_whole(first) && is_whole(&self.others) {
            return self.comparison(first)?.matrix(engine, observer);
        }
        let rows = first.tokens.len();
        let others = self.others.tokens.len();
        let _memory = reserve_table::<f32>(rows, others, FEWER_DOCUMENTS)?;
        let mut all = Array2::zeros((rows, others));
        self.each_row(engine, observer, |row, values| {
            all.row_mut(row).assign(&aview1(values));
            Ok(())
        })?;
        Ok(all)
    }

    /// Hands on each document's values against every other, in order. A pair in which a document
    /// has no known word is NaN.
    pub(crate) fn each_row(
        &self,
        engine: &Engine,
        observer: &dyn Observer,
        mut receive: impl FnMut(usize, &[f32]) -> Result<()>,
    ) -> Result<()> {
        let first = self.first();
        let others = &self.others;
        let blank = vec![f32::NAN; others.tokens.len()];
        let mut spread = blank.clone();
        let mut next = 0;
        self.comparison(first)?
            .in_bands(engine, observer, |rows, values| {
                for (&document, values) in first.places[rows]
                    .iter()
                    .zip(values.chunks(others.places.len()))
                {
                    (next..document).try_for_each(|empty| receive(empty, &blank))?;
                    next = document + 1;
                    if values.len() == blank.len() {
                        receive(document, values)?;
                    } else {
                        others
                            .places
                            .iter()
                            .zip(values)
                            .for_each(|(&other, &value)| spread[other] = value);
                        receive(document, &spread)?;
                    }
                }
                Ok(())
            })?;
        (next..first.tokens.len()).try_for_each(|empty| receive(empty, &blank))
    }

    /// Hands on each document's `top` nearest others, in order. One with no known word has none.
    /// `own` gives the other that is the document itself, to leave it out.
    pub(crate) fn nearest(
        &self,
        top: usize,
        own: impl Fn(usize) -> Option<usize>,
        engine: &Engine,
        observer: &dyn Observer,
        mut receive: impl FnMut(usize, &[Match]) -> Result<()>,
    ) -> Result<()> {
        let first = self.first();
        let mut next = 0;
        let spare = first.places.iter().any(|&document| own(document).is_some());
        self.comparison(first)?.nearest(
            top.saturating_add(spare.into()),
            engine,
            observer,
            |row, mut matches| {
                let document = first.places[row];
                (next..document).try_for_each(|empty| receive(empty, &[]))?;
                next = document + 1;
                matches
                    .iter_mut()
                    .for_each(|found| found.other = self.others.places[found.other]);
                matches.retain(|found| Some(found.other) != own(document));
                receive(document, &matches[..top.min(matches.len())])
            },
        )?;
        (next..first.tokens.len()).try_for_each(|empty| receive(empty, &[]))
    }

    /// Sums up the `top` nearest of each of the first set, which are given by their places among all
    /// the others.
    pub(super) fn summarize_nearest<T>(
        &self,
        top: usize,
        engine: &Engine,
        observer: &dyn Observer,
        summary: impl Fn(usize, &[Match]) -> Option<T>,
    ) -> Result<Vec<Option<T>>> {
        self.summarize_nearest_of(self.first(), top, engine, observer, summary)
    }

    /// The same for the others among themselves.
    pub(super) fn summarize_nearest_others<T>(
        &self,
        top: usize,
        engine: &Engine,
        observer: &dyn Observer,
        summary: impl Fn(usize, &[Match]) -> Option<T>,
    ) -> Result<Vec<Option<T>>> {
        self.summarize_nearest_of(&self.others, top, engine, observer, summary)
    }

    fn summarize_nearest_of<T>(
        &self,
        side: &Side,
        top: usize,
        engine: &Engine,
        observer: &dyn Observer,
        summary: impl Fn(usize, &[Match]) -> Option<T>,
    ) -> Result<Vec<Option<T>>> {
        let mut all = Vec::from_iter(side.tokens.iter().map(|_| None));
        self.comparison(side)?
            .nearest(top, engine, observer, |row, mut matches| {
                for found in &mut matches {
                    found.other = self.others.places[found.other];
                }
                let document = side.places[row];
                all[document] = summary(document, &matches);
                Ok(())
            })?;
        Ok(all)
    }

    /// Sums up each document's scores against [`other_places`](Self::other_places), in parallel.
    pub(crate) fn summarize<T: Send>(
        &self,
        engine: &Engine,
        observer: &dyn Observer,
        summary: impl Fn(usize, Vec<f64>) -> T + Sync,
    ) -> Result<Vec<Option<T>>> {
        self.summarize_side(self.first(), engine, observer, summary)
    }

    /// The same for the others among themselves.
    pub(super) fn summarize_others<T: Send>(
        &self,
        engine: &Engine,
        observer: &dyn Observer,
        summary: impl Fn(usize, Vec<f64>) -> T + Sync,
    ) -> Result<Vec<Option<T>>> {
        self.summarize_side(&self.others, engine, observer, summary)
    }

    fn summarize_side<T: Send>(
        &self,
        side: &Side,
        engine: &Engine,
        observer: &dyn Observer,
        summary: impl Fn(usize, Vec<f64>) -> T + Sync,
    ) -> Result<Vec<Option<T>>> {
        let mut all = Vec::from_iter(side.tokens.iter().map(|_| None));
        self.comparison(side)?
            .in_bands(engine, observer, |rows, values| {
                let band = side.places[rows]
                    .par_iter()
                    .zip(values.par_chunks(self.others.places.len()));
                let summaries = band.map(|(&document, values)| {
                    let scores = values.iter().map(|&value| self.metric.score(value.into()));
                    (document, summary(document, scores.collect()))
                });
                for (document, summary) in summaries.collect::<Vec<_>>() {
                    all[document] = Some(summary);
                }
                Ok(())
            })?;
        Ok(all)
    }
}
