// The entry point of a kernel that uses no subgroup operations.
//
// To lanes.wgsl, each invocation is then a span of its own. entry_subgroups.wgsl has the same functions.

@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) workgroup: vec3<u32>,
    @builtin(num_workgroups) workgroups: vec3<u32>,
    @builtin(local_invocation_index) index: u32,
) {
    run_and_count(Grid(workgroup.x, workgroups.x, 1u), index);
}

fn span_read(grid: Grid, value: u32, source: u32) -> u32 {
    return value;
}

fn span_max(grid: Grid, value: u32) -> u32 {
    return value;
}

fn span_sum(grid: Grid, value: u32) -> u32 {
    return value;
}

fn span_sum_f32(grid: Grid, value: f32) -> f32 {
    return value;
}

fn span_sum_through(grid: Grid, value: u32) -> u32 {
    return value;
}
