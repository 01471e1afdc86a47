//! What `auto` times on each engine, to choose between them.

use super::Engine;
use crate::Result;

/// A short run that stands for a job.
pub(crate) struct Trial<'a> {
    /// The work and its rough size. Jobs of one name share a stored verdict, so round sizes to powers of two.
    pub name: String,
    /// Whether all engines give the same bytes. If not, the choice must not follow threads or chance.
    pub same_bytes: bool,
    /// Returns work per second, in any unit, with set-up left out. The number is the part of a full
    /// trial to run, from 1/16 to 1. A full one fills a large GPU, and takes a core about a second.
    pub rate: Box<Rate<'a>>,
}

pub(crate) type Rate<'a> = dyn Fn(&Engine, f64) -> Result<f64> + Sync + 'a;
