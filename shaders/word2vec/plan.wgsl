// Draws each window's reach and negatives, and says what every slot of the step holds.
//
// Dispatch: an invocation for each position of each run.
// Reads:    `tokens`, runs x SPAN, with NONE outside the corpus.
// Writes:   `items` and `spans`. Each value has one writer.
// Twin:     src/models/word2vec/schedule.rs.

const FIRST: u32 = 0x80000000u;

@group(0) @binding(0) var<uniform> step: Step;
@group(0) @binding(1) var<storage, read> tokens: array<u32>;
// The alias table: the chance of a slot's own word, and its other word.
@group(0) @binding(2) var<storage, read> noise: array<vec2<u32>>;
@group(0) @binding(3) var<storage, read_write> items: array<u32>;
@group(0) @binding(4) var<storage, read_write> spans: array<vec2<u32>>;

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    for (var index = invocation.id.x; index < RUNS * SPAN; index += invocation.groups.x * GROUP) {
        let run = index / SPAN;
        let centre = index % SPAN;
        let is_used = tokens[index] != NONE;
        let word = tokens[index] & ~FIRST;
        items[run * SLOTS + centre] = select(NONE, word, is_used);
        if centre < WINDOW || centre >= WINDOW + RUN {
            continue;
        }

        let window = run * RUN + centre - WINDOW;
        var random = random_at(step.key, (run * step.steps + step.number) * RUN + centre - WINDOW);
        let reach = 1u + below(random, WINDOW);
        var start = centre;
        var end = centre + 1u;
        while centre - start < reach && tokens[run * SPAN + start] < FIRST {
            start--;
        }
        while end - centre <= reach && tokens[run * SPAN + end] < FIRST {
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
