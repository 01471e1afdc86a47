// The sum of ratio x document weights over each segment of a word's postings. A frequent word has
// several segments, so that no invocation works alone for long.
//
// Dispatch: an invocation for each segment and vector of four topics, so that neighbours read
//           neighbouring weights.
// Writes:   `sums`, segments x depth. Each value has one writer and one order of addition.
// Twin:     src/models/em/reference.rs.

struct Part {
    depth: u32,
    // Whether `sums` holds what the shard's earlier documents added.
    goes_on: u32,
}

@group(0) @binding(0) var<uniform> part: Part;
// Where each segment starts and ends in `postings`.
@group(0) @binding(1) var<storage, read> segments: array<vec2<u32>>;
// A document, and an entry of it.
@group(0) @binding(2) var<storage, read> postings: array<vec2<u32>>;
@group(0) @binding(3) var<storage, read> weights: array<vec4<f32>>;
@group(0) @binding(4) var<storage, read> ratios: array<f32>;
@group(0) @binding(5) var<storage, read_write> sums: array<vec4<f32>>;

@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let depth = part.depth;
    for (var index = id.x; index < arrayLength(&segments) * depth; index += groups.x * GROUP) {
        let segment = segments[index / depth];
        var sum = vec4(0.0);
        if part.goes_on != 0u {
            sum = sums[index];
        }
        for (var at = segment.x; at < segment.y; at++) {
            sum += ratios[postings[at].y] * weights[postings[at].x * depth + index % depth];
        }
        sums[index] = sum;
    }
}
