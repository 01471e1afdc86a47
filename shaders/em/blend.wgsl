// The M-step for one tile: counts become `keep` times themselves plus `gain` times the sums by word.
//
// Dispatch: invocations stride over the tile's words and vectors of four topics.
// Writes:   `cells`, and zeros over `sums` for the next step. The sums' total goes to the statistics.
// Twin:     src/models/em/topic_counts.rs, `fade` and `for_adding`.

struct Settings {
    words: u32,
    keep: f32,
    gain: f32,
    scale: f32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
// What each word's sums were multiplied by. It is zero for a word that the documents lack.
@group(0) @binding(2) var<storage, read> word_scales: array<f32>;
@group(0) @binding(3) var<storage, read_write> sums: array<u32>;
@group(0) @binding(4) var<storage, read_write> cells: array<vec4<f32>>;

fn take_sums(word: u32, vector: u32) -> vec4<f32> {
    var taken: vec4<f32>;
    for (var component = 0u; component < 4u; component++) {
        let at = word_sum_at(word, vector, component);
        taken[component] = stored_value(sums[at + DEPTH], sums[at]);
        sums[at] = 0u;
        sums[at + DEPTH] = 0u;
    }
    return taken;
}

fn run(grid: Grid) {
    var total = Fixed();
    for (var item = global_index(grid); item < settings.words * DEPTH; item += invocations(grid)) {
        let word = item / DEPTH;
        var fresh = vec4(0.0);
        if word_scales[word] > 0.0 {
            fresh = take_sums(word, item % DEPTH) / word_scales[word];
        }
        cells[item] = settings.keep * cells[item] + settings.gain * fresh;
        total = add_fixed(total, vec4(dot(fresh, vec4(settings.scale)), 0.0, 0.0, 0.0));
    }
    add_statistic(TOKENS_BY_WORD, spread_column(grid), total, 0u);
}
