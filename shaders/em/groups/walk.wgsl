// Smooths each word's counts in each topic along its periods, under a random walk of their logarithms.
//
// Dispatch: an invocation for each of a tile's words and vector of four topics. It walks its own four chains,
//           so it reads no cell that another wrote.
// Writes:   `cells`. It works in the tile's sums by word, which are zeros between steps, and leaves them so.
// Twin:     src/models/em/random_walk.rs, `smooth_chain`.

// Each period's share of each topic's tokens.
@group(0) @binding(1) var<storage, read> shares: array<vec4<f32>>;
// The variance of the step after each period. The last is zero.
@group(0) @binding(3) var<storage, read> variances: array<f32>;
@group(0) @binding(4) var<storage, read_write> work: array<Work>;

struct Work {
    // The rate or its logarithm. On the way forward it is the part of that which earlier periods give.
    value: vec4<f32>,
    gain: vec4<f32>,
}

const LEAST_RATE: f32 = 1e-6;
const LEAST_COUNT: f32 = 1e-20;

// The padding has no shares, and must stay finite.
fn share_of(period: u32, vector: u32) -> vec4<f32> {
    return max(shares[period * DEPTH + vector], vec4(LEAST_COUNT));
}

// Leaves the rates in `work`, and returns their mean. Without `is_newton` they are those of the closed form.
fn solve(word: u32, vector: u32, pooled: vec4<f32>, is_newton: bool) -> vec4<f32> {
    var precision_sum = vec4(0.0);
    var sum = vec4(0.0);
    for (var period = 0u; period < settings.groups; period++) {
        let at = cell_at(word, period, vector);
        let share = share_of(period, vector);
        let seen = cells[at] / pooled + LEAST_RATE * share;
        var weight = share;
        var aim = seen;
        if is_newton {
            let rate = work[at].value;
            let expected = share * rate;
            weight = max(expected, 0.5 * (expected + seen));
            aim = weight * log(rate) + seen - expected;
        }
        let variance = pooled * variances[period];
        let gain = 1.0 / (1.0 + variance * (precision_sum + weight));
        precision_sum = gain * (precision_sum + weight);
        sum = gain * (sum + aim);
        work[at] = Work(variance * sum, gain);
    }
    var value = sum / precision_sum;
    var mean = vec4(0.0);
    for (var left = settings.groups; left > 0u; left--) {
        let at = cell_at(word, left - 1u, vector);
        value = work[at].value + work[at].gain * value;
        var rate = value;
        if is_newton {
            rate = exp(value);
        }
        work[at].value = rate;
        mean += share_of(left - 1u, vector) * rate;
    }
    return mean;
}

fn run(grid: Grid) {
    for (var item = global_index(grid); item < settings.words * DEPTH; item += invocations(grid)) {
        let word = item / DEPTH;
        let vector = item % DEPTH;
        var count = vec4(0.0);
        for (var period = 0u; period < settings.groups; period++) {
            count += cells[cell_at(word, period, vector)];
        }
        let pooled = max(count, vec4(LEAST_COUNT));
        var mean = vec4(1.0);
        for (var step = 0u; step <= NEWTON_STEPS; step++) {
            mean = solve(word, vector, pooled, step > 0u);
        }
        for (var period = 0u; period < settings.groups; period++) {
            let at = cell_at(word, period, vector);
            cells[at] = count * (work[at].value / mean);
            work[at] = Work();
        }
    }
}
