//! Threads of one process as the members of a [`Communicator`], for training on several adapters.

use std::panic::resume_unwind;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use super::communicator::{Communicator, Inbox, Meanwhile};
use crate::store::thread_pool;
use crate::{Error, Result};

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

impl Table {
    fn lock(&self) -> MutexGuard<'_, Round> {
        self.round.lock().unwrap_or_else(PoisonError::into_inner)
    }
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
        self.0.lock().has_lost_a_member = true;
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

    fn exchange(&self, bytes: &[u8], inboxes: &mut [Inbox], meanwhile: &mut Meanwhile) {
        let mut round = self.table.lock();
        let number = round.number;
        round.given.push((self.rank, bytes.to_vec()));
        if round.given.len() == self.size {
            round.given.sort_unstable_by_key(|given| given.0);
            round.last = Arc::new(round.given.drain(..).map(|given| given.1).collect());
            round.number += 1;
            self.table.changed.notify_all();
        }
        drop(round);
        meanwhile(&mut || ());
        // The next round cannot end, and so replace this one's result, before this member joins it.
        let waited = self.table.changed.wait_while(self.table.lock(), |round| {
            round.number == number && !round.has_lost_a_member
        });
        let round = waited.unwrap_or_else(PoisonError::into_inner);
        let all = (round.number > number).then(|| Arc::clone(&round.last));
        drop(round);
        let all = all.unwrap_or_else(|| resume_unwind(Box::new(Abandoned)));
        for (rank, (inbox, theirs)) in inboxes.iter_mut().zip(all.iter()).enumerate() {
            if rank != self.rank {
                inbox.room(theirs.len()).copy_from_slice(theirs);
            }
        }
    }
}
