//! Binding a kernel to its buffers.

use std::sync::Arc;

use super::buffer::Memory;
use super::driver::Bound;
use super::{Binding, Gpu, Kernel};
use crate::Result;

/// A kernel with its buffers and its size, ready to be run any number of times.
#[derive(Clone)]
pub(crate) struct Dispatch {
    pub(super) bound: Bound,
    /// The bindings keep these buffers alive, so they stay charged.
    _memory: Arc<[Arc<Memory>]>,
}

impl Gpu {
    /// Binds `buffers` in order, from 0. A dispatch gets at most 65,535 workgroups, so kernels stride
    /// over their work.
    pub(crate) fn bind(
        &self,
        kernel: &Kernel,
        buffers: &[&dyn Binding],
        workgroups: usize,
    ) -> Result<Dispatch> {
        let raw = buffers.iter().map(|buffer| &buffer.memory().raw);
        Ok(Dispatch {
            _memory: buffers
                .iter()
                .map(|buffer| Arc::clone(buffer.memory()))
                .collect(),
            bound: self.bind_raw(kernel, raw.collect(), workgroups)?,
        })
    }
}
