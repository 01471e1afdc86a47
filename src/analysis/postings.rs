//! Ranking by TF-IDF's cosine or by BM25, through each term's list of documents.
//!
//! A query costs as much as its terms' lists are long. Every document in them is scored, with sums in
//! double precision and in the order of the terms, so no score depends on the threads or the budget.

use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use super::inverted::Inverter;
use super::ranking::{Hit, Ranker, Selection};
use crate::linalg::{sum_of_squares, widened};
use crate::models::tfidf::{SparseVectors, TfIdf};
use crate::similarity::{Metric, Weight, cut};
use crate::store::{
    Charge, Container, ContainerWriter, FEWER_DOCUMENTS, ListCursor, PagedLists, reserve_memory,
};
use crate::{Corpus, Engine, Error, Event, Observer, Result};

const TENSOR: &str = "postings";
/// For a document's sum, and its place in a list.
const BYTES_PER_SCORE: usize = 16;

/// For each term, the documents that have it, rising. Each is a [`Weight`] whose column is the document.
#[derive(Clone)]
pub(super) struct Postings {
    lists: PagedLists<'static, u64>,
    documents: usize,
}

/// A row's cells as they are multiplied. For the cosine, that is at a length of 1.
fn scaled<'a>(row: &'a [Weight], model: &TfIdf) -> impl Iterator<Item = (u32, f32)> + use<'a> {
    let factor = match model.bm25() {
        Some(_) => 1.0,
        None => sum_of_squares(widened(row)).sqrt().recip(),
    };
    widened(row).map(move |(column, value)| (column, (value * factor) as f32))
}

/// The error for documents of which the model knows nothing.
pub(super) fn nothing_known(documents: &Corpus) -> Error {
    Error::input(documents.name(), super::pairing::NOTHING_KNOWN)
}

impl Postings {
    /// Lists only the terms that are wanted. It also returns the documents that have a known word.
    pub fn build(
        model: &TfIdf,
        corpus: &Corpus,
        is_wanted: impl Fn(u32) -> bool,
        observer: &dyn Observer,
    ) -> Result<(Self, Vec<usize>)> {
        let mut lists = Inverter::new(model.term_count(), corpus)?;
        let mut places = Vec::new();
        let mut document = 0;
        model.transform_in_batches(corpus, 0, observer, &mut |batch| {
            for (row, tokens) in batch.vectors.rows().zip(batch.tokens) {
                let column = document as u32;
                if row.iter().any(|weight| is_wanted(weight.column)) {
                    for (term, value) in scaled(row, model).filter(|&(term, _)| is_wanted(term)) {
                        lists.push(term, bytemuck::cast(Weight { column, value }))?;
                    }
                }
                places.extend((tokens > 0).then_some(document));
                document += 1;
            }
            Ok(())
        })?;
        if places.is_empty() {
            return Err(nothing_known(corpus));
        }
        let postings = Self {
            lists: lists.finish(observer)?,
            documents: corpus.document_count(),
        };
        Ok((postings, places))
    }

    pub fn add_to<'a>(&'a self, file: &mut ContainerWriter<'a>) {
        self.lists.add_to(file, TENSOR);
    }

    pub fn open(file: &Arc<Container>, documents: usize) -> Result<Self> {
        let lists = PagedLists::open(file, TENSOR)?;
        Ok(Self { lists, documents })
    }

    /// The number of pairs of a term and a document.
    pub fn total(&self) -> usize {
        self.lists.total()
    }
}

/// Queries, with the postings of their terms.
pub(crate) struct TermRanker<'a> {
    model: &'a TfIdf,
    queries: SparseVectors,
    postings: Postings,
    _memory: Charge,
}

/// What one thread scores a query with.
struct Scratch<'a> {
    lists: ListCursor<'a, u64>,
    /// For each document. They are zero between queries.
    sums: Vec<f64>,
    /// The documents whose sums are not zero.
    touched: Vec<u32>,
}

impl<'a> TermRanker<'a> {
    pub(super) fn new(model: &'a TfIdf, queries: &Corpus, postings: Postings) -> Result<Self> {
        Ok(Self {
            model,
            _memory: reserve(queries, postings.documents, 0)?,
            queries: query_vectors(model, queries)?,
            postings,
        })
    }

    /// For documents that have no index. It also returns those that have a known word.
    pub fn of_documents(
        model: &'a TfIdf,
        queries: &Corpus,
        documents: &Corpus,
        observer: &dyn Observer,
    ) -> Result<(Self, Vec<usize>)> {
        let memory = reserve(
            queries,
            documents.document_count(),
            documents.footprint(BYTES_PER_SCORE),
        )?;
        let queries = query_vectors(model, queries)?;
        let mut is_asked = vec![false; model.term_count()];
        for weight in queries.vectors.weights() {
            is_asked[weight.column as usize] = true;
        }
        let is_wanted = |term| is_asked[term as usize];
        let (postings, places) = Postings::build(model, documents, is_wanted, observer)?;
        let ranker = Self {
            model,
            queries,
            postings,
            _memory: memory,
        };
        Ok((ranker, places))
    }

    /// Sums up each query's scores against the documents at `places`, in parallel. A query with no
    /// known word has none.
    pub fn summarize<T: Send>(
        &self,
        places: &[usize],
        engine: &Engine,
        observer: &dyn Observer,
        summary: impl Fn(usize, Vec<f64>) -> T + Sync,
    ) -> Result<Vec<Option<T>>> {
        self.each_query(engine, observer, |query, scratch| {
            let mut all = vec![0.0; self.postings.documents];
            let scored = self.score(query, scratch)?;
            scored.for_each(|hit| all[hit.document] = hit.score);
            let scores = places.iter().map(|&document| all[document]).collect();
            Ok((self.queries.tokens[query] > 0).then(|| summary(query, scores)))
        })
    }

    fn each_query<T: Send>(
        &self,
        engine: &Engine,
        observer: &dyn Observer,
        work: impl Fn(usize, &mut Scratch) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        const QUERIES_PER_THREAD: usize = 64;
        observer.report(Event::Engine(&engine.to_string()))?;
        // Scratch space is as large as the collection, so it is made at most once for each thread.
        let spares = Mutex::new(Vec::new());
        let spares = || spares.lock().expect("nothing panics under the lock");
        let with_scratch = |query| {
            let spare = spares().pop();
            let mut scratch = spare.unwrap_or_else(|| Scratch {
                lists: self.postings.lists.cursor(),
                sums: vec![0.0; self.postings.documents],
                touched: Vec::new(),
            });
            let result = work(query, &mut scratch)?;
            spares().push(scratch);
            Ok(result)
        };
        let total = self.queries.tokens.len();
        let mut all = Vec::with_capacity(total);
        for band in cut(0..total, QUERIES_PER_THREAD * rayon::current_num_threads()) {
            let done = band.end;
            let results = band.into_par_iter().with_max_len(1).map(with_scratch);
            all.extend(results.collect::<Result<Vec<T>>>()?);
            observer.report(Event::Compared { done, total })?;
        }
        Ok(all)
    }

    /// The documents that share a term with the query, in no order. Taking all of them leaves the
    /// scratch space clean.
    fn score(&self, query: usize, scratch: &mut Scratch) -> Result<impl Iterator<Item = Hit>> {
        let Scratch {
            lists,
            sums,
            touched,
        } = scratch;
        touched.clear();
        for (term, factor) in scaled(self.queries.vectors.row(query), self.model) {
            let postings: &[Weight] = bytemuck::cast_slice(lists.get(term as usize)?);
            let mut len = touched.len();
            touched.resize(len + postings.len(), 0);
            for posting in postings {
                // A file's checksums do not vouch for what its maker wrote.
                if let Some(sum) = sums.get_mut(posting.column as usize) {
                    // Weights are positive. A branch here would often be mispredicted.
                    touched[len] = posting.column;
                    len += usize::from(*sum == 0.0);
                    *sum += f64::from(factor) * f64::from(posting.value);
                }
            }
            touched.truncate(len);
        }
        let most = self.model.bm25().map_or(1.0, |_| f32::MAX);
        Ok(touched.iter().map(move |&document| {
            let sum = std::mem::take(&mut sums[document as usize]);
            Hit {
                document: document as usize,
                score: (sum as f32).min(most).into(),
            }
        }))
    }
}

/// Reserves the threads' scratch space for so many `documents`, and `beside` that.
fn reserve(queries: &Corpus, documents: usize, beside: usize) -> Result<Charge> {
    let threads = queries.document_count().min(rayon::current_num_threads());
    let what = format!("searching {documents} documents");
    reserve_memory(
        threads * documents * BYTES_PER_SCORE + beside,
        &what,
        FEWER_DOCUMENTS,
    )
}

fn query_vectors(model: &TfIdf, queries: &Corpus) -> Result<SparseVectors> {
    match model.bm25() {
        Some(_) => model.count_terms(queries),
        None => model.transform(queries),
    }
}

impl Ranker for TermRanker<'_> {
    fn query_tokens(&self) -> &[usize] {
        &self.queries.tokens
    }

    fn meaning_of_score(&self) -> String {
        match self.model.bm25() {
            Some(params) => format!("BM25, with k1 = {} and b = {}", params.k1, params.b),
            None => Metric::Cosine.meaning_of_score(),
        }
    }

    fn rank(
        &self,
        selection: &Selection,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Vec<Vec<Hit>>> {
        self.each_query(engine, observer, |query, scratch| {
            let filter = selection.of(query)?;
            Ok(filter.complete(filter.best(self.score(query, scratch)?), 0.0))
        })
    }
}
