// A round of infer_shares.wgsl for more topics than registers hold. The document's counts stay in
// `expected`, where no other lane reads a lane's own, and each weight is worked out twice.
// counts_in_registers.wgsl has the same functions.

fn load_counts(row: u32) {}

fn store_counts(row: u32) {}

fn weight(entry: Entry, vector: u32, count: vec4<f32>, belief: vec4<f32>, influence: f32) -> vec4<f32> {
    return probabilities[entry.row * VECTORS + vector] * pull(count, belief, alpha[vector], influence);
}

// Returns the weight that this lane's topics have moved. `steps` is the workgroup's longest round.
fn update_beliefs(grid: Grid, steps: u32, span: Round, row: u32) -> f32 {
    var moved = 0.0;
    for (var step = 0u; step < steps; step++) {
        let at = span.start + step;
        let entry = entries[min(at, span.end)];
        let vectors = select(0u, VECTORS, at < span.end);
        var sum = 0.0;
        for (var vector = lane(); vector < vectors; vector += LANES) {
            let count = expected[row * VECTORS + vector];
            sum += total(weight(entry, vector, count, beliefs[at * VECTORS + vector], span.influence));
        }
        sum = lanes_sum_f32(grid, sum);
        for (var vector = lane(); vector < vectors; vector += LANES) {
            let count = expected[row * VECTORS + vector];
            let earlier = beliefs[at * VECTORS + vector];
            let belief = weight(entry, vector, count, earlier, span.influence) * (1.0 / sum);
            let gain = (belief - earlier) * entry.count;
            beliefs[at * VECTORS + vector] = belief;
            expected[row * VECTORS + vector] = count + gain;
            moved += total(abs(gain));
        }
    }
    return moved;
}
