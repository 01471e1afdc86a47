// Segments of a sparse matrix's rows, times a dense panel.
//
// Dispatch: an invocation for each segment and vector of four columns, so that neighbours read
//           neighbouring values of one dense row.
// Writes:   `sums`, segments x depth. Each value has one writer and one order of addition.
// Twin:     src/models/lsa/product/mod.rs.

struct Weight {
    column: u32,
    value: f32,
}

@group(0) @binding(0) var<uniform> depth: u32;
// Where each segment starts and ends in `weights`.
@group(0) @binding(1) var<storage, read> segments: array<vec2<u32>>;
@group(0) @binding(2) var<storage, read> weights: array<Weight>;
@group(0) @binding(3) var<storage, read> panel: array<vec4<f32>>;
@group(0) @binding(4) var<storage, read_write> sums: array<vec4<f32>>;

@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    for (var index = id.x; index < arrayLength(&sums); index += groups.x * GROUP) {
        let segment = segments[index / depth];
        var sum = vec4(0.0);
        for (var at = segment.x; at < segment.y; at++) {
            sum += weights[at].value * panel[weights[at].column * depth + index % depth];
        }
        sums[index] = sum;
    }
}
