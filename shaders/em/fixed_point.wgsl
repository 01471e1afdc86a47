// Sums in fixed point. Integer sums do not depend on their order, so work may be cut in any way and
// added with atomics, and the bits stay the same. Twin: src/models/em/gpu/statistics.rs.
//
// The caller scales its terms by a power of two, so that no sum passes 2^30.

const FRACTION_BITS: u32 = 30u;
const FRACTION_MASK: u32 = (1u << FRACTION_BITS) - 1u;
const FIXED_ONE: f32 = f32(1u << FRACTION_BITS);

// Four sums. A fraction is never negative.
struct Fixed {
    whole: vec4<i32>,
    fraction: vec4<i32>,
}

fn add_fixed(sum: Fixed, terms: vec4<f32>) -> Fixed {
    let whole = trunc(terms);
    // A compiler may fuse this difference with the product that made the term, which can pass 1.
    let rest = clamp(terms - whole, vec4(-1.0), vec4(1.0));
    let fraction = sum.fraction + vec4<i32>(rest * FIXED_ONE);
    return Fixed(
        sum.whole + vec4<i32>(whole) + (fraction >> vec4(FRACTION_BITS)),
        fraction & vec4(i32(FRACTION_MASK)),
    );
}

// In storage a fraction fills all 32 bits. This is what its whole part gains when `added` wraps it.
fn carry(stored: u32, added: u32) -> u32 {
    return select(0u, 1u << (32u - FRACTION_BITS), stored + added < added);
}

// The value of a stored sum that is not negative.
fn stored_value(whole: u32, fraction: u32) -> f32 {
    return f32(whole + (fraction >> FRACTION_BITS)) + f32(fraction & FRACTION_MASK) * (1.0 / FIXED_ONE);
}

// Where a word's sum for the topic `4 * vector + component` has its fraction, in a table of sums by
// word. Its whole part is DEPTH further on. Neighbouring vectors are then neighbours in storage.
fn word_sum_at(word: u32, vector: u32, component: u32) -> u32 {
    return (4u * word + component) * 2u * DEPTH + vector;
}
