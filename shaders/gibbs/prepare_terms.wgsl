// Each topic's terms for the coming slice, from its total.
//
// Dispatch: an invocation for each topic.
// Edges:    the padding after the last topic keeps its zeros, so it is never drawn.
// Twin:     src/models/lda/gibbs/weights.rs, `Smoothing::terms`; the same bits.

@group(0) @binding(0) var<uniform> sweep: Sweep;
@group(0) @binding(1) var<storage, read> alpha: array<f32>;
// Each as its low and its high half.
@group(0) @binding(2) var<storage, read> totals: array<vec2<u32>>;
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

// A total under 2^63, rounded to nearest. The bits that do not fit 32 only break a tie.
fn float_of(total: vec2<u32>) -> f32 {
    if total.y == 0u {
        return f32(total.x);
    }
    let kept = countLeadingZeros(total.y);
    let dropped = 32u - kept;
    let top = (total.y << kept) | (total.x >> dropped) | u32((total.x << kept) != 0u);
    return bitcast<f32>(bitcast<u32>(f32(top)) + (dropped << 23u));
}

fn run(grid: Grid) {
    for (var topic = global_index(grid); topic < TOPICS; topic += invocations(grid)) {
        let total = totals[topic];
        let others = select(total - vec2(1u, u32(total.x == 0u)), total, (total.x | total.y) == 0u);
        let inverse = reciprocal(float_of(total) + sweep.beta_sum);
        let own_inverse = reciprocal(float_of(others) + sweep.beta_sum);
        terms[topic] = vec4(alpha[topic], inverse, own_inverse, 0.0);
    }
}
