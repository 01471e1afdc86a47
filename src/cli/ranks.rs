//! Joining the MPI job that started this process, if one did.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::tasks::{Context, Job};
use crate::{Event, Result};

/// The first of these variables that is set. Open MPI names one, and MPICH and its kin the other.
fn variable(names: [&str; 2]) -> Option<usize> {
    names
        .iter()
        .find_map(|name| std::env::var(name).ok()?.parse().ok())
}

pub fn is_launched() -> bool {
    variable(["OMPI_COMM_WORLD_SIZE", "PMI_SIZE"]) > Some(1)
}

/// Runs a task as a rank of the job, if there is one. Only the first rank shows anything.
pub fn in_job<T>(context: &Context, task: impl FnOnce(&Context) -> T) -> T {
    if !is_launched() {
        return task(context);
    }
    let is_mute = AtomicBool::new(false);
    let observer = context.observer;
    let observer = |event: Event| match is_mute.load(Relaxed) {
        true => ControlFlow::Continue(()),
        false => observer.observe(event),
    };
    let join = || join().inspect(|job| is_mute.store(job.communicator().rank() > 0, Relaxed));
    task(&Context {
        job: Some(&join),
        observer: &observer,
        ..context.clone()
    })
}

#[cfg(feature = "mpi")]
fn join() -> Result<Box<dyn Job>> {
    use std::mem::ManuallyDrop;
    use std::sync::Arc;

    use crate::compute::{Communicator, Ranks};

    /// MPI is ended only after success. After an error, leaving without that brings the other
    /// ranks down, where ending it would wait for them.
    struct MpiJob(ManuallyDrop<mpi::environment::Universe>);

    impl Job for MpiJob {
        fn communicator(&self) -> Arc<dyn Communicator> {
            Arc::new(Ranks)
        }

        fn local_rank(&self) -> usize {
            variable(["OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID"]).unwrap_or(0)
        }

        fn leave(self: Box<Self>) {
            drop(ManuallyDrop::into_inner(self.0));
        }
    }

    let started = mpi::initialize_with_threading(mpi::Threading::Funneled);
    let (universe, _) =
        started.ok_or_else(|| crate::Error::setting("MPI was already started in this process"))?;
    Ok(Box::new(MpiJob(ManuallyDrop::new(universe))))
}

#[cfg(not(feature = "mpi"))]
fn join() -> Result<Box<dyn Job>> {
    let problem = "this semlat was built without MPI, so every rank would do the whole work\n  \
        Build it with `cargo install --path . --features mpi`.";
    Err(crate::Error::setting(problem))
}
