// The inner products of a strip of one block's columns with all of another's.
//
// Dispatch: a workgroup for each tile and slot. Rows are summed in parts of PART_ROWS, and part p is
//           added to slot p modulo the number of slots, however the rows are cut into dispatches.
// Writes:   `partials`, slots x strip x width, which sum_slots.wgsl adds up. Each value has one writer.
// Twin:     src/linalg/reference.rs, `inner_products`.

@group(0) @binding(1) var<storage, read> left: array<vec4<f32>>;
@group(0) @binding(2) var<storage, read> right: array<vec4<f32>>;
@group(0) @binding(3) var<storage, read_write> partials: array<vec4<f32>>;

// `corner` is the tile's first vector in the strip, and in a row of `right`.
fn sum_part(first_row: u32, corner: vec2<u32>) -> mat4x4<f32> {
    let end_row = min(first_row + PART_ROWS, settings.end_row);
    let vector = corner + local_index % SIDE;
    var sum = mat4x4<f32>();
    for (var start = first_row; start < end_row; start += SIDE) {
        let row = start + local_index / SIDE;
        var of_left = vec4(0.0);
        var of_right = vec4(0.0);
        if row < end_row && vector.x < settings.strip_len {
            of_left = left[row * settings.depth + settings.strip_start + vector.x];
        }
        if row < end_row && vector.y < settings.depth {
            of_right = right[row * settings.depth + vector.y];
        }
        share(of_left * settings.left_scale, of_right * settings.right_scale);
        for (var term = 0u; term < SIDE; term += 4u) {
            sum += right_vectors(term) * transpose(left_vectors(term * SIDE + local_index / SIDE, SIDE));
        }
    }
    return sum;
}

fn run(grid: Grid) {
    let across = divide_up(settings.depth, SIDE);
    let tiles = divide_up(settings.strip_len, SIDE) * across;
    let tile = grid.workgroup % tiles;
    let corner = vec2(tile / across, tile % across) * SIDE;
    let own = corner + vec2(local_index / SIDE, local_index % SIDE);
    let first_row = settings.first_row + grid.workgroup / tiles * PART_ROWS;
    let slot = first_row / PART_ROWS % settings.slots;
    for (var row = first_row; row < settings.end_row; row += settings.slots * PART_ROWS) {
        let sum = sum_part(row, corner);
        if own.x < settings.strip_len && own.y < settings.depth {
            let at = (slot * settings.strip_len + own.x) * 4u * settings.depth + own.y;
            for (var line = 0u; line < 4u; line++) {
                partials[at + line * settings.depth] += sum[line];
            }
        }
    }
}
