// Measures a shard's points against a table's centres, and keeps only what the task needs.
//
// Dispatch: workgroups stride over blocks of points, and take the centres a set at a time. An
//           invocation finds 4 x 4 squared distances, by dense_squares.wgsl or sparse_squares.wgsl.
// Writes:   to ASSIGN, `nearest`; the first table also moves the old clusters to `previous`.
//           To TRY, `potentials`: blocks x centres, each the sum of the block's squared distances
//           if that centre joined the start. To ADOPT, `nearest` with the chosen centre in the start.
// Twin:     src/analysis/kmeans/reference.rs.

const FAR: f32 = 3e38;
// The invocations that share four points. Each has four centres of the set.
const TEAM: u32 = SET / 4u;

@group(0) @binding(0) var<uniform> shard: Shard;
@group(0) @binding(1) var<uniform> table: Table;
@group(0) @binding(2) var<storage, read_write> nearest: array<Nearest>;
@group(0) @binding(3) var<storage, read_write> previous: array<u32>;
@group(0) @binding(4) var<storage, read_write> potentials: array<f32>;
@group(0) @binding(5) var<storage, read> centres: array<vec4<f32>>;

// The spare column puts neighbouring rows in different banks.
var<workgroup> squares: array<array<f32, SET + 1u>, BLOCK>;

// Takes the squares of one of this invocation's four points.
fn keep_squares(point: u32, found: vec4<f32>) {
    for (var at = 0u; at < 4u; at++) {
        squares[local_index / TEAM * 4u + point][local_index % TEAM * 4u + at] = found[at];
    }
}

fn measure_set(first_row: u32, first_centre: u32) {
    let point = local_index / TEAM * 4u;
    let centre = local_index % TEAM * 4u;
    // Past the edge the last row stands in, and its distances are dropped.
    let rows = min(first_row + point + vec4(0u, 1u, 2u, 3u), vec4(shard.rows - 1u));
    // The first barrier lets slower invocations finish reading the last set.
    workgroupBarrier();
    if first_centre + centre < table.centres {
        measure_rows(rows, first_centre + centre);
    }
    workgroupBarrier();
}

fn with_centre(own: Nearest, centre: u32) -> f32 {
    let square = squares[local_index][centre];
    return select(min(square, own.square), 0.0, square <= table.negligible);
}

fn sum_potentials(block: u32, own: Nearest, has_point: bool) {
    for (var centre = 0u; centre < table.centres && local_index < BLOCK; centre++) {
        squares[local_index][centre] = select(0.0, with_centre(own, centre), has_point);
    }
    workgroupBarrier();
    if local_index < table.centres {
        var sum = 0.0;
        for (var point = 0u; point < BLOCK; point++) {
            sum += squares[point][local_index];
        }
        potentials[(shard.first_row / BLOCK + block) * table.centres + local_index] = sum;
    }
}

fn run(grid: Grid) {
    // Lavapipe crashes in a workgroup with no block if `table` is first read in an inner loop's test.
    let sets = (table.centres + SET - 1u) / SET;
    let blocks = (shard.rows + BLOCK - 1u) / BLOCK;
    for (var block = grid.workgroup; block < blocks; block += grid.workgroups) {
        let has_point = local_index < min(BLOCK, shard.rows - block * BLOCK);
        let row = shard.first_row + block * BLOCK + local_index;
        var own = Nearest(FAR, 0u);
        if has_point && table.is_first == 0u {
            own = nearest[row];
        } else if has_point && table.task == ASSIGN {
            previous[row] = nearest[row].cluster;
        }
        for (var first = 0u; first < sets * SET; first += SET) {
            measure_set(block * BLOCK, first);
            let count = select(0u, min(SET, table.centres - first), has_point && table.task == ASSIGN);
            for (var centre = 0u; centre < count; centre++) {
                let square = squares[local_index][centre];
                if square < own.square {
                    own = Nearest(square, table.first_centre + first + centre + 1u);
                }
            }
        }
        if table.task == TRY {
            sum_potentials(block, own, has_point);
        } else if has_point && table.task == ADOPT {
            nearest[row] = Nearest(with_centre(own, table.chosen), 0u);
        } else if has_point {
            nearest[row] = own;
        }
    }
}
