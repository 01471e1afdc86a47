//! The ranks of an MPI job as a [`Communicator`].

use mpi::collective::SystemOperation;
use mpi::request::{LocalScope, Request};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator as _, Destination, Root, Source};

use super::communicator::{Communicator, Inbox, Meanwhile};

/// MPI counts in 32 bits.
const BYTES_AT_ONCE: usize = 1 << 28;
const SUMS_AT_ONCE: usize = 1 << 20;

/// All ranks of the MPI job. MPI must have been initialised, by the thread that trains.
///
/// No rank can leave alone, so cancelling one may abort the whole job. To stop cleanly, have a
/// rank [ask its checkpoints](crate::train::Checkpoints::ask_to_stop), which all ranks then hear.
pub struct Ranks;

impl Communicator for Ranks {
    fn rank(&self) -> usize {
        SimpleCommunicator::world().rank() as usize
    }

    fn size(&self) -> usize {
        SimpleCommunicator::world().size() as usize
    }

    /// Each rank sends every other its length and then its bytes. A collective call would need all
    /// the lengths first, and so wait for the slowest rank before `meanwhile` could begin.
    fn exchange(&self, bytes: &[u8], inboxes: &mut [Inbox], meanwhile: &mut Meanwhile) {
        let world = SimpleCommunicator::world();
        let len = (bytes.len() as u64).to_le_bytes();
        let by_rank = (0..).zip(inboxes);
        let others = Vec::from_iter(by_rank.filter(|(rank, _)| *rank != world.rank()));
        mpi::request::scope(|scope| {
            let mut requests = Vec::new();
            for (rank, _) in &others {
                let peer = world.process_at_rank(*rank);
                let parts = [&len[..]].into_iter().chain(bytes.chunks(BYTES_AT_ONCE));
                requests.extend(parts.map(|part| peer.immediate_send(scope, part)));
            }
            let mut transfers = Transfers {
                scope,
                unannounced: others,
                requests,
            };
            transfers.advance();
            meanwhile(&mut || transfers.advance());
            while !transfers.are_done() {
                transfers.advance();
            }
        });
    }

    /// MPI does not promise that an all-reduce rounds alike on every rank.
    fn sum(&self, values: &mut [f64]) {
        let world = SimpleCommunicator::world();
        let root = world.process_at_rank(0);
        for part in values.chunks_mut(SUMS_AT_ONCE) {
            match self.rank() {
                0 => root.reduce_into_root(&part.to_vec()[..], part, SystemOperation::sum()),
                _ => root.reduce_into(&*part, SystemOperation::sum()),
            }
            root.broadcast_into(part);
        }
    }
}

/// The unfinished messages of one exchange.
struct Transfers<'s, 'a> {
    scope: &'s LocalScope<'a>,
    /// The ranks whose lengths have not arrived.
    unannounced: Vec<(i32, &'a mut Inbox)>,
    requests: Vec<Request<'a, [u8], &'s LocalScope<'a>>>,
}

impl Transfers<'_, '_> {
    /// Moves whatever can be moved without waiting.
    fn advance(&mut self) {
        let world = SimpleCommunicator::world();
        let has_sent = |rank: i32| world.process_at_rank(rank).immediate_probe().is_some();
        for (rank, inbox) in self.unannounced.extract_if(.., |(rank, _)| has_sent(*rank)) {
            let peer = world.process_at_rank(rank);
            let mut len = [0u8; 8];
            peer.receive_into(&mut len[..]);
            let room = inbox.room(u64::from_le_bytes(len) as usize);
            let parts = room.chunks_mut(BYTES_AT_ONCE);
            self.requests
                .extend(parts.map(|part| peer.immediate_receive_into(self.scope, part)));
        }
        let tested = self.requests.drain(..).map(Request::test);
        self.requests = tested.filter_map(Result::err).collect();
    }

    fn are_done(&self) -> bool {
        self.unannounced.is_empty() && self.requests.is_empty()
    }
}
