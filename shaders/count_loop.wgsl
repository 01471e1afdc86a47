// Steps a generator a million times. Some drivers end long loops early, without a word.
//
// Dispatch: one invocation.
// Twin:     src/diagnostics/selftest.rs, `long_loop`.

// The number of steps on the way in, and the generator's state on the way out.
@group(0) @binding(0) var<storage, read_write> value: u32;

fn run(grid: Grid) {
    let steps = value;
    var state = 1u;
    for (var step = 0u; step < steps; step++) {
        state = (state ^ (state >> 7u)) * 747796405u + step;
    }
    value = state;
}
