// Adds up the slots that inner_products.wgsl has filled.
//
// Dispatch: invocations stride over the vectors of one slot.
// Writes:   `totals`, strip x width.
// Twin:     src/linalg/reference.rs, `inner_products`.

@group(0) @binding(1) var<storage, read> partials: array<vec4<f32>>;
@group(0) @binding(2) var<storage, read_write> totals: array<vec4<f32>>;

fn run(grid: Grid) {
    let len = 4u * settings.strip_len * settings.depth;
    for (var index = global_index(grid); index < len; index += invocations(grid)) {
        var total = vec4(0.0);
        for (var slot = 0u; slot < settings.slots; slot++) {
            total += partials[slot * len + index];
        }
        totals[index] = total;
    }
}
