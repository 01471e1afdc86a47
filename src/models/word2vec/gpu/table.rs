//! The table on a GPU: 32-bit fixed point, in tiles of rows that each fit a binding.

use std::ops::Range;

use rayon::prelude::*;

use super::Layout;
use crate::compute::gpu::{Buffer, Gpu};
use crate::message::field_is;
use crate::models::word2vec::{RowUpdater, RowVisitor, Setup, pieces};
use crate::{Error, Result};

/// The table's 1.
pub(in crate::models::word2vec) const ONE: f32 = (1 << 23) as f32;
/// Values below this size are safely far from wrapping round.
pub(super) const MAX_VALUE: f32 = 128.0;
/// The host holds this many of the table's values at a time.
const BLOCK_VALUES: usize = 1 << 20;

pub(super) struct Tile {
    pub rows: Range<usize>,
    pub values: Buffer<i32>,
}

pub(super) struct Table {
    pub tiles: Vec<Tile>,
    dimensions: usize,
    width: usize,
}

/// Rows of one tile that cross to or from the device together.
struct Block<'a> {
    rows: Range<usize>,
    buffer: &'a Buffer<i32>,
    cells: Range<usize>,
}

fn fixed(value: f32) -> i32 {
    (value * ONE).round() as i32
}

impl Table {
    pub fn new(setup: &Setup, gpu: &Gpu, layout: Layout, tile_rows: usize) -> Result<Self> {
        let width = layout.width();
        let tile = |rows: Range<usize>| {
            let values = gpu.buffer(rows.len() * width)?;
            Ok(Tile { rows, values })
        };
        let tiles = pieces(0..setup.rows.len(), tile_rows).map(tile);
        let table = Self {
            tiles: tiles.collect::<Result<_>>()?,
            dimensions: setup.dimensions,
            width,
        };
        for block in table.blocks() {
            let values = table.first_values(setup, block.rows)?;
            block.buffer.write_at(block.cells.start, &values)?;
        }
        Ok(table)
    }

    fn blocks(&self) -> impl Iterator<Item = Block<'_>> {
        self.tiles.iter().flat_map(move |tile| {
            let cell = move |row: usize| (row - tile.rows.start) * self.width;
            pieces(tile.rows.clone(), BLOCK_VALUES / self.width).map(move |rows| Block {
                cells: cell(rows.start)..cell(rows.end),
                buffer: &tile.values,
                rows,
            })
        })
    }

    /// The blocks that have any of these rows, which are rising, and those that each has.
    fn blocks_with<'r>(&self, rows: &'r [usize]) -> impl Iterator<Item = (Block<'_>, &'r [usize])> {
        let place = |row: usize| rows.partition_point(|&other| other < row);
        self.blocks().filter_map(move |block| {
            let own = &rows[place(block.rows.start)..place(block.rows.end)];
            (!own.is_empty()).then_some((block, own))
        })
    }

    fn first_values(&self, setup: &Setup, rows: Range<usize>) -> Result<Vec<i32>> {
        let dimensions = self.dimensions;
        let mut values = vec![0; rows.len() * self.width];
        let each_row = values.par_chunks_mut(self.width).zip(rows);
        let fits = each_row.all(|(values, row)| {
            let floats: &mut [f32] = bytemuck::cast_slice_mut(&mut values[..dimensions]);
            (setup.write_first_row)(row, floats);
            let fits = floats.iter().all(|value| value.abs() < MAX_VALUE);
            for value in values.iter_mut() {
                *value = fixed(bytemuck::cast(*value));
            }
            let remainders = setup.remainders.chunks(dimensions).nth(row);
            for (value, &rest) in values.iter_mut().zip(remainders.unwrap_or_default()) {
                *value = value.wrapping_add((rest as i8).into());
            }
            fits
        });
        fits.then_some(values).ok_or_else(|| {
            Error::gpu(format!(
                "these vectors have values of {MAX_VALUE} or more, which are too large to train on a GPU\n  Use {}.",
                field_is("device", "cpu")
            ))
        })
    }

    pub fn visit_rows(&self, rows: &[usize], visit: &mut RowVisitor) -> Result<()> {
        let mut values = vec![0.0; self.dimensions];
        let mut remainders = vec![0; self.dimensions];
        for (block, rows) in self.blocks_with(rows) {
            let cells = block.buffer.read_range(block.cells)?;
            for &row in rows {
                let cells = &cells[(row - block.rows.start) * self.width..];
                for ((value, rest), &exact) in values.iter_mut().zip(&mut remainders).zip(cells) {
                    *value = exact as f32 / ONE;
                    *rest = exact.wrapping_sub(fixed(*value)) as u8;
                }
                visit(row, &values, &remainders);
            }
        }
        Ok(())
    }

    pub fn update_rows(&self, rows: &[usize], update: &mut RowUpdater) -> Result<()> {
        let mut values = vec![0.0; self.dimensions];
        for (block, rows) in self.blocks_with(rows) {
            let mut cells = block.buffer.read_range(block.cells.clone())?;
            for &row in rows {
                let cells = &mut cells[(row - block.rows.start) * self.width..];
                for (value, &cell) in values.iter_mut().zip(cells.iter()) {
                    *value = cell as f32 / ONE;
                }
                update(row, &mut values);
                for (cell, &value) in cells.iter_mut().zip(&values) {
                    *cell = fixed(value);
                }
            }
            block.buffer.write_at(block.cells.start, &cells)?;
        }
        Ok(())
    }
}
