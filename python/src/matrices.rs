//! NumPy's and SciPy's matrices, as semlat/_tasks/comparing.py hands them over.

use std::path::PathBuf;
use std::ptr::NonNull;

use numpy::ndarray::Array2;
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use semlat::similarity::{Rows, SharedMatrix, SparseRows};
use semlat::store::require_table;
use semlat::tasks::{Context, MatrixInput};

use crate::errors::exception;

#[derive(FromPyObject)]
pub enum MatrixArgument<'py> {
    Single(PyReadonlyArray2<'py, f32>),
    Double(PyReadonlyArray2<'py, f64>),
    Sparse(SparseArgument<'py>),
    File(PathBuf),
}

impl MatrixArgument<'_> {
    /// Errors call a matrix in memory `name`. An array in row-major order is read where it lies.
    pub fn unpack(&self, name: &'static str) -> PyResult<Unpacked<'_>> {
        let rows = match self {
            Self::Single(values) => dense(values)?,
            Self::Double(values) => dense(values)?,
            Self::Sparse(matrix) => return Ok(Unpacked::Sparse(matrix.compressed()?, name)),
            Self::File(path) => return Ok(Unpacked::Ready(path.into())),
        };
        Ok(Unpacked::Ready(rows.named(name).into()))
    }
}

/// A matrix that no longer needs the interpreter lock.
pub enum Unpacked<'a> {
    Ready(MatrixInput),
    /// With its name.
    Sparse(Compressed<'a>, &'static str),
}

impl Unpacked<'_> {
    pub fn input(self, context: &Context) -> semlat::Result<MatrixInput> {
        Ok(match self {
            Self::Ready(input) => input,
            Self::Sparse(matrix, name) => Rows::from(matrix.rows(context)?).named(name).into(),
        })
    }
}

/// Compressed rows: where each starts, the columns, the values, and the width.
#[derive(FromPyObject)]
pub struct SparseArgument<'py>(
    PyReadonlyArray1<'py, usize>,
    PyReadonlyArray1<'py, u32>,
    PyReadonlyArray1<'py, f32>,
    usize,
);

impl SparseArgument<'_> {
    pub fn compressed(&self) -> PyResult<Compressed<'_>> {
        let Self(offsets, columns, values, width) = self;
        Ok(Compressed {
            offsets: offsets.as_slice()?,
            columns: columns.as_slice()?,
            values: values.as_slice()?,
            width: *width,
        })
    }
}

/// The arrays of a [`SparseArgument`], which any thread may read.
pub struct Compressed<'a> {
    offsets: &'a [usize],
    columns: &'a [u32],
    values: &'a [f32],
    width: usize,
}

impl Compressed<'_> {
    /// Copies them on the task's threads.
    pub fn rows(&self, context: &Context) -> semlat::Result<SparseRows> {
        context.install(|| {
            Ok(SparseRows::from_compressed(
                self.width,
                self.offsets,
                self.columns,
                self.values,
            ))
        })
    }
}

fn dense<T>(array: &PyReadonlyArray2<T>) -> PyResult<Rows>
where
    T: numpy::Element + Clone + 'static,
    Rows: From<SharedMatrix<T>> + From<Array2<T>>,
{
    Ok(match shared(array) {
        Some(values) => values.into(),
        None => copied(array)?.into(),
    })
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
