// The second kernel of a step: scores each window's sources against its outputs, and sums the
// sources' gradients. An output's row is read once, into registers, and serves for both.
//
// Dispatch: a workgroup for each run. In a batch, each lane group takes BLOCK outputs of one window,
//           and each lane COLUMNS vec4s of them. Tiles with output rows go in order.
// Writes:   the plan's slopes and `gradients`. It adds to `totals`, and counts `hits` by atomics.
// Races:    lane groups take the same neighbour of different windows, so no two add to one slot
//           between barriers. Where a run's gradients do not fit workgroup memory (IN_WORKGROUP is
//           0) there is one lane group, so each value in `gradients` has one writer.
// Twin:     src/models/word2vec/reference.rs.

// Sums over steps, for one window of every step. The host reads and clears them.
struct Total {
    loss: f32,
    windows: u32,
}

@group(0) @binding(1) var<storage, read> table: array<vec4<i32>>;
@group(0) @binding(2) var<storage, read> lists: array<u32>;
@group(0) @binding(3) var<storage, read_write> hits: array<atomic<u32>>;
@group(0) @binding(4) var<storage, read_write> plans: array<Plan>;
@group(0) @binding(5) var<storage, read> sources: array<vec4<f32>>;
@group(0) @binding(6) var<storage, read_write> gradients: array<vec4<f32>>;
@group(0) @binding(7) var<storage, read_write> totals: array<Total>;

const COLUMNS: u32 = (DEPTH + LANES - 1u) / LANES;
const BATCHES_PER_BLOCK: u32 = RUN / LANE_GROUPS;
const_assert BLOCK <= min(8u, LANES);

// A lane's share of a row.
alias Share = array<vec4<f32>, COLUMNS>;

var<workgroup> run_gradients: array<vec4<f32>, select(1u, SLOTS * DEPTH, IN_WORKGROUP == 1u)>;

// Counts the gradients that each row is about to get, for damping.
fn count_hits(run: u32) {
    for (var index = local_index; index < RUN * OUTPUTS + SPAN; index += WORKGROUP) {
        if index < RUN * OUTPUTS {
            let row = plans[run].outputs[index];
            let used = sources_of(plans[run].contexts[index / OUTPUTS]);
            if row != NONE {
                atomicAdd(&hits[row], used.end - used.start);
            }
        } else {
            let input = plans[run].inputs[index - RUN * OUTPUTS];
            for (var place = input.list.start; place < input.list.end; place++) {
                atomicAdd(&hits[lists[place]], countOneBits(input.windows));
            }
        }
    }
}

fn open_gradients(run: u32) {
    if IN_WORKGROUP == 1u {
        for (var cell = local_index; cell < SLOTS * DEPTH; cell += WORKGROUP) {
            var start = vec4(0.0);
            if part.is_first == 0u {
                start = gradients[slot_at(run, 0u) + cell];
            }
            run_gradients[cell] = start;
        }
    } else if part.is_first == 1u {
        for (var slot = 0u; slot < SLOTS; slot++) {
            for (var column = lane(); column < DEPTH; column += LANES) {
                gradients[slot_at(run, slot) + column] = vec4(0.0);
            }
        }
    }
}

fn add_gradient(run: u32, slot: u32, column: u32, value: vec4<f32>) {
    if IN_WORKGROUP == 1u {
        run_gradients[slot * DEPTH + column] += value;
    } else {
        gradients[slot_at(run, slot) + column] += value;
    }
}

fn close_gradients(run: u32) {
    if IN_WORKGROUP == 1u {
        workgroupBarrier();
        for (var cell = local_index; cell < SLOTS * DEPTH; cell += WORKGROUP) {
            gradients[slot_at(run, 0u) + cell] = run_gradients[cell];
        }
    }
}

// NONE for an output that is skipped, past the last or in another tile.
fn output_row(run: u32, window: u32, output: u32) -> u32 {
    let row = plans[run].outputs[window * OUTPUTS + min(output, OUTPUTS - 1u)];
    return select(NONE, row, output < OUTPUTS && is_in_tile(row));
}

// It gives zeros for NONE and past the row's end. With no branch, all loads are in flight together.
fn load_output(row: u32) -> Share {
    let start = select((row - part.tile.x) * DEPTH, 0u, row == NONE);
    var share: Share;
    for (var index = 0u; index < COLUMNS; index++) {
        let column = index * LANES + lane();
        let scale = select(0.0, 1.0 / ONE, row != NONE && column < DEPTH);
        share[index] = vec4<f32>(table[start + min(column, DEPTH - 1u)]) * scale;
    }
    return share;
}

fn load_source(run: u32, window: u32, source: u32) -> Share {
    let start = slot_at(run, source_slot(window, min(source, SOURCES - 1u)));
    var share: Share;
    for (var index = 0u; index < COLUMNS; index++) {
        share[index] = sources[start + min(index * LANES + lane(), DEPTH - 1u)];
    }
    return share;
}

// The sources that any lane group of this batch uses. It is also a workgroup barrier.
fn sources_of_batch(used: Range) -> Range {
    if CBOW == 1u {
        workgroupBarrier();
        return Range(0u, 1u);
    }
    let reach = min(lane_groups_max(max(WINDOW - used.start, used.end - WINDOW)), WINDOW);
    return Range(WINDOW - reach, WINDOW + reach);
}

struct Score {
    loss: f32,
    // The chance that the model gives to the wrong answer.
    error: f32,
}

// The loss is above 0 for any margin, which the host relies on.
fn score(margin: f32) -> Score {
    let odds = exp(-min(abs(margin), 30.0));
    let tail = select(log(1.0 + odds), odds - 0.5 * odds * odds, odds < 1e-3);
    return Score(max(-margin, 0.0) + tail, select(1.0, odds, margin > 0.0) / (1.0 + odds));
}

// Sums each of the first BLOCK products across the lanes, and gives the n-th sum to the n-th lane.
fn sum_products(grid: Grid, products: array<f32, 8>) -> f32 {
    // A loop that may hold barriers is unrolled late, so an array that it indexed would leave the registers.
    let low = vec4(products[0], products[1], products[2], products[3]);
    let high = vec4(products[4], products[5], products[6], products[7]);
    var own = 0.0;
    for (var held = 0u; held < BLOCK; held++) {
        let sum = lanes_sum_f32(grid, select(low, high, held >= 4u)[held % 4u]);
        own = select(own, sum, lane() == held);
    }
    return own;
}

fn score_batch(grid: Grid, run: u32, batch: u32) {
    let window = batch % BATCHES_PER_BLOCK * LANE_GROUPS + lane_group();
    let first_output = batch / BATCHES_PER_BLOCK * BLOCK;
    var outputs: array<Share, BLOCK>;
    for (var held = 0u; held < BLOCK; held++) {
        outputs[held] = load_output(output_row(run, window, first_output + held));
    }
    // Each of the first lanes works out the slopes of one output.
    let own_output = first_output + lane();
    let has_output = lane() < BLOCK && output_row(run, window, own_output) != NONE;
    let label = select(-1.0, 1.0, own_output == 0u);
    let signed_rate = label * plans[run].rate;

    let used = sources_of(plans[run].contexts[window]);
    let visited = sources_of_batch(used);
    var loss = 0.0;
    var upcoming = load_source(run, window, visited.start);
    for (var source = visited.start; source < visited.end; source++) {
        var vector = upcoming;
        upcoming = load_source(run, window, source + 1u);
        var products: array<f32, 8>;
        for (var held = 0u; held < BLOCK; held++) {
            for (var index = 0u; index < COLUMNS; index++) {
                let x = vector[index];
                let y = outputs[held][index];
                products[held] = fma(x.x, y.x, fma(x.y, y.y, fma(x.z, y.z, fma(x.w, y.w, products[held]))));
            }
        }
        let own_product = sum_products(grid, products);

        let is_used = source - used.start < used.end - used.start;
        let own = score(label * own_product);
        let own_slope = signed_rate * own.error;
        if is_used && has_output {
            plans[run].slopes[slope_at(window, source, own_output)] = own_slope;
            loss += own.loss;
        }
        var slopes: array<f32, BLOCK>;
        for (var held = 0u; held < BLOCK; held++) {
            slopes[held] = bitcast<f32>(lanes_read(grid, bitcast<u32>(own_slope), held));
        }
        for (var index = 0u; index < COLUMNS; index++) {
            var ascent = vec4(0.0);
            for (var held = 0u; held < BLOCK; held++) {
                ascent = fma(vec4(slopes[held]), outputs[held][index], ascent);
            }
            let column = index * LANES + lane();
            if is_used && column < DEPTH {
                add_gradient(run, source_slot(window, source), column, ascent);
            }
        }
        if IN_WORKGROUP == 1u && CBOW == 0u {
            workgroupBarrier();
        }
    }

    let window_loss = lanes_sum_f32(grid, loss);
    if lane() == 0u {
        totals[run * RUN + window].loss += window_loss;
        totals[run * RUN + window].windows += u32(own_output == 0u && has_output);
    }
}

fn run(grid: Grid) {
    let own = part.runs.x + grid.workgroup;
    if part.is_first == 1u {
        count_hits(own);
    }
    open_gradients(own);
    for (var batch = part.batches.x; batch < part.batches.y; batch++) {
        score_batch(grid, own, batch);
    }
    close_gradients(own);
}
