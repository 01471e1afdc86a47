//! Values that pass between the threads of [`phases`](super::phases) without locks.

use std::cell::UnsafeCell;
use std::ops::Deref;

use super::cache::prefetch_all;

/// A value that one item of a phase writes, and many of a later phase read. A lock would do, but
/// even a reader must take its line from the other cores.
#[derive(Default)]
#[repr(transparent)]
pub(crate) struct Phased<T>(UnsafeCell<Settled<T>>);

/// It has cache lines of its own, since its neighbour may be another thread's.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Settled<T>(T);

impl<T> Deref for Settled<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

// SAFETY: as with a `RwLock`, but that the callers rule out races.
unsafe impl<T: Send + Sync> Sync for Phased<T> {}

impl<T> Phased<T> {
    /// # Safety
    /// It must not be written while the result is in use.
    pub unsafe fn read(&self) -> &T {
        // SAFETY: the caller rules out writers.
        unsafe { &*self.0.get() }
    }

    /// # Safety
    /// None may be written while the result is in use.
    pub unsafe fn read_all(all: &[Self]) -> &[Settled<T>] {
        // SAFETY: both wrappers are transparent, and the caller rules out writers.
        unsafe { std::slice::from_raw_parts(all.as_ptr().cast(), all.len()) }
    }

    /// # Safety
    /// Nothing else may read or write it while the result is in use.
    #[expect(clippy::mut_from_ref)]
    pub unsafe fn write(&self) -> &mut T {
        // SAFETY: the caller has it to itself.
        unsafe { &mut (*self.0.get()).0 }
    }

    pub fn get_mut(&mut self) -> &mut T {
        &mut self.0.get_mut().0
    }
}

/// For a caller that goes through `items` and is now `at`: fetches a later item, and with
/// `fetch_contents` what one that has arrived points to.
#[inline(always)]
pub(crate) fn fetch_ahead<T>(items: &[Settled<T>], at: usize, fetch_contents: impl Fn(&T)) {
    let due = |ahead: usize| {
        let first = if at == 0 { 0 } else { at + ahead };
        items.iter().take(at + ahead + 1).skip(first)
    };
    due(3).for_each(|item| prefetch_all(std::slice::from_ref(&item.0)));
    due(1).for_each(|item| fetch_contents(item));
}
