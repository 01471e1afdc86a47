// The arithmetic of a draw. Twin: src/models/lda/gibbs/weights.rs.

const MOST_WEIGHTS_SCALED_ONCE: u32 = 256u;

// Hides where a value came from, so that the compiler cannot regroup the operations around it.
fn pinned(value: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(value) ^ sweep.zero);
}

fn factor(in_document: u32, alpha: f32, inverse: f32) -> f32 {
    return pinned(pinned(f32(in_document) + alpha) * inverse);
}

fn smoothed(of_word: u32) -> f32 {
    return pinned(f32(of_word) + sweep.beta);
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

// Whether `point` falls among the weights of this lane, which sum to `own`.
fn falls_here(point: u32, scan: Scan, own: u32) -> bool {
    return point >= scan.before && point - scan.before < own;
}
