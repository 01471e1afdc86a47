// A document's state in a scratch buffer, for when it outgrows workgroup memory. Its barrier is a fence
// across the whole device, and so is slow. state_workgroup.wgsl has the same names.

@group(0) @binding(8) var<storage, read_write> states: array<atomic<u32>>;

fn state_at(grid: Grid, index: u32) -> u32 {
    return (grid.workgroup * LANE_GROUPS + lane_group()) * STATE_LEN + index;
}

fn state_barrier() {
    storageBarrier();
}
