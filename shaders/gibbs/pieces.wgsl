// The bindings that both samplers share, and how they take up a piece.
//
// A piece's tokens are sorted by word, so each tile of the word table serves one run of them.
// The cursor carries over from tile to tile. It also lets a dispatch stop after MOST_STEPS tokens,
// which keeps a huge document from tripping the system's watchdog.

@group(0) @binding(0) var<uniform> sweep: Sweep;
@group(0) @binding(1) var<uniform> batch: Batch;
@group(0) @binding(2) var<storage, read> terms: array<Terms>;
@group(0) @binding(3) var<storage, read> words: array<u32>;
@group(0) @binding(4) var<storage, read> frozen: array<u32>;
@group(0) @binding(5) var<storage, read_write> drawn: array<u32>;
@group(0) @binding(6) var<storage, read_write> pieces: array<Piece>;

var<workgroup> shared_piece: Piece;

// Only lane 0 touches a piece in storage, since it also writes the cursor back.
fn load_piece(index: u32) -> Piece {
    if lane == 0u {
        shared_piece = pieces[index];
    }
    return workgroupUniformLoad(&shared_piece);
}

fn store_cursor(index: u32, cursor: u32) {
    if lane == 0u {
        pieces[index].cursor = cursor;
    }
}

// Whether this dispatch is to draw the token at `position`.
fn is_due(piece: Piece, position: u32) -> bool {
    if position >= min(piece.end, piece.cursor + MOST_STEPS) {
        return false;
    }
    return words[position] < batch.end_word;
}

// The slot of one of the document's tokens, with this slice's earlier draws taken into account.
fn slot_now(piece: Piece, position: u32) -> u32 {
    if position >= piece.start && position < piece.cursor {
        return drawn[position];
    }
    return frozen[position];
}

fn random_for(piece: Piece, position: u32) -> u32 {
    return random_at(sweep.key, piece.shift + position);
}
