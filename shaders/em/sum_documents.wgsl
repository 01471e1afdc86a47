// The statistics of a part's documents after their E-step.
//
// Dispatch: an invocation for each topic and stripe. A stripe is every `stripes`-th document.
// Writes:   the statistics, for each topic: n_dk, n_dk^2 / n_d, n_dk ln e_dk, and the counts that no
//           sound adapter gives.
// Twin:     src/models/em/host.rs, `sum_by_topic`, and src/models/em/reference.rs, `step`.

struct Settings {
    documents: u32,
    stripes: u32,
    scale: f32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(2) var<storage, read> documents: array<Document>;
@group(0) @binding(3) var<storage, read> counts: array<f32>;
@group(0) @binding(4) var<storage, read> weights: array<f32>;

fn run(grid: Grid) {
    for (var item = global_index(grid); item < settings.stripes * TOPICS; item += invocations(grid)) {
        let topic = item % TOPICS;
        var sums = Fixed();
        for (var place = item / TOPICS; place < settings.documents; place += settings.stripes) {
            let row = documents[place].row;
            let length = documents[place].length;
            let count = counts[row * TOPICS + topic];
            let weight = weights[row * 4u * WORKING_DEPTH + topic];
            // By their bits, negative numbers, infinities and NaNs are all too large.
            let is_unsound = bitcast<u32>(count) > bitcast<u32>(2.0 * length);
            let terms = vec4(count, count / length * count, count * log(weight), f32(is_unsound));
            sums = add_fixed(sums, terms * settings.scale);
        }
        add_statistic(TOKENS_BY_DOCUMENT, topic, sums, 0u);
        add_statistic(SQUARES, topic, sums, 1u);
        add_statistic(DOCUMENT_WEIGHT_LOGS, topic, sums, 2u);
        add_statistic(UNSOUND_COUNTS, topic, sums, 3u);
    }
}
