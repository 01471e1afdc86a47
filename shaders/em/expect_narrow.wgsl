// The E-step's slots in registers, for as many topics as fit there. See expect.wgsl.
//
// A lane group takes one entry at a time, and each lane holds VECTORS vectors of the word's row. The row
// is read once, and serves both for the normaliser and for the sums.

const VECTORS: u32 = (DEPTH + LANES - 1u) / LANES;

var<private> own_counts: array<f32, OWNED>;
var<private> own_weights: array<f32, OWNED>;
// The sum of r_dw t_wk over the entries of this pass so far.
var<private> own_sums: array<f32, OWNED>;

// These are nested so that most indexes are constants, which need no bounds check. The padding of the
// weights is never written, so it stays zero.
var<workgroup> all_weights: array<array<array<f32, 4>, LANES>, VECTORS>;
var<workgroup> lane_group_sums: array<array<array<vec4<f32>, LANES>, VECTORS>, LANE_GROUPS>;

// Which lane holds a slot's topic, in which of its vectors.
struct Holder {
    held: u32,
    lane: u32,
    component: u32,
}

fn holder_of(slot: u32) -> Holder {
    let topic = topic_in(slot);
    return Holder(topic / (4u * LANES), topic / 4u % LANES, topic % 4u);
}

fn count_in(slot: u32) -> f32 {
    return own_counts[slot];
}

fn weight_in(slot: u32) -> f32 {
    return own_weights[slot];
}

fn sum_in(slot: u32) -> f32 {
    return own_sums[slot];
}

fn set_count(slot: u32, count: f32) {
    own_counts[slot] = count;
}

fn set_weight(slot: u32, weight: f32) {
    own_weights[slot] = weight;
    let at = holder_of(slot);
    all_weights[at.held][at.lane][at.component] = weight;
}

fn set_sum(slot: u32, sum: f32) {
    own_sums[slot] = sum;
}

// In the middle of a pass, the row of weights holds the sums. The weights follow from the counts.
fn load_slots(is_mid_pass: bool) {
    for (var slot = 0u; slot < OWNED; slot++) {
        if is_filled(slot) {
            own_counts[slot] = counts[count_place(slot)];
            own_sums[slot] = 0.0;
            if is_mid_pass {
                own_sums[slot] = weights[weight_place(slot)];
            }
        }
    }
}

fn store_slots(is_mid_pass: bool) {
    for (var slot = 0u; slot < OWNED; slot++) {
        if is_filled(slot) {
            counts[count_place(slot)] = own_counts[slot];
            weights[weight_place(slot)] = select(own_weights[slot], own_sums[slot], is_mid_pass);
        }
    }
}

// Sets the ratios of these entries, and adds their terms to the slots' sums.
fn share_entries(grid: Grid, first: u32, end: u32) {
    workgroupBarrier();
    var of_document: array<vec4<f32>, VECTORS>;
    var sums: array<vec4<f32>, VECTORS>;
    for (var held = 0u; held < VECTORS; held++) {
        let four = all_weights[held][lane()];
        of_document[held] = vec4(four[0], four[1], four[2], four[3]);
        sums[held] = vec4(0.0);
    }
    // Each entry is fetched a trip ahead, so that its row need not wait for it.
    var next = entries[min(first + lane_group(), end - 1u)];
    for (var trip = first; trip < end; trip += LANE_GROUPS) {
        let at = trip + lane_group();
        let entry = next;
        next = entries[min(at + LANE_GROUPS, end - 1u)];
        var of_word: array<vec4<f32>, VECTORS>;
        var products = vec4(0.0);
        for (var held = 0u; held < VECTORS; held++) {
            of_word[held] = words[entry.row * DEPTH + min(held * LANES + lane(), DEPTH - 1u)];
            products += of_word[held] * of_document[held];
        }
        let normaliser = lanes_sum_f32(grid, (products.x + products.y) + (products.z + products.w));
        let ratio = select(0.0, entry.count / normaliser, at < end);
        for (var held = 0u; held < VECTORS; held++) {
            sums[held] += ratio * of_word[held];
        }
        if lane() == 0u && at < end {
            ratios[at] = ratio;
        }
    }
    for (var held = 0u; held < VECTORS; held++) {
        lane_group_sums[lane_group()][held][lane()] = sums[held];
    }
    workgroupBarrier();
    for (var slot = 0u; slot < OWNED; slot++) {
        if is_filled(slot) {
            let at = holder_of(slot);
            var sum = 0.0;
            for (var group = 0u; group < LANE_GROUPS; group++) {
                sum += lane_group_sums[group][at.held][at.lane][at.component];
            }
            own_sums[slot] += sum;
        }
    }
}
