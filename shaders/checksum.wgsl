// Adds the checksum of the values that are about to be read back to the status.
//
// Dispatch: invocations stride over the span.
// Twin:     src/compute/gpu/status.rs, `checksum`.

// The first value's place, and the number of values.
@group(0) @binding(0) var<uniform> span: vec2<u32>;
@group(0) @binding(1) var<storage, read> values: array<u32>;

var<workgroup> of_workgroup: atomic<u32>;

fn run(grid: Grid) {
    var sum = 0u;
    for (var index = global_index(grid); index < span.y; index += invocations(grid)) {
        let value = values[span.x + index];
        sum += (value ^ (value >> 16u)) * (2u * index + 1u);
    }
    atomicAdd(&of_workgroup, sum);
    workgroupBarrier();
    if local_index == 0u {
        atomicAdd(&status.checksum, atomicLoad(&of_workgroup));
    }
}
