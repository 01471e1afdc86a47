// One tile of the word table, for kernels that change it. The order of integer atomics has no effect.

@group(0) @binding(0) var<storage, read_write> table: array<atomic<u32>>;

// `word` is counted from the tile's first. `change` may be negative, in two's complement.
fn change_word(word: u32, topic: u32, change: u32) {
    let row = word * ROW_LEN;
    let before = atomicAdd(&table[row + topic], change);
    if MASK_LEN > 0u {
        if before == 0u {
            atomicOr(&table[row + WIDTH + topic / 32u], 1u << (topic % 32u));
        }
        atomicStore(&table[row + CHANGED_FLAG], 1u);
    }
}
