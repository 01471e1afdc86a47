//! NumPy's and SciPy's matrices, as semlat/_tasks/comparing.py hands them over.

use std::path::PathBuf;
use std::ptr::NonNull;

use numpy::ndarray::Array2;
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use semlat::similarity::{Rows, SharedMatrix, SparseRows};
use semlat::store::require_table;
use semlat::tasks::MatrixInput;

use crate::errors::exception;

#[derive(FromPyObject)]
pub enum MatrixArgument<'py> {
    Single(PyReadonlyArray2<'py, f32>),
    Double(PyReadonlyArray2<'py, f64>),
    Sparse(SparseArgument<'py>),
    File(PathBuf),
}

impl MatrixArgument<'_> {
    /// Errors call a matrix in memory `name`.
    pub fn input(&self, name: &str) -> PyResult<MatrixInput> {
        let rows = match self {
            Self::Single(values) => Rows::from(copied(values)?),
            Self::Double(values) => Rows::from(copied(values)?),
            Self::Sparse(matrix) => matrix.rows().into(),
            Self::File(path) => return Ok(path.into()),
        };
        Ok(rows.named(name).into())
    }

    /// As [`input`](Self::input), but an array in row-major order is read where it lies.
    pub fn shared(&self, name: &str) -> PyResult<MatrixInput> {
        let rows = match self {
            Self::Single(values) => shared(values).map(Rows::from),
            Self::Double(values) => shared(values).map(Rows::from),
            _ => None,
        };
        rows.map_or_else(|| self.input(name), |rows| Ok(rows.named(name).into()))
    }
}

/// Compressed rows: where each starts, the columns, the values, and the width.
#[derive(FromPyObject)]
pub struct SparseArgument<'py>(
    Vec<usize>,
    PyReadonlyArray1<'py, u32>,
    PyReadonlyArray1<'py, f32>,
    usize,
);

impl SparseArgument<'_> {
    pub fn rows(&self) -> SparseRows {
        let Self(offsets, columns, values, width) = self;
        let mut rows = SparseRows::new(*width);
        let columns = columns.as_array();
        let values = values.as_array();
        for ends in offsets.windows(2) {
            rows.push((ends[0]..ends[1]).map(|at| (columns[at], values[at])));
        }
        rows
    }
}

/// An array's values, with the reference that keeps them alive.
struct ArrayValues<T> {
    values: NonNull<[T]>,
    _array: Py<PyAny>,
}

// SAFETY: the values are only read, and `Py` may pass between threads.
unsafe impl<T: Sync> Send for ArrayValues<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync> Sync for ArrayValues<T> {}

impl<T> AsRef<[T]> for ArrayValues<T> {
    fn as_ref(&self) -> &[T] {
        // SAFETY: NumPy neither frees nor moves the values of an array that is referred to. As with
        // NumPy's own functions, other threads must not write to it during a call.
        unsafe { self.values.as_ref() }
    }
}

fn shared<T>(array: &PyReadonlyArray2<T>) -> Option<SharedMatrix<T>>
where
    T: numpy::Element + 'static,
{
    let view = array.as_array();
    let values = ArrayValues {
        values: view.as_ptr().is_aligned().then(|| view.to_slice())??.into(),
        _array: array.as_any().clone().unbind(),
    };
    Some(SharedMatrix::new(values, view.dim()))
}

/// A view that NumPy has broadcast or mapped may be far larger than memory.
pub fn copied<T: numpy::Element + Clone>(values: &PyReadonlyArray2<T>) -> PyResult<Array2<T>> {
    let values = values.as_array();
    let advice = "Give fewer rows at a time.";
    require_table::<T>(values.nrows(), values.ncols(), advice).map_err(exception)?;
    Ok(values.as_standard_layout().into_owned())
}
