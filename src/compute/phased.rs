//! Values that pass between the threads of [`phases`](super::phases) without locks.

use std::cell::UnsafeCell;
use std::ops::{Deref, Range};

use super::cache::Lines;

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

/// For a reader that goes through `items` and is now `at`: fetches the `contents` of the one `ahead`,
/// and a later one itself.
#[inline(always)]
pub(crate) fn fetch_ahead<T, const N: usize>(
    items: &[Settled<T>],
    at: usize,
    ahead: usize,
    contents: impl Fn(&T) -> [Lines; N],
) {
    due(at, ahead + 2, items.len()).for_each(|later| Lines::of(&*items[later]).prefetch());
    for later in due(at, ahead, items.len()) {
        contents(&items[later])
            .into_iter()
            .for_each(Lines::prefetch);
    }
}

/// What is `ahead` of item `at`, and for the first item all before that too.
#[inline(always)]
fn due(at: usize, ahead: usize, len: usize) -> Range<usize> {
    (if at == 0 { 0 } else { at + ahead })..len.min(at + ahead + 1)
}

/// Where the contents of items lay when one thread last wrote them. A write to a line that another
/// core has read holds up all later writes, so the thread takes the next item's back early.
#[derive(Default)]
pub(crate) struct Written<const N: usize>(Vec<[Lines; N]>);

impl<const N: usize> Written<N> {
    #[inline(always)]
    pub fn claim_ahead<T>(&mut self, items: &[Phased<T>], at: usize) {
        self.0.resize(items.len(), [Lines::default(); N]);
        for later in due(at, 1, items.len()) {
            Lines::of(&items[later]).claim();
            self.0[later].into_iter().for_each(Lines::claim);
        }
    }

    pub fn note(&mut self, at: usize, contents: [Lines; N]) {
        self.0[at] = contents;
    }
}
