// The E-step's slots in storage, for more topics than registers hold. See expect.wgsl.
//
// The whole workgroup takes four entries at a time. It reads their rows for the normalisers, and again
// for the sums. A slot is touched only by its owner, so no fence is needed.

fn count_in(slot: u32) -> f32 {
    return counts[count_place(slot)];
}

fn weight_in(slot: u32) -> f32 {
    return weights[weight_place(slot)];
}

// The sum of r_dw t_wk over the entries of this pass so far. These follow the row of weights.
fn sum_in(slot: u32) -> f32 {
    return weights[weight_place(slot) + 4u * DEPTH];
}

fn set_count(slot: u32, count: f32) {
    counts[count_place(slot)] = count;
}

fn set_weight(slot: u32, weight: f32) {
    weights[weight_place(slot)] = weight;
}

fn set_sum(slot: u32, sum: f32) {
    weights[weight_place(slot) + 4u * DEPTH] = sum;
}

// The slots never leave storage, so these two have nothing to move.
fn load_slots(is_mid_pass: bool) {}

fn store_slots(is_mid_pass: bool) {}

// One topic's weight in each of four words.
fn word_weights(rows: vec4<u32>, topic: u32) -> vec4<f32> {
    let at = rows * DEPTH + topic / 4u;
    let component = topic % 4u;
    return vec4(words[at.x][component], words[at.y][component], words[at.z][component], words[at.w][component]);
}

// Sets the ratios of these entries, and adds their terms to the slots' sums.
fn share_entries(grid: Grid, first: u32, end: u32) {
    for (var trip = first; trip < end; trip += 4u) {
        var rows: vec4<u32>;
        var tokens: vec4<f32>;
        for (var i = 0u; i < 4u; i++) {
            let entry = entries[min(trip + i, end - 1u)];
            rows[i] = entry.row;
            tokens[i] = select(0.0, entry.count, trip + i < end);
        }
        var products = vec4(0.0);
        for (var slot = 0u; is_filled(slot); slot++) {
            products += weight_in(slot) * word_weights(rows, topic_in(slot));
        }
        var of_entries: vec4<f32>;
        for (var i = 0u; i < 4u; i++) {
            of_entries[i] = tokens[i] / workgroup_sum(grid, products[i]);
            if local_index == 0u && trip + i < end {
                ratios[trip + i] = of_entries[i];
            }
        }
        for (var slot = 0u; is_filled(slot); slot++) {
            set_sum(slot, sum_in(slot) + dot(of_entries, word_weights(rows, topic_in(slot))));
        }
    }
}
