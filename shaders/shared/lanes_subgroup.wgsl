// Operations across the LANES invocations of a workgroup, by subgroup operations.
//
// The host sizes a workgroup to be one subgroup. A driver may still split it, and the parts then
// meet in workgroup memory. Every lane must reach every call.
// lanes_workgroup.wgsl has the same functions.

struct Invocation {
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(subgroup_id) part: u32,
    @builtin(num_subgroups) parts: u32,
}

// The sum over the lanes before this one, and over all.
struct Scan {
    before: u32,
    total: u32,
}

var<private> lane: u32;
var<private> part: u32;
var<private> parts: u32;
var<private> leads_part: bool;
var<workgroup> offered: array<u32, LANES>;

fn join_lanes(invocation: Invocation) {
    part = invocation.part;
    parts = invocation.parts;
    leads_part = subgroupExclusiveAdd(1u) == 0u;
    // Scans run in subgroup order, which need not be that of local_invocation_index.
    lane = lanes_scan(1u).before;
}

fn offer(value: u32) {
    // The first barrier lets slower lanes finish reading the last round.
    workgroupBarrier();
    if leads_part {
        offered[part] = value;
    }
    workgroupBarrier();
}

fn lanes_max(value: u32) -> u32 {
    var largest = subgroupMax(value);
    if parts > 1u {
        offer(largest);
        for (var other = 0u; other < parts; other++) {
            largest = max(largest, offered[other]);
        }
    }
    return largest;
}

fn lanes_scan(value: u32) -> Scan {
    var scan = Scan(subgroupExclusiveAdd(value), subgroupAdd(value));
    if parts > 1u {
        offer(scan.total);
        scan.total = 0u;
        for (var other = 0u; other < parts; other++) {
            scan.before += select(0u, offered[other], other < part);
            scan.total += offered[other];
        }
    }
    return scan;
}

fn lanes_sum_f32(value: f32) -> f32 {
    var sum = subgroupAdd(value);
    if parts > 1u {
        offer(bitcast<u32>(sum));
        sum = 0.0;
        for (var other = 0u; other < parts; other++) {
            sum += bitcast<f32>(offered[other]);
        }
    }
    return sum;
}
