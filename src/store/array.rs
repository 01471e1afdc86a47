//! Values that no longer change, and so can be shared.

use std::ops::Deref;
use std::sync::Arc;

use super::{Container, Element, Spill};
use crate::Result;

#[derive(Clone)]
pub(crate) struct Array<T>(Arc<Spill<T>>);

impl<T: Element> Array<T> {
    /// Copies a tensor out of the file, within the memory budget.
    pub fn load(file: &Container, name: &str) -> Result<Self> {
        file.read_into(name, Spill::leaving_room).map(Self::from)
    }
}

impl<T> From<Spill<T>> for Array<T> {
    fn from(values: Spill<T>) -> Self {
        Self(Arc::new(values))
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
        &self.0
    }
}
