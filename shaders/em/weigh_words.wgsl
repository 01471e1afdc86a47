// The weights t_wk of a part's words, each word's scaled to its largest in log space.
//
// Dispatch: a lane group for each of the part's words that lie in one tile of the topics' counts.
// Reads:    that tile's learned counts and its base counts. An absent table is one vector of zeros.
// Writes:   `words`, and in `word_logs` the logarithm of what each row was divided by.
// Twin:     src/models/em/reference.rs, `weigh_words`.

struct Settings {
    first: u32,
    end: u32,
    beta: f32,
    // Zero for the digamma weighting.
    power: f32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
// For each row, its word's place in the tile.
@group(0) @binding(1) var<storage, read> places: array<u32>;
@group(0) @binding(2) var<storage, read> cells: array<vec4<f32>>;
@group(0) @binding(3) var<storage, read> base: array<vec4<f32>>;
// For each topic, the log weight of its total. The padding is so large that it is never chosen.
@group(0) @binding(4) var<storage, read> total_logs: array<vec4<f32>>;
@group(0) @binding(5) var<storage, read_write> words: array<vec4<f32>>;
@group(0) @binding(6) var<storage, read_write> word_logs: array<f32>;

fn log_weights(smoothed: vec4<f32>) -> vec4<f32> {
    if settings.power != 0.0 {
        return settings.power * log(smoothed);
    }
    var logs: vec4<f32>;
    for (var component = 0u; component < 4u; component++) {
        let parts = exp_digamma(smoothed[component]);
        logs[component] = log(parts.factor) + parts.exponent;
    }
    return logs;
}

// Turns a float's bits into an integer of the same order, and back.
fn flip_if_negative(bits: u32) -> u32 {
    return select(bits, bits ^ 0x7fffffffu, bits >= 0x80000000u);
}

fn lanes_max_f32(grid: Grid, value: f32) -> f32 {
    let largest = lanes_max(grid, flip_if_negative(bitcast<u32>(value)) ^ 0x80000000u);
    return bitcast<f32>(flip_if_negative(largest ^ 0x80000000u));
}

fn run(grid: Grid) {
    let stride = grid.workgroups * LANE_GROUPS;
    for (var first = settings.first + grid.workgroup * LANE_GROUPS; first < settings.end; first += stride) {
        let row = first + lane_group();
        let depth = select(0u, DEPTH, row < settings.end);
        let word = places[min(row, settings.end - 1u)];
        var highest = vec4(-1e30);
        for (var vector = lane(); vector < depth; vector += LANES) {
            let at = word * DEPTH + vector;
            let counts = cells[min(at, arrayLength(&cells) - 1u)] + base[min(at, arrayLength(&base) - 1u)];
            let logs = log_weights(counts + settings.beta) - total_logs[vector];
            words[row * DEPTH + vector] = logs;
            highest = max(highest, logs);
        }
        let largest = lanes_max_f32(grid, max(max(highest.x, highest.y), max(highest.z, highest.w)));
        for (var vector = lane(); vector < depth; vector += LANES) {
            let scaled = exp(max(words[row * DEPTH + vector] - largest, vec4(-40.0)));
            let is_topic = 4u * vector + vec4(0u, 1u, 2u, 3u) < vec4(TOPICS);
            words[row * DEPTH + vector] = select(vec4(0.0), max(scaled, vec4(FLOOR)), is_topic);
        }
        if lane() == 0u && row < settings.end {
            word_logs[row] = largest;
        }
    }
}
