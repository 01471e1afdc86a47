//! LSA and PCA of a matrix that is factorised as it is given, such as another tool's TF-IDF weights.
//!
//! Such a model cannot know how a text's words would be weighted, so it takes only further rows.

use std::borrow::Cow;

use ndarray::Array2;

use super::{Lsa, LsaParams};
use crate::models::tfidf::TfIdf;
use crate::similarity::SparseRows;
use crate::store::Strings;
use crate::{Engine, Error, Observer, Result};

const NAME: &str = "the matrix";
/// Single precision holds the fourth powers of values within this many doublings of 1.
const MAX_EXPONENT: i32 = 16;

impl LsaParams {
    /// Factorises `matrix` with all of its rows and columns. `weighting` and `ngrams` do not apply.
    ///
    /// ```
    /// use semlat::models::lsa::LsaParams;
    /// use semlat::similarity::SparseRows;
    /// use semlat::{Engine, Silent};
    ///
    /// let mut matrix = SparseRows::new(2);
    /// matrix.push([(0, 0.5)]);
    /// matrix.push([(1, -2.0)]);
    /// let params = LsaParams { dimensions: Some(1), ..Default::default() };
    /// let model = params.fit_matrix(&matrix, &["x", "y"], &Engine::default(), &Silent)?;
    /// assert!((model.singular_values()[0] - 2.0).abs() < 1e-6);
    /// # Ok::<(), semlat::Error>(())
    /// ```
    pub fn fit_matrix(
        &self,
        matrix: &SparseRows,
        columns: &[impl AsRef<str>],
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Lsa> {
        self.check()?;
        check(matrix, columns.len())?;
        if matrix.is_empty() {
            return Err(Error::input(NAME, "there are no documents"));
        }
        let terms = TfIdf::of_columns(Strings::from_iter(columns), matrix.len());
        let (scaled, scale) = near_one(matrix);
        let mut model = self.factorize(terms, &scaled, NAME, engine, observer)?;
        let lengths = model.singular_values.iter_mut().chain(&mut model.offsets);
        lengths.for_each(|length| *length *= scale);
        model.training.is_weighted = true;
        Ok(model)
    }
}

impl Lsa {
    /// As [`transform`](Self::transform), for a model from [`fit_matrix`](LsaParams::fit_matrix).
    pub fn transform_matrix(
        &self,
        matrix: &SparseRows,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Array2<f32>> {
        if !self.training.is_weighted {
            let problem = "this model weighs terms itself, so give it text or counts";
            return Err(Error::input(NAME, problem));
        }
        check(matrix, self.terms.term_count())?;
        self.project(matrix, engine, observer)
    }

    /// Fails if `documents`, which are text or counts, are not what the model takes.
    pub(crate) fn check_reads_text(&self, documents: &str) -> Result<()> {
        let problem = "the model was fitted on a weighted matrix, and cannot weigh the words of these documents\n  \
            Give its `transform` a matrix that is weighted in the same way, or fit a model on text or counts.";
        match self.training.is_weighted {
            true => Err(Error::input(documents, problem)),
            false => Ok(()),
        }
    }
}

fn check(matrix: &SparseRows, columns: usize) -> Result<()> {
    let width = matrix.width();
    let mut values = matrix.weights().iter().map(|weight| weight.value);
    let problem = if width != columns {
        format!("it has {width} columns, and {columns} are needed")
    } else if !values.all(f32::is_finite) {
        "it has NaN, or a value that is infinite in single precision".to_owned()
    } else {
        return Ok(());
    };
    Err(Error::input(NAME, problem))
}

/// The matrix divided by a power of two, which loses no digit, and that power.
fn near_one(matrix: &SparseRows) -> (Cow<'_, SparseRows>, f64) {
    let sizes = matrix.weights().iter().map(|weight| weight.value.abs());
    let (_, exponent) = libm::frexpf(sizes.fold(0.0, f32::max));
    if exponent.abs() <= MAX_EXPONENT {
        return (Cow::Borrowed(matrix), 1.0);
    }
    let mut scaled = SparseRows::new(matrix.width());
    for row in matrix.rows() {
        let weights = row.iter();
        scaled.push(weights.map(|weight| (weight.column, libm::ldexpf(weight.value, -exponent))));
    }
    (Cow::Owned(scaled), libm::ldexp(1.0, exponent))
}
