//! The sampler on a GPU. For each slice: the topics' terms, draws for every tile, then the changes,
//! and with many topics the word lists. The kernels are in shaders/gibbs/.

mod buffers;
mod layout;
mod resident;
mod streamed;
mod tables;
mod tally;

#[cfg(test)]
pub(crate) use layout::Layout;

use std::sync::Arc;

use super::{Chain, Sampler};
use crate::compute::gpu::{AdapterKind, Gpu};
use crate::{Error, Result};

use resident::ResidentSampler;
use streamed::StreamedSampler;
use tables::Tables;

/// Tokens stay on the device if they fit, and if no other member needs their changes.
pub(super) fn sampler<'a>(chain: &'a Chain<'a>, gpu: &Arc<Gpu>) -> Result<Box<dyn Sampler + 'a>> {
    let tables = Tables::new(chain, gpu)?;
    if chain.team.is_alone() && resident::bytes(chain, tables.layout) <= tables.room {
        match resident::upload(chain, &tables) {
            Ok(shards) => {
                return Ok(Box::new(ResidentSampler::new(
                    tables,
                    shards,
                    chain.bags.words.len(),
                )?));
            }
            Err(Error::GpuMemory(_)) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(Box::new(StreamedSampler::new(chain, tables)?))
}

/// Enough to fill the adapter, and few enough for it to finish well inside a second.
fn dispatch_tokens(gpu: &Gpu) -> usize {
    match gpu.adapter().kind {
        AdapterKind::Discrete => 1 << 22,
        _ => 1 << 19,
    }
}
