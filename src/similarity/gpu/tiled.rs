//! Takes bands through the tiles, and checks what comes back.

use std::ops::Range;

use super::Layout;
use super::plan::{Plan, Planner};
use crate::Result;
use crate::compute::gpu::{Commands, Gpu};
use crate::compute::slices::tiles;
use crate::similarity::best::Best;
use crate::similarity::comparison::Compare;
use crate::similarity::comparison::{Comparer, cut};
use crate::similarity::reference::Reference;
use crate::similarity::{Comparison, Match, Rows};

pub(super) struct Tiled<'a> {
    comparison: &'a Comparison<'a>,
    layout: Box<dyn Layout + 'a>,
    gpu: Gpu,
    commands: Commands,
    plan: Plan,
    /// The second matrix's rows, in the order that they are visited.
    ids: Vec<u32>,
    /// Each tile's words, if the tiles pass through one slot.
    streamed: Vec<Vec<u32>>,
}

/// `0..len` in bit-reversed order, any start of which is an even sample of the whole. Rows that are
/// sorted or grouped then yield no more candidates than shuffled ones.
fn spread_out(len: usize) -> Vec<u32> {
    let places = len.next_power_of_two().max(2) as u32;
    let reversed = (0..places).map(|place| place.reverse_bits() >> (32 - places.ilog2()));
    reversed.filter(|&id| (id as usize) < len).collect()
}

impl<'a> Tiled<'a> {
    pub fn new(job: &Compare<'a>, layout: Box<dyn Layout + 'a>, gpu: &Gpu) -> Result<Self> {
        let others = job.comparison.right.len();
        let ids = match job.top_on_gpu() {
            Some(_) => spread_out(others),
            None => (0..others as u32).collect(),
        };
        let planner = Planner {
            job,
            layout: &*layout,
            gpu,
            ids: &ids,
        };
        let plan = planner.plan()?;
        let mut streamed = Vec::new();
        for (at, tile) in plan.tiles.iter().enumerate() {
            let own = &ids[tile.clone()];
            let words = layout.pack_right(own);
            match plan.slots.len() == plan.tiles.len() {
                true => plan.slots[at].load(own, &words)?,
                false => streamed.push(words),
            }
        }
        Ok(Self {
            comparison: job.comparison,
            layout,
            gpu: gpu.clone(),
            commands: Commands::new(gpu),
            plan,
            ids,
            streamed,
        })
    }

    /// Cuts `rows` into bands that fit their buffers.
    fn bands(&self, left: &Rows, rows: Range<usize>) -> Vec<Range<usize>> {
        let parts = cut(rows, self.plan.band.max_rows).flat_map(|rows| {
            let lens = rows.clone().map(|row| self.layout.left_len(left, row));
            let parts = tiles(lens, self.plan.band_words).into_iter();
            parts.map(move |part| rows.start + part.start..rows.start + part.end)
        });
        parts.collect()
    }

    fn load_band(&self, left: &Rows, rows: &Range<usize>) -> Result<()> {
        let words = self.layout.pack_left(left, rows.clone());
        self.plan.band.load(rows.len(), &words)
    }

    fn submit_tile(&mut self, tile: usize) -> Result<()> {
        let slot = &self.plan.slots[tile % self.plan.slots.len()];
        if let Some(words) = self.streamed.get(tile) {
            slot.load(&self.ids[self.plan.tiles[tile].clone()], words)?;
        }
        self.commands.submit(&slot.dispatches)
    }

    fn submit_all_tiles(&mut self) -> Result<()> {
        if !self.streamed.is_empty() {
            return (0..self.plan.tiles.len()).try_for_each(|tile| self.submit_tile(tile));
        }
        let tiles = self.plan.slots.iter().zip(&self.plan.tiles);
        let work = Vec::from_iter(tiles.flat_map(|(slot, tile)| {
            let dispatches = slot.dispatches.iter().cloned();
            dispatches.map(|dispatch| (dispatch, tile.len()))
        }));
        self.commands.submit_paced(&work)?;
        self.commands.drain()
    }

    /// A probe vouches for the kernels on its own few rows. This keeps watch on the real ones.
    fn spot_check(&self, left: &Rows, row: usize, found: Match) -> Result<()> {
        let is_plausible = Reference(self.comparison).is_plausible(left, row, found);
        self.gpu.ensure(is_plausible, "it returned a wrong value")
    }

    fn keep_nearest(&mut self, left: &Rows, rows: Range<usize>, best: &mut [Best]) -> Result<()> {
        let top = self.plan.band.top;
        let others = self.ids.len();
        for band in self.bands(left, rows.clone()) {
            self.load_band(left, &band)?;
            self.submit_all_tiles()?;
            let lists = self.plan.band.lists.read_range(0..band.len() * top)?;
            let best = &mut best[band.start - rows.start..];
            for (best, list) in best.iter_mut().zip(lists.chunks(top)) {
                let entries = list.iter().take(others).map(|entry| !entry).collect();
                let is_sound = best.adopt(entries, others);
                self.gpu
                    .ensure(is_sound, "it returned a wrong list of the nearest")?;
            }
            let checked = best[band.len() - 1].clone().nearest_first();
            self.spot_check(left, band.end - 1, checked[checked.len() - 1])?;
        }
        Ok(())
    }
}

impl Comparer for Tiled<'_> {
    fn fill(&mut self, left: &Rows, rows: Range<usize>, values: &mut [f32]) -> Result<()> {
        assert_eq!(self.plan.band.top, 0, "the job is a full matrix");
        let others = self.ids.len();
        for band in self.bands(left, rows.clone()) {
            self.load_band(left, &band)?;
            let values = &mut values[(band.start - rows.start) * others..][..band.len() * others];
            for at in 0..self.plan.tiles.len() {
                self.submit_tile(at)?;
                let tile = &self.plan.tiles[at];
                let found = self
                    .plan
                    .band
                    .output
                    .read_range(0..band.len() * tile.len())?;
                for (row, found) in values.chunks_mut(others).zip(found.chunks(tile.len())) {
                    row[tile.clone()].copy_from_slice(found);
                }
            }
            // Kullback-Leibler's divergence may be infinite.
            let has_nan = values.iter().fold(false, |any, value| any | value.is_nan());
            self.gpu
                .ensure(!has_nan, "it returned a value that is not a number")?;
            let other = band.end % others;
            let value = values[(band.len() - 1) * others + other];
            self.spot_check(left, band.end - 1, Match { other, value })?;
        }
        Ok(())
    }

    fn find_nearest(
        &mut self,
        left: &Rows,
        rows: Range<usize>,
        best: &mut [Best],
    ) -> Option<Result<()>> {
        (self.plan.band.top > 0).then(|| self.keep_nearest(left, rows, best))
    }
}
