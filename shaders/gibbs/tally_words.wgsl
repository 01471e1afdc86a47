// Tallies the counts in one tile of the word table.
//
// Dispatch: invocations stride over the tile.
// Twin:     src/models/lda/gibbs/statistics.rs, `WordCounts::of`.

@group(0) @binding(2) var<storage, read> table: array<u32>;

// Most counts are below this, and every workgroup would otherwise queue for those few bins.
var<workgroup> local_bins: array<atomic<u32>, WORKGROUP>;

fn run(grid: Grid) {
    for (var cell = global_index(grid); cell < arrayLength(&table); cell += invocations(grid)) {
        let count = select(0u, table[cell], cell % ROW_LEN < WIDTH);
        if count >= WORKGROUP {
            tally(TOPICS, count, 1u);
        } else if count > 0u {
            atomicAdd(&local_bins[count], 1u);
        }
    }
    workgroupBarrier();
    let times = atomicLoad(&local_bins[local_index]);
    if times > 0u {
        tally(TOPICS, local_index, times);
    }
}
