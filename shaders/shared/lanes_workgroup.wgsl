// Operations across the LANES invocations of a workgroup, through workgroup memory alone.
//
// Every lane must reach every call. lanes_subgroup.wgsl has the same functions.

struct Invocation {
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) index: u32,
}

// The sum over the lanes before this one, and over all.
struct Scan {
    before: u32,
    total: u32,
}

var<private> lane: u32;
var<workgroup> offered: array<u32, LANES>;

fn join_lanes(invocation: Invocation) {
    lane = invocation.index;
}

fn offer(value: u32) {
    // The first barrier lets slower lanes finish reading the last round.
    workgroupBarrier();
    offered[lane] = value;
    workgroupBarrier();
}

fn lanes_max(value: u32) -> u32 {
    offer(value);
    var largest = 0u;
    for (var other = 0u; other < LANES; other++) {
        largest = max(largest, offered[other]);
    }
    return largest;
}

fn lanes_scan(value: u32) -> Scan {
    offer(value);
    var scan = Scan(0u, 0u);
    for (var other = 0u; other < LANES; other++) {
        scan.before += select(0u, offered[other], other < lane);
        scan.total += offered[other];
    }
    return scan;
}

fn lanes_sum_f32(value: f32) -> f32 {
    offer(bitcast<u32>(value));
    var sum = 0.0;
    for (var other = 0u; other < LANES; other++) {
        sum += bitcast<f32>(offered[other]);
    }
    return sum;
}
