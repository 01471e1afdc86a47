// Counts the gradients that each row is about to get, for damping.
//
// Dispatch: an invocation for each slot.
// Writes:   `hits`, by integer atomics. `gather` has cleared those of this step's rows. It also
//           advances `turn`, so that a step needs nothing from the host.
// Twin:     src/models/word2vec/reference.rs.

@group(0) @binding(0) var<storage, read> offsets: array<u32>;
@group(0) @binding(1) var<storage, read> lists: array<u32>;
@group(0) @binding(2) var<storage, read> items: array<u32>;
@group(0) @binding(3) var<storage, read> spans: array<vec2<u32>>;
@group(0) @binding(4) var<storage, read_write> hits: array<atomic<u32>>;
@group(0) @binding(5) var<storage, read_write> turn: u32;

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    if invocation.id.x == 0u {
        turn++;
    }
    for (var index = invocation.id.x; index < RUNS * FIRST_MEAN; index += invocation.groups.x * GROUP) {
        let run = index / FIRST_MEAN;
        let slot = index % FIRST_MEAN;
        let item = items[run * SLOTS + slot];
        if item == NONE {
            continue;
        }
        var count = 0u;
        if slot < SPAN {
            let near = windows_near(run, slot);
            for (var window = near.x; window < near.y; window++) {
                count += u32(has_context(window, spans[window], slot));
            }
        } else {
            count = source_count(spans[run * RUN + (slot - SPAN) / OUTPUTS]);
        }
        for (var at = offsets[item]; at < offsets[item + 1u]; at++) {
            atomicAdd(&hits[lists[at]], count);
        }
    }
}
