// The first kernel of a step: draws each window's reach and negatives, and puts its sources together.
//
// Dispatch: a workgroup for each run. Tiles with input rows go in order; each draws the same plan.
// Reads:    `shard`: each step's rate and limit on hits, and then each run's tokens for all of those
//           steps, with WINDOW more at both ends. Outside the corpus they are NONE.
// Writes:   the run's plan and `sources`, to which later tiles add. It clears the `hits` of its rows.
// Twin:     src/models/word2vec/schedule.rs and reference.rs.

const FIRST: u32 = 0x80000000u;

struct Word {
    // The word's entry in the alias table of negatives.
    own_chance: u32,
    other_word: u32,
    list: Range,
}

@group(0) @binding(1) var<storage, read> table: array<vec4<i32>>;
@group(0) @binding(2) var<storage, read> lists: array<u32>;
@group(0) @binding(3) var<storage, read_write> hits: array<atomic<u32>>;
@group(0) @binding(4) var<storage, read_write> plans: array<Plan>;
@group(0) @binding(5) var<storage, read_write> sources: array<vec4<f32>>;
@group(0) @binding(6) var<storage, read> words: array<Word>;
@group(0) @binding(7) var<storage, read> shard: array<u32>;
@group(0) @binding(8) var<uniform> cursor: Cursor;

var<workgroup> contexts: array<Range, RUN>;
var<workgroup> input_lists: array<Range, SPAN>;
// CBOW averages these, BAND vec4s of each position at a time.
var<workgroup> word_vectors: array<vec4<f32>, select(1u, SPAN * BAND, CBOW == 1u)>;

fn token_at(run: u32, position: u32) -> u32 {
    let run_tokens = cursor.shard_steps * RUN + 2u * WINDOW;
    return shard[2u * cursor.shard_steps + run * run_tokens + cursor.turn * RUN + position];
}

fn plan_output(run: u32, place: u32, word: u32, is_used: bool) {
    let row = cursor.first_output_row + word;
    plans[run].outputs[place] = select(NONE, row, is_used);
    if is_used {
        atomicStore(&hits[row], 0u);
    }
}

fn plan_window(run: u32, window: u32) {
    let centre = window + WINDOW;
    let token = token_at(run, centre);
    let is_used = token != NONE;
    var random = random_at(cursor.key, (run * cursor.epoch_steps + cursor.first_step + cursor.turn) * RUN + window);
    let reach = select(0u, 1u + below(random, WINDOW), is_used);
    var before = 0u;
    while before < reach && token_at(run, centre - before) < FIRST {
        before++;
    }
    var after = 0u;
    while after < reach && token_at(run, centre + after + 1u) < FIRST {
        after++;
    }
    let context = Range(WINDOW - before, WINDOW + after);
    contexts[window] = context;
    plans[run].contexts[window] = context;

    let word = token & ~FIRST;
    plan_output(run, window * OUTPUTS, word, is_used);
    for (var output = 1u; output < OUTPUTS; output++) {
        random = another(random);
        let drawn = below(random, cursor.words);
        let negative = select(words[drawn].other_word, drawn, random * cursor.words < words[drawn].own_chance);
        plan_output(run, window * OUTPUTS + output, negative, is_used && negative != word);
    }
}

fn plan_input(run: u32, position: u32) {
    var input = Input();
    for (var window = 0u; window < RUN; window++) {
        let context = contexts[window];
        let is_inside = position >= window + context.start && position <= window + context.end;
        input.windows |= u32(is_inside && position != window + WINDOW) << window;
    }
    if input.windows != 0u {
        input.list = words[token_at(run, position) & ~FIRST].list;
    }
    input_lists[position] = input.list;
    plans[run].inputs[position] = input;
}

// The part of a word's vector that lies in this tile.
fn word_vector(list: Range, column: u32) -> vec4<f32> {
    var sum = vec4(0.0);
    for (var place = list.start; place < list.end; place++) {
        let row = lists[place];
        if is_in_tile(row) {
            sum += vec4<f32>(table[(row - part.tile.x) * DEPTH + column]);
            if column == 0u {
                atomicStore(&hits[row], 0u);
            }
        }
    }
    return sum / (ONE * f32(list.end - list.start));
}

fn write_source(cell: u32, value: vec4<f32>) {
    if part.is_first == 1u {
        sources[cell] = value;
    } else {
        sources[cell] += value;
    }
}

fn gather_words(run: u32, first_column: u32) {
    for (var index = local_index; index < SPAN * BAND; index += WORKGROUP) {
        let position = index / BAND;
        let column = first_column + index % BAND;
        let list = input_lists[position];
        if column < DEPTH && list.end > list.start {
            let vector = word_vector(list, column);
            if CBOW == 1u {
                word_vectors[index] = vector;
            } else {
                write_source(slot_at(run, position) + column, vector);
            }
        }
    }
}

fn average_contexts(run: u32, first_column: u32) {
    for (var index = local_index; index < RUN * BAND; index += WORKGROUP) {
        let window = index / BAND;
        let column = first_column + index % BAND;
        let context = contexts[window];
        if column < DEPTH && context.end > context.start {
            var sum = vec4(0.0);
            for (var neighbour = context.start; neighbour < context.end; neighbour++) {
                sum += word_vectors[neighbour_position(window, neighbour) * BAND + index % BAND];
            }
            write_source(slot_at(run, window) + column, sum / f32(context.end - context.start));
        }
    }
}

fn run(grid: Grid) {
    let own = part.runs.x + grid.workgroup;
    if local_index < RUN {
        plan_window(own, local_index);
    } else if local_index == WORKGROUP - 1u {
        plans[own].rate = bitcast<f32>(shard[2u * cursor.turn]);
        plans[own].max_hits = bitcast<f32>(shard[2u * cursor.turn + 1u]);
        plans[own].next_turn = cursor.turn + 1u;
    }
    workgroupBarrier();
    for (var position = local_index; position < SPAN; position += WORKGROUP) {
        plan_input(own, position);
    }
    for (var first_column = 0u; first_column < DEPTH; first_column += BAND) {
        workgroupBarrier();
        gather_words(own, first_column);
        if CBOW == 1u {
            workgroupBarrier();
            average_contexts(own, first_column);
        }
    }
}
