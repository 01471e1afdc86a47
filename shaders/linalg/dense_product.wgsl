// Rows of a block times a strip of a small matrix's columns.
//
// Dispatch: workgroups stride over the tiles.
// Reads:    `factor`, width x strip. The width is a multiple of SIDE, so no step is partly full.
// Writes:   that strip of `product`. Each value has one writer.
// Twin:     src/linalg/reference.rs, `times`.

@group(0) @binding(1) var<storage, read> block: array<vec4<f32>>;
@group(0) @binding(2) var<storage, read> factor: array<vec4<f32>>;
@group(0) @binding(3) var<storage, read_write> product: array<vec4<f32>>;

const TILE_ROWS = 4u * SIDE;
// The vectors of a row that one step takes.
const STEP_VECTORS = SIDE / 4u;

// `vector` is this invocation's place in the strip.
fn multiply(first_row: u32, vector: u32) -> mat4x4<f32> {
    let row = first_row + local_index / STEP_VECTORS;
    var total = mat4x4<f32>();
    for (var start = 0u; start < settings.depth; start += STEP_VECTORS) {
        var of_block = vec4(0.0);
        var of_factor = vec4(0.0);
        if row < settings.end_row {
            of_block = block[row * settings.depth + start + local_index % STEP_VECTORS];
        }
        if vector < settings.strip_len {
            of_factor = factor[(4u * start + local_index / SIDE) * settings.strip_len + vector];
        }
        share(of_block, of_factor);
        // A step is summed by itself, so that rounding grows slowly with the width.
        let own_rows = local_index / SIDE * 4u * STEP_VECTORS;
        var sum = right_vectors(0u) * left_vectors(own_rows, STEP_VECTORS);
        for (var at = 1u; at < STEP_VECTORS; at++) {
            sum += right_vectors(4u * at) * left_vectors(own_rows + at, STEP_VECTORS);
        }
        total += sum;
    }
    return total;
}

fn run(grid: Grid) {
    let across = divide_up(settings.strip_len, SIDE);
    let tiles = divide_up(settings.end_row - settings.first_row, TILE_ROWS) * across;
    for (var tile = grid.workgroup; tile < tiles; tile += grid.workgroups) {
        let first_row = settings.first_row + tile / across * TILE_ROWS;
        let vector = tile % across * SIDE + local_index % SIDE;
        let total = multiply(first_row, vector);
        for (var line = 0u; line < 4u; line++) {
            let row = first_row + local_index / SIDE * 4u + line;
            if row < settings.end_row && vector < settings.strip_len {
                product[row * settings.depth + settings.strip_start + vector] = total[line];
            }
        }
    }
}
