// Multiplies a tile's counts by a factor for each group and topic.
//
// Dispatch: invocations stride over the tile's vectors.
// Twin:     src/models/em/groups.rs, `multiply`.

@group(0) @binding(1) var<storage, read> factors: array<vec4<f32>>;

fn run(grid: Grid) {
    let of_word = settings.groups * DEPTH;
    for (var item = global_index(grid); item < settings.words * of_word; item += invocations(grid)) {
        cells[item] *= factors[item % of_word];
    }
}
