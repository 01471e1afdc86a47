// Squared distances of dense points, for measure.wgsl. Differences are squared, so nothing cancels.

@group(0) @binding(6) var<storage, read> points: array<vec4<f32>>;

// `columns` has a vector for each of the four columns of `x`, with the values of four centres.
fn add_quad(sums: vec4<f32>, x: vec4<f32>, columns: mat4x4<f32>) -> vec4<f32> {
    var added = fma(x.x - columns[0], x.x - columns[0], sums);
    added = fma(x.y - columns[1], x.y - columns[1], added);
    added = fma(x.z - columns[2], x.z - columns[2], added);
    return fma(x.w - columns[3], x.w - columns[3], added);
}

// Measures the rows against four centres from `centre` on.
fn measure_rows(rows: vec4<u32>, centre: u32) {
    const QUADS = WIDTH / 4u;
    let starts = rows * QUADS;
    let first_cell = cell(centre, 0u) / 4u;
    var totals = mat4x4<f32>();
    for (var first = 0u; first < QUADS; first += TERMS_TOGETHER / 4u) {
        var parts = mat4x4<f32>();
        for (var quad = first; quad < min(first + TERMS_TOGETHER / 4u, QUADS); quad++) {
            let at = first_cell + quad * SET;
            let columns = mat4x4(centres[at], centres[at + TEAM], centres[at + 2u * TEAM], centres[at + 3u * TEAM]);
            parts = mat4x4(
                add_quad(parts[0], points[starts.x + quad], columns),
                add_quad(parts[1], points[starts.y + quad], columns),
                add_quad(parts[2], points[starts.z + quad], columns),
                add_quad(parts[3], points[starts.w + quad], columns),
            );
        }
        totals += parts;
    }
    keep_squares(0u, totals[0]);
    keep_squares(1u, totals[1]);
    keep_squares(2u, totals[2]);
    keep_squares(3u, totals[3]);
}
