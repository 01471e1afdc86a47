// The arithmetic of a draw, four topics at a time. Twin: src/models/lda/gibbs/weights.rs.

const MAX_WEIGHTS_SCALED_ONCE: u32 = 256u;

// Hides where values came from, so that the compiler cannot regroup the operations around them.
fn pinned(values: vec4<f32>) -> vec4<f32> {
    return bitcast<vec4<f32>>(bitcast<vec4<u32>>(values) ^ vec4(sweep.zero));
}

fn factors_of(in_document: vec4<u32>, alpha: vec4<f32>, inverse: vec4<f32>) -> vec4<f32> {
    return pinned(pinned(vec4<f32>(in_document) + alpha) * inverse);
}

fn factor_of(in_document: u32, alpha: f32, inverse: f32) -> f32 {
    return factors_of(vec4(in_document), vec4(alpha), vec4(inverse)).x;
}

fn smoothed(of_word: vec4<u32>) -> vec4<f32> {
    return pinned(vec4<f32>(of_word) + sweep.beta);
}

fn bits_for(count: u32) -> u32 {
    return countLeadingZeros(count - 1u) - 1u;
}

// `largest` is a float's bits: for positive floats they sort as the values do.
fn scale_for(largest: u32, bits: u32) -> f32 {
    return bitcast<f32>(((253u + bits) << 23u) - (largest & 0x7f800000u));
}

fn rescale(scale: f32, total: u32, count: u32) -> f32 {
    let spare_bits = max(countLeadingZeros(total + count), 1u) - 1u;
    return bitcast<f32>(bitcast<u32>(scale) + (spare_bits << 23u));
}

fn largest_of(values: vec4<u32>) -> u32 {
    return max(max(values.x, values.y), max(values.z, values.w));
}

fn sum_of(values: vec4<u32>) -> u32 {
    return values.x + values.y + values.z + values.w;
}

// Which of four consecutive integer weights holds `point`. A point before them has wrapped round, so
// it is in none, like one after them.
fn holds(weights: vec4<u32>, point: u32) -> vec4<bool> {
    let starts = vec4(0u, weights.x, weights.x + weights.y, weights.x + weights.y + weights.z);
    return vec4(point) - starts < weights;
}
