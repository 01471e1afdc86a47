// What the three kernels of a word2vec step share. Twin: src/models/word2vec/gpu/layout.rs.
//
// The host defines RUN, WINDOW, OUTPUTS (a centre and its negatives), DEPTH (vec4s in a row) and CBOW.
//
// A run's windows reach SPAN positions, which count from the run's own first. A window's neighbours
// are the 2 WINDOW positions around its centre. Its sources are the vectors that predict the centre:
// the mean of its context for CBOW, and each word of its context for skip-gram. A run keeps a
// source, and that source's gradient, in each of its SLOTS.

const SPAN: u32 = RUN + 2u * WINDOW;
const SOURCES: u32 = select(2u * WINDOW, 1u, CBOW == 1u);
const SLOTS: u32 = select(SPAN, RUN, CBOW == 1u);
const NONE: u32 = 0xffffffffu;
// The table is fixed-point, so that atomic sums do not depend on their order.
const ONE: f32 = 8388608.0;

struct Range {
    start: u32,
    end: u32,
}

// What one dispatch works on. An ordinary step has one part for each kernel.
struct Part {
    // The rows of the table that are bound.
    tile: vec2<u32>,
    runs: vec2<u32>,
    // score.wgsl's batches.
    batches: vec2<u32>,
    // 1 if no earlier dispatch of this kernel has worked on these runs in this step.
    is_first: u32,
}

// Where training stands in the shard of tokens that is on the device.
struct Cursor {
    key: vec2<u32>,
    epoch_steps: u32,
    first_step: u32,
    shard_steps: u32,
    words: u32,
    first_output_row: u32,
    // The next step, counted from `first_step`.
    turn: u32,
}

struct Input {
    // The places in `lists` of the rows whose mean is the word. It is empty if no window uses the word.
    list: Range,
    // A bit for each window that has this position in its context.
    windows: u32,
}

// All that a step works out for a run, but for its vectors.
struct Plan {
    rate: f32,
    max_hits: f32,
    next_turn: u32,
    // The neighbours that are in each window's context. Past the end of the corpus there are none.
    contexts: array<Range, RUN>,
    inputs: array<Input, SPAN>,
    // Rows of the table, or NONE for a negative that is skipped.
    outputs: array<u32, RUN * OUTPUTS>,
    // Minus the loss's slope in each dot product, times the rate.
    slopes: array<f32, RUN * SOURCES * OUTPUTS>,
}

@group(0) @binding(0) var<uniform> part: Part;

fn is_in_tile(row: u32) -> bool {
    return row - part.tile.x < part.tile.y - part.tile.x;
}

fn neighbour_position(window: u32, neighbour: u32) -> u32 {
    return window + neighbour + u32(neighbour >= WINDOW);
}

fn sources_of(context: Range) -> Range {
    if CBOW == 1u {
        return Range(0u, u32(context.end > context.start));
    }
    return context;
}

// The place of a slot's first vec4 among all runs' sources, or among their gradients.
fn slot_at(run: u32, slot: u32) -> u32 {
    return (run * SLOTS + slot) * DEPTH;
}

fn source_slot(window: u32, source: u32) -> u32 {
    return select(neighbour_position(window, source), window, CBOW == 1u);
}

fn slope_at(window: u32, source: u32, output: u32) -> u32 {
    return (window * SOURCES + source) * OUTPUTS + output;
}
