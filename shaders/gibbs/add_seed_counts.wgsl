// Adds the pseudo-counts of seed words to one tile of the word table, or takes them out.
//
// Dispatch: an invocation for each seed count.
// Twin:     src/models/lda/gibbs/reference.rs, `new`.

struct SeedCount {
    word: u32,
    topic: u32,
    change: u32,
}

@group(0) @binding(1) var<storage, read> seed_counts: array<SeedCount>;

fn run(grid: Grid) {
    for (var index = global_index(grid); index < arrayLength(&seed_counts); index += invocations(grid)) {
        change_word(seed_counts[index].word, seed_counts[index].topic, seed_counts[index].change);
    }
}
