// Works out each slot's gradient, and adds it to those of its rows that lie in one tile of the table.
//
// Dispatch: an invocation for each slot and vec4, so that neighbours write one row.
// Writes:   `table`, by integer atomics.
// Twin:     src/models/word2vec/reference.rs.

@group(0) @binding(0) var<uniform> tile: Tile;
@group(0) @binding(1) var<storage, read_write> table: array<atomic<i32>>;
@group(0) @binding(2) var<storage, read> offsets: array<u32>;
@group(0) @binding(3) var<storage, read> lists: array<u32>;
@group(0) @binding(4) var<storage, read> items: array<u32>;
@group(0) @binding(5) var<storage, read> vectors: array<vec4<f32>>;
@group(0) @binding(6) var<storage, read> hits: array<u32>;
@group(0) @binding(7) var<storage, read> spans: array<vec2<u32>>;
@group(0) @binding(8) var<storage, read> slopes: array<f32>;
@group(0) @binding(9) var<uniform> step: Step;

// Over the windows that reach a position.
fn input_gradient(run: u32, position: u32, v: u32) -> vec4<f32> {
    var sum = vec4(0.0);
    let near = windows_near(run, position);
    for (var window = near.x; window < near.y; window++) {
        let span = spans[window];
        if has_context(window, span, position) {
            let source = select(position - span.x - u32(position > centre_of(window)), 0u, CBOW == 1u);
            for (var output = 0u; output < OUTPUTS; output++) {
                sum += slopes[slope_at(window, source, output)] * vectors[output_slot(window, output) * DEPTH + v];
            }
        }
    }
    return sum;
}

fn output_gradient(window: u32, output: u32, v: u32) -> vec4<f32> {
    var sum = vec4(0.0);
    let span = spans[window];
    for (var source = 0u; source < source_count(span); source++) {
        sum += slopes[slope_at(window, source, output)] * vectors[source_slot(window, span, source) * DEPTH + v];
    }
    return sum;
}

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    for (var index = invocation.id.x; index < RUNS * FIRST_MEAN * DEPTH; index += invocation.groups.x * GROUP) {
        let v = index % DEPTH;
        let run = index / DEPTH / FIRST_MEAN;
        let slot = index / DEPTH % FIRST_MEAN;
        let item = items[run * SLOTS + slot];
        if item == NONE {
            continue;
        }
        var gradient: vec4<f32>;
        if slot < SPAN {
            gradient = input_gradient(run, slot, v);
        } else {
            gradient = output_gradient(run * RUN + (slot - SPAN) / OUTPUTS, (slot - SPAN) % OUTPUTS, v);
        }
        if all(gradient == vec4(0.0)) {
            continue;
        }
        for (var at = offsets[item]; at < offsets[item + 1u]; at++) {
            let row = lists[at];
            if row >= tile.first_row && row < tile.end_row {
                let damping = step.most_hits / max(f32(hits[row]), step.most_hits);
                let change = vec4<i32>(round(gradient * (damping * ONE)));
                let cell = 4u * (row - tile.first_row) * DEPTH + v;
                atomicAdd(&table[cell], change.x);
                atomicAdd(&table[cell + DEPTH], change.y);
                atomicAdd(&table[cell + 2u * DEPTH], change.z);
                atomicAdd(&table[cell + 3u * DEPTH], change.w);
            }
        }
    }
}
