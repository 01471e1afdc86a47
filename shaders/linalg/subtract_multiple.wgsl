// Takes a multiple of one block from another.
//
// Dispatch: invocations stride over the vectors.
// Writes:   `block`, in place.
// Twin:     src/linalg/reference.rs, `subtract_multiple`.

@group(0) @binding(0) var<uniform> multiple: f32;
@group(0) @binding(1) var<storage, read> other: array<vec4<f32>>;
@group(0) @binding(2) var<storage, read_write> block: array<vec4<f32>>;

fn run(grid: Grid) {
    for (var index = global_index(grid); index < arrayLength(&block); index += invocations(grid)) {
        block[index] -= multiple * other[index];
    }
}
