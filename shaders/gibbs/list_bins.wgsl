// Moves the bins that are not empty to the list of entries, which leaves them ready for the next tally.
//
// Dispatch: an invocation for each bin.

fn run(grid: Grid) {
    for (var bin = global_index(grid); bin < arrayLength(&bins); bin += invocations(grid)) {
        let times = atomicExchange(&bins[bin], 0u);
        let histogram = min(bin / DOCUMENT_BINS, TOPICS);
        if times > 0u {
            add_entry(histogram, bin - histogram * DOCUMENT_BINS, times);
        }
    }
}
