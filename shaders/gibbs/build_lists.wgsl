// Rewrites each word's list of topics from its row of one tile, after a slice's changes.
//
// Dispatch: each workgroup takes words in turn. Its lanes share out the row's mask, so the work
//           follows the list's length and not the number of topics.
// Writes:   the lists, and the masks, whose bits it clears where a count has fallen to zero.

@group(0) @binding(0) var<storage, read_write> table: array<u32>;
// For each word (start, length), and from there (slot, count) in topic order.
@group(0) @binding(1) var<storage, read_write> lists: array<vec2<u32>>;

@compute @workgroup_size(LANES)
fn main(invocation: Invocation) {
    join_lanes(invocation);
    let each = (MASK_LEN + LANES - 1u) / LANES;
    let first = lane * each;
    let end = min(first + each, MASK_LEN);

    for (var word = invocation.group.x; word < arrayLength(&table) / ROW_LEN; word += invocation.groups.x) {
        let row = word * ROW_LEN;
        var listed = 0u;
        for (var index = first; index < end; index++) {
            var mask = table[row + SLOTS + index];
            for (var left = mask; left != 0u; left &= left - 1u) {
                let bit = firstTrailingBit(left);
                mask ^= u32(table[row + slot_of(32u * index + bit)] == 0u) << bit;
            }
            table[row + SLOTS + index] = mask;
            listed += countOneBits(mask);
        }

        let scan = lanes_scan(listed);
        // A write to one half of a vector may rewrite the other, so lane 0 alone touches the head.
        var start = 0u;
        if lane == 0u {
            start = lists[word].x;
            lists[word] = vec2(start, scan.total);
        }
        var entry = lanes_max(start) + scan.before;
        for (var index = first; index < end; index++) {
            for (var left = table[row + SLOTS + index]; left != 0u; left &= left - 1u) {
                let slot = slot_of(32u * index + firstTrailingBit(left));
                lists[entry] = vec2(slot, table[row + slot]);
                entry++;
            }
        }
    }
}
