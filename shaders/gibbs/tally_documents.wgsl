// Tallies each topic's counts in the documents that begin with one of a batch of pieces.
//
// Dispatch: each workgroup takes pieces in turn, and counts the document of each that begins one.
// Twin:     src/models/lda/gibbs/statistics.rs, `count_in_documents`.

// The first piece, and the end.
@group(0) @binding(2) var<uniform> pieces: vec2<u32>;
@group(0) @binding(3) var<storage, read> tokens: array<u32>;
@group(0) @binding(4) var<storage, read> records: array<PieceRecord>;
@group(0) @binding(5) var<storage, read> document_counts: array<u32>;

// More topics than this are counted in several passes.
const PASS_TOPICS: u32 = min(WIDTH, 2048u);
var<workgroup> counts: array<atomic<u32>, PASS_TOPICS>;

fn tally_topics(piece: Piece, first_topic: u32) {
    for (var at = piece.document_start + local_index; at < piece.document_end; at += WORKGROUP) {
        let place = frozen_topic(tokens[at]) - first_topic;
        if place < PASS_TOPICS {
            atomicAdd(&counts[place], 1u);
        }
    }
    workgroupBarrier();
    // Each count goes to the first token that asks for it.
    for (var at = piece.document_start + local_index; at < piece.document_end; at += WORKGROUP) {
        let place = frozen_topic(tokens[at]) - first_topic;
        if place < PASS_TOPICS {
            let count = atomicExchange(&counts[place], 0u);
            if count > 0u {
                tally(first_topic + place, count, 1u);
            }
        }
    }
    workgroupBarrier();
}

fn tally_stored(piece: Piece) {
    for (var topic = local_index; topic < TOPICS; topic += WORKGROUP) {
        let count = document_counts[piece.counts + topic];
        if count > 0u {
            tally(topic, count, 1u);
        }
    }
}

fn run(grid: Grid) {
    for (var index = pieces.x + grid.workgroup; index < pieces.y; index += grid.workgroups) {
        let piece = records[index].piece;
        if piece.start != piece.document_start {
            continue;
        }
        if piece.counts != NOT_STORED {
            tally_stored(piece);
        } else {
            for (var first_topic = 0u; first_topic < WIDTH; first_topic += PASS_TOPICS) {
                tally_topics(piece, first_topic);
            }
        }
    }
}
