// Copies points into a cleared table, as its centres.
//
// Dispatch: invocations stride over the coordinates.
// Writes:   the table (write_centres.wgsl).
// Twin:     src/analysis/kmeans/reference.rs, `set_centres`.

struct Coordinate {
    centre: u32,
    column: u32,
    value: f32,
}

@group(0) @binding(2) var<uniform> count: u32;
@group(0) @binding(3) var<storage, read> coordinates: array<Coordinate>;

fn run(grid: Grid) {
    for (var at = global_index(grid); at < count; at += invocations(grid)) {
        let own = coordinates[at];
        add_to_length(own.centre, write_coordinate(own.centre, own.column, own.value));
    }
}
