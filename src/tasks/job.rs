//! The MPI job that a task may be one rank of.

use std::sync::Arc;

use crate::Result;
use crate::compute::communicator::Communicator;

/// Processes that train one model together, as the ranks of an MPI job do. This is one of them.
pub trait Job {
    /// The communicator that links all of the processes.
    fn communicator(&self) -> Arc<dyn Communicator>;

    /// This one's place among those on its machine, which picks its adapter.
    fn local_rank(&self) -> usize;

    /// Ends the job. It is called only after success.
    fn leave(self: Box<Self>);
}

/// Joins a [`Job`]. It is called on the thread that trains, which is what MPI requires.
pub type JoinJob<'a> = &'a (dyn Fn() -> Result<Box<dyn Job>> + Sync);
