// The words' part of a sampled document's Hessian, sum_w n_w phi_w phi_w', for a piece of its entries.
//
// Dispatch: an invocation for each piece, topic and vector of four topics. Neighbours read the same entry.
// Reads:    the weights and ratios that the E-step left.
// Writes:   for each piece, a row for each topic and then the document's weights.
// Twin:     src/models/em/host.rs, `curvature`.

// Twin: src/models/em/gpu/moments.rs.
struct Piece {
    row: u32,
    first: u32,
    end: u32,
}

@group(0) @binding(0) var<uniform> piece_count: u32;
@group(0) @binding(1) var<storage, read> pieces: array<Piece>;
@group(0) @binding(2) var<storage, read> entries: array<Entry>;
@group(0) @binding(3) var<storage, read> words: array<vec4<f32>>;
@group(0) @binding(4) var<storage, read> weights: array<vec4<f32>>;
@group(0) @binding(5) var<storage, read> ratios: array<f32>;
@group(0) @binding(6) var<storage, read_write> products: array<vec4<f32>>;

fn run(grid: Grid) {
    let of_piece = (TOPICS + 1u) * DEPTH;
    for (var item = global_index(grid); item < piece_count * of_piece; item += invocations(grid)) {
        let piece = pieces[item / of_piece];
        let topic = item % of_piece / DEPTH;
        let vector = item % DEPTH;
        let of_vector = weights[piece.row * WORKING_DEPTH + vector];
        if topic == TOPICS {
            products[item] = of_vector;
            continue;
        }
        let of_topic = weights[piece.row * WORKING_DEPTH + topic / 4u][topic % 4u];
        var sums = vec4(0.0);
        for (var at = piece.first; at < piece.end; at++) {
            let entry = entries[at];
            let tokens = ratios[at] * of_vector * words[entry.row * DEPTH + vector];
            let in_topic = ratios[at] * of_topic * words[entry.row * DEPTH + topic / 4u][topic % 4u];
            sums += in_topic / entry.count * tokens;
        }
        products[item] = sums;
    }
}
