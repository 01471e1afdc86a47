// What the word2vec kernels share. The host defines RUNS, RUN, WINDOW, OUTPUTS, DEPTH, CBOW and GROUP.
//
// Each run has SLOTS vectors of DEPTH vec4s: one for each position that its windows can reach, then
// each window's outputs, then for CBOW each window's mean. A slot's item is the list of table rows
// behind it: a word's inputs, or past the last word its output. Vec4 v holds a row's values v, v + DEPTH,
// v + 2 DEPTH and v + 3 DEPTH, so that each atomic of neighbouring invocations meets neighbouring values.

const SPAN: u32 = RUN + 2u * WINDOW;
const FIRST_MEAN: u32 = SPAN + RUN * OUTPUTS;
const SLOTS: u32 = FIRST_MEAN + CBOW * RUN;
// A window's sources are its mean, or the positions around its centre.
const SOURCES: u32 = CBOW + (1u - CBOW) * 2u * WINDOW;
const NONE: u32 = 0xffffffffu;
// The table is fixed-point, so that atomic sums do not depend on their order.
const ONE: f32 = 8388608.0;

struct Step {
    key: vec2<u32>,
    number: u32,
    steps: u32,
    rate: f32,
    most_hits: f32,
    words: u32,
}

struct Tile {
    first_row: u32,
    end_row: u32,
}

struct Invocation {
    @builtin(global_invocation_id) id: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
}

// Positions and slots count from the run's own first.
fn centre_of(window: u32) -> u32 {
    return WINDOW + window % RUN;
}

fn first_slot(window: u32) -> u32 {
    return window / RUN * SLOTS;
}

fn output_slot(window: u32, output: u32) -> u32 {
    return first_slot(window) + SPAN + window % RUN * OUTPUTS + output;
}

// `span` is where a window starts and ends. An unused window's is empty.
fn source_count(span: vec2<u32>) -> u32 {
    return select(0u, select(span.y - span.x - 1u, 1u, CBOW == 1u), span.y > span.x);
}

// The windows that could reach a position.
fn windows_near(run: u32, position: u32) -> vec2<u32> {
    return run * RUN + vec2(max(position, 2u * WINDOW) - 2u * WINDOW, min(position + 1u, RUN));
}

fn has_context(window: u32, span: vec2<u32>, position: u32) -> bool {
    return position >= span.x && position < span.y && position != centre_of(window);
}

fn source_slot(window: u32, span: vec2<u32>, source: u32) -> u32 {
    let position = span.x + source + u32(span.x + source >= centre_of(window));
    return first_slot(window) + select(position, FIRST_MEAN + window % RUN, CBOW == 1u);
}

fn slope_at(window: u32, source: u32, output: u32) -> u32 {
    return (window * SOURCES + source) * OUTPUTS + output;
}
