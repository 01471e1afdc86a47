// Adds a shard's segments to their words' totals, so that only one table comes back in a step.
//
// Dispatch: an invocation for each of the batch's words and vector of four topics.
// Writes:   `totals`, where each value has one writer and one order of addition.
// Twin:     src/models/em/gpu/totals.rs, with the same bits.

struct Shard {
    depth: u32,
    // Whether `totals` holds what earlier shards added.
    goes_on: u32,
}

@group(0) @binding(0) var<uniform> shard: Shard;
// Each word's first segment, and the end.
@group(0) @binding(1) var<storage, read> first_segments: array<u32>;
@group(0) @binding(2) var<storage, read> sums: array<vec4<f32>>;
@group(0) @binding(3) var<storage, read_write> totals: array<vec4<f32>>;

@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let depth = shard.depth;
    for (var index = id.x; index < arrayLength(&totals); index += groups.x * GROUP) {
        let segments = vec2(first_segments[index / depth], first_segments[index / depth + 1u]);
        var total = vec4(0.0);
        if shard.goes_on != 0u {
            if segments.x == segments.y {
                continue;
            }
            total = totals[index];
        }
        for (var segment = segments.x; segment < segments.y; segment++) {
            total += sums[segment * depth + index % depth];
        }
        totals[index] = total;
    }
}
