// The data that the Gibbs kernels share. Twin: src/models/lda/gibbs/gpu/layout.rs.
//
// Lane l owns the DEPTH consecutive topics from l * DEPTH. They are stored a lane apart, in
// "slots", so that lanes read neighbouring addresses. Buffers hold slots, never topic numbers.

const SLOTS: u32 = DEPTH * LANES;
// A word's row is its counts, then, with many topics, a bit for each topic that may be above zero.
const ROW_LEN: u32 = SLOTS + MASK_LEN;

fn slot_of(topic: u32) -> u32 {
    return topic % DEPTH * LANES + topic / DEPTH;
}

fn topic_in(slot: u32) -> u32 {
    return slot % LANES * DEPTH + slot / LANES;
}

struct Sweep {
    key: vec2<u32>,
    beta: f32,
    beta_sum: f32,
    alpha_sum: f32,
    // Always 0, which the compiler cannot know.
    zero: u32,
}

// The pieces of one slice in one shard, and the words of one tile.
struct Batch {
    first_piece: u32,
    end_piece: u32,
    first_word: u32,
    end_word: u32,
}

struct Piece {
    document_start: u32,
    document_end: u32,
    start: u32,
    end: u32,
    // The first token that has not been drawn in this slice.
    cursor: u32,
    // Added to a position here, modulo 2^32, it gives the token's place in the whole corpus.
    shift: u32,
}

struct Terms {
    alpha: f32,
    inverse: f32,
    own_inverse: f32,
}
