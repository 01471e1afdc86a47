//! Dense values, row after row, which a [`Rows`](super::Rows) owns or shares.

use std::fmt;
use std::sync::Arc;

use ndarray::{Array2, NdFloat};

/// A dense matrix whose values lie in another's memory, such as a NumPy array or a mapped file.
/// It converts into [`Rows`](super::Rows) without a copy.
#[derive(Clone)]
pub struct SharedMatrix<T> {
    values: Arc<dyn AsRef<[T]> + Send + Sync>,
    shape: (usize, usize),
}

impl<T> SharedMatrix<T> {
    /// Takes the values row after row. `shape` has the numbers of rows and of columns.
    ///
    /// # Panics
    /// If the values do not fill the shape.
    pub fn new(values: impl AsRef<[T]> + Send + Sync + 'static, shape: (usize, usize)) -> Self {
        assert_eq!(shape.0.checked_mul(shape.1), Some(values.as_ref().len()));
        Self {
            values: Arc::new(values),
            shape,
        }
    }
}

#[derive(Clone)]
pub(super) enum Matrix<T> {
    /// It is always in row-major order.
    Owned(Array2<T>),
    Shared(SharedMatrix<T>),
}

impl<T: NdFloat> From<Array2<T>> for Matrix<T> {
    fn from(values: Array2<T>) -> Self {
        Self::Owned(match values.is_standard_layout() {
            true => values,
            false => values.as_standard_layout().into_owned(),
        })
    }
}

impl<T> From<SharedMatrix<T>> for Matrix<T> {
    fn from(values: SharedMatrix<T>) -> Self {
        Self::Shared(values)
    }
}

impl<T: NdFloat> Matrix<T> {
    #[inline]
    pub fn shape(&self) -> (usize, usize) {
        match self {
            Self::Owned(values) => values.dim(),
            Self::Shared(shared) => shared.shape,
        }
    }

    #[inline]
    pub fn cells(&self) -> &[T] {
        match self {
            Self::Owned(values) => values.as_slice().expect("rows are contiguous"),
            Self::Shared(shared) => (*shared.values).as_ref(),
        }
    }

    #[inline]
    pub fn row(&self, row: usize) -> &[T] {
        let width = self.shape().1;
        &self.cells()[row * width..][..width]
    }

    /// Only these rows, which must be rising. If it owns them, they move up where they lie.
    pub fn select(self, rows: &[usize]) -> Array2<T> {
        let width = self.shape().1;
        let cells = match self {
            Self::Owned(values) => {
                let (mut cells, first) = values.into_raw_vec_and_offset();
                for (place, &row) in rows.iter().enumerate() {
                    let start = first.unwrap_or(0) + row * width;
                    cells.copy_within(start..start + width, place * width);
                }
                cells.truncate(rows.len() * width);
                cells.shrink_to_fit();
                cells
            }
            Self::Shared(_) => {
                let mut cells = Vec::with_capacity(rows.len() * width);
                rows.iter()
                    .for_each(|&row| cells.extend_from_slice(self.row(row)));
                cells
            }
        };
        Array2::from_shape_vec((rows.len(), width), cells).expect("the rows fill the shape")
    }
}

impl<T: NdFloat> PartialEq for Matrix<T> {
    fn eq(&self, other: &Self) -> bool {
        self.shape() == other.shape() && self.cells() == other.cells()
    }
}

impl<T: NdFloat> fmt::Debug for Matrix<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let view = ndarray::ArrayView2::from_shape(self.shape(), self.cells());
        view.expect("the values fill the shape").fmt(f)
    }
}
