//! Two matrices and a metric, worked through a band of rows at a time on any engine.

use std::borrow::Cow;
use std::ops::Range;

use rayon::prelude::*;

use super::best::Best;
use super::size::MAX_SCANS;
use super::table::Table;
use super::{Metric, Rows};
use crate::message::field;
use crate::progress::Activity;
use crate::store::{FEWER_DOCUMENTS, require_memory};
use crate::{Error, Result};

/// Values or matches that are held at once.
const BAND_CELLS: usize = 1 << 22;
const MAX_BAND_ROWS: usize = 4096;

/// Two matrices and a metric, checked and ready to compare each row of one with each row of the
/// other.
pub struct Comparison<'a> {
    pub(super) left: Cow<'a, Rows>,
    pub(super) right: Cow<'a, Rows>,
    pub(super) metric: Metric,
    /// For soft cosine with a sparse table.
    pub(super) table: Option<&'a Table>,
    /// A power of two that keeps squared differences within single precision.
    pub(super) scale: f64,
    /// If not, the CPU's scan of the second matrix checks its values on the way.
    pub(super) is_right_checked: bool,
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
    /// Compares the rows of `left` with those of `right`. It fails on unequal widths, and on the
    /// first value that the metric cannot take.
    pub fn new(left: &'a Rows, right: &'a Rows, metric: Metric) -> Result<Self> {
        let mut comparison = Self::checking_late(left, right, metric)?;
        comparison.finish_check()?;
        comparison.is_right_checked = true;
        Ok(comparison)
    }

    /// As [`new`](Self::new), but where a pass to check the second matrix would take as long as
    /// the comparison, a bad value there fails the comparison instead, before any result.
    pub(crate) fn checking_late(left: &'a Rows, right: &'a Rows, metric: Metric) -> Result<Self> {
        if metric == Metric::SoftCosine {
            let problem = format!(
                "soft cosine needs words, which a matrix lacks; give documents, with {}",
                field("model")
            );
            return Err(Error::setting(problem));
        }
        Self::checked(left, right, metric)
    }

    pub(super) fn checked(left: &'a Rows, right: &'a Rows, metric: Metric) -> Result<Self> {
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
        let layout = right.size().bytes_to_compare(left.len(), metric);
        let what = format!("comparing with {} rows", right.len());
        require_memory(layout as u64, &what, FEWER_DOCUMENTS)?;
        let is_one_set = std::ptr::eq(left, right);
        let is_scanned = !is_sparse && (1..=MAX_SCANS).contains(&left.len());
        let is_right_checked = is_one_set || !is_scanned || metric != Metric::Cosine;
        let mut largest = left.survey(metric)?;
        if is_right_checked && !is_one_set {
            largest = largest.max(right.survey(metric)?);
        }
        if metric != Metric::Euclidean {
            largest = 1.0;
        }
        // As large as a sum of squares allows, since a GPU flushes the smallest squares to zero.
        let exponent = 60.0 - (left.width() as f64).log2() / 2.0;
        Ok(Self {
            left: Cow::Borrowed(left),
            right: Cow::Borrowed(right),
            metric,
            table: None,
            scale: 2f64.powi((exponent - largest.log2()).clamp(-100.0, 100.0) as i32),
            is_right_checked,
        })
    }

    /// Checks the second matrix's values, if that was put off.
    pub(super) fn finish_check(&self) -> Result<()> {
        match self.is_right_checked {
            true => Ok(()),
            false => self.right.check(self.metric),
        }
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
        let activity = Activity::begin("comparing", rows.len());
        for part in cut(rows.clone(), band_len(others)) {
            self.fill(comparer, part.clone(), values)?;
            lists[part.start - rows.start..]
                .par_iter_mut()
                .zip(values.par_chunks(others))
                .for_each(|(list, values)| list.offer(0, values));
            activity.advance(part.len());
        }
        Ok(())
    }
}

/// A comparison, with what is wanted of it.
pub(super) struct Compare<'a> {
    pub comparison: &'a Comparison<'a>,
    /// The length of each row's list, unless the full matrix is wanted.
    pub top: Option<usize>,
}

impl Compare<'_> {
    /// The rows that are handed on together. Two bands are held at once.
    pub fn band_len(&self) -> usize {
        band_len(2 * self.top.unwrap_or(self.comparison.right.len()))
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
