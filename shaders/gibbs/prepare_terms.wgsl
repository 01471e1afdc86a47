// Each topic's terms for the coming slice, from its total.
//
// Dispatch: an invocation for each topic.
// Edges:    the padding after the last topic keeps its zeros, so it is never drawn.
// Twin:     src/models/lda/gibbs/weights.rs, `Smoothing::terms`; the same bits.

@group(0) @binding(0) var<uniform> sweep: Sweep;
@group(0) @binding(1) var<storage, read> alpha: array<f32>;
@group(0) @binding(2) var<storage, read> totals: array<u32>;
@group(0) @binding(3) var<storage, read_write> terms: array<vec4<f32>>;

// 1 / x rounded to nearest, by long division, since WGSL's own division may be 2.5 units off.
fn reciprocal(x: f32) -> f32 {
    let bits = bitcast<u32>(x);
    let divisor = (bits & 0x7fffffu) | 0x800000u;
    var quotient = 0u;
    var remainder = 0x800000u;
    for (var digit = 0u; digit < 3u; digit++) {
        remainder <<= 8u;
        quotient = (quotient << 8u) + remainder / divisor;
        remainder %= divisor;
    }
    quotient += u32(2u * remainder > divisor);
    // The quotient's leading bit adds 1 to the exponent, or 2 where x is a power of two.
    return bitcast<f32>(((252u - (bits >> 23u)) << 23u) + quotient);
}

fn run(grid: Grid) {
    for (var topic = global_index(grid); topic < TOPICS; topic += invocations(grid)) {
        let total = totals[topic];
        let inverse = reciprocal(f32(total) + sweep.beta_sum);
        let own_inverse = reciprocal(f32(max(total, 1u) - 1u) + sweep.beta_sum);
        terms[topic] = vec4(alpha[topic], inverse, own_inverse, 0.0);
    }
}
