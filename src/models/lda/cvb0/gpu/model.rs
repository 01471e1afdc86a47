//! A model's sparse p(word | topic) on the device.

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use crate::Result;
use crate::compute::gpu::{Buffer, Dispatch, Gpu, Kernel};
use crate::compute::slices::{split_mut, tiles};
use crate::models::topic::TopicModel;

/// Twin: shaders/cvb0/expand_rows.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Word {
    start: u32,
    end: u32,
    row: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Cell {
    topic: u32,
    probability: f32,
}

/// The rows of some words, which fit one binding.
struct Tile {
    /// Rising.
    words: Vec<u32>,
    /// Where each word's cells start, and where the last one's end.
    offsets: Vec<u32>,
    cells: Buffer<Cell>,
}

/// The rows of all of a model's words, or of one batch's.
pub(super) struct SparseModel(Vec<Tile>);

/// The buffers that expansion reads and writes, beside the model's own.
pub(super) struct Expansion<'a> {
    pub kernel: &'a Kernel,
    pub floors: &'a Buffer<f32>,
    pub probabilities: &'a Buffer<f32>,
}

impl SparseModel {
    /// The room that these words' cells take.
    pub fn bytes(model: &TopicModel, words: &[u32]) -> u64 {
        let cells: usize = words.iter().map(|&word| cell_count(model, word)).sum();
        (cells * size_of::<Cell>()) as u64
    }

    /// The further room that it takes to expand this many words.
    pub fn expansion_bytes(words: usize) -> u64 {
        // A tile without cells still has a buffer of one.
        (words * (size_of::<Word>() + size_of::<Cell>())) as u64
    }

    /// `words` must rise.
    pub fn upload(gpu: &Gpu, model: &TopicModel, words: &[u32]) -> Result<Self> {
        /// It bounds the copy that the host makes.
        const MAX_TILE_VALUES: usize = 1 << 24;
        let values =
            |&word: &u32| (cell_count(model, word) * size_of::<Cell>()).max(size_of::<Word>()) / 4;
        let parts = tiles(
            words.iter().map(values),
            gpu.tile_len().min(MAX_TILE_VALUES),
        );
        let uploads = parts
            .into_iter()
            .map(|part| Tile::upload(gpu, model, &words[part]));
        uploads.collect::<Result<_>>().map(Self)
    }

    /// Dispatches that write a dense row for each of `words`, which must rise and be among its own.
    pub fn expand(&self, gpu: &Gpu, words: &[u32], expansion: &Expansion) -> Result<Vec<Dispatch>> {
        let Expansion {
            kernel,
            floors,
            probabilities,
        } = *expansion;
        let mut rest = words.iter().zip(0..).peekable();
        let mut dispatches = Vec::new();
        for tile in &self.0 {
            let mut wanted = Vec::new();
            while let Some((word, row)) = rest.next_if(|(word, _)| Some(*word) <= tile.words.last())
            {
                let at = tile
                    .words
                    .binary_search(word)
                    .expect("the word was uploaded");
                wanted.push(Word {
                    start: tile.offsets[at],
                    end: tile.offsets[at + 1],
                    row,
                });
            }
            if !wanted.is_empty() {
                dispatches.push(gpu.bind(
                    kernel,
                    &[&gpu.upload(&wanted)?, &tile.cells, floors, probabilities],
                    kernel.workgroups_for(wanted.len() * floors.len() / 4),
                )?);
            }
        }
        Ok(dispatches)
    }
}

impl Tile {
    fn upload(gpu: &Gpu, model: &TopicModel, words: &[u32]) -> Result<Self> {
        let lengths = || words.iter().map(|&word| cell_count(model, word));
        let mut offsets = vec![0];
        offsets.extend(lengths().scan(0, |end, len| {
            *end += len as u32;
            Some(*end)
        }));
        let mut cells: Vec<Cell> = bytemuck::zeroed_vec(offsets[words.len()] as usize);
        let rows = split_mut(&mut cells, lengths());
        (words, rows).into_par_iter().for_each(|(&word, row)| {
            for (cell, (topic, count)) in row.iter_mut().zip(model.counts().row(word as usize)) {
                cell.topic = topic as u32;
                cell.probability = model.probability(topic, count) as f32;
            }
        });
        Ok(Self {
            words: words.to_vec(),
            offsets,
            cells: gpu.upload(&cells)?,
        })
    }
}

fn cell_count(model: &TopicModel, word: u32) -> usize {
    let offsets = &model.counts().offsets[word as usize..];
    (offsets[1] - offsets[0]) as usize
}
