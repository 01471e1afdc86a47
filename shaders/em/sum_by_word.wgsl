// Adds a part's expected tokens, r_dw e_dk t_wk, to the sums by word, and their terms of n_wk ln t_wk to
// the statistics.
//
// Dispatch: an invocation for each segment of a word's postings and vector of four topics, so that
//           neighbours read neighbouring weights. The words lie in one tile.
// Writes:   that tile's `sums`, in fixed point.
// Twin:     src/models/em/reference.rs, `step`.

struct Settings {
    first: u32,
    end: u32,
    scale: f32,
}

// Twin: src/models/em/gpu/part.rs.
struct Segment {
    first: u32,
    end: u32,
    // The word's place among the part's words, and in the tile.
    row: u32,
    place: u32,
    // What the word's sums are multiplied by.
    scale: f32,
}

// Twin: src/models/em/shard.rs.
struct Posting {
    document: u32,
    entry: u32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(2) var<storage, read> segments: array<Segment>;
@group(0) @binding(3) var<storage, read> postings: array<Posting>;
@group(0) @binding(4) var<storage, read> words: array<vec4<f32>>;
@group(0) @binding(5) var<storage, read> weights: array<vec4<f32>>;
@group(0) @binding(6) var<storage, read> ratios: array<f32>;
@group(0) @binding(7) var<storage, read_write> sums: array<atomic<u32>>;

fn add_to_word(at: u32, whole: u32, fraction: u32) {
    // Once topics have formed, most words have nothing in most of them.
    if (whole | fraction) != 0u {
        let gained = whole + carry(atomicAdd(&sums[at], fraction), fraction);
        if gained != 0u {
            atomicAdd(&sums[at + DEPTH], gained);
        }
    }
}

fn run(grid: Grid) {
    var logs = Fixed();
    let items = (settings.end - settings.first) * DEPTH;
    for (var item = global_index(grid); item < items; item += invocations(grid)) {
        let segment = segments[settings.first + item / DEPTH];
        let vector = item % DEPTH;
        let of_word = words[segment.row * DEPTH + vector];
        let scaled = of_word * segment.scale;
        let scaled_logs = log(max(of_word, vec4(FLOOR))) * (settings.scale / segment.scale);
        var sum = Fixed();
        for (var at = segment.first; at < segment.end; at++) {
            let posting = postings[at];
            let tokens = ratios[posting.entry] * weights[posting.document * WORKING_DEPTH + vector] * scaled;
            sum = add_fixed(sum, tokens);
            logs = add_fixed(logs, vec4(dot(tokens, scaled_logs), 0.0, 0.0, 0.0));
        }
        for (var component = 0u; component < 4u; component++) {
            let at = word_sum_at(segment.place, vector, component);
            add_to_word(at, u32(sum.whole[component]), u32(sum.fraction[component]));
        }
    }
    add_statistic(WORD_WEIGHT_LOGS, spread_column(grid), logs, 0u);
}
