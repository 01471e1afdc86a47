// Adds the pseudo-counts of seed words to one tile of the word table, or takes them out.
//
// Dispatch: an invocation for each pin.
// Twin:     src/models/lda/gibbs/reference.rs, `new`.

struct Pin {
    word: u32,
    topic: u32,
    change: u32,
}

@group(0) @binding(1) var<storage, read> pins: array<Pin>;

fn run(grid: Grid) {
    for (var index = global_index(grid); index < arrayLength(&pins); index += invocations(grid)) {
        change_word(pins[index].word, pins[index].topic, pins[index].change);
    }
}
