// The Jensen-Shannon distance of every pair, or of the candidates that dense.wgsl has left.
//
// Dispatch: an invocation for each pair. Several workgroups share a row if there are enough of them.
// Reads:    `left` and `right` (panels.wgsl), which hold the roots of the shares.
// Writes:   values, or each candidate's finished entry in its place (pairs.wgsl).
// Twin:     src/similarity/reference.rs.

// The part of the row that is being summed.
var<workgroup> held: array<vec4<f32>, QUADS_TOGETHER>;
var<workgroup> slot_count: u32;

// With roots a and b, a column adds (a - b)^2 g(v) to the divergence, where v = 2 a b / (a^2 + b^2).
// g rises from ln(2) / 2 to 1 / 2, so nothing cancels. This minimax fit is within a millionth of it,
// and takes no logarithm, which a GPU may round coarsely.
fn add_terms(sums: vec4<f32>, a: vec4<f32>, b: vec4<f32>) -> vec4<f32> {
    let square = (a - b) * (a - b);
    let v = 1.0 - square / fma(a, a, fma(b, b, vec4(1e-36)));
    let above = 0.00208464 + v * (0.11528177 + v * (0.79125404 + v * 0.72954947));
    let below = 0.0053611374 + v * (0.3012395 + v * (2.285676 + v * (3.3663075 + v)));
    return fma(square, 0.73541677 - above / below, sums);
}

// The whole workgroup must call this, with one row.
fn distance_between(row: u32, other: u32, has_pair: bool) -> u32 {
    var total = 0.0;
    for (var first = 0u; first < QUADS; first += QUADS_TOGETHER) {
        let quads = min(QUADS_TOGETHER, QUADS - first);
        workgroupBarrier();
        if local_index < quads {
            held[local_index] = left[first_quad(row) + PANEL * (first + local_index)];
        }
        workgroupBarrier();
        if has_pair {
            let theirs = first_quad(other) + PANEL * first;
            var sums = vec4<f32>();
            for (var quad = 0u; quad < quads; quad++) {
                sums = add_terms(sums, held[quad], right[theirs + PANEL * quad]);
            }
            total += (sums.x + sums.y) + (sums.z + sums.w);
        }
    }
    if total <= 0.0 {
        return 0u;
    }
    return bitcast<u32>(sqrt(min(total, LN_2)));
}

// One call serves both tasks, so a list has the very bits of the matrix.
fn score(row: u32, slot: u32, has_pair: bool) {
    var screened = Entry(0u, slot);
    if has_pair && band.top > 0u {
        screened = candidate(row, slot);
    }
    let value = distance_between(row, screened.nearness, has_pair);
    if has_pair && band.top > 0u {
        set_candidate(row, slot, entry_of(value, ~screened.inverted_id));
    } else if has_pair {
        output[row * others + slot] = value;
    }
}

fn run(grid: Grid) {
    let parts = max(grid.workgroups / band.rows, 1u);
    for (var item = grid.workgroup; item < band.rows * parts; item += grid.workgroups) {
        let row = item / parts;
        if local_index == 0u {
            slot_count = select(min(atomicLoad(&counts[row]), others), others, band.top == 0u);
        }
        let slots = workgroupUniformLoad(&slot_count);
        for (var first = item % parts * WORKGROUP; first < slots; first += parts * WORKGROUP) {
            score(row, first + local_index, first + local_index < slots);
        }
    }
}
