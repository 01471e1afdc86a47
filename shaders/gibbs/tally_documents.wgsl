// For each topic, how many documents have each count of it, so that the priors can be learnt without
// reading the tokens back.
//
// Dispatch: each workgroup takes pieces in turn, and counts the document of each that begins one.
// Writes:   `small` and `large`, by integer atomics. The host sorts `large`, so its order has no effect.
// Twin:     src/models/lda/gibbs/statistics.rs, `count_in_documents`.

struct Large {
    len: atomic<u32>,
    // A slot, and its count in one document.
    entries: array<vec2<u32>>,
}

@group(0) @binding(0) var<storage, read> frozen: array<u32>;
@group(0) @binding(1) var<storage, read> pieces: array<Piece>;
// Counts below LEAST_LARGE x slots.
@group(0) @binding(2) var<storage, read_write> small: array<atomic<u32>>;
@group(0) @binding(3) var<storage, read_write> large: Large;

var<workgroup> counts: array<atomic<u32>, SLOTS>;

@compute @workgroup_size(GROUP)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) member: u32,
) {
    for (var index = group.x; index < arrayLength(&pieces); index += groups.x) {
        let piece = pieces[index];
        if piece.start != piece.document_start {
            continue;
        }
        for (var at = piece.document_start + member; at < piece.document_end; at += GROUP) {
            atomicAdd(&counts[frozen[at]], 1u);
        }
        workgroupBarrier();
        for (var slot = member; slot < SLOTS; slot += GROUP) {
            let count = atomicExchange(&counts[slot], 0u);
            if count >= LEAST_LARGE {
                large.entries[atomicAdd(&large.len, 1u)] = vec2(slot, count);
            } else if count > 0u {
                atomicAdd(&small[count * SLOTS + slot], 1u);
            }
        }
        workgroupBarrier();
    }
}
