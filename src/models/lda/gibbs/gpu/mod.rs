//! The sampler on a GPU. For each slice: the topics' terms, draws for every tile, then the changes,
//! and with many topics the word lists. The kernels are in shaders/gibbs/.

mod layout;
mod resident;
mod streamed;
mod tables;
mod tally;
mod tile;
mod tokens;

#[cfg(test)]
pub(crate) use layout::kernel_variants;
pub(super) use resident::ResidentSampler;

use super::schedule::Schedule;
use super::{Chain, Sampler};
use crate::Result;
use crate::compute::gpu::{Gpu, if_it_fits};
use layout::Layout;
use streamed::StreamedSampler;
use tables::Tables;
use tokens::Tokens;

/// Whether the tokens stay on the device. Only then are their documents' counts tallied there.
#[derive(Clone, Copy)]
enum Residency {
    Resident,
    Streamed,
}

/// Tokens stay on the device if they fit, and if no other member needs their changes.
pub(super) fn sampler<'a>(chain: &'a Chain<'a>, gpu: &Gpu) -> Result<Box<dyn Sampler + 'a>> {
    if chain.communicator.is_alone()
        && let Some(sampler) = if_it_fits(ResidentSampler::new(chain, gpu))?
    {
        return Ok(Box::new(sampler));
    }
    streamed_sampler(chain, gpu)
}

pub(super) fn streamed_sampler<'a>(
    chain: &'a Chain<'a>,
    gpu: &Gpu,
) -> Result<Box<dyn Sampler + 'a>> {
    Ok(Box::new(StreamedSampler::new(chain, gpu)?))
}

/// What a run takes on an adapter like most cards, with all tokens resident.
pub(super) fn bytes(topics: usize, word_totals: &[usize], documents: u64) -> u64 {
    let layout = Layout::typical(topics);
    let tokens = word_totals.iter().sum::<usize>() as u64;
    let [pieces, stored] = Schedule::bounds(tokens, documents, topics);
    Tables::bytes(layout, word_totals, pieces as usize, Residency::Resident)
        + Tokens::bytes(
            tokens as usize,
            pieces as usize,
            stored as usize * layout.width(),
        )
}
