//! Sparse and dense matrices on every engine.

/// This module's GPU kernels, at ordinary and at extreme sizes.
#[cfg(test)]
pub(crate) fn kernel_variants(_: crate::compute::gpu::Lanes) -> Vec<crate::compute::gpu::Kernel> {
    Vec::new()
}
