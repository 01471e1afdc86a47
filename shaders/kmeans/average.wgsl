// Moves each of a table's centres to the mean of its points.
//
// Dispatch: invocations stride over stretches of STRETCH columns of one centre. Neighbours have
//           neighbouring centres, so they write neighbouring cells.
// Reads:    `sums` (transfer.wgsl), and the sizes in `tally` (tally.wgsl).
// Writes:   the table (write_centres.wgsl).
// Twin:     src/analysis/kmeans/reference.rs, `move_centres`.

@group(0) @binding(2) var<uniform> table: Table;
@group(0) @binding(3) var<storage, read> sums: array<vec2<i32>>;
@group(0) @binding(4) var<storage, read> tally: array<u32>;

fn run(grid: Grid) {
    let stretches = table.centres * ((WIDTH + STRETCH - 1u) / STRETCH);
    for (var stretch = global_index(grid); stretch < stretches; stretch += invocations(grid)) {
        let centre = stretch % table.centres;
        let first = stretch / table.centres * STRETCH;
        let size = f32(max(tally[1u + table.first_centre + centre], 1u));
        var square = vec2(0u);
        for (var column = first; column < min(first + STRETCH, WIDTH); column++) {
            // With the low word taken as signed, a small negative sum does not cancel.
            let words = sums[centre * WIDTH + column];
            let sum = f32(words.y - (words.x >> 31u)) * 4294967296.0 + f32(words.x);
            square += write_coordinate(centre, column, sum / (size * FIXED_ONE));
        }
        add_to_length(centre, square);
    }
}
