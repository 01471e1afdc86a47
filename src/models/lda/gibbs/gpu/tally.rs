//! Histograms of counts, made on the device. Twin: shaders/gibbs/histograms.wgsl.

use std::ops::Range;

use super::Residency;
use super::layout::{DOCUMENT_BINS, Layout, RESIDENT_WORKGROUPS, WORD_BINS};
use super::tile::Tile;
use super::tokens::Tokens;
use crate::Result;
use crate::compute::gpu::{Binding, Buffer, Commands, Dispatch, Gpu};
use crate::models::lda::gibbs::statistics::Histogram;

/// An entry is a histogram, a count, and the times that it occurs.
const ENTRY_LEN: usize = 3;
/// With more tokens a bin could overflow, and the entries would outgrow a binding. The host then makes
/// the histograms, which costs little beside such long sweeps.
pub(super) const MAX_TALLIED_TOKENS: usize = u32::MAX as usize;

pub(super) struct Tally {
    gpu: Gpu,
    layout: Layout,
    bins: Buffer<u32>,
    /// The number of entries, and then those.
    entries: Buffer<u32>,
    of_words: Vec<Dispatch>,
    list_bins: Dispatch,
}

fn bins_len(layout: Layout) -> usize {
    layout.topics * DOCUMENT_BINS + WORD_BINS
}

/// A count past the bins has that many tokens, and n distinct counts have at least n^2 / 2.
fn entries_len(layout: Layout, tokens: usize, residency: Residency) -> usize {
    if tokens > MAX_TALLIED_TOKENS {
        return 1 + ENTRY_LEN;
    }
    let max_entries = |histograms: usize, bins: usize| {
        (histograms * bins)
            .min((2 * tokens * histograms).isqrt())
            .min(tokens)
            + tokens / bins
    };
    let of_documents = match residency {
        Residency::Resident => max_entries(layout.topics, DOCUMENT_BINS),
        Residency::Streamed => 0,
    };
    1 + ENTRY_LEN * max_entries(1, WORD_BINS).max(of_documents)
}

impl Tally {
    pub fn bytes(layout: Layout, tokens: usize, residency: Residency) -> u64 {
        4 * (bins_len(layout) + entries_len(layout, tokens, residency)) as u64
    }

    pub fn new(
        gpu: &Gpu,
        layout: Layout,
        tokens: usize,
        residency: Residency,
        tiles: &[Tile],
    ) -> Result<Self> {
        let bins = gpu.buffer(bins_len(layout))?;
        let entries = gpu.buffer(entries_len(layout, tokens, residency))?;
        let tally_words = layout.tally_words();
        let of_tile = |tile: &Tile| {
            let workgroups = tally_words
                .workgroups_for(tile.table.len())
                .min(RESIDENT_WORKGROUPS);
            gpu.bind(&tally_words, &[&bins, &entries, &tile.table], workgroups)
        };
        let list_bins = layout.list_bins();
        Ok(Self {
            gpu: gpu.clone(),
            layout,
            of_words: tiles.iter().map(of_tile).collect::<Result<_>>()?,
            list_bins: gpu.bind(
                &list_bins,
                &[&bins, &entries],
                list_bins.workgroups_for(bins.len()),
            )?,
            bins,
            entries,
        })
    }

    pub fn of_words(&self) -> &[Dispatch] {
        &self.of_words
    }

    /// For the documents that begin with one of these pieces.
    pub fn of_documents(&self, tokens: &Tokens, pieces: &Range<usize>) -> Result<Dispatch> {
        let bounds = self
            .gpu
            .constant([pieces.start as u32, pieces.end as u32])?;
        let buffers: [&dyn Binding; 6] = [
            &self.bins,
            &self.entries,
            &bounds,
            &tokens.topics,
            &tokens.records,
            &tokens.document_counts,
        ];
        self.gpu.bind(
            &self.layout.tally_documents(),
            &buffers,
            pieces.len().min(RESIDENT_WORKGROUPS),
        )
    }

    /// Returns what `dispatches` tally: a histogram for each topic, and then that of words.
    pub fn run(&self, dispatches: &[Dispatch]) -> Result<Vec<Histogram>> {
        self.entries.write(&[0])?;
        let all = dispatches.iter().chain([&self.list_bins]);
        Commands::new(&self.gpu)
            .submit_paced(&Vec::from_iter(all.map(|dispatch| (dispatch.clone(), 1))))?;
        let end = 1 + ENTRY_LEN * self.entries.read_range(0..1)?[0] as usize;
        self.gpu.ensure(
            end <= self.entries.len(),
            "it found more counts than there can be",
        )?;
        let mut pairs = vec![Vec::new(); self.layout.topics + 1];
        for &[histogram, count, times] in self.entries.read_range(1..end)?.as_chunks().0 {
            let pairs = pairs.get_mut(histogram as usize);
            let pairs =
                pairs.ok_or_else(|| self.gpu.failure("it counted a topic that does not exist"))?;
            pairs.push((count.into(), times.into()));
        }
        Ok(pairs.into_iter().map(Histogram::of_pairs).collect())
    }
}
