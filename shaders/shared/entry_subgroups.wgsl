// The entry point of a kernel with lane groups, on an adapter that has subgroups.
//
// A span is the part of a lane group that lies in one subgroup. A driver knows the subgroup size when
// it compiles, so only one branch of each function is left. entry.wgsl has the same functions.

@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) workgroup: vec3<u32>,
    @builtin(num_workgroups) workgroups: vec3<u32>,
    @builtin(local_invocation_index) index: u32,
    @builtin(subgroup_size) subgroup_size: u32,
    @builtin(num_subgroups) subgroups: u32,
    @builtin(subgroup_id) subgroup: u32,
    @builtin(subgroup_invocation_id) in_subgroup: u32,
) {
    // Subgroups need not follow local_invocation_index, so full ones number the invocations afresh.
    let are_full = subgroups * subgroup_size == WORKGROUP;
    let grid = Grid(workgroup.x, workgroups.x, select(1u, subgroup_size, are_full));
    run_and_count(grid, select(index, subgroup * subgroup_size + in_subgroup, are_full));
}

// `source` is a lane of this lane group.
fn span_read(grid: Grid, value: u32, source: u32) -> u32 {
    if grid.subgroup_size == 1u {
        return value;
    }
    if grid.subgroup_size == LANES {
        return subgroupShuffle(value, source);
    }
    return subgroupShuffle(value, (lane_group() * LANES + source) & (grid.subgroup_size - 1u));
}

fn span_max(grid: Grid, value: u32) -> u32 {
    var largest = value;
    if grid.subgroup_size > LANES {
        for (var distance = 1u; distance < LANES; distance *= 2u) {
            largest = max(largest, subgroupShuffleXor(largest, distance));
        }
    } else if grid.subgroup_size > 1u {
        largest = subgroupMax(value);
    }
    return largest;
}

fn span_sum(grid: Grid, value: u32) -> u32 {
    var sum = value;
    if grid.subgroup_size > LANES {
        for (var distance = 1u; distance < LANES; distance *= 2u) {
            sum += subgroupShuffleXor(sum, distance);
        }
    } else if grid.subgroup_size > 1u {
        sum = subgroupAdd(value);
    }
    return sum;
}

fn span_sum_f32(grid: Grid, value: f32) -> f32 {
    var sum = value;
    if grid.subgroup_size > LANES {
        for (var distance = 1u; distance < LANES; distance *= 2u) {
            sum += subgroupShuffleXor(sum, distance);
        }
    } else if grid.subgroup_size > 1u {
        sum = subgroupAdd(value);
    }
    return sum;
}

// The sum over this lane and those before it. Drivers build subgroupInclusiveAdd from the same
// shuffles, but with a second, slow path for inactive lanes.
fn span_sum_through(grid: Grid, value: u32) -> u32 {
    let span = min(grid.subgroup_size, LANES);
    var sum = value;
    for (var distance = 1u; distance < span; distance *= 2u) {
        let earlier = subgroupShuffleUp(sum, distance);
        sum += select(0u, earlier, (local_index & (span - 1u)) >= distance);
    }
    return sum;
}
