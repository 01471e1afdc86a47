//! Rows that hold only their values that are not zero.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use crate::compute::Accumulator;
use crate::compute::cache::ask_for_huge_pages;
use crate::compute::slices::{split_mut, tiles};
use crate::progress::stop_if_cancelled;

/// One stored cell of a row of [`SparseRows`].
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Weight {
    /// The cell's column, from 0.
    pub column: u32,
    /// The number in the cell.
    pub value: f32,
}

/// A matrix in compressed sparse rows, which stores only the cells that are not zero.
#[derive(Debug, Clone, PartialEq)]
pub struct SparseRows {
    width: usize,
    offsets: Vec<usize>,
    /// Row by row, each in column order.
    weights: Vec<Weight>,
}

impl SparseRows {
    /// Makes a matrix with `width` columns and no rows.
    pub fn new(width: usize) -> Self {
        Self {
            width,
            offsets: vec![0],
            weights: Vec::new(),
        }
    }

    /// Copies compressed sparse rows, as SciPy holds them: row `r` has the `columns` and `values` from
    /// `offsets[r]` to `offsets[r + 1]`. Each row is taken as [`push`](Self::push) takes it.
    ///
    /// # Panics
    /// If the offsets do not rise from 0 within the cells, or a column is not under the width.
    pub fn from_compressed(
        width: usize,
        offsets: &[usize],
        columns: &[u32],
        values: &[f32],
    ) -> Self {
        const WEIGHTS_IN_TASK: usize = 1 << 16;
        assert!(offsets[0] == 0 && offsets.is_sorted());
        let len = offsets.len() - 1;
        let span = |rows: &Range<usize>| offsets[rows.start]..offsets[rows.end];
        let cells = |row: usize| {
            let own = span(&(row..row + 1));
            columns[own.clone()]
                .iter()
                .copied()
                .zip(values[own].iter().copied())
        };
        let mut weights = bytemuck::zeroed_vec(offsets[len]);
        ask_for_huge_pages(&mut weights);
        let tasks = tiles(
            offsets.windows(2).map(|ends| ends[1] - ends[0]),
            WEIGHTS_IN_TASK,
        );
        let rooms = split_mut(&mut weights, tasks.iter().map(|rows| span(rows).len()));
        let keeps_every_cell = (tasks, rooms).into_par_iter().all(|(mut rows, room)| {
            stop_if_cancelled();
            let start = offsets[rows.start];
            rows.all(|row| {
                let own = &mut room[offsets[row] - start..offsets[row + 1] - start];
                fill_in_order(own, cells(row), width)
            })
        });
        if !keeps_every_cell {
            drop(weights);
            return Self::build(0..len, width, || (), |(), row| cells(row).collect());
        }
        Self {
            width,
            offsets: offsets.to_vec(),
            weights,
        }
    }

    /// Adds a row of columns and values in any order. Values in one column are summed.
    ///
    /// # Panics
    /// If a column is not under the width.
    pub fn push(&mut self, row: impl IntoIterator<Item = (u32, f32)>) {
        let mut row = Vec::from_iter(row);
        row.sort_by_key(|&(column, _)| column);
        assert!(row.last().is_none_or(|last| (last.0 as usize) < self.width));
        let summed = row.chunk_by(|a, b| a.0 == b.0).map(|run| Weight {
            column: run[0].0,
            value: run.iter().map(|&(_, value)| value).sum(),
        });
        self.push_ordered(summed.filter(|weight| weight.value != 0.0));
    }

    fn push_ordered(&mut self, row: impl Iterator<Item = Weight>) {
        self.weights.extend(row);
        self.offsets.push(self.weights.len());
    }

    /// Makes rows in parallel. `row` gets a row's number and scratch space that `scratch` made.
    pub(crate) fn build<Scratch>(
        rows: Range<usize>,
        width: usize,
        scratch: impl Fn() -> Scratch + Sync + Send,
        row: impl Fn(&mut Scratch, usize) -> Vec<(u32, f32)> + Sync,
    ) -> Self {
        let together = rows.len().div_ceil(8 * rayon::current_num_threads()).max(1);
        let starts = rows.clone().into_par_iter().step_by(together);
        let parts = starts.map_init(scratch, |scratch, start| {
            let mut part = Self::new(width);
            for at in start..rows.end.min(start + together) {
                stop_if_cancelled();
                part.push(row(scratch, at));
            }
            part
        });
        Self::joined(width, parts.collect())
    }

    fn joined(width: usize, parts: Vec<Self>) -> Self {
        let mut offsets = vec![0];
        for part in &parts {
            let start = offsets[offsets.len() - 1];
            offsets.extend(part.offsets[1..].iter().map(|end| start + end));
        }
        let mut weights = bytemuck::zeroed_vec(offsets[offsets.len() - 1]);
        let rooms = split_mut(&mut weights, parts.iter().map(|part| part.weights.len()));
        (rooms, parts)
            .into_par_iter()
            .for_each(|(room, part)| room.copy_from_slice(&part.weights));
        Self {
            width,
            offsets,
            weights,
        }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// One row's cells, in column order.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn row(&self, row: usize) -> &[Weight] {
        &self.weights[self.offsets[row]..self.offsets[row + 1]]
    }

    /// Each row's cells in turn, as [`row`](Self::row) gives them.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[Weight]> {
        (0..self.len()).map(|row| self.row(row))
    }

    /// The cells of all rows, one row after another.
    pub fn weights(&self) -> &[Weight] {
        &self.weights
    }

    /// Where each row starts among the weights, and where the last ends.
    pub(crate) fn offsets(&self) -> &[usize] {
        &self.offsets
    }

    pub(crate) fn select(&self, rows: impl Iterator<Item = usize>) -> Self {
        let mut chosen = Self::new(self.width);
        rows.for_each(|row| chosen.push_ordered(self.row(row).iter().copied()));
        chosen
    }

    /// As [`select`](Self::select) with no copy, for rows that are rising.
    pub(crate) fn into_selected(mut self, rows: impl Iterator<Item = usize>) -> Self {
        let mut offsets = vec![0];
        let mut end = 0;
        for row in rows {
            let cells = self.offsets[row]..self.offsets[row + 1];
            self.weights.copy_within(cells.clone(), end);
            end += cells.len();
            offsets.push(end);
        }
        self.weights.truncate(end);
        self.weights.shrink_to_fit();
        Self { offsets, ..self }
    }

    pub(crate) fn transposed(&self) -> Self {
        let mut offsets = vec![0; self.width + 1];
        self.weights
            .iter()
            .for_each(|weight| offsets[weight.column as usize + 1] += 1);
        (1..offsets.len()).for_each(|column| offsets[column] += offsets[column - 1]);
        // Each thread takes a stretch of the columns from every row.
        const MAX_STRETCHES: usize = 8;
        let stretches = rayon::current_num_threads().min(MAX_STRETCHES);
        let start = |stretch: usize| {
            offsets.partition_point(|&offset| offset < self.weights.len() * stretch / stretches)
        };
        let columns =
            Vec::from_iter((0..stretches).map(|stretch| start(stretch)..start(stretch + 1)));
        let mut weights = bytemuck::zeroed_vec(self.weights.len());
        let rooms = split_mut(
            &mut weights,
            columns
                .iter()
                .map(|own| offsets[own.end] - offsets[own.start]),
        );
        (columns, rooms)
            .into_par_iter()
            .for_each(|(columns, room)| {
                let mut next = Vec::from_iter(
                    columns
                        .clone()
                        .map(|column| offsets[column] - offsets[columns.start]),
                );
                for (row, column) in self.rows().zip(0..) {
                    stop_if_cancelled();
                    let place = |column: usize| {
                        row.partition_point(|weight| (weight.column as usize) < column)
                    };
                    for weight in &row[place(columns.start)..place(columns.end)] {
                        let at = &mut next[weight.column as usize - columns.start];
                        room[*at] = Weight {
                            column,
                            value: weight.value,
                        };
                        *at += 1;
                    }
                }
            });
        Self {
            width: self.len(),
            offsets,
            weights,
        }
    }
}

/// Returns whether the row can stay so: it has no zero, no column twice and none past the width.
fn fill_in_order(
    row: &mut [Weight],
    cells: impl Iterator<Item = (u32, f32)>,
    width: usize,
) -> bool {
    let mut is_fit = true;
    for (weight, (column, value)) in row.iter_mut().zip(cells) {
        *weight = Weight { column, value };
        is_fit &= (value != 0.0) & ((column as usize) < width);
    }
    let rises = |row: &[Weight]| row.is_sorted_by(|a, b| a.column < b.column);
    if !rises(row) {
        row.sort_unstable_by_key(|weight| weight.column);
        is_fit &= rises(row);
    }
    is_fit
}

pub(crate) fn widened(row: &[Weight]) -> impl Iterator<Item = (u32, f64)> + Clone {
    row.iter()
        .map(|weight| (weight.column, weight.value.into()))
}

pub(crate) fn sum_of_squares(row: impl Iterator<Item = (u32, f64)>) -> f64 {
    row.map(|(_, value)| value * value).sum()
}

impl Accumulator {
    pub(crate) fn product(
        &mut self,
        row: impl Iterator<Item = (u32, f64)>,
        matrix: &SparseRows,
    ) -> Vec<(u32, f64)> {
        for (inner, factor) in row {
            widened(matrix.row(inner as usize))
                .for_each(|(column, value)| self.add(column, factor * value));
        }
        self.take()
    }
}
