//! Rows of vectors in single or half precision, in memory or left in their file.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use half::f16;
use half::slice::HalfFloatSliceExt;
use serde::{Deserialize, Serialize};

use crate::message::switch;
use crate::store::{Container, ContainerWriter, Element, LazyTensor, Spill};
use crate::{Error, Result};

/// How a model stores the values of its word vectors.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Precision {
    /// As 32-bit floats, with about seven decimal digits.
    Single,
    /// As 16-bit floats, which take half the room and have about three decimal digits.
    Half,
}

#[derive(Clone)]
pub(super) struct Matrix {
    dimensions: usize,
    values: Typed,
}

#[derive(Clone)]
enum Typed {
    Single(Values<f32>),
    Half(Values<f16>),
}

#[derive(Clone)]
enum Values<T> {
    /// A range of a table's bytes seen as `T`, so that cutting the table up copies nothing.
    Shared(Arc<Vec<f32>>, Range<usize>),
    /// A block is copied out of the file when a row in it is first read.
    Stored(Arc<LazyTensor<T>>),
}

impl<T: Element> Values<T> {
    fn len(&self) -> usize {
        match self {
            Self::Shared(_, range) => range.len(),
            Self::Stored(tensor) => tensor.len(),
        }
    }

    fn get(&self, part: Range<usize>) -> Result<&[T]> {
        match self {
            Self::Shared(table, range) => Ok(&bytemuck::cast_slice(table)[range.clone()][part]),
            Self::Stored(tensor) => tensor.part(part),
        }
    }
}

impl Matrix {
    /// Cuts a table into matrices with these numbers of rows.
    pub fn cut<const N: usize>(
        mut table: Vec<f32>,
        dimensions: usize,
        rows: [usize; N],
        precision: Precision,
    ) -> Result<[Self; N]> {
        if precision == Precision::Half {
            halve_in_place(&mut table)?;
        }
        table.shrink_to_fit();
        let table = Arc::new(table);
        let mut end = 0;
        Ok(rows.map(|rows| {
            end += rows * dimensions;
            let table = Arc::clone(&table);
            let range = end - rows * dimensions..end;
            let values = match precision {
                Precision::Single => Typed::Single(Values::Shared(table, range)),
                Precision::Half => Typed::Half(Values::Shared(table, range)),
            };
            Self { dimensions, values }
        }))
    }

    pub fn open(
        file: &Arc<Container>,
        name: &str,
        dimensions: usize,
        precision: Precision,
    ) -> Result<Self> {
        let values = match precision {
            Precision::Single => Typed::Single(Values::Stored(
                file.lazy(name, Spill::in_huge_pages)?.into(),
            )),
            Precision::Half => Typed::Half(Values::Stored(
                file.lazy(name, Spill::in_huge_pages)?.into(),
            )),
        };
        Ok(Self { dimensions, values })
    }

    pub fn add_to<'a>(&'a self, file: &mut ContainerWriter<'a>, name: &str) -> Result<()> {
        match &self.values {
            Typed::Single(values) => file.add(name, values.get(0..values.len())?),
            Typed::Half(values) => file.add(name, values.get(0..values.len())?),
        }
        Ok(())
    }

    /// Copies every block out of the file now.
    pub fn load(&self) -> Result<()> {
        self.add_to(&mut ContainerWriter::default(), "")
    }

    /// Checks every block now.
    pub fn verify(&self) -> Result<()> {
        match &self.values {
            Typed::Single(Values::Stored(tensor)) => tensor.verify(),
            Typed::Half(Values::Stored(tensor)) => tensor.verify(),
            Typed::Single(Values::Shared(..)) | Typed::Half(Values::Shared(..)) => Ok(()),
        }
    }

    pub fn precision(&self) -> Precision {
        match self.values {
            Typed::Single(_) => Precision::Single,
            Typed::Half(_) => Precision::Half,
        }
    }

    pub fn has_rows(&self, rows: usize) -> bool {
        let len = match &self.values {
            Typed::Single(values) => values.len(),
            Typed::Half(values) => values.len(),
        };
        rows.checked_mul(self.dimensions) == Some(len)
    }

    pub fn rows(&self, rows: Range<usize>) -> Result<Cow<'_, [f32]>> {
        let part = rows.start * self.dimensions..rows.end * self.dimensions;
        Ok(match &self.values {
            Typed::Single(values) => Cow::Borrowed(values.get(part)?),
            Typed::Half(values) => Cow::Owned(values.get(part)?.to_f32_vec()),
        })
    }

    pub fn row(&self, row: usize) -> Result<Cow<'_, [f32]>> {
        self.rows(row..row + 1)
    }
}

/// Leaves the values as `f16` in the first half of the bytes.
fn halve_in_place(table: &mut Vec<f32>) -> Result<()> {
    const AT_ONCE: usize = 4096;
    let mut halves = [f16::ZERO; AT_ONCE];
    for start in (0..table.len()).step_by(AT_ONCE) {
        let part = start..table.len().min(start + AT_ONCE);
        let halves = &mut halves[..part.len()];
        halves.convert_from_f32_slice(&table[part.clone()]);
        if halves.iter().any(|half| half.is_infinite()) {
            let problem = format!(
                "{} holds no value over {}, and these vectors have one",
                switch("half"),
                f16::MAX
            );
            return Err(Error::limit(problem));
        }
        bytemuck::cast_slice_mut(table)[part].copy_from_slice(halves);
    }
    table.truncate(table.len().div_ceil(2));
    Ok(())
}
