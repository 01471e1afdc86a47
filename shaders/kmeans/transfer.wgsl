// Takes each point that has moved out of its old cluster's sums, and adds it to those of the new one.
//
// Dispatch: each TEAM of invocations strides over the shard's points, and goes across a point's values.
// Writes:   `sums`, the table's centres x WIDTH, as 64-bit fixed point with the low word first. These
//           are exact, so neither the order of the points nor their past moves have any effect.
// Twin:     src/analysis/kmeans/reference.rs, `move_centres`.

const TEAM: u32 = 32u;
const ELSEWHERE: u32 = 0xffffffffu;

@group(0) @binding(0) var<uniform> shard: Shard;
@group(0) @binding(1) var<uniform> table: Table;
@group(0) @binding(2) var<storage, read> nearest: array<Nearest>;
@group(0) @binding(3) var<storage, read> previous: array<u32>;
@group(0) @binding(4) var<storage, read> points: array<u32>;
@group(0) @binding(5) var<storage, read_write> sums: array<atomic<u32>>;

fn add(centre: u32, column: u32, value: i32) {
    if centre == ELSEWHERE || value == 0 {
        return;
    }
    let at = 2u * (centre * WIDTH + column);
    let low = bitcast<u32>(value);
    let carry = u32(atomicAdd(&sums[at], low) + low < low);
    let high = carry + bitcast<u32>(value >> 31u);
    if high != 0u {
        atomicAdd(&sums[at + 1u], high);
    }
}

fn transfer(row: u32, source: u32, destination: u32) {
    var start = row * WIDTH;
    var terms = WIDTH;
    if IS_SPARSE == 1u {
        start = points[2u * row];
        terms = min(points[2u * row + 1u] - start, WIDTH);
    }
    for (var term = local_index % TEAM; term < terms; term += TEAM) {
        var column = term;
        var at = start + term;
        if IS_SPARSE == 1u {
            column = points[2u * at];
            at = 2u * at + 1u;
        }
        let value = i32(round(bitcast<f32>(points[at]) * FIXED_ONE));
        add(source, column, -value);
        add(destination, column, value);
    }
}

fn centre_in_table(cluster: u32) -> u32 {
    // Clusters before this table's, and none at all, wrap round to numbers past it.
    let centre = cluster - 1u - table.first_centre;
    return select(ELSEWHERE, centre, centre < table.centres);
}

fn run(grid: Grid) {
    for (var row = global_index(grid) / TEAM; row < shard.rows; row += invocations(grid) / TEAM) {
        let source = centre_in_table(previous[shard.first_row + row]);
        let destination = centre_in_table(nearest[shard.first_row + row].cluster);
        if source != destination {
            transfer(row, source, destination);
        }
    }
}
