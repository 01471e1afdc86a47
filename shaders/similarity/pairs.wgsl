// What the kernels share that compare a band of the first matrix with a tile of the second.
//
// `output` has a place for each pair. For a full matrix that is the pair's value. For the top N it is
// room for an entry, and only a row's first `counts[row]` are written: its candidates, in any order.
// Values travel as bits, since a shader cannot count on an infinite float.

const SIGN: u32 = 0x80000000u;
const INFINITY: u32 = 0x7f800000u;
const LN_2: f32 = 0.69314718;

// Twin: src/similarity/gpu/band.rs.
struct Band {
    rows: u32,
    // The length of a row's list, or 0 for a full matrix.
    top: u32,
    // The sign bit, where a higher value is nearer. A value with this flipped is a cost.
    flip: u32,
    // What a distance is multiplied by.
    factor: f32,
    max_value: f32,
}

@group(0) @binding(0) var<uniform> band: Band;
// The rows in the tile.
@group(0) @binding(1) var<uniform> others: u32;
@group(0) @binding(2) var<storage, read_write> counts: array<atomic<u32>>;
@group(0) @binding(3) var<storage, read_write> output: array<u32>;

// As one 64-bit number, an entry is higher for a nearer row, and among ties for an earlier one. Any
// entry beats zero, so a cleared list is an empty one. Twin: src/similarity/best.rs, inverted.
struct Entry {
    inverted_id: u32,
    nearness: u32,
}

fn entry_of(value: u32, id: u32) -> Entry {
    let cost = value ^ band.flip;
    return Entry(~id, select(cost, ~(cost | SIGN), cost <= SIGN));
}

// An empty entry has an infinite cost.
fn cost_of(entry: Entry) -> u32 {
    return select(min(~entry.nearness ^ SIGN, INFINITY), entry.nearness, entry.nearness >= SIGN);
}

fn is_nearer(a: Entry, b: Entry) -> bool {
    return (a.nearness > b.nearness) | ((a.nearness == b.nearness) & (a.inverted_id > b.inverted_id));
}

fn candidate(row: u32, slot: u32) -> Entry {
    let at = 2u * (row * others + slot);
    return Entry(output[at], output[at + 1u]);
}

fn set_candidate(row: u32, slot: u32, entry: Entry) {
    let at = 2u * (row * others + slot);
    output[at] = entry.inverted_id;
    output[at + 1u] = entry.nearness;
}
