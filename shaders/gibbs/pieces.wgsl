// The bindings that both samplers share, and how a lane group takes up a piece.
//
// A piece's tokens are sorted by word, so each tile of the word table serves one run of them. The lane
// groups of a workgroup move in step, which costs little, since neighbouring pieces are equally long.

@group(0) @binding(0) var<uniform> sweep: Sweep;
@group(0) @binding(1) var<uniform> batch: Batch;
// For each topic: alpha, the inverse of its smoothed total, and that with one token fewer.
@group(0) @binding(2) var<storage, read> terms: array<vec4<f32>>;
@group(0) @binding(3) var<storage, read> words: array<u32>;
// Atomic only because one lane may count a token and another then write its draw.
@group(0) @binding(4) var<storage, read_write> tokens: array<atomic<u32>>;
@group(0) @binding(5) var<storage, read_write> records: array<PieceRecord>;
@group(0) @binding(6) var<storage, read> document_counts: array<u32>;

// The tokens of a piece whose words are in this tile.
struct Turn {
    start: u32,
    len: u32,
}

// What one lane fetches ahead, for all lanes to use in turn.
struct Fetched {
    // Counted from the tile's first.
    word: u32,
    own: u32,
    random: u32,
}

// Past the batch's end there are pieces with no tokens.
fn piece_at(index: u32) -> Piece {
    if index >= batch.end_piece {
        return Piece(0u, 0u, 0u, 0u, 0u, 0u, NOT_STORED);
    }
    return records[index].piece;
}

fn turn_in_tile(grid: Grid, piece: Piece) -> Turn {
    var earlier = 0u;
    var through = 0u;
    for (var at = piece.start + lane(); at < piece.end; at += LANES) {
        earlier += u32(words[at] < batch.first_word);
        through += u32(words[at] < batch.end_word);
    }
    return Turn(piece.start + lanes_sum(grid, earlier), lanes_sum(grid, through - earlier));
}

// Sets the state's counts to the document's, as they are after the piece's tokens before `turn`.
fn count_document(grid: Grid, piece: Piece, turn: Turn) {
    state_barrier();
    for (var topic = lane(); topic < WIDTH; topic += LANES) {
        var count = 0u;
        if piece.counts != NOT_STORED {
            count = document_counts[piece.counts + topic];
        }
        atomicStore(&states[state_at(grid, topic)], count);
    }
    state_barrier();
    if piece.counts == NOT_STORED {
        for (var at = piece.document_start + lane(); at < piece.document_end; at += LANES) {
            atomicAdd(&states[state_at(grid, frozen_topic(atomicLoad(&tokens[at])))], 1u);
        }
    }
    for (var at = piece.start + lane(); at < turn.start; at += LANES) {
        let token = atomicLoad(&tokens[at]);
        atomicSub(&states[state_at(grid, frozen_topic(token))], 1u);
        atomicAdd(&states[state_at(grid, drawn_topic(token))], 1u);
    }
    state_barrier();
}

// This lane's share of the next LANES tokens. Past the turn's end it is a stand-in, whose draw is dropped.
fn fetch(piece: Piece, turn: Turn, done: u32) -> Fetched {
    if done + lane() >= turn.len {
        return Fetched(0u, 0u, 0u);
    }
    let at = turn.start + done + lane();
    let random = random_at(key_in_era(sweep.key, piece.era), piece.shift + at);
    return Fetched(words[at] - batch.first_word, frozen_topic(atomicLoad(&tokens[at])), random);
}

fn store_draw(turn: Turn, done: u32, fetched: Fetched, drawn: u32) {
    if done + lane() < turn.len {
        atomicStore(&tokens[turn.start + done + lane()], token_of(fetched.own, drawn));
    }
}

fn add_to_digest(grid: Grid, index: u32, of_lane: u32) {
    let digest = lanes_sum(grid, of_lane);
    if lane() == 0u && index < batch.end_piece {
        records[index].digest += digest;
    }
}

fn run(grid: Grid) {
    prepare(grid);
    let stride = grid.workgroups * LANE_GROUPS;
    for (var first = batch.first_piece + grid.workgroup * LANE_GROUPS; first < batch.end_piece; first += stride) {
        let index = first + lane_group();
        let piece = piece_at(index);
        let turn = turn_in_tile(grid, piece);
        let steps = lane_groups_max(turn.len);
        if steps > 0u {
            count_document(grid, piece, turn);
            add_to_digest(grid, index, sample(grid, piece, turn, steps));
        }
    }
}
