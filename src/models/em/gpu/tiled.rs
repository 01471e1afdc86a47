//! An array with a row for each word, in tiles that each fit a binding.

use std::ops::Range;

use bytemuck::Pod;
use rayon::prelude::*;

use crate::Result;
use crate::compute::gpu::{Buffer, Gpu};
use crate::store::Spill;

/// How all the arrays of one table are cut.
#[derive(Clone, Copy)]
pub(super) struct Tiling {
    pub words: usize,
    pub tile_words: usize,
    /// If not, the rows stay on the host, and those that are needed pass through a single tile.
    pub is_resident: bool,
}

/// Words whose rows are in one tile at one time.
pub(super) struct Window<'a> {
    /// They rise.
    pub words: &'a [u32],
    /// Where they lie in the list that was cut into windows.
    pub span: Range<usize>,
}

impl Tiling {
    /// Cuts a list of words, which rise.
    pub fn windows(self, words: &[u32]) -> impl Iterator<Item = Window<'_>> {
        let mut start = 0;
        std::iter::from_fn(move || {
            let rest = &words[start..];
            let tile = self.tile_of(*rest.first()?);
            let len = match self.is_resident {
                true => rest.partition_point(|&word| self.tile_of(word) == tile),
                false => rest.len().min(self.tile_words),
            };
            start += len;
            Some(Window {
                words: &rest[..len],
                span: start - len..start,
            })
        })
    }

    /// Where the word at `index` of such a list lies in the tile of its window.
    pub fn place(self, index: usize, word: u32) -> u32 {
        (if self.is_resident {
            word as usize
        } else {
            index
        } % self.tile_words) as u32
    }

    fn tile_of(self, word: u32) -> usize {
        word as usize / self.tile_words
    }

    fn spans(self) -> impl Iterator<Item = Range<usize>> {
        let starts = (0..self.words).step_by(self.tile_words);
        starts.map(move |start| start..self.words.min(start + self.tile_words))
    }
}

pub(super) struct Tiled<T> {
    tiling: Tiling,
    row_len: usize,
    tiles: Vec<Buffer<T>>,
    on_host: Option<Spill<T>>,
}

impl<T: Pod + Send + Sync> Tiled<T> {
    /// Zeros. With no `row_len` the array is absent, and a kernel sees one vector of zeros.
    pub fn new(gpu: &Gpu, tiling: Tiling, row_len: usize) -> Result<Self> {
        let is_resident = tiling.is_resident && row_len > 0;
        let spans = tiling
            .spans()
            .take(if is_resident { usize::MAX } else { 1 });
        let tiles = spans.map(|span| gpu.buffer((span.len() * row_len).max(4)));
        let on_host =
            (!tiling.is_resident && row_len > 0).then(|| Spill::zeroed(tiling.words * row_len));
        Ok(Self {
            tiling,
            row_len,
            tiles: tiles.collect::<Result<_>>()?,
            on_host: on_host.transpose()?,
        })
    }

    pub fn is_absent(&self) -> bool {
        self.row_len == 0
    }

    /// The tile with the window's rows. If a kernel writes them, [`close`](Self::close) must follow.
    pub fn open(&self, window: &Window) -> Result<&Buffer<T>> {
        let Some(all) = &self.on_host else {
            let tile = self.tiling.tile_of(window.words[0]);
            return Ok(&self.tiles[if self.is_absent() { 0 } else { tile }]);
        };
        let row = |&word: &u32| &all[word as usize * self.row_len..][..self.row_len];
        self.tiles[0].write(&Vec::from_iter(window.words.iter().map(row)).concat())?;
        Ok(&self.tiles[0])
    }

    pub fn close(&mut self, window: &Window) -> Result<()> {
        if let Some(all) = &mut self.on_host {
            let rows = self.tiles[0].read_range(0..window.words.len() * self.row_len)?;
            for (&word, row) in window.words.iter().zip(rows.chunks(self.row_len)) {
                all[word as usize * self.row_len..][..self.row_len].copy_from_slice(row);
            }
        }
        Ok(())
    }

    /// `write` sets a word's row, over zeros.
    pub fn fill(&mut self, write: impl Fn(usize, &mut [T]) + Sync) -> Result<()> {
        let row_len = self.row_len;
        for (tile, span) in self.tiling.spans().enumerate().filter(|_| row_len > 0) {
            let mut values = vec![T::zeroed(); span.len() * row_len];
            let rows = span
                .clone()
                .into_par_iter()
                .zip(values.par_chunks_mut(row_len));
            rows.for_each(|(word, row)| write(word, row));
            match &mut self.on_host {
                Some(all) => all[span.start * row_len..span.end * row_len].copy_from_slice(&values),
                None => self.tiles[tile].write(&values)?,
            }
        }
        Ok(())
    }

    /// Shows `visit` all rows in order, a tile's at a time.
    pub fn read(&self, mut visit: impl FnMut(&[T]) -> Result<()>) -> Result<()> {
        match &self.on_host {
            _ if self.is_absent() => Ok(()),
            Some(all) => visit(all),
            None => self.tiles.iter().try_for_each(|tile| visit(&tile.read()?)),
        }
    }
}
