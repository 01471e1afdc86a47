// How a word's list of topics lies in memory. Twin: src/models/lda/gibbs/gpu/tile.rs.
//
// A list is in the order that a draw sums it, in chunks of four entries, and a lane takes some
// consecutive chunks. They are stored a lane apart, so that lanes read neighbouring addresses. A last
// chunk is padded with the topic WIDTH and a count of zero. The tile starts with a head for each word,
// in the place of a chunk: where the word's chunks start, and the number of its entries.

// A chunk has four topics, and then their counts.
const CHUNK_LEN: u32 = 8u;

fn chunks_for(entries: u32) -> u32 {
    return (entries + 3u) / 4u;
}

fn chunks_per_lane(entries: u32) -> u32 {
    return (chunks_for(entries) + LANES - 1u) / LANES;
}
