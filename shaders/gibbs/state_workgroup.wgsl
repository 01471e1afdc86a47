// A document's state in workgroup memory: STATE_LEN values for each lane group, which start with its
// count of each topic. state_storage.wgsl has the same names.

var<workgroup> states: array<atomic<u32>, LANE_GROUPS * STATE_LEN>;

fn state_at(grid: Grid, index: u32) -> u32 {
    return lane_group() * STATE_LEN + index;
}

fn state_barrier() {
    workgroupBarrier();
}
