// Draws new topics for one batch of pieces, with many topics.
//
// Dispatch: each workgroup takes pieces in turn. Its lanes share out the entries of a word's list.
// Reads:    one tile of the word lists, which are frozen.
// Writes:   `drawn`, the pieces' cursors, and the workgroup's own SLOTS of the two scratch buffers,
//           since a document's state outgrows workgroup memory.
// Twin:     src/models/lda/gibbs/reference.rs, `draw_sparse`; the same draws.

// For each word (start, length), and from there (slot, count) in topic order.
@group(0) @binding(7) var<storage, read> lists: array<vec2<u32>>;
@group(0) @binding(8) var<storage, read_write> counts: array<atomic<u32>>;
@group(0) @binding(9) var<storage, read_write> factors: array<f32>;

var<private> scratch: u32;
// A topic's smoothing mass is its factor times this, truncated.
var<private> mass_scale: f32;
// Over the topics that this lane owns.
var<private> lane_mass: u32;
// The slot of the token being drawn, and its factor with that token left out.
var<private> own: u32;
var<private> own_factor: f32;

fn mass_of(slot: u32) -> u32 {
    return u32(factors[scratch + slot] * mass_scale);
}

fn refresh(slot: u32, count: u32) {
    let value = factor(count, terms[slot].alpha, terms[slot].inverse);
    factors[scratch + slot] = value;
    lane_mass += u32(value * mass_scale);
}

fn count_document(piece: Piece) {
    storageBarrier();
    for (var slot = lane; slot < SLOTS; slot += LANES) {
        atomicStore(&counts[scratch + slot], 0u);
    }
    storageBarrier();
    for (var at = piece.document_start + lane; at < piece.document_end; at += LANES) {
        atomicAdd(&counts[scratch + slot_now(piece, at)], 1u);
    }
    storageBarrier();
    lane_mass = 0u;
    for (var slot = lane; slot < SLOTS; slot += LANES) {
        refresh(slot, atomicLoad(&counts[scratch + slot]));
    }
    storageBarrier();
}

// `change` is 1, or -1 in two's complement.
fn change_count(slot: u32, change: u32) {
    if slot % LANES == lane {
        lane_mass -= mass_of(slot);
        refresh(slot, atomicAdd(&counts[scratch + slot], change) + change);
    }
}

fn weight_at(entry: u32) -> f32 {
    let pair = lists[entry];
    let other = f32(pair.y) * factors[scratch + pair.x];
    return select(other, smoothed(pair.y - 1u) * own_factor, pair.x == own);
}

fn sum_weights(first: u32, end: u32, scale: f32) -> u32 {
    var sum = 0u;
    for (var entry = first; entry < end; entry++) {
        sum += u32(weight_at(entry) * scale);
    }
    return sum;
}

// Finds the lane whose topics hold the point, then shares those topics out among all lanes.
fn draw_smoothing(random: u32, masses: Scan, others_mass: u32) -> u32 {
    let whole_point = below(random, masses.total);
    let is_owner = falls_here(whole_point, masses, others_mass);
    let owner = lanes_max(select(0u, lane, is_owner));
    let point = whole_point - lanes_max(select(0u, masses.before, is_owner));

    let each = (DEPTH + LANES - 1u) / LANES;
    let first = lane * each * LANES + owner;
    let end = min(first + each * LANES, SLOTS);
    var sum = 0u;
    for (var slot = first; slot < end; slot += LANES) {
        sum += select(mass_of(slot), 0u, slot == own);
    }
    let scan = lanes_scan(sum);
    var found = 0u;
    if falls_here(point, scan, sum) {
        var through = scan.before;
        for (var slot = first; through <= point && slot < end; slot += LANES) {
            through += select(mass_of(slot), 0u, slot == own);
            found = slot;
        }
    }
    return lanes_max(found);
}

fn draw(at: u32, random: u32) -> u32 {
    own_factor = factor(atomicLoad(&counts[scratch + own]) - 1u, terms[own].alpha, terms[own].own_inverse);
    let others_mass = lane_mass - select(0u, mass_of(own), own % LANES == lane);
    let masses = lanes_scan(others_mass);
    let mass_unit = bitcast<f32>((254u << 23u) - bitcast<u32>(mass_scale));
    let smoothing = f32(masses.total) * pinned(sweep.beta * mass_unit);

    let list = lists[words[at] - batch.first_word];
    let each = (list.y + LANES - 1u) / LANES;
    let first = list.x + lane * each;
    let end = min(first + each, list.x + list.y);
    var largest = smoothing;
    for (var entry = first; entry < end; entry++) {
        largest = max(largest, weight_at(entry));
    }
    let weight_count = list.y + 1u;
    var scale = scale_for(lanes_max(bitcast<u32>(largest)), bits_for(weight_count));
    if weight_count > MOST_WEIGHTS_SCALED_ONCE {
        let total = lanes_scan(sum_weights(first, end, scale)).total + u32(smoothing * scale);
        scale = rescale(scale, total, weight_count);
    }

    let sum = sum_weights(first, end, scale);
    let scan = lanes_scan(sum);
    let point = below(random, scan.total + u32(smoothing * scale));
    if point >= scan.total {
        return draw_smoothing(another(random), masses, others_mass);
    }
    var found = 0u;
    if falls_here(point, scan, sum) {
        var through = scan.before;
        for (var entry = first; through <= point && entry < end; entry++) {
            through += u32(weight_at(entry) * scale);
            found = lists[entry].x;
        }
    }
    return lanes_max(found);
}

@compute @workgroup_size(LANES)
fn main(invocation: Invocation) {
    join_lanes(invocation);
    scratch = invocation.group.x * SLOTS;
    var inverse = 0.0;
    for (var slot = lane; slot < SLOTS; slot += LANES) {
        inverse = max(inverse, terms[slot].inverse);
    }
    let largest_inverse = bitcast<f32>(lanes_max(bitcast<u32>(inverse)));

    for (var index = batch.first_piece + invocation.group.x; index < batch.end_piece; index += invocation.groups.x) {
        let piece = load_piece(index);
        if !is_due(piece, piece.cursor) {
            continue;
        }
        let most_mass = factor(piece.document_end - piece.document_start, sweep.alpha_sum, largest_inverse);
        mass_scale = scale_for(bitcast<u32>(most_mass), 30u);
        count_document(piece);

        var at = piece.cursor;
        for (; is_due(piece, at); at++) {
            own = frozen[at];
            let slot = draw(at, random_for(piece, at));
            if lane == 0u {
                drawn[at] = slot;
            }
            if slot != own {
                storageBarrier();
                change_count(own, 0xffffffffu);
                change_count(slot, 1u);
                storageBarrier();
            }
        }
        store_cursor(index, at);
    }
}
