// Dense rows of p(word | topic) for the words of a batch, from one tile of the sparse model.
//
// Dispatch: invocations stride over the rows' vectors of four topics.
// Reads:    `cells`, where each word has the topics that hold it, in order.
// Writes:   `probabilities`, rows x VECTORS. Each value has one writer.
// Twin:     src/models/lda/cvb0/mod.rs, `write_probabilities`.

// A word's cells, and its row of `probabilities`.
struct Word {
    start: u32,
    end: u32,
    row: u32,
}

struct Cell {
    @align(8) topic: u32,
    probability: f32,
}

@group(0) @binding(0) var<storage, read> words: array<Word>;
@group(0) @binding(1) var<storage, read> cells: array<Cell>;
// The probability of a word that a topic has no token of.
@group(0) @binding(2) var<storage, read> floors: array<vec4<f32>>;
@group(0) @binding(3) var<storage, read_write> probabilities: array<vec4<f32>>;

// The word's first cell that is not before `topic`.
fn find(word: Word, topic: u32) -> u32 {
    var low = word.start;
    var high = word.end;
    while low < high {
        let middle = low + (high - low) / 2u;
        if cells[middle].topic < topic {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    return low;
}

fn run(grid: Grid) {
    for (var index = global_index(grid); index < arrayLength(&words) * VECTORS; index += invocations(grid)) {
        let word = words[index / VECTORS];
        let vector = index % VECTORS;
        let topics = 4u * vector + vec4(0u, 1u, 2u, 3u);
        let first = find(word, topics.x);
        var values = floors[vector];
        for (var at = first; at < min(first + 4u, word.end); at++) {
            let cell = cells[at];
            values = select(values, vec4(cell.probability), topics == vec4(cell.topic));
        }
        probabilities[word.row * VECTORS + vector] = values;
    }
}
