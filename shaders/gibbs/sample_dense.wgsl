// Draws new topics for one batch of pieces, with few topics.
//
// Dispatch: a lane group for each piece, longest first. A lane holds VECTORS x 4 consecutive topics in
//           registers.
// Reads:    one tile of the word table, and the documents' counts, which are frozen.
// Writes:   each token's draw, and each piece's digest.
// Twin:     src/models/lda/gibbs/reference.rs, `draw_dense`; the same draws.

@group(0) @binding(7) var<storage, read> table: array<vec4<u32>>;

const ROW_VECTORS: u32 = WIDTH / 4u;
const VECTORS: u32 = (ROW_VECTORS + LANES - 1u) / LANES;

// Lanes past the last topic keep zeros here, so they weigh nothing.
var<private> alphas: array<vec4<f32>, VECTORS>;
var<private> inverses: array<vec4<f32>, VECTORS>;
var<private> own_inverses: array<vec4<f32>, VECTORS>;

fn topics_of(v: u32) -> vec4<u32> {
    return vec4(4u * (lane() * VECTORS + v)) + vec4(0u, 1u, 2u, 3u);
}

fn prepare(grid: Grid) {
    for (var v = 0u; v < VECTORS; v++) {
        let topics = topics_of(v);
        if topics.x < WIDTH {
            let by_term = transpose(mat4x4(terms[topics.x], terms[topics.y], terms[topics.z], terms[topics.w]));
            alphas[v] = by_term[0];
            inverses[v] = by_term[1];
            own_inverses[v] = by_term[2];
        }
    }
}

fn load_row(word: u32) -> array<vec4<u32>, VECTORS> {
    var row: array<vec4<u32>, VECTORS>;
    for (var v = 0u; v < VECTORS; v++) {
        row[v] = table[word * ROW_VECTORS + min(lane() * VECTORS + v, ROW_VECTORS - 1u)];
    }
    return row;
}

fn load_counts(grid: Grid) -> array<vec4<u32>, VECTORS> {
    var counts: array<vec4<u32>, VECTORS>;
    for (var v = 0u; v < VECTORS; v++) {
        let at = state_at(grid, min(topics_of(v).x, WIDTH - 4u));
        counts[v] = vec4(atomicLoad(&states[at]), atomicLoad(&states[at + 1u]), atomicLoad(&states[at + 2u]), atomicLoad(&states[at + 3u]));
    }
    return counts;
}

// Returns this lane's part of the digest.
fn sample(grid: Grid, piece: Piece, turn: Turn, steps: u32) -> u32 {
    var counts = load_counts(grid);
    var digest = 0u;
    for (var done = 0u; done < steps; done += LANES) {
        let fetched = fetch(piece, turn, done);
        var next_row = load_row(lanes_read(grid, fetched.word, 0u));
        var own_draw = 0u;
        let fetched_steps = min(LANES, steps - done);
        for (var step = 0u; step < fetched_steps; step++) {
            // The next row is on its way while this token is drawn.
            let row = next_row;
            next_row = load_row(lanes_read(grid, fetched.word, (step + 1u) % LANES));
            let own = lanes_read(grid, fetched.own, step);
            let random = lanes_read(grid, fetched.random, step);

            var weights: array<vec4<f32>, VECTORS>;
            var largest = 0u;
            var bits = 0u;
            for (var v = 0u; v < VECTORS; v++) {
                let is_own = topics_of(v) == vec4(own);
                counts[v] -= vec4<u32>(is_own);
                let factors = factors_of(counts[v], alphas[v], select(inverses[v], own_inverses[v], is_own));
                weights[v] = smoothed(row[v] - vec4<u32>(is_own)) * factors;
                largest = max(largest, largest_of(bitcast<vec4<u32>>(weights[v])));
                bits += sum_of(bitcast<vec4<u32>>(weights[v]));
            }
            let scale = scale_for(lanes_max(grid, largest), bits_for(TOPICS));

            var integers: array<vec4<u32>, VECTORS>;
            var sum = 0u;
            for (var v = 0u; v < VECTORS; v++) {
                integers[v] = vec4<u32>(weights[v] * scale);
                sum += sum_of(integers[v]);
            }
            let scan = lanes_scan(grid, sum);
            var point = below(random, scan.total) - scan.before;

            // Indexing by the topic would push the counts out of registers.
            var drawn = 0u;
            for (var v = 0u; v < VECTORS; v++) {
                let is_drawn = holds(integers[v], point);
                counts[v] += vec4<u32>(is_drawn);
                drawn += sum_of(select(vec4(0u), topics_of(v), is_drawn));
                point -= sum_of(integers[v]);
            }
            own_draw = select(own_draw, lanes_sum(grid, drawn), lane() == step);
            digest += select(0u, bits + sum, done + step < turn.len);
        }
        store_draw(turn, done, fetched, own_draw);
    }
    return digest;
}
