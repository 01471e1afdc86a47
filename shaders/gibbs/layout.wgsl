// The data that the Gibbs kernels share. Twin: src/models/lda/gibbs/gpu/layout.rs.
//
// A word's row has WIDTH counts: the topics, padded to whole vectors of four. With many topics it goes
// on with MASK_LEN values that have a bit for each topic that may be above zero, and then a flag that
// is set when the row changes.

const CHANGED_FLAG: u32 = WIDTH + MASK_LEN;

struct Sweep {
    key: vec2<u32>,
    beta: f32,
    beta_sum: f32,
    alpha_sum: f32,
    // Always 0, which the compiler cannot know.
    zero: u32,
}

// Some pieces of one slice, and the words of one tile.
struct Batch {
    first_piece: u32,
    end_piece: u32,
    first_word: u32,
    end_word: u32,
    // Whether these tokens are not in the counts yet.
    is_first: u32,
}

struct Piece {
    document_start: u32,
    document_end: u32,
    start: u32,
    end: u32,
    // Added to a position here, modulo 2^32, it gives the low half of the token's place in the corpus.
    shift: u32,
    // The high half of the first token's.
    era: u32,
    // Where the document's stored counts start, or NOT_STORED.
    counts: u32,
}

struct PieceRecord {
    piece: Piece,
    // The sum of every weight so far, as its bits and as an integer. The probe compares it with the reference's.
    digest: u32,
}

// A token's value holds the topic that the counts have it in, and its latest draw.
fn frozen_topic(token: u32) -> u32 {
    return token & 0xffffu;
}

fn drawn_topic(token: u32) -> u32 {
    return token >> 16u;
}

fn token_of(frozen: u32, drawn: u32) -> u32 {
    return frozen | (drawn << 16u);
}

// Counts are unsigned, so this takes one away.
const MINUS_ONE: u32 = 0xffffffffu;
