// What every kernel has: its place in the dispatch, and the record that it ran.
//
// A kernel defines `fn run(grid: Grid)`. An entry point calls it: entry.wgsl, or
// entry_subgroups.wgsl. WORKGROUP is the number of invocations in a workgroup.

// The same for the whole workgroup. These travel as an argument, since WGSL's uniformity analysis
// trusts no module-scope variable.
struct Grid {
    workgroup: u32,
    workgroups: u32,
    // 1 where subgroup operations cannot be used.
    subgroup_size: u32,
}

// Twin: src/compute/gpu/status.rs.
struct Status {
    finished_workgroups: atomic<u32>,
    checksum: atomic<u32>,
}

@group(0) @binding(STATUS_BINDING) var<storage, read_write> status: Status;

// This invocation's place in its workgroup.
var<private> local_index: u32;

// This invocation's place in the dispatch. A kernel strides on from it by `invocations(grid)`.
fn global_index(grid: Grid) -> u32 {
    return grid.workgroup * WORKGROUP + local_index;
}

fn invocations(grid: Grid) -> u32 {
    return grid.workgroups * WORKGROUP;
}

// A driver may drop work, and a watchdog may kill it, with no error. The host notices from this count.
fn run_and_count(grid: Grid, index: u32) {
    local_index = index;
    run(grid);
    if index == 0u {
        atomicAdd(&status.finished_workgroups, 1u);
    }
}
