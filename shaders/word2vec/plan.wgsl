// Draws each window's reach and negatives, and says what every slot of the step holds.
//
// Dispatch: an invocation for each position of each run.
// Reads:    step number `turn` of `shard`: a `Step`, and then tokens, runs x SPAN, with NONE outside the corpus.
// Writes:   `present`, for the step's other kernels, `items` and `spans`. Each value has one writer.
// Twin:     src/models/word2vec/schedule.rs.

const FIRST: u32 = 0x80000000u;
const STEP_HEAD: u32 = 8u;

@group(0) @binding(0) var<storage, read_write> present: Step;
@group(0) @binding(1) var<storage, read> shard: array<u32>;
// The alias table: the chance of a slot's own word, and its other word.
@group(0) @binding(2) var<storage, read> noise: array<vec2<u32>>;
@group(0) @binding(3) var<storage, read_write> items: array<u32>;
@group(0) @binding(4) var<storage, read_write> spans: array<vec2<u32>>;
@group(0) @binding(5) var<storage, read> turn: u32;

fn step_at(at: u32) -> Step {
    let rates = bitcast<vec2<f32>>(vec2(shard[at + 4u], shard[at + 5u]));
    return Step(vec2(shard[at], shard[at + 1u]), shard[at + 2u], shard[at + 3u], rates.x, rates.y, shard[at + 6u]);
}

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    let tokens = turn * (STEP_HEAD + RUNS * SPAN) + STEP_HEAD;
    let step = step_at(tokens - STEP_HEAD);
    if invocation.id.x == 0u {
        present = step;
    }
    for (var index = invocation.id.x; index < RUNS * SPAN; index += invocation.groups.x * GROUP) {
        let run = index / SPAN;
        let centre = index % SPAN;
        let is_used = shard[tokens + index] != NONE;
        let word = shard[tokens + index] & ~FIRST;
        items[run * SLOTS + centre] = select(NONE, word, is_used);
        if centre < WINDOW || centre >= WINDOW + RUN {
            continue;
        }

        let window = run * RUN + centre - WINDOW;
        var random = random_at(step.key, (run * step.steps + step.number) * RUN + centre - WINDOW);
        let reach = 1u + below(random, WINDOW);
        var start = centre;
        var end = centre + 1u;
        while centre - start < reach && shard[tokens + run * SPAN + start] < FIRST {
            start--;
        }
        while end - centre <= reach && shard[tokens + run * SPAN + end] < FIRST {
            end++;
        }
        spans[window] = select(vec2(0u), vec2(start, end), is_used);
        items[output_slot(window, 0u)] = select(NONE, step.words + word, is_used);
        for (var output = 1u; output < OUTPUTS; output++) {
            random = another(random);
            let slot = below(random, step.words);
            let negative = select(noise[slot].y, slot, random * step.words < noise[slot].x);
            items[output_slot(window, output)] = select(NONE, step.words + negative, is_used && negative != word);
        }
    }
}
