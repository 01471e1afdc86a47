// Operations across a lane group: LANES invocations that share one item, such as a document.
// A workgroup has LANE_GROUPS of them.
//
// The host sizes a lane group to fit a subgroup, and these are then a few instructions. Where it
// does not fit, its spans meet in workgroup memory, behind barriers. So every invocation of the
// WORKGROUP must reach every call: loop as often as the busiest lane group, and mask the others.

// The sum over the lanes before this one, and over all.
struct Scan {
    before: u32,
    total: u32,
}

var<workgroup> offered: array<u32, WORKGROUP>;
var<workgroup> of_lane_groups: array<u32, LANE_GROUPS>;

fn lane() -> u32 {
    return local_index % LANES;
}

fn lane_group() -> u32 {
    return local_index / LANES;
}

fn offer(value: u32) {
    // The first barrier lets slower lanes finish reading the last round.
    workgroupBarrier();
    offered[local_index] = value;
    workgroupBarrier();
}

fn offered_by(source: u32) -> u32 {
    return offered[lane_group() * LANES + source];
}

// The `value` of the lane `source`.
fn lanes_read(grid: Grid, value: u32, source: u32) -> u32 {
    if grid.subgroup_size >= LANES {
        return span_read(grid, value, source);
    }
    offer(value);
    return offered_by(source);
}

fn lanes_max(grid: Grid, value: u32) -> u32 {
    var largest = span_max(grid, value);
    if grid.subgroup_size < LANES {
        offer(largest);
        for (var source = 0u; source < LANES; source += grid.subgroup_size) {
            largest = max(largest, offered_by(source));
        }
    }
    return largest;
}

fn lanes_sum(grid: Grid, value: u32) -> u32 {
    var sum = span_sum(grid, value);
    if grid.subgroup_size < LANES {
        offer(sum);
        sum = 0u;
        for (var source = 0u; source < LANES; source += grid.subgroup_size) {
            sum += offered_by(source);
        }
    }
    return sum;
}

fn lanes_sum_f32(grid: Grid, value: f32) -> f32 {
    var sum = span_sum_f32(grid, value);
    if grid.subgroup_size < LANES {
        offer(bitcast<u32>(sum));
        sum = 0.0;
        for (var source = 0u; source < LANES; source += grid.subgroup_size) {
            sum += bitcast<f32>(offered_by(source));
        }
    }
    return sum;
}

fn lanes_scan(grid: Grid, value: u32) -> Scan {
    let through = span_sum_through(grid, value);
    if grid.subgroup_size >= LANES {
        return Scan(through - value, span_read(grid, through, LANES - 1u));
    }
    offer(through);
    var scan = Scan(through - value, 0u);
    for (var last = grid.subgroup_size - 1u; last < LANES; last += grid.subgroup_size) {
        scan.before += select(0u, offered_by(last), last < lane());
        scan.total += offered_by(last);
    }
    return scan;
}

// The `value` of each lane group's first lane. It is provably the same for the whole workgroup, so
// it may decide a loop that holds other calls from this file. It is also a workgroup barrier.
fn gather_lane_groups(value: u32) -> array<u32, LANE_GROUPS> {
    if lane() == 0u {
        of_lane_groups[lane_group()] = value;
    }
    return workgroupUniformLoad(&of_lane_groups);
}

fn lane_groups_max(value: u32) -> u32 {
    let values = gather_lane_groups(value);
    var largest = 0u;
    for (var group = 0u; group < LANE_GROUPS; group++) {
        largest = max(largest, values[group]);
    }
    return largest;
}

fn lane_groups_sum_f32(value: f32) -> f32 {
    let values = gather_lane_groups(bitcast<u32>(value));
    var sum = 0.0;
    for (var group = 0u; group < LANE_GROUPS; group++) {
        sum += bitcast<f32>(values[group]);
    }
    return sum;
}
