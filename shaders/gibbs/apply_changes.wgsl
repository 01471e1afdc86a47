// Ends a slice: moves the counts of the tokens whose topic changed, for one tile of words.
//
// Dispatch: PIECE_INVOCATIONS for each piece, with one for each token.
// Writes:   the table, the totals and the documents' stored counts, by integer atomics; each token's
//           frozen topic, which catches up with its draw.
// Twin:     src/models/lda/gibbs/reference.rs, `count`.

@group(0) @binding(1) var<uniform> batch: Batch;
// For each topic, the low and then the high half of its total.
@group(0) @binding(2) var<storage, read_write> totals: array<atomic<u32>>;
@group(0) @binding(3) var<storage, read> words: array<u32>;
@group(0) @binding(4) var<storage, read_write> tokens: array<u32>;
@group(0) @binding(5) var<storage, read> records: array<PieceRecord>;
@group(0) @binding(6) var<storage, read_write> document_counts: array<atomic<u32>>;

// With few topics, every workgroup would otherwise queue for the same few totals.
const LOCAL_TOPICS: u32 = min(WIDTH, 1024u);
var<workgroup> gains: array<atomic<u32>, LOCAL_TOPICS>;

// `gain` may be negative, in two's complement. Each sum carries or borrows for itself, so any order
// gives the same total.
fn add_to_total(topic: u32, gain: u32) {
    let before = atomicAdd(&totals[2u * topic], gain);
    let carry = u32(before + gain < before) - (gain >> 31u);
    if carry != 0u {
        atomicAdd(&totals[2u * topic + 1u], carry);
    }
}

fn count(piece: Piece, word: u32, topic: u32, change: u32) {
    change_word(word - batch.first_word, topic, change);
    if topic < LOCAL_TOPICS {
        atomicAdd(&gains[topic], change);
    } else {
        add_to_total(topic, change);
    }
    if piece.counts != NOT_STORED {
        atomicAdd(&document_counts[piece.counts + topic], change);
    }
}

fn apply(piece: Piece, at: u32) {
    let before = frozen_topic(tokens[at]);
    let after = drawn_topic(tokens[at]);
    let word = words[at];
    let is_first = batch.is_first != 0u;
    if (before == after && !is_first) || word < batch.first_word || word >= batch.end_word {
        return;
    }
    if !is_first {
        count(piece, word, before, MINUS_ONE);
    }
    count(piece, word, after, 1u);
    tokens[at] = token_of(after, after);
}

fn run(grid: Grid) {
    let stride = invocations(grid) / PIECE_INVOCATIONS;
    for (var index = batch.first_piece + global_index(grid) / PIECE_INVOCATIONS; index < batch.end_piece; index += stride) {
        let piece = records[index].piece;
        for (var at = piece.start + local_index % PIECE_INVOCATIONS; at < piece.end; at += PIECE_INVOCATIONS) {
            apply(piece, at);
        }
    }
    workgroupBarrier();
    for (var topic = local_index; topic < LOCAL_TOPICS; topic += WORKGROUP) {
        let gain = atomicLoad(&gains[topic]);
        if gain != 0u {
            add_to_total(topic, gain);
        }
    }
}
