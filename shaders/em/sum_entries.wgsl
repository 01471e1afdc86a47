// The logarithms of a part's normalisers z_dw, and of what its words' weights were divided by.
//
// Dispatch: invocations stride over the entries.
// Writes:   the statistics, with a term for each token.
// Twin:     src/models/em/reference.rs, `step` and `weigh_words`.

struct Settings {
    entries: u32,
    scale: f32,
    word_log_scale: f32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(2) var<storage, read> entries: array<Entry>;
@group(0) @binding(3) var<storage, read> ratios: array<f32>;
@group(0) @binding(4) var<storage, read> word_logs: array<f32>;

fn run(grid: Grid) {
    var sums = Fixed();
    for (var at = global_index(grid); at < settings.entries; at += invocations(grid)) {
        let entry = entries[at];
        let of_normaliser = log(entry.count / ratios[at]) * settings.scale;
        let of_word = word_logs[entry.row] * settings.word_log_scale;
        sums = add_fixed(sums, vec4(entry.count * vec2(of_normaliser, of_word), 0.0, 0.0));
    }
    add_statistic(NORMALISER_LOGS, spread_column(grid), sums, 0u);
    add_statistic(WORD_SCALE_LOGS, spread_column(grid), sums, 1u);
}
