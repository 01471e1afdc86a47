// A sum over the columns for each pair of a band's rows and a tile's, tiled as a matrix product is.
//
// Dispatch: workgroups stride over blocks of 128 rows x BLOCK_OTHERS. An invocation keeps 8 x 4 sums
//           in registers, or 8 x 8 in a block of 128 others. The next quad of each row is fetched
//           while this one is used, so a quad takes one barrier.
// Reads:    `left` and `right` (panels.wgsl). For Kullback-Leibler, `left` goes on with its logarithms.
// Writes:   values or candidates (pairs.wgsl). OVERLAP only rules pairs out for jensen_shannon.wgsl,
//           and its candidates hold their place in the tile instead of a nearness.
// Twin:     src/similarity/cpu/dense.rs.

const PRODUCT: u32 = 0u;
const DISTANCE: u32 = 1u;
const KULLBACK_LEIBLER: u32 = 2u;
const OVERLAP: u32 = 3u;

const BLOCK_ROWS: u32 = 128u;
// The invocations form a square with this side.
const SIDE: u32 = 16u;
const ANY_SUM: f32 = 3e38;

// Each matrix has a vector for each of four rows, with its sums against four others.
struct Sums {
    upper: mat4x4<f32>,
    lower: mat4x4<f32>,
}

// What one invocation brings to workgroup memory.
struct Quad {
    values: vec4<f32>,
    logs: vec4<f32>,
}

// Two quads of each row, which take turns. A shelf has the eight rows or others of an invocation, and a
// spare place that moves the next shelf to other banks. The shelves of rows come first.
var<workgroup> held: array<array<array<vec4<f32>, 9>, 2u * SIDE>, 2>;
var<workgroup> held_logs: array<array<array<vec4<f32>, 8>, SIDE>, 2>;

// An invocation has eight consecutive rows, and every SIDE-th other.
fn down() -> u32 {
    return local_index / SIDE;
}

fn across() -> u32 {
    return local_index % SIDE;
}

// The first half of the workgroup fetches rows, and the second half others.
fn fetch(at: u32) -> Quad {
    var quad = Quad();
    if local_index >= BLOCK_ROWS {
        quad.values = right[at];
    } else {
        quad.values = left[at];
        if FORMULA == KULLBACK_LEIBLER {
            quad.logs = left[at + (band.rows + PANEL - 1u) / PANEL * (PANEL * QUADS)];
        }
    }
    return quad;
}

fn hold(turn: u32, quad: Quad) {
    held[turn][local_index / 8u][local_index % 8u] = quad.values;
    if FORMULA == KULLBACK_LEIBLER && local_index < BLOCK_ROWS {
        held_logs[turn][local_index / 8u][local_index % 8u] = quad.logs;
    }
}

fn add_term(sums: vec4<f32>, x: f32, log_x: f32, y: vec4<f32>) -> vec4<f32> {
    if FORMULA == DISTANCE {
        return fma(x - y, x - y, sums);
    } else if FORMULA == KULLBACK_LEIBLER {
        return fma(vec4(x), log_x - y, sums);
    }
    return fma(vec4(x), y, sums);
}

// `columns` has a vector for each column of the quad, with the values of four others.
fn add_row(sums: vec4<f32>, turn: u32, row: u32, columns: mat4x4<f32>) -> vec4<f32> {
    let x = held[turn][down()][row];
    var logs = vec4<f32>();
    if FORMULA == KULLBACK_LEIBLER {
        logs = held_logs[turn][down()][row];
    }
    var added = add_term(sums, x.x, logs.x, columns[0]);
    added = add_term(added, x.y, logs.y, columns[1]);
    added = add_term(added, x.z, logs.z, columns[2]);
    return add_term(added, x.w, logs.w, columns[3]);
}

fn add_rows(sums: mat4x4<f32>, turn: u32, first: u32, columns: mat4x4<f32>) -> mat4x4<f32> {
    return mat4x4(
        add_row(sums[0], turn, first, columns),
        add_row(sums[1], turn, first + 1u, columns),
        add_row(sums[2], turn, first + 2u, columns),
        add_row(sums[3], turn, first + 3u, columns),
    );
}

fn add_quad(sums: Sums, turn: u32, first_other: u32) -> Sums {
    let columns = transpose(mat4x4(
        held[turn][SIDE + across()][first_other],
        held[turn][SIDE + across()][first_other + 1u],
        held[turn][SIDE + across()][first_other + 2u],
        held[turn][SIDE + across()][first_other + 3u],
    ));
    return Sums(add_rows(sums.upper, turn, 0u, columns), add_rows(sums.lower, turn, 4u, columns));
}

fn value_of(sum: f32) -> u32 {
    if FORMULA == PRODUCT {
        return bitcast<u32>(clamp(sum, -1.0, 1.0));
    } else if sum <= 0.0 {
        return 0u;
    } else if FORMULA == KULLBACK_LEIBLER {
        return select(bitcast<u32>(sum), INFINITY, sum > band.max_value);
    }
    return bitcast<u32>(min(sqrt(sum) * band.factor, band.max_value));
}

// No pair can join the row's list if its sum is over this. Products are taken negated.
fn max_sum(row: u32) -> f32 {
    if band.top == 0u {
        return ANY_SUM;
    }
    let bits = cost_of(threshold(row));
    if bits == INFINITY {
        return ANY_SUM;
    }
    let cost = bitcast<f32>(bits);
    let slack = bitcast<f32>(BOUND_SLACK_BITS);
    if FORMULA == DISTANCE {
        let root = max(cost, 1e-37) / band.factor;
        return root * root * (1.0 + slack);
    } else if FORMULA == OVERLAP {
        // The divergence is at least ln 2 x (1 - the sum of sqrt(p q)).
        return (cost * cost + slack) * (1.0 / LN_2) - 1.0;
    }
    return cost + slack;
}

// One bit for each sum that may join the list.
fn passing(sums: vec4<f32>, limit: f32) -> u32 {
    let costs = select(sums, -sums, FORMULA == PRODUCT || FORMULA == OVERLAP);
    let bits = select(vec4(0u), vec4(1u, 2u, 4u, 8u), costs <= vec4(limit));
    return bits.x | bits.y | bits.z | bits.w;
}

fn emit_row(row: u32, first_other: u32, near: vec4<f32>, far: vec4<f32>) {
    if row >= band.rows {
        return;
    }
    let limit = max_sum(row);
    var passed = passing(near, limit);
    if BLOCK_OTHERS > 4u * SIDE {
        passed |= passing(far, limit) << 4u;
    }
    for (; passed != 0u; passed &= passed - 1u) {
        let at = firstTrailingBit(passed);
        let other = first_other + at * SIDE;
        if other >= others {
            break;
        } else if FORMULA == OVERLAP {
            add_candidate(row, Entry(~ids[other], other));
        } else {
            let four = select(near, far, at >= 4u);
            let two = select(four.xy, four.zw, (at & 2u) != 0u);
            emit(row, other, value_of(select(two.x, two.y, (at & 1u) != 0u)));
        }
    }
}

fn emit_rows(first_row: u32, first_other: u32, near: mat4x4<f32>, far: mat4x4<f32>) {
    emit_row(first_row, first_other, near[0], far[0]);
    emit_row(first_row + 1u, first_other, near[1], far[1]);
    emit_row(first_row + 2u, first_other, near[2], far[2]);
    emit_row(first_row + 3u, first_other, near[3], far[3]);
}

fn compare_block(first_row: u32, first_other: u32) {
    // Past an edge the last row stands in, and its sums are dropped.
    let source = first_quad(select(
        min(first_row + local_index, band.rows - 1u),
        min(first_other + (local_index % 8u * SIDE + local_index / 8u % SIDE) % BLOCK_OTHERS, others - 1u),
        local_index >= BLOCK_ROWS,
    ));
    let row = first_row + 8u * down();
    hold(0u, fetch(source));
    workgroupBarrier();
    // The sums against the block's first 64 others, and against the rest.
    var near = Sums();
    var far = Sums();
    // Wide rows are summed in parts. They have no far half, which leaves registers for these totals.
    var totals = Sums();
    for (var first = 0u; first < QUADS; first += QUADS_TOGETHER) {
        for (var quad = first; quad < min(first + QUADS_TOGETHER, QUADS); quad++) {
            let next = fetch(source + PANEL * min(quad + 1u, QUADS - 1u));
            if row < band.rows {
                near = add_quad(near, quad % 2u, 0u);
                if BLOCK_OTHERS > 4u * SIDE {
                    far = add_quad(far, quad % 2u, 4u);
                }
            }
            hold((quad + 1u) % 2u, next);
            workgroupBarrier();
        }
        if QUADS > QUADS_TOGETHER {
            totals = Sums(totals.upper + near.upper, totals.lower + near.lower);
            near = Sums();
        }
    }
    if QUADS > QUADS_TOGETHER {
        near = totals;
    }
    emit_rows(row, first_other + across(), near.upper, far.upper);
    emit_rows(row + 4u, first_other + across(), near.lower, far.lower);
}

fn run(grid: Grid) {
    let blocks_across = (others + BLOCK_OTHERS - 1u) / BLOCK_OTHERS;
    let blocks = blocks_across * ((band.rows + BLOCK_ROWS - 1u) / BLOCK_ROWS);
    for (var block = grid.workgroup; block < blocks; block += grid.workgroups) {
        compare_block(block / blocks_across * BLOCK_ROWS, block % blocks_across * BLOCK_OTHERS);
    }
}
