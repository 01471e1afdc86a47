// Draws each group's counts of a word toward those of all groups together.
//
// Dispatch: a lane group for each of a tile's words. A lane has the same topics in every group, so it
//           reads no cell that another wrote.
// Twin:     src/models/em/groups.rs, `shrink_word`.

// Each group's share of each topic's tokens.
@group(0) @binding(1) var<storage, read> shares: array<vec4<f32>>;

// Loops over a lane's vectors have this fixed length, so that they unroll and the sums stay in registers.
const VECTORS: u32 = (DEPTH + LANES - 1u) / LANES;

fn ratio(variance: f32, seen: vec4<f32>, expected: vec4<f32>) -> vec4<f32> {
    return (1.0 + variance * seen) / (1.0 + variance * expected);
}

fn run(grid: Grid) {
    for (var first = grid.workgroup * LANE_GROUPS; first < settings.words; first += grid.workgroups * LANE_GROUPS) {
        let word = first + lane_group();
        let depth = select(0u, DEPTH, word < settings.words);
        var pooled = array<vec4<f32>, VECTORS>();
        var mean_lifts = array<vec4<f32>, VECTORS>();
        for (var group = 0u; group < settings.groups; group++) {
            for (var held = 0u; held < VECTORS; held++) {
                let vector = held * LANES + lane();
                if vector < depth {
                    pooled[held] += cells[cell_at(word, group, vector)];
                }
            }
        }
        for (var group = 0u; group < settings.groups; group++) {
            var seen = 0.0;
            var expected = 0.0;
            for (var held = 0u; held < VECTORS; held++) {
                let vector = held * LANES + lane();
                if vector < depth {
                    seen += dot(cells[cell_at(word, group, vector)], vec4(1.0));
                    expected += dot(shares[group * DEPTH + vector], pooled[held]);
                }
            }
            let of_group = ratio(settings.word_variance, vec4(lanes_sum_f32(grid, seen)), vec4(lanes_sum_f32(grid, expected)));
            for (var held = 0u; held < VECTORS; held++) {
                let vector = held * LANES + lane();
                if vector < depth {
                    let at = cell_at(word, group, vector);
                    let share = shares[group * DEPTH + vector];
                    let lift = of_group * ratio(settings.topic_variance, cells[at], share * pooled[held] * of_group);
                    cells[at] = lift;
                    mean_lifts[held] += share * lift;
                }
            }
        }
        for (var group = 0u; group < settings.groups; group++) {
            for (var held = 0u; held < VECTORS; held++) {
                let vector = held * LANES + lane();
                if vector < depth {
                    // The padding has no counts and no shares.
                    let mean_lift = max(mean_lifts[held], vec4(FLOOR));
                    cells[cell_at(word, group, vector)] *= pooled[held] / mean_lift;
                }
            }
        }
    }
}
