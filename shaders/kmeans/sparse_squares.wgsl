// Squared distances of sparse points, for measure.wgsl.
//
// A point's own columns add their squared differences. The others add the centre's squares, which are
// its squared length less those in the point's columns. That is exact, so a copy is at a distance of 0.

@group(0) @binding(6) var<storage, read> points: array<vec2<u32>>;
// The squared lengths of four centres each.
@group(0) @binding(7) var<storage, read> lengths: array<ExactSquares>;

fn squares_of_row(row: u32, centre: u32) -> vec4<f32> {
    let span = points[row];
    let terms = span.y - span.x;
    let first_cell = cell(centre, 0u) / 4u;
    var rest = lengths[centre / 4u];
    var total = vec4<f32>();
    for (var done = 0u; done < terms; done += min(TERMS_TOGETHER, terms - done)) {
        var part = vec4<f32>();
        for (var term = 0u; term < min(TERMS_TOGETHER, terms - done); term++) {
            let weight = points[span.x + done + term];
            let values = centres[first_cell + weight.x * TEAM];
            let difference = bitcast<f32>(weight.y) - values;
            part = fma(difference, difference, part);
            let met = exact_squares(values);
            rest = ExactSquares(rest.whole - met.whole, rest.fraction - met.fraction);
        }
        total += part;
    }
    return total + (vec4<f32>(rest.whole) + vec4<f32>(rest.fraction) / f32(FRACTION_UNITS));
}

// Measures the rows against four centres from `centre` on.
fn measure_rows(rows: vec4<u32>, centre: u32) {
    for (var point = 0u; point < 4u; point++) {
        keep_squares(point, squares_of_row(rows[point], centre));
    }
}
