// Draws new topics for one batch of pieces, with few topics.
//
// Dispatch: one workgroup per piece, longest first; each lane holds DEPTH topics in registers.
// Reads:    one tile of the word table, which is frozen.
// Writes:   `drawn`, where each token has one writer, and the pieces' cursors.
// Twin:     src/models/lda/gibbs/reference.rs, `draw_dense`; the same draws.

@group(0) @binding(7) var<storage, read> table: array<u32>;

var<workgroup> recount: array<atomic<u32>, SLOTS>;

// This lane's counts of the word at `position`. Past the tile's end they are of its last word.
fn load_row(position: u32) -> array<u32, DEPTH> {
    let word = clamp(words[position], batch.first_word, batch.end_word - 1u);
    var row: array<u32, DEPTH>;
    for (var v = 0u; v < DEPTH; v++) {
        row[v] = table[(word - batch.first_word) * ROW_LEN + v * LANES + lane];
    }
    return row;
}

fn count_document(piece: Piece) -> array<u32, DEPTH> {
    for (var at = piece.document_start + lane; at < piece.document_end; at += LANES) {
        atomicAdd(&recount[slot_now(piece, at)], 1u);
    }
    workgroupBarrier();
    var counts: array<u32, DEPTH>;
    for (var v = 0u; v < DEPTH; v++) {
        counts[v] = atomicExchange(&recount[v * LANES + lane], 0u);
    }
    return counts;
}

@compute @workgroup_size(LANES)
fn main(invocation: Invocation) {
    join_lanes(invocation);
    var own_terms: array<Terms, DEPTH>;
    for (var v = 0u; v < DEPTH; v++) {
        own_terms[v] = terms[v * LANES + lane];
    }

    for (var index = batch.first_piece + invocation.group.x; index < batch.end_piece; index += invocation.groups.x) {
        let piece = load_piece(index);
        if !is_due(piece, piece.cursor) {
            continue;
        }
        var counts = count_document(piece);
        var next_row = load_row(piece.cursor);
        var at = piece.cursor;
        for (; is_due(piece, at); at++) {
            // The next row is on its way while this token is drawn.
            let row = next_row;
            next_row = load_row(min(at + 1u, piece.end - 1u));
            let own = frozen[at];

            var weights: array<f32, DEPTH>;
            var largest = 0.0;
            for (var v = 0u; v < DEPTH; v++) {
                let is_own = v * LANES + lane == own;
                let t = own_terms[v];
                counts[v] -= u32(is_own);
                let inverse = select(t.inverse, t.own_inverse, is_own);
                weights[v] = smoothed(row[v] - u32(is_own)) * factor(counts[v], t.alpha, inverse);
                largest = max(largest, weights[v]);
            }
            let scale = scale_for(lanes_max(bitcast<u32>(largest)), bits_for(TOPICS));

            var sums: array<u32, DEPTH>;
            var sum = 0u;
            for (var v = 0u; v < DEPTH; v++) {
                sum += u32(weights[v] * scale);
                sums[v] = sum;
            }
            let scan = lanes_scan(sum);
            let point = below(random_for(piece, at), scan.total);

            if falls_here(point, scan, sum) {
                var place = 0u;
                for (var v = 0u; v < DEPTH; v++) {
                    place += u32(scan.before + sums[v] <= point);
                }
                // Indexing by `place` would push the counts out of registers.
                for (var v = 0u; v < DEPTH; v++) {
                    counts[v] += u32(v == place);
                }
                drawn[at] = place * LANES + lane;
            }
        }
        store_cursor(index, at);
    }
}
