// How a kernel that meets every pair hands its values on. See pairs.wgsl.

// Each of the tile's rows, as numbered in the second matrix.
@group(0) @binding(6) var<storage, read> ids: array<u32>;
// Rows x top, nearest first, from the tiles so far.
@group(0) @binding(7) var<storage, read> lists: array<Entry>;

// The entry that a candidate must beat.
fn threshold(row: u32) -> Entry {
    return lists[(row + 1u) * band.top - 1u];
}

fn add_candidate(row: u32, entry: Entry) {
    set_candidate(row, atomicAdd(&counts[row], 1u), entry);
}

fn emit(row: u32, other: u32, value: u32) {
    if band.top == 0u {
        output[row * others + other] = value;
        return;
    }
    let entry = entry_of(value, ids[other]);
    if is_nearer(entry, threshold(row)) {
        add_candidate(row, entry);
    }
}
