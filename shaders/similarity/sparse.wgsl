// The cosine or Euclidean distance for each pair of a band's sparse rows and a tile's.
//
// Dispatch: workgroups stride over the band's rows. Each TEAM of invocations takes one of the row's
//           columns, and goes across the tile's rows that have it. Products of unit vectors are
//           summed in workgroup memory as fixed point, so their order has no effect.
// Reads:    `left` and `right`, as src/similarity/gpu/sparse.rs lays them out.
// Writes:   values or candidates (pairs.wgsl).
// Twin:     src/similarity/cpu/sparse.rs.

const TEAM: u32 = 16u;
const FIXED_ONE: f32 = 1073741824.0;
// This many terms may all round one way, and still be within 5e-7.
const PLAINLY_ROUNDED: u32 = 1024u;
const NO_COLUMN: u32 = 0xffffffffu;

// A column with its value, or the start of a row with its length.
struct Pair {
    index: u32,
    value: f32,
}

@group(0) @binding(4) var<storage, read> left: array<vec2<u32>>;
@group(0) @binding(5) var<storage, read> right: array<vec2<u32>>;

var<workgroup> products: array<atomic<i32>, MAX_OTHERS>;

fn pair(bits: vec2<u32>) -> Pair {
    return Pair(bits.x, bitcast<f32>(bits.y));
}

// Walks both rows in column order, so that nothing cancels.
fn squared_distance(row: u32, other: u32) -> f32 {
    var at = vec2(left[row].x, right[other].x);
    let end = vec2(left[row + 1u].x, right[other + 1u].x);
    var total = 0.0;
    while any(at < end) {
        var part = 0.0;
        for (var terms = 0u; terms < TERMS_TOGETHER && any(at < end); terms++) {
            var x = Pair(NO_COLUMN, 0.0);
            var y = x;
            if at.x < end.x {
                x = pair(left[at.x]);
            }
            if at.y < end.y {
                y = pair(right[at.y]);
            }
            let taken = vec2(x.index <= y.index, y.index <= x.index) & (at < end);
            let values = select(vec2(0.0), vec2(x.value, y.value), taken);
            part += (values.x - values.y) * (values.x - values.y);
            at += vec2<u32>(taken);
        }
        total += part;
    }
    return total;
}

fn value_of(row: u32, other: u32, cosine: f32) -> f32 {
    let lengths = vec2(pair(left[row]).value, pair(right[other]).value);
    let product = cosine * lengths.x * lengths.y;
    if IS_DISTANCE == 0u {
        return clamp(product, -1.0, 1.0);
    }
    let squares = dot(lengths, lengths);
    var squared = squares - 2.0 * product;
    if squared <= bitcast<f32>(MIN_SOUND_PART_BITS) * squares {
        squared = squared_distance(row, other);
    }
    if squared <= 0.0 {
        return 0.0;
    }
    return sqrt(squared) * band.factor;
}

fn first_posting(column: u32) -> u32 {
    let starts = right[right[others].x + column / 2u];
    return select(starts.x, starts.y, column % 2u == 1u);
}

fn add_products(row: u32) {
    let own = pair(left[row]);
    let terms = left[row + 1u].x - own.index;
    for (var term = local_index / TEAM; term < terms; term += WORKGROUP / TEAM) {
        let weight = pair(left[own.index + term]);
        let x = weight.value / own.value * FIXED_ONE;
        // Later terms round at points that the golden ratio spreads evenly, so their errors cancel.
        let offset = select(f32((term * 0x9e3779b9u) >> 8u) / 16777216.0, 0.5, term < PLAINLY_ROUNDED);
        let end = first_posting(weight.index + 1u);
        for (var at = first_posting(weight.index) + local_index % TEAM; at < end; at += TEAM) {
            let posting = pair(right[at]);
            atomicAdd(&products[posting.index], i32(floor(fma(x, posting.value, offset))));
        }
    }
}

fn run(grid: Grid) {
    for (var row = grid.workgroup; row < band.rows; row += grid.workgroups) {
        add_products(row);
        workgroupBarrier();
        for (var other = local_index; other < others; other += WORKGROUP) {
            let cosine = f32(atomicExchange(&products[other], 0)) / FIXED_ONE;
            emit(row, other, bitcast<u32>(value_of(row, other, cosine)));
        }
        workgroupBarrier();
    }
}
