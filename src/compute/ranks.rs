//! The ranks of an MPI job as a [`Communicator`].

use mpi::collective::SystemOperation;
use mpi::datatype::PartitionMut;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator as _, CommunicatorCollectives, Root};

use super::communicator::Communicator;

/// MPI counts in 32 bits.
const VALUES_AT_ONCE: usize = 1 << 24;

/// All ranks of the MPI job. MPI must have been initialised, by the thread that trains.
pub struct Ranks;

impl Communicator for Ranks {
    fn rank(&self) -> usize {
        SimpleCommunicator::world().rank() as usize
    }

    fn size(&self) -> usize {
        SimpleCommunicator::world().size() as usize
    }

    fn exchange(&self, bytes: &[u8]) -> Vec<Vec<u8>> {
        let world = SimpleCommunicator::world();
        let mut lens = vec![0u64; self.size()];
        world.all_gather_into(&(bytes.len() as u64), &mut lens[..]);
        let mut all = vec![Vec::new(); lens.len()];
        let most = (16 * VALUES_AT_ONCE).div_ceil(lens.len());
        for start in (0..lens.iter().copied().max().unwrap_or(0) as usize).step_by(most) {
            let counts = Vec::from_iter(
                lens.iter()
                    .map(|&len| (len as usize).saturating_sub(start).min(most) as i32),
            );
            let starts = Vec::from_iter(
                counts
                    .iter()
                    .scan(0, |end, count| Some(std::mem::replace(end, *end + count))),
            );
            let mut joined = vec![0u8; counts.iter().sum::<i32>() as usize];
            let own = &bytes[start.min(bytes.len())..][..counts[self.rank()] as usize];
            world.all_gather_varcount_into(
                own,
                &mut PartitionMut::new(&mut joined[..], &counts[..], &starts[..]),
            );
            for ((theirs, start), count) in all.iter_mut().zip(starts).zip(counts) {
                theirs.extend_from_slice(&joined[start as usize..][..count as usize]);
            }
        }
        all
    }

    /// MPI does not promise that an all-reduce rounds alike on every rank.
    fn sum(&self, values: &mut [f64]) {
        let world = SimpleCommunicator::world();
        let root = world.process_at_rank(0);
        for part in values.chunks_mut(VALUES_AT_ONCE / 16) {
            match self.rank() {
                0 => root.reduce_into_root(&part.to_vec()[..], part, SystemOperation::sum()),
                _ => root.reduce_into(&*part, SystemOperation::sum()),
            }
            root.broadcast_into(part);
        }
    }
}
