// The last kernel of a step: adds the runs' damped gradients to the rows of one tile.
//
// Dispatch: for each run, DEPTH invocations for each BLOCK of a window's outputs, and for each position.
//           An invocation takes four values that lie DEPTH apart, so that every atomic of
//           neighbouring invocations meets neighbouring values.
// Writes:   `table`, by integer atomics. It moves the cursor on, so a step needs nothing from the host.
// Twin:     src/models/word2vec/reference.rs.

@group(0) @binding(1) var<storage, read_write> table: array<atomic<i32>>;
@group(0) @binding(2) var<storage, read> lists: array<u32>;
@group(0) @binding(3) var<storage, read> hits: array<u32>;
@group(0) @binding(4) var<storage, read> plans: array<Plan>;
@group(0) @binding(5) var<storage, read> sources: array<f32>;
@group(0) @binding(6) var<storage, read> gradients: array<f32>;
@group(0) @binding(7) var<storage, read_write> cursor: Cursor;

const BLOCKS: u32 = (OUTPUTS + BLOCK - 1u) / BLOCK;
const ITEMS: u32 = RUN * BLOCKS + SPAN;

// The places of an invocation's values in the vector that starts at vec4 number `start`.
fn cells(start: u32, column: u32) -> vec4<u32> {
    return 4u * start + column + vec4(0u, 1u, 2u, 3u) * DEPTH;
}

fn load_source(run: u32, slot: u32, column: u32) -> vec4<f32> {
    let at = cells(slot_at(run, slot), column);
    return vec4(sources[at.x], sources[at.y], sources[at.z], sources[at.w]);
}

fn load_gradient(run: u32, slot: u32, column: u32) -> vec4<f32> {
    let at = cells(slot_at(run, slot), column);
    return vec4(gradients[at.x], gradients[at.y], gradients[at.z], gradients[at.w]);
}

fn add_to_row(row: u32, column: u32, gradient: vec4<f32>, max_hits: f32) {
    if is_in_tile(row) {
        let damping = max_hits / max(f32(hits[row]), max_hits);
        let change = vec4<i32>(round(gradient * (damping * ONE)));
        let at = cells((row - part.tile.x) * DEPTH, column);
        atomicAdd(&table[at.x], change.x);
        atomicAdd(&table[at.y], change.y);
        atomicAdd(&table[at.z], change.z);
        atomicAdd(&table[at.w], change.w);
    }
}

fn update_outputs(run: u32, window: u32, first_output: u32, column: u32) {
    let used = sources_of(plans[run].contexts[window]);
    var sums: array<vec4<f32>, BLOCK>;
    for (var source = used.start; source < used.end; source++) {
        let vector = load_source(run, source_slot(window, source), column);
        for (var held = 0u; held < BLOCK; held++) {
            let output = min(first_output + held, OUTPUTS - 1u);
            sums[held] += plans[run].slopes[slope_at(window, source, output)] * vector;
        }
    }
    for (var held = 0u; held < BLOCK; held++) {
        if first_output + held < OUTPUTS {
            let row = plans[run].outputs[window * OUTPUTS + first_output + held];
            add_to_row(row, column, sums[held], plans[run].max_hits);
        }
    }
}

fn update_inputs(run: u32, position: u32, column: u32) {
    let input = plans[run].inputs[position];
    var gradient = vec4(0.0);
    if CBOW == 1u {
        for (var windows = input.windows; windows != 0u; windows &= windows - 1u) {
            gradient += load_gradient(run, firstTrailingBit(windows), column);
        }
    } else if input.windows != 0u {
        gradient = load_gradient(run, position, column);
    }
    for (var place = input.list.start; place < input.list.end; place++) {
        add_to_row(lists[place], column, gradient, plans[run].max_hits);
    }
}

fn run(grid: Grid) {
    if global_index(grid) == 0u {
        cursor.turn = plans[0].next_turn;
    }
    let end = (part.runs.y - part.runs.x) * ITEMS * DEPTH;
    for (var index = global_index(grid); index < end; index += invocations(grid)) {
        let own = part.runs.x + index / (ITEMS * DEPTH);
        let item = index / DEPTH % ITEMS;
        let column = index % DEPTH;
        if item < RUN * BLOCKS {
            update_outputs(own, item / BLOCKS, item % BLOCKS * BLOCK, column);
        } else {
            update_inputs(own, item - RUN * BLOCKS, column);
        }
    }
}
