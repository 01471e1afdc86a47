//! Values that are either in memory or left in their mapped file.

use std::ops::Deref;
use std::sync::Arc;

use super::{Container, Element, Mapped, Spill};
use crate::Result;

#[derive(Clone)]
pub(crate) enum Array<T> {
    Owned(Arc<Spill<T>>),
    /// Its checksums have been verified.
    Mapped(Mapped<T>),
}

impl<T: Element> Array<T> {
    pub fn map(file: &Arc<Container>, name: &str) -> Result<Self> {
        let tensor = file.mapped(name)?;
        tensor.get()?;
        Ok(Self::Mapped(tensor))
    }
}

impl<T> From<Spill<T>> for Array<T> {
    fn from(values: Spill<T>) -> Self {
        Self::Owned(Arc::new(values))
    }
}

impl<T> From<Vec<T>> for Array<T> {
    fn from(values: Vec<T>) -> Self {
        Spill::from(values).into()
    }
}

impl<T: Element> Deref for Array<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match self {
            Self::Owned(values) => values,
            Self::Mapped(tensor) => tensor.verified(),
        }
    }
}
