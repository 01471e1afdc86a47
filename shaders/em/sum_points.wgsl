// Each value of the documents' points times each of their positions, summed over the documents. A point
// is a position and then the covariates, and is all zeros for a document without words.
//
// Dispatch: an invocation for each value, vector of four topics and stripe. A stripe is every `stripes`-th point.
// Writes:   a table like the statistics, with a row for each value.
// Twin:     src/models/em/host.rs, `moments`.

struct Settings {
    start: u32,
    points: u32,
    point_len: u32,
    stripes: u32,
    scale: f32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(2) var<storage, read> counts: array<f32>;

fn run(grid: Grid) {
    let of_point = settings.point_len * DEPTH;
    for (var item = global_index(grid); item < settings.stripes * of_point; item += invocations(grid)) {
        let value = item % of_point / DEPTH;
        let vector = item % DEPTH;
        let topics = min(4u * vector + vec4(0u, 1u, 2u, 3u), vec4(TOPICS - 1u));
        var sums = Fixed();
        for (var point = item / of_point; point < settings.points; point += settings.stripes) {
            let start = settings.start + point * settings.point_len;
            let at = start + topics;
            let position = vec4(counts[at.x], counts[at.y], counts[at.z], counts[at.w]);
            sums = add_fixed(sums, position * (counts[start + value] * settings.scale));
        }
        add_to_topics(value, vector, sums);
    }
}
