// A round of infer_shares.wgsl for few topics. A lane keeps its DEPTH vectors of the document's counts in
// registers, and fetches each entry's rows while it works on the entry before.
// counts_in_storage.wgsl has the same functions.

alias Own = array<vec4<f32>, DEPTH>;

// A lane's part of an entry's rows. It is zero where the lane has no topics, or the round no entry.
struct Rows {
    probabilities: Own,
    beliefs: Own,
    count: f32,
}

var<private> counts: Own;
var<private> priors: Own;

fn own_vector(place: u32) -> u32 {
    return place * LANES + lane();
}

// Only the last place can lack one. Here and below, `&` and `|` spare the branches of `&&` and `||`.
fn has_vector(place: u32) -> bool {
    return ((place + 1u) * LANES <= VECTORS) | (own_vector(place) < VECTORS);
}

fn load_counts(row: u32) {
    for (var place = 0u; place < DEPTH; place++) {
        if has_vector(place) {
            counts[place] = expected[row * VECTORS + own_vector(place)];
            priors[place] = alpha[own_vector(place)];
        }
    }
}

fn store_counts(row: u32) {
    for (var place = 0u; place < DEPTH; place++) {
        if has_vector(place) {
            expected[row * VECTORS + own_vector(place)] = counts[place];
        }
    }
}

fn fetch_rows(entry: Entry, at: u32, end: u32) -> Rows {
    var rows = Rows();
    rows.count = entry.count;
    for (var place = 0u; place < DEPTH; place++) {
        if (at < end) & has_vector(place) {
            rows.probabilities[place] = probabilities[entry.row * VECTORS + own_vector(place)];
            rows.beliefs[place] = beliefs[at * VECTORS + own_vector(place)];
        }
    }
    return rows;
}

// Returns the weight that this lane's topics have moved. `steps` is the workgroup's longest round.
fn update_beliefs(grid: Grid, steps: u32, span: Round, row: u32) -> f32 {
    var moved = 0.0;
    // `entries` ends in two spare ones, so that these reads may run ahead.
    let last = span.end + 1u;
    var ahead = fetch_rows(entries[span.start], span.start, span.end);
    var entry_ahead = entries[span.start + 1u];
    for (var step = 0u; step < steps; step++) {
        let at = span.start + step;
        var rows = ahead;
        ahead = fetch_rows(entry_ahead, at + 1u, span.end);
        entry_ahead = entries[min(at + 2u, last)];

        var weights: Own;
        var sum = 0.0;
        for (var place = 0u; place < DEPTH; place++) {
            let factor = pull(counts[place], rows.beliefs[place], priors[place], span.influence);
            weights[place] = rows.probabilities[place] * factor;
            sum += total(weights[place]);
        }
        sum = lanes_sum_f32(grid, sum);
        for (var place = 0u; place < DEPTH; place++) {
            if (at < span.end) & has_vector(place) {
                let belief = weights[place] * (1.0 / sum);
                let gain = (belief - rows.beliefs[place]) * rows.count;
                beliefs[at * VECTORS + own_vector(place)] = belief;
                counts[place] += gain;
                moved += total(abs(gain));
            }
        }
    }
    return moved;
}
