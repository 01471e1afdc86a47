//! Two matrices and a metric, worked through a band of rows at a time on any engine.

use std::borrow::Cow;
use std::ops::Range;

use ndarray::{Array2, ArrayView2, s};
use rayon::prelude::*;

use super::best::Best;
use super::job::Compare;
use super::reference::Reference;
use super::words::{Factor, Table};
use super::{Match, Metric, Rows, WordSimilarity, cpu};
use crate::compute::SimdLevel;
use crate::message::field;
use crate::store::{FEWER_DOCUMENTS, require_table, zeroed_table};
use crate::{Engine, Error, Observer, Result};

/// Values or matches that are held at once.
const BAND_CELLS: usize = 1 << 22;
const MAX_BAND_ROWS: usize = 4096;

pub struct Comparison<'a> {
    pub(super) left: Cow<'a, Rows>,
    pub(super) right: Cow<'a, Rows>,
    pub(super) metric: Metric,
    /// For soft cosine with a sparse table.
    pub(super) table: Option<&'a Table>,
    /// A power of two that keeps squared differences within single precision.
    pub(super) scale: f64,
}

/// The second matrix set up on one engine. The first comes with each call.
pub(crate) trait Comparer: Send {
    /// Writes these rows of the first matrix x all rows of the second.
    fn fill(&mut self, left: &Rows, rows: Range<usize>, values: &mut [f32]) -> Result<()>;

    /// Fills a list for each of these rows, if the engine can without writing every value out.
    fn find_nearest(
        &mut self,
        _left: &Rows,
        _rows: Range<usize>,
        _best: &mut [Best],
    ) -> Option<Result<()>> {
        None
    }
}

impl<'a> Comparison<'a> {
    /// Fails on unequal widths, and on the first value that the metric cannot take.
    pub fn new(left: &'a Rows, right: &'a Rows, metric: Metric) -> Result<Self> {
        if metric == Metric::SoftCosine {
            let problem = format!(
                "soft cosine needs words, which a matrix lacks; give documents, with {}",
                field("model")
            );
            return Err(Error::setting(problem));
        }
        Self::checked(left, right, metric)
    }

    /// Soft cosine, between sparse rows that have a column for each of the words.
    pub fn soft(left: &'a Rows, right: &'a Rows, words: &'a WordSimilarity) -> Result<Self> {
        let mut comparison = Self::checked(left, right, Metric::SoftCosine)?;
        let sparse = left.as_sparse().zip(right.as_sparse());
        let Some((left, right)) = sparse.filter(|_| left.width() == words.len()) else {
            let problem = "soft cosine takes sparse rows, with a column for each word";
            return Err(Error::setting(problem));
        };
        match &words.0 {
            Factor::Sparse(table) => comparison.table = Some(table),
            Factor::Dense(vectors) => {
                require_table::<f64>(left.len() + right.len(), vectors.ncols(), FEWER_DOCUMENTS)?;
                let project = |rows| Cow::Owned(super::words::project(rows, vectors));
                (comparison.left, comparison.right) = (project(left), project(right));
            }
        }
        Ok(comparison)
    }

    fn checked(left: &'a Rows, right: &'a Rows, metric: Metric) -> Result<Self> {
        if left.width() != right.width() {
            let ours = left.width();
            let other = right.name();
            let theirs = right.width();
            let problem = format!(
                "its rows have {ours} columns and those of {other} have {theirs}; the widths must be equal"
            );
            return Err(Error::input(left.name(), problem));
        }
        let is_sparse = left.as_sparse().is_some();
        if is_sparse != right.as_sparse().is_some() || (is_sparse && metric.needs_distributions()) {
            let problem = "sparse rows go with sparse rows, and with cosine, soft cosine or Euclidean distance";
            return Err(Error::setting(problem));
        }
        if left.width() == 0 || right.is_empty() {
            return Err(Error::input(
                right.name(),
                "there are no values to compare with",
            ));
        }
        if right.len() > i32::MAX as usize {
            return Err(Error::limit(format!(
                "at most {} rows can be compared with",
                i32::MAX
            )));
        }
        if !is_sparse {
            // The kernels keep the second matrix in a layout of their own, once for each plane.
            let planes = if metric == Metric::JensenShannon {
                3
            } else {
                1
            };
            require_table::<f32>(right.len(), planes * right.width(), FEWER_DOCUMENTS)?;
        }
        left.check(metric)?;
        right.check(metric)?;
        let largest = match metric {
            Metric::Euclidean => left.largest_magnitude().max(right.largest_magnitude()),
            _ => 1.0,
        };
        // As large as a sum of squares allows, since a GPU flushes the smallest squares to zero.
        let exponent = 60.0 - (left.width() as f64).log2() / 2.0;
        Ok(Self {
            left: Cow::Borrowed(left),
            right: Cow::Borrowed(right),
            metric,
            table: None,
            scale: 2f64.powi((exponent - largest.log2()).clamp(-100.0, 100.0) as i32),
        })
    }

    /// Rows of the first matrix x rows of the second.
    pub fn matrix(&self, engine: &Engine, observer: &dyn Observer) -> Result<Array2<f32>> {
        let advice = format!(
            "Ask for only the {} few of each row, or give fewer rows at a time.",
            field("top")
        );
        let mut all = zeroed_table(self.left.len(), self.right.len(), &advice)?;
        self.in_bands(engine, observer, |rows, values| {
            let band = ArrayView2::from_shape((rows.len(), self.right.len()), values);
            band.into_iter()
                .for_each(|band| all.slice_mut(s![rows.clone(), ..]).assign(&band));
            Ok(())
        })?;
        Ok(all)
    }

    /// Hands the matrix on in bands of whole rows, without ever holding it all.
    pub fn in_bands(
        &self,
        engine: &Engine,
        observer: &dyn Observer,
        mut receive: impl FnMut(Range<usize>, &[f32]) -> Result<()>,
    ) -> Result<()> {
        let job = Compare {
            comparison: self,
            top: None,
        };
        job.run(
            engine,
            observer,
            |comparer, rows, values| self.fill(comparer, rows, values),
            |rows, values| receive(rows, values),
        )
    }

    /// Hands on each row's number and its `top` nearest, in order. Ties go to the earlier row.
    pub fn nearest(
        &self,
        top: usize,
        engine: &Engine,
        observer: &dyn Observer,
        mut receive: impl FnMut(usize, Vec<Match>) -> Result<()>,
    ) -> Result<()> {
        let top = top.min(self.right.len());
        let job = Compare {
            comparison: self,
            top: Some(top),
        };
        let mut values = Vec::new();
        job.run(
            engine,
            observer,
            |comparer, rows, lists| self.find_nearest(comparer, rows, top, lists, &mut values),
            |rows, lists| {
                rows.zip(lists.drain(..))
                    .try_for_each(|(row, list)| receive(row, list.nearest_first()))
            },
        )
    }

    /// Replaces `values` by those of these rows.
    pub(super) fn fill(
        &self,
        comparer: &mut dyn Comparer,
        rows: Range<usize>,
        values: &mut Vec<f32>,
    ) -> Result<()> {
        values.resize(rows.len() * self.right.len(), 0.0);
        comparer.fill(&self.left, rows, values)
    }

    /// Replaces `lists` by those of these rows. `values` is scratch space.
    pub(super) fn find_nearest(
        &self,
        comparer: &mut dyn Comparer,
        rows: Range<usize>,
        top: usize,
        lists: &mut Vec<Best>,
        values: &mut Vec<f32>,
    ) -> Result<()> {
        *lists = vec![Best::new(top, self.metric); rows.len()];
        if let Some(outcome) = comparer.find_nearest(&self.left, rows.clone(), lists) {
            return outcome;
        }
        let others = self.right.len();
        for part in cut(rows.clone(), band_len(others)) {
            self.fill(comparer, part.clone(), values)?;
            lists[part.start - rows.start..]
                .par_iter_mut()
                .zip(values.par_chunks(others))
                .for_each(|(list, values)| list.offer(0, values));
        }
        Ok(())
    }

    /// Sets the second matrix up once on the CPU or the reference, to meet many first ones.
    pub(crate) fn resident(&self, simd: Option<SimdLevel>) -> Resident<'_> {
        Resident {
            comparer: match simd {
                Some(simd) => cpu::start(self, simd),
                None => Box::new(Reference(self)),
            },
            others: self.right.len(),
            values: Vec::new(),
        }
    }
}

pub(crate) struct Resident<'a> {
    comparer: Box<dyn Comparer + 'a>,
    others: usize,
    values: Vec<f32>,
}

impl Resident<'_> {
    /// Hands on each row's values. `left` is not checked: its rows must be like the second matrix's.
    pub fn each_row(&mut self, left: &Rows, mut receive: impl FnMut(usize, &[f32])) -> Result<()> {
        for rows in cut(0..left.len(), band_len(self.others)) {
            self.values.resize(rows.len() * self.others, 0.0);
            self.comparer.fill(left, rows.clone(), &mut self.values)?;
            rows.zip(self.values.chunks(self.others))
                .for_each(|(row, values)| receive(row, values));
        }
        Ok(())
    }
}

/// The rows in a band, if they have `cells` each. Every thread has a share of it.
pub(super) fn band_len(cells: usize) -> usize {
    let len = (BAND_CELLS / cells.max(1)).min(MAX_BAND_ROWS);
    len.max(rayon::current_num_threads())
}

pub(crate) fn cut(rows: Range<usize>, len: usize) -> impl Iterator<Item = Range<usize>> {
    rows.clone()
        .step_by(len)
        .map(move |start| start..rows.end.min(start + len))
}
