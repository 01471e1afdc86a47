// Adds to each slot's vector the part of its mean that lies in one tile of the table.
//
// Dispatch: an invocation for each slot and vec4, so that neighbours read one row. Tiles go in order.
// Writes:   `vectors`, which the first tile overwrites. It also clears the rows' `hits`.
// Twin:     src/models/word2vec/reference.rs.

@group(0) @binding(0) var<uniform> tile: Tile;
@group(0) @binding(1) var<storage, read> table: array<i32>;
@group(0) @binding(2) var<storage, read> offsets: array<u32>;
@group(0) @binding(3) var<storage, read> lists: array<u32>;
@group(0) @binding(4) var<storage, read> items: array<u32>;
@group(0) @binding(5) var<storage, read_write> vectors: array<vec4<f32>>;
@group(0) @binding(6) var<storage, read_write> hits: array<atomic<u32>>;

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    for (var index = invocation.id.x; index < RUNS * FIRST_MEAN * DEPTH; index += invocation.groups.x * GROUP) {
        let v = index % DEPTH;
        let slot = index / DEPTH / FIRST_MEAN * SLOTS + index / DEPTH % FIRST_MEAN;
        let item = items[slot];
        var mean = vec4(0.0);
        if item != NONE {
            let list = vec2(offsets[item], offsets[item + 1u]);
            for (var at = list.x; at < list.y; at++) {
                let row = lists[at];
                if row >= tile.first_row && row < tile.end_row {
                    let cell = 4u * (row - tile.first_row) * DEPTH + v;
                    mean += vec4<f32>(vec4(table[cell], table[cell + DEPTH], table[cell + 2u * DEPTH], table[cell + 3u * DEPTH]));
                    if v == 0u {
                        atomicStore(&hits[row], 0u);
                    }
                }
            }
            mean /= ONE * f32(list.y - list.x);
        }
        if tile.first_row > 0u {
            mean += vectors[slot * DEPTH + v];
        }
        vectors[slot * DEPTH + v] = mean;
    }
}
