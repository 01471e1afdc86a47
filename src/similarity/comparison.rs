//! Two matrices and a metric, worked through a band of rows at a time on any engine.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use ndarray::{Array2, ArrayView2, s};
use rayon::prelude::*;

use super::best::Best;
use super::reference::Reference;
use super::words::{Factor, Table};
use super::{Match, Metric, Rows, WordSimilarity, cpu, gpu};
use crate::compute::gpu::Gpu;
use crate::compute::{Job, SimdLevel};
use crate::{Engine, Error, Event, Observer, Result};

/// Values or matches that are held at once.
const BAND_CELLS: usize = 1 << 22;
const MOST_BAND_ROWS: usize = 4096;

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
            let problem =
                "soft cosine needs words, which a matrix lacks; give documents, with --model";
            return Err(Error::Setting(problem.to_owned()));
        }
        Self::checked(left, right, metric)
    }

    /// Soft cosine, between sparse rows that have a column for each of the words.
    pub fn soft(left: &'a Rows, right: &'a Rows, words: &'a WordSimilarity) -> Result<Self> {
        let mut comparison = Self::checked(left, right, Metric::SoftCosine)?;
        let sparse = left.as_sparse().zip(right.as_sparse());
        let Some((left, right)) = sparse.filter(|_| left.width() == words.len()) else {
            let problem = "soft cosine takes sparse rows, with a column for each word";
            return Err(Error::Setting(problem.to_owned()));
        };
        match &words.0 {
            Factor::Sparse(table) => comparison.table = Some(table),
            Factor::Dense(vectors) => {
                let project = |rows| Cow::Owned(super::words::project(rows, vectors));
                (comparison.left, comparison.right) = (project(left), project(right));
            }
        }
        Ok(comparison)
    }

    fn checked(left: &'a Rows, right: &'a Rows, metric: Metric) -> Result<Self> {
        if left.width() != right.width() {
            let (ours, other, theirs) = (left.width(), right.name(), right.width());
            let problem = format!(
                "its rows have {ours} columns and those of {other} have {theirs}; the widths must be equal"
            );
            return Err(Error::input(left.name(), problem));
        }
        let is_sparse = left.as_sparse().is_some();
        if is_sparse != right.as_sparse().is_some() || (is_sparse && metric.needs_distributions()) {
            let problem = "sparse rows go with sparse rows, and with cosine, soft cosine or Euclidean distance";
            return Err(Error::Setting(problem.to_owned()));
        }
        if left.width() == 0 || right.is_empty() {
            return Err(Error::input(
                right.name(),
                "there are no values to compare with",
            ));
        }
        if right.len() > i32::MAX as usize {
            return Err(Error::Limit(format!(
                "at most {} rows can be compared with",
                i32::MAX
            )));
        }
        left.check(metric)?;
        right.check(metric)?;
        let largest = match metric {
            Metric::Euclidean => left.largest_magnitude().max(right.largest_magnitude()),
            _ => 1.0,
        };
        Ok(Self {
            left: Cow::Borrowed(left),
            right: Cow::Borrowed(right),
            metric,
            table: None,
            scale: 2f64.powi((32.0 - largest.log2()).clamp(-100.0, 100.0) as i32),
        })
    }

    /// Rows of the first matrix x rows of the second.
    pub fn matrix(&self, engine: &Engine, observer: &dyn Observer) -> Result<Array2<f32>> {
        let mut all = Array2::zeros((self.left.len(), self.right.len()));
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
        // Every value would cross back from a GPU, and no measurement yet shows that this pays.
        let (mut comparer, others) = (engine.start(&self, observer)?, self.right.len());
        // One band is handed on, often to be written, while the next is worked out.
        let (mut values, mut next_values, mut ready) = (Vec::new(), Vec::new(), None);
        for next in bands(0..self.left.len(), 2 * others)
            .map(Some)
            .chain([None])
        {
            let mut filled = Ok(());
            rayon::in_place_scope(|scope| {
                if let Some(rows) = next.clone() {
                    scope.spawn(|_| {
                        next_values.resize(rows.len() * others, 0.0);
                        filled = comparer.fill(&self.left, rows, &mut next_values);
                    });
                }
                ready.take().map_or(Ok(()), |rows: Range<usize>| {
                    receive(rows.clone(), &values)?;
                    observer.report(Event::Compared {
                        done: rows.end,
                        total: self.left.len(),
                    })
                })
            })?;
            filled?;
            std::mem::swap(&mut values, &mut next_values);
            ready = next;
        }
        Ok(())
    }

    /// Hands on each row's number and its `top` nearest, in order. Ties go to the earlier row.
    pub fn nearest(
        &self,
        top: usize,
        engine: &Engine,
        observer: &dyn Observer,
        mut receive: impl FnMut(usize, Vec<Match>) -> Result<()>,
    ) -> Result<()> {
        let (others, mut values) = (self.right.len(), Vec::new());
        let top = top.min(others);
        let mut comparer = engine.start(&self, observer)?;
        for rows in bands(0..self.left.len(), top) {
            let mut best = vec![Best::new(top, self.metric); rows.len()];
            match comparer.find_nearest(&self.left, rows.clone(), &mut best) {
                Some(outcome) => outcome?,
                None => {
                    for part in bands(rows.clone(), others) {
                        values.resize(part.len() * others, 0.0);
                        comparer.fill(&self.left, part.clone(), &mut values)?;
                        let lists = best[part.start - rows.start..].par_iter_mut();
                        lists
                            .zip(values.par_chunks(others))
                            .for_each(|(best, values)| best.offer(0, values));
                    }
                }
            }
            rows.clone()
                .zip(best)
                .try_for_each(|(row, best)| receive(row, best.nearest_first()))?;
            observer.report(Event::Compared {
                done: rows.end,
                total: self.left.len(),
            })?;
        }
        Ok(())
    }

    /// Sets the second matrix up once, to meet many first ones.
    pub(crate) fn resident(
        &self,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Resident<'_>> {
        Ok(Resident {
            comparer: engine.start(&self, observer)?,
            others: self.right.len(),
            values: Vec::new(),
        })
    }

    /// An estimate: a few seconds of work for each of the CPU's threads.
    fn repays_gpu(&self, top: usize) -> bool {
        let terms = self.left.len() as f64 * self.right.len() as f64 * self.left.width() as f64;
        self.left.as_sparse().is_none()
            && top <= gpu::MOST_KEPT
            && terms >= 2e11 * rayon::current_num_threads() as f64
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
        for rows in bands(0..left.len(), self.others) {
            self.values.resize(rows.len() * self.others, 0.0);
            self.comparer.fill(left, rows.clone(), &mut self.values)?;
            rows.zip(self.values.chunks(self.others))
                .for_each(|(row, values)| receive(row, values));
        }
        Ok(())
    }
}

/// Cuts rows that have `cells` each into bands that every thread has a share of.
fn bands(rows: Range<usize>, cells: usize) -> impl Iterator<Item = Range<usize>> {
    let len = (BAND_CELLS / cells.max(1)).min(MOST_BAND_ROWS);
    cut(rows, len.max(rayon::current_num_threads()))
}

pub(super) fn cut(rows: Range<usize>, len: usize) -> impl Iterator<Item = Range<usize>> {
    rows.clone()
        .step_by(len)
        .map(move |start| start..rows.end.min(start + len))
}

impl<'a> Job for &'a Comparison<'a> {
    type Running = Box<dyn Comparer + 'a>;

    fn on_reference(&self) -> Result<Self::Running> {
        Ok(Box::new(Reference(self)))
    }

    fn on_cpu(&self, simd: SimdLevel) -> Result<Self::Running> {
        Ok(match (self.right.as_sparse(), self.table) {
            (Some(right), Some(table)) => {
                Box::new(cpu::Soft::new(self, &table.factor, right, simd))
            }
            (Some(right), None) => Box::new(cpu::Sparse::new(self, right)),
            (None, _) => Box::new(cpu::Dense::new(self, simd)),
        })
    }

    fn on_gpu(&self, gpu: &Arc<Gpu>) -> Result<Self::Running> {
        Ok(match self.right.as_sparse() {
            Some(right) => Box::new(gpu::Tiled::new(gpu::Sparse::new(self, right, gpu), gpu)?),
            None => Box::new(gpu::Tiled::new(gpu::Dense::new(self, gpu), gpu)?),
        })
    }
}
