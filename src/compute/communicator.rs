//! Several workers that train one model, each on its share of the documents.
//!
//! All run the same loop, and meet where a step's updates are combined. They may be threads with
//! an adapter each, or the ranks of an MPI job.

use std::panic::resume_unwind;
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use bytemuck::Pod;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::store::{Spill, thread_pool};
use crate::{Error, Result};

/// Values in one message of a long transfer.
const VALUES_AT_ONCE: usize = 1 << 20;

/// Connects the workers, or members, that train one model, each on its share of the documents.
///
/// Every member must make the same calls in the same order. If one fails, all are brought down.
pub trait Communicator: Send + Sync {
    /// This member's number, from 0. The first member writes the files.
    fn rank(&self) -> usize;

    /// How many members there are.
    fn size(&self) -> usize;

    /// Sends `bytes` to all members, and returns every member's bytes in the order of their ranks.
    fn exchange(&self, bytes: &[u8]) -> Vec<Vec<u8>>;

    /// Replaces the values with their sums over the members, which all get the same bits.
    fn sum(&self, values: &mut [f64]) {
        for part in values.chunks_mut(VALUES_AT_ONCE) {
            let all = self.exchange(bytemuck::cast_slice(part));
            part.fill(0.0);
            for bytes in all {
                let theirs = bytes
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&bytes| f64::from_ne_bytes(bytes));
                part.iter_mut()
                    .zip(theirs)
                    .for_each(|(sum, value)| *sum += value);
            }
        }
    }
}

/// The communicator of a worker that has no others.
pub(crate) struct Alone;

impl Communicator for Alone {
    fn rank(&self) -> usize {
        0
    }

    fn size(&self) -> usize {
        1
    }

    fn exchange(&self, bytes: &[u8]) -> Vec<Vec<u8>> {
        vec![bytes.to_vec()]
    }

    fn sum(&self, _: &mut [f64]) {}
}

impl dyn Communicator + '_ {
    pub(crate) fn is_alone(&self) -> bool {
        self.size() == 1
    }

    pub(crate) fn gather<T: Pod>(&self, values: &[T]) -> Vec<Vec<T>> {
        let all = self.exchange(bytemuck::cast_slice(values)).into_iter();
        all.map(|bytes| bytemuck::pod_collect_to_vec(&bytes))
            .collect()
    }

    /// For a small value of any shape.
    pub(crate) fn gather_one<T: Serialize + DeserializeOwned>(&self, value: T) -> Vec<T> {
        if self.is_alone() {
            return vec![value];
        }
        let all = self.exchange(&serde_json::to_vec(&value).unwrap_or_default());
        all.iter()
            .flat_map(|bytes| serde_json::from_slice(bytes))
            .collect()
    }

    pub(crate) fn total(&self, value: f64) -> f64 {
        let mut values = [value];
        self.sum(&mut values);
        values[0]
    }

    /// Shows every member the parts of all, a round at a time, until none has any left.
    pub(crate) fn broadcast_parts<T: Pod>(
        &self,
        mut parts: impl Iterator<Item = Vec<T>>,
        mut visit: impl FnMut(&[T]) -> Result<()>,
    ) -> Result<()> {
        if self.is_alone() {
            return parts.try_for_each(|part| visit(&part));
        }
        loop {
            let all = self.gather(&parts.find(|part| !part.is_empty()).unwrap_or_default());
            if all.iter().all(Vec::is_empty) {
                return Ok(());
            }
            all.iter()
                .filter(|part| !part.is_empty())
                .try_for_each(|part| visit(part))?;
        }
    }

    /// Puts an array of `len` values together on the first member. `places` has the start in it and
    /// the length of each run of a member's own values.
    pub(crate) fn assemble<T: Pod>(
        &self,
        own: Spill<T>,
        places: &[(usize, usize)],
        len: usize,
    ) -> Result<Spill<T>> {
        if self.is_alone() {
            return Ok(own);
        }
        let mut whole = Spill::zeroed(if self.rank() == 0 { len } else { 0 })?;
        let mut rest = &own[..];
        let runs = places
            .iter()
            .map(|&(start, len)| (start, rest.split_off(..len).unwrap_or_default()));
        let parts = runs.flat_map(|(start, run)| {
            (start..)
                .step_by(VALUES_AT_ONCE)
                .zip(run.chunks(VALUES_AT_ONCE))
        });
        let messages = parts.map(|(start, part)| {
            [&(start as u64).to_ne_bytes(), bytemuck::cast_slice(part)].concat()
        });
        self.broadcast_parts(messages, |message: &[u8]| {
            if let Some((&start, part)) = message.split_first_chunk().filter(|_| self.rank() == 0) {
                let room = &mut whole[u64::from_ne_bytes(start) as usize..];
                bytemuck::cast_slice_mut(room)[..part.len()].copy_from_slice(part);
            }
            Ok(())
        })?;
        Ok(whole)
    }
}

/// Runs `work` for each of `size` members in this process, and returns the first one's result.
/// They share out the current pool's number of threads, and its budget.
pub fn in_threads<T: Send>(
    size: usize,
    work: impl Fn(Arc<dyn Communicator>) -> Result<T> + Sync,
) -> Result<T> {
    let table = Arc::new(Table::default());
    let threads = rayon::current_num_threads().div_ceil(size);
    let pools = (0..size).map(|_| thread_pool(threads));
    let pools = &pools.collect::<Result<Vec<_>>>()?;
    let member = |rank: usize| {
        let _leaves = Leaves(&table);
        pools[rank].install(|| {
            work(Arc::new(Member {
                rank,
                size,
                table: Arc::clone(&table),
            }))
        })
    };
    let outcomes = std::thread::scope(|scope| {
        let members = Vec::from_iter((0..size).map(|rank| scope.spawn(move || member(rank))));
        Vec::from_iter(members.into_iter().map(|member| member.join()))
    });
    let results = outcomes.into_iter().filter_map(|outcome| match outcome {
        Err(panic) if !panic.is::<Abandoned>() => resume_unwind(panic),
        outcome => outcome.ok(),
    });
    results
        .collect::<Result<Vec<T>>>()?
        .into_iter()
        .next()
        .ok_or(Error::Cancelled)
}

#[derive(Default)]
struct Table {
    round: Mutex<Round>,
    changed: Condvar,
}

#[derive(Default)]
struct Round {
    number: u64,
    given: Vec<(usize, Vec<u8>)>,
    /// What the round before came to.
    last: Arc<Vec<Vec<u8>>>,
    has_lost_a_member: bool,
}

struct Member {
    rank: usize,
    size: usize,
    table: Arc<Table>,
}

/// Unwinds a member that waits for one that has failed, whose error is the one to report.
struct Abandoned;

struct Leaves<'a>(&'a Table);

impl Drop for Leaves<'_> {
    fn drop(&mut self) {
        self.0
            .round
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .has_lost_a_member = true;
        self.0.changed.notify_all();
    }
}

impl Communicator for Member {
    fn rank(&self) -> usize {
        self.rank
    }

    fn size(&self) -> usize {
        self.size
    }

    fn exchange(&self, bytes: &[u8]) -> Vec<Vec<u8>> {
        let mut round = self
            .table
            .round
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let number = round.number;
        round.given.push((self.rank, bytes.to_vec()));
        if round.given.len() == self.size {
            round.given.sort_unstable_by_key(|given| given.0);
            round.last = Arc::new(round.given.drain(..).map(|given| given.1).collect());
            round.number += 1;
            self.table.changed.notify_all();
        }
        let waited = self.table.changed.wait_while(round, |round| {
            round.number == number && !round.has_lost_a_member
        });
        let round = waited.unwrap_or_else(PoisonError::into_inner);
        let all = (round.number > number).then(|| Arc::clone(&round.last));
        drop(round);
        all.map_or_else(|| resume_unwind(Box::new(Abandoned)), |all| all.to_vec())
    }
}
