// Rounds of CVB0 over each document that has not settled. A round is up to ROUND_ENTRIES distinct words
// of one pass, so a dispatch holds many passes over a short document, or part of one over a long one.
//
// Dispatch: a lane group for each document. Lane l owns the vectors l, l + LANES, ... of four topics.
//           counts_in_registers.wgsl or counts_in_storage.wgsl has the round itself.
// Reads:    p(word | topic) for the words of this batch, where padding is zero.
// Writes:   `beliefs` and `expected`, where each value belongs to one lane; each document's progress;
//           and the number of entries in the next round, which is 0 once all have settled.
// Twin:     src/models/lda/cvb0/reference.rs; agrees within the tolerance stated there.

struct Settings {
    rounds: u32,
    max_passes: u32,
    tolerance: f32,
}

// Twin: src/models/lda/cvb0/gpu/batch.rs.
struct Document {
    // Its row of `expected`.
    row: u32,
    start: u32,
    end: u32,
    tokens: f32,
    // The next entry of the present pass. It stays at `end` once the document has settled.
    cursor: u32,
    passes: u32,
    // The tokens' weight that the present pass has moved so far.
    moved: f32,
}

// A distinct word of a document.
struct Entry {
    @align(8) row: u32,
    count: f32,
}

// The entries of one document in one round.
struct Round {
    start: u32,
    end: u32,
    // 0 in the first pass, which takes each word alone, and then 1.
    influence: f32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read> alpha: array<vec4<f32>>;
@group(0) @binding(2) var<storage, read> probabilities: array<vec4<f32>>;
@group(0) @binding(3) var<storage, read> entries: array<Entry>;
@group(0) @binding(4) var<storage, read_write> documents: array<Document>;
// Entries x VECTORS, and documents x VECTORS. Both start as zeros.
@group(0) @binding(5) var<storage, read_write> beliefs: array<vec4<f32>>;
@group(0) @binding(6) var<storage, read_write> expected: array<vec4<f32>>;
@group(0) @binding(7) var<storage, read_write> entries_left: atomic<u32>;

// What a topic's probability is multiplied by: alpha, and its count without this token.
fn pull(count: vec4<f32>, belief: vec4<f32>, prior: vec4<f32>, influence: f32) -> vec4<f32> {
    return max(count - belief, vec4(0.0)) * influence + prior;
}

fn total(values: vec4<f32>) -> f32 {
    return (values.x + values.y) + (values.z + values.w);
}

// The first lane alone reads and writes a document, so that no fence is needed.
fn load_document(grid: Grid, index: u32) -> Document {
    var own = Document();
    if lane() == 0u && index < arrayLength(&documents) {
        own = documents[index];
    }
    return Document(
        lanes_read(grid, own.row, 0u),
        lanes_read(grid, own.start, 0u),
        lanes_read(grid, own.end, 0u),
        bitcast<f32>(lanes_read(grid, bitcast<u32>(own.tokens), 0u)),
        lanes_read(grid, own.cursor, 0u),
        lanes_read(grid, own.passes, 0u),
        bitcast<f32>(lanes_read(grid, bitcast<u32>(own.moved), 0u)),
    );
}

fn round_len(document: Document) -> u32 {
    return min(document.end - document.cursor, ROUND_ENTRIES);
}

fn after_round(document: Document, moved: f32) -> Document {
    var next = document;
    next.cursor += round_len(document);
    next.moved += moved;
    if next.cursor == next.end {
        next.passes++;
        let is_moving = next.moved > settings.tolerance * next.tokens;
        next.cursor = select(next.end, next.start, is_moving && next.passes < settings.max_passes);
        next.moved = 0.0;
    }
    return next;
}

fn infer(grid: Grid, index: u32) {
    var document = load_document(grid, index);
    let has_work = round_len(document) > 0u;
    if has_work {
        load_counts(document.row);
    }
    for (var done = 0u; done < settings.rounds; done++) {
        let len = round_len(document);
        let steps = lane_groups_max(len);
        if steps == 0u {
            break;
        }
        let span = Round(document.cursor, document.cursor + len, f32(document.passes > 0u));
        let moved = lanes_sum_f32(grid, update_beliefs(grid, steps, span, document.row));
        if len > 0u {
            document = after_round(document, moved);
        }
    }
    if has_work {
        store_counts(document.row);
        if lane() == 0u {
            documents[index] = document;
            atomicAdd(&entries_left, round_len(document));
        }
    }
}

fn run(grid: Grid) {
    let stride = grid.workgroups * LANE_GROUPS;
    for (var first = grid.workgroup * LANE_GROUPS; first < arrayLength(&documents); first += stride) {
        infer(grid, first + lane_group());
    }
}
