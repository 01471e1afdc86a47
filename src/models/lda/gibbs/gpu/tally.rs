//! Each topic's counts in documents, tallied on the device. Twin: shaders/gibbs/tally_documents.wgsl.

use super::Tables;
use super::buffers::{PIECE_LEN, Tokens};
use super::layout::{LEAST_LARGE, Layout};
use crate::Result;
use crate::compute::gpu::Commands;
use crate::models::lda::gibbs::statistics::Histogram;

/// Of the shader's two outputs. There are none if a document's counts outgrow workgroup memory.
pub(super) fn lens(layout: Layout, tokens: usize) -> Option<[usize; 2]> {
    let lens = [LEAST_LARGE * layout.slots(), 2 * (2 + tokens / LEAST_LARGE)];
    layout.can_tally().then_some(lens)
}

pub(super) fn in_documents<'a>(
    tables: &Tables,
    shards: impl Iterator<Item = &'a Tokens>,
    lens: [usize; 2],
) -> Result<Vec<Histogram>> {
    let (gpu, layout) = (&tables.gpu, tables.layout);
    let (small, large, mut commands) =
        (gpu.zeros(lens[0])?, gpu.zeros(lens[1])?, Commands::new(gpu));
    for tokens in shards {
        let (buffers, pieces) = (
            [&tokens.frozen, &tokens.pieces, &small, &large],
            tokens.pieces.size() as usize / 4 / PIECE_LEN,
        );
        commands.submit(&[gpu.dispatch(&layout.tally_documents(), &buffers, pieces)?])?;
    }
    commands.finish()?;

    let (small, large) = (gpu.read::<u32>(&small)?, gpu.read::<[u32; 2]>(&large)?);
    let of_topic = |topic| {
        let times = small[layout.slot_of(topic)..]
            .iter()
            .step_by(layout.slots());
        Vec::from_iter(
            (0..)
                .zip(times)
                .filter(|(_, times)| **times > 0)
                .map(|(count, &times)| (count, times.into())),
        )
    };
    let mut by_topic = Vec::from_iter((0..layout.topics).map(of_topic));
    let (slots, counts): (Vec<u32>, Vec<u32>) = large[1..]
        .iter()
        .take(large[0][0] as usize)
        .map(|&[slot, count]| (slot, count))
        .unzip();
    for (topic, count) in tables.topics_in(&slots)?.into_iter().zip(counts) {
        by_topic[usize::from(topic)].push((count, 1));
    }
    Ok(by_topic.into_iter().map(Histogram::of_pairs).collect())
}
