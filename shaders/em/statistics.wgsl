// The table of sums that the host reads after a step. Twin: src/models/em/gpu/statistics.rs.
//
// Each statistic has COLUMNS sums in fixed point, with their fractions first. Some have a column for
// each topic. The others are spread over the columns only so that their atomics do not queue.

@group(0) @binding(1) var<storage, read_write> statistics: array<atomic<u32>>;

fn add_statistic(statistic: u32, column: u32, sums: Fixed, component: u32) {
    let at = 2u * statistic * COLUMNS + column;
    let fraction = u32(sums.fraction[component]);
    let stored = atomicAdd(&statistics[at], fraction);
    atomicAdd(&statistics[at + COLUMNS], u32(sums.whole[component]) + carry(stored, fraction));
}

fn spread_column(grid: Grid) -> u32 {
    return global_index(grid) % COLUMNS;
}

// For sums of the four topics of one vector. Those of the padding are dropped.
fn add_to_topics(statistic: u32, vector: u32, sums: Fixed) {
    for (var component = 0u; component < min(4u, TOPICS - 4u * vector); component++) {
        add_statistic(statistic, 4u * vector + component, sums, component);
    }
}
