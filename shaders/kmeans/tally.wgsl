// Sums an assignment up.
//
// Dispatch: invocations stride over all points. The workgroups depend only on the number of points,
//           so the inertia has one order of addition.
// Writes:   `tally`, which starts at zero: the points that moved, each cluster's size, and then the
//           bits of each workgroup's part of the inertia.
// Twin:     src/analysis/kmeans/reference.rs, `assign`.

// This many clusters are first counted in workgroup memory, where atomics do not queue for long.
const LOCAL_CLUSTERS: u32 = 512u;

@group(0) @binding(0) var<uniform> clusters: u32;
@group(0) @binding(1) var<storage, read> nearest: array<Nearest>;
@group(0) @binding(2) var<storage, read> previous: array<u32>;
@group(0) @binding(3) var<storage, read_write> tally: array<atomic<u32>>;

// Laid out as the start of `tally` is.
var<workgroup> counts: array<atomic<u32>, LOCAL_CLUSTERS + 1u>;
var<workgroup> inertias: array<f32, WORKGROUP>;

fn run(grid: Grid) {
    var inertia = 0.0;
    var moved = 0u;
    for (var row = global_index(grid); row < arrayLength(&nearest); row += invocations(grid)) {
        let own = nearest[row];
        inertia += own.square;
        moved += u32(own.cluster != previous[row]);
        if own.cluster <= LOCAL_CLUSTERS {
            atomicAdd(&counts[own.cluster], 1u);
        } else {
            atomicAdd(&tally[own.cluster], 1u);
        }
    }
    atomicAdd(&counts[0], moved);
    inertias[local_index] = inertia;
    workgroupBarrier();
    for (var at = local_index; at <= min(clusters, LOCAL_CLUSTERS); at += WORKGROUP) {
        atomicAdd(&tally[at], atomicLoad(&counts[at]));
    }
    for (var half = WORKGROUP / 2u; half > 0u; half /= 2u) {
        if local_index < half {
            inertias[local_index] += inertias[local_index + half];
        }
        workgroupBarrier();
    }
    if local_index == 0u {
        atomicStore(&tally[1u + clusters + grid.workgroup], bitcast<u32>(inertias[0]));
    }
}
