// What the two dense products share. A workgroup of SIDE x SIDE invocations makes a tile of the result,
// and each invocation 4 x 4 values of it. Each step brings SIDE terms of every sum into workgroup memory.

// Twin: src/linalg/gpu/dense.rs.
struct Settings {
    // The vectors in a row of a block.
    depth: u32,
    // The rows of this dispatch.
    first_row: u32,
    end_row: u32,
    // A strip of the small matrix, in vectors. A wide one goes through in several.
    strip_start: u32,
    strip_len: u32,
    // These are for inner products alone.
    slots: u32,
    left_scale: f32,
    right_scale: f32,
}

@group(0) @binding(0) var<uniform> settings: Settings;

var<workgroup> left_tile: array<vec4<f32>, WORKGROUP>;
var<workgroup> right_tile: array<vec4<f32>, WORKGROUP>;

fn divide_up(count: u32, size: u32) -> u32 {
    return (count + size - 1u) / size;
}

fn share(left: vec4<f32>, right: vec4<f32>) {
    // The first barrier lets slower invocations finish the last step.
    workgroupBarrier();
    left_tile[local_index] = left;
    right_tile[local_index] = right;
    workgroupBarrier();
}

// Four vectors of the left tile, `stride` apart.
fn left_vectors(at: u32, stride: u32) -> mat4x4<f32> {
    return mat4x4(left_tile[at], left_tile[at + stride], left_tile[at + 2u * stride], left_tile[at + 3u * stride]);
}

// This invocation's columns of the right tile, for four terms from `term` on.
fn right_vectors(term: u32) -> mat4x4<f32> {
    let at = term * SIDE + local_index % SIDE;
    return mat4x4(right_tile[at], right_tile[at + SIDE], right_tile[at + 2u * SIDE], right_tile[at + 3u * SIDE]);
}
