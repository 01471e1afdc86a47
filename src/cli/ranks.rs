//! Joining the MPI job that started this process, if one did.

use std::sync::Arc;

use crate::Result;
use crate::compute::team::{Alone, Communicator};

pub struct Job {
    pub team: Arc<dyn Communicator>,
    /// It is ended only after success. After an error, leaving without that brings the other ranks
    /// down, where ending it would wait for them.
    #[cfg(feature = "mpi")]
    universe: std::mem::ManuallyDrop<Option<mpi::environment::Universe>>,
}

/// As Open MPI, and MPICH and its kin, tell a rank.
fn variable(names: [&str; 2]) -> Option<usize> {
    names
        .iter()
        .find_map(|name| std::env::var(name).ok()?.parse().ok())
}

pub fn is_launched() -> bool {
    variable(["OMPI_COMM_WORLD_SIZE", "PMI_SIZE"]) > Some(1)
}

/// Among the ranks on this machine.
pub fn local_rank() -> usize {
    variable(["OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID"]).unwrap_or(0)
}

#[cfg(feature = "mpi")]
impl Job {
    pub fn join() -> Result<Self> {
        let universe = is_launched()
            .then(|| mpi::initialize_with_threading(mpi::Threading::Funneled))
            .flatten();
        Ok(Self {
            team: match universe {
                Some(_) => Arc::new(crate::compute::ranks::Ranks),
                None => Arc::new(Alone),
            },
            universe: std::mem::ManuallyDrop::new(universe.map(|(universe, _)| universe)),
        })
    }

    pub fn leave(mut self) {
        drop(self.universe.take());
    }
}

#[cfg(not(feature = "mpi"))]
impl Job {
    pub fn join() -> Result<Self> {
        if is_launched() {
            let problem = "this semlat was built without MPI, so every rank would do the whole work\n  \
                Build it with `cargo install --path . --features mpi`.";
            return Err(crate::Error::setting(problem));
        }
        Ok(Self {
            team: Arc::new(Alone),
        })
    }

    pub fn leave(self) {}
}
