//! A tensor whose blocks are copied out of the file when they are first used.

use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::blocks::Blocks;
use super::{Container, Element, Spill};
use crate::Result;

/// One of the constructors of a [`Spill`].
pub(super) type Allocate<T> = fn(usize) -> Result<Spill<T>>;

pub(crate) struct LazyTensor<T> {
    pub file: Arc<Container>,
    bytes: Range<usize>,
    /// Made on first use, so that a tensor that is never read takes none of the budget.
    room: OnceLock<Room<T>>,
    allocate: Mutex<Allocate<T>>,
    first_block: usize,
    /// One for each block that the tensor lies in.
    states: Vec<BlockState>,
}

struct Room<T> {
    /// The start of `_values`, through which alone they are reached.
    start: AtomicPtr<T>,
    _values: Spill<T>,
}

#[derive(Default)]
struct BlockState {
    is_loaded: AtomicBool,
    loading: Mutex<()>,
}

impl<T: Element> LazyTensor<T> {
    fn new(file: Arc<Container>, bytes: Range<usize>, allocate: Allocate<T>) -> Self {
        let blocks = file.blocks.covering(&bytes);
        Self {
            file,
            first_block: blocks.start,
            states: Vec::from_iter(blocks.map(|_| BlockState::default())),
            bytes,
            room: OnceLock::new(),
            allocate: Mutex::new(allocate),
        }
    }

    pub fn len(&self) -> usize {
        self.bytes.len() / size_of::<T>()
    }

    pub fn get(&self) -> Result<&[T]> {
        self.part(0..self.len())
    }

    /// Reads only the blocks that these values lie in.
    pub fn part(&self, values: Range<usize>) -> Result<&[T]> {
        assert!(values.start <= values.end && values.end <= self.len());
        let start = self.room()?.start.load(Relaxed);
        let at = |index: usize| self.bytes.start + index * size_of::<T>();
        let blocks = self
            .file
            .blocks
            .covering(&(at(values.start)..at(values.end)));
        let is_loaded = |block| self.state(block).is_loaded.load(Acquire);
        if !blocks.clone().all(is_loaded) {
            Blocks::try_each(blocks, |block| self.load(block))?;
        }
        // SAFETY: the values are within the room, and their blocks are loaded, after which nothing
        // writes to them.
        Ok(unsafe { std::slice::from_raw_parts(start.add(values.start), values.len()) })
    }

    /// Checks every block against its checksum, and keeps none.
    pub fn verify(&self) -> Result<()> {
        let blocks = &self.file.blocks;
        blocks.verify(blocks.covering(&self.bytes))
    }

    fn state(&self, block: usize) -> &BlockState {
        &self.states[block - self.first_block]
    }

    fn room(&self) -> Result<&Room<T>> {
        if let Some(room) = self.room.get() {
            return Ok(room);
        }
        // The lock keeps a second thread from charging the budget too.
        let allocate = self.allocate.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(room) = self.room.get() {
            return Ok(room);
        }
        let mut values = allocate(self.len())?;
        Ok(self.room.get_or_init(|| Room {
            start: AtomicPtr::new(values.as_mut_ptr()),
            _values: values,
        }))
    }

    fn load(&self, block: usize) -> Result<()> {
        let state = self.state(block);
        let _alone = state.loading.lock().unwrap_or_else(PoisonError::into_inner);
        if state.is_loaded.load(Acquire) {
            return Ok(());
        }
        let bytes = self.file.blocks.overlap(block, &self.bytes);
        let start = self.room()?.start.load(Relaxed).cast::<u8>();
        // SAFETY: these bytes are within the room and belong to this block alone. Its lock keeps
        // other writers out, and `part` lends out nothing of a block that is not loaded.
        let out = unsafe {
            std::slice::from_raw_parts_mut(start.add(bytes.start - self.bytes.start), bytes.len())
        };
        self.file.blocks.read_in_block(bytes.start, out)?;
        state.is_loaded.store(true, Release);
        Ok(())
    }
}

impl Container {
    /// Finds a tensor without touching its bytes.
    pub fn lazy<T: Element>(
        self: &Arc<Self>,
        name: &str,
        allocate: Allocate<T>,
    ) -> Result<LazyTensor<T>> {
        Ok(LazyTensor::new(
            Arc::clone(self),
            self.locate::<T>(name)?,
            allocate,
        ))
    }
}
