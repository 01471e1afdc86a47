// Ends a slice: moves the counts of the tokens whose topic changed, for one tile of words.
//
// Dispatch: each workgroup takes pieces in turn, with one invocation per token.
// Writes:   the table and the totals by integer atomics, whose order has no effect;
//           `frozen`, which catches up with `drawn`; the cursors, back to their pieces' starts.
// Edges:    a token whose frozen slot is UNCOUNTED is only added, which builds the first table.
// Twin:     src/models/lda/gibbs/reference.rs, `count`.

@group(0) @binding(0) var<uniform> batch: Batch;
@group(0) @binding(1) var<storage, read> words: array<u32>;
@group(0) @binding(2) var<storage, read_write> frozen: array<u32>;
@group(0) @binding(3) var<storage, read> drawn: array<u32>;
@group(0) @binding(4) var<storage, read_write> pieces: array<Piece>;
@group(0) @binding(5) var<storage, read_write> table: array<atomic<u32>>;
@group(0) @binding(6) var<storage, read_write> totals: array<atomic<u32>>;

// With few topics, every workgroup would otherwise queue for the same few totals.
const LOCAL_SLOTS: u32 = min(SLOTS, 1024u);
var<workgroup> gains: array<atomic<u32>, LOCAL_SLOTS>;

// `change` is 1, or -1 in two's complement.
fn count(row: u32, slot: u32, change: u32) {
    atomicAdd(&table[row + slot], change);
    if slot < LOCAL_SLOTS {
        atomicAdd(&gains[slot], change);
    } else {
        atomicAdd(&totals[slot], change);
    }
}

fn apply(at: u32) {
    let before = frozen[at];
    let after = drawn[at];
    let word = words[at];
    if before == after || word < batch.first_word || word >= batch.end_word {
        return;
    }
    let row = (word - batch.first_word) * ROW_LEN;
    if before != UNCOUNTED {
        count(row, before, 0xffffffffu);
    }
    count(row, after, 1u);
    if MASK_LEN > 0u {
        let topic = topic_in(after);
        atomicOr(&table[row + SLOTS + topic / 32u], 1u << (topic % 32u));
    }
    frozen[at] = after;
}

@compute @workgroup_size(GROUP)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) member: u32,
) {
    for (var index = batch.first_piece + group.x; index < batch.end_piece; index += groups.x) {
        let start = pieces[index].start;
        let end = pieces[index].end;
        for (var at = start + member; at < end; at += GROUP) {
            apply(at);
        }
        if member == 0u {
            pieces[index].cursor = start;
        }
    }
    workgroupBarrier();
    for (var slot = member; slot < LOCAL_SLOTS; slot += GROUP) {
        let gain = atomicLoad(&gains[slot]);
        if gain != 0u {
            atomicAdd(&totals[slot], gain);
        }
    }
}
