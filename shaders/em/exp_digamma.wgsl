// exp(digamma(x)) as factor * exp(exponent). The product itself underflows from x = 0.01 down.
// Twin: src/compute/vector_math.rs.

struct ExpDigamma {
    factor: f32,
    exponent: f32,
}

fn exp_digamma(x: f32) -> ExpDigamma {
    let outer = x * (x + 3.0);
    let u = x + 3.5;
    let inverse = 1.0 / u;
    let y = inverse * inverse;
    let series = (10313.0 / 2903040.0 * y - 37.0 / 5760.0) * y + 1.0 / 24.0;
    return ExpDigamma(u + series * inverse, (-2.0 * x - 3.0) * (1.0 / outer + 1.0 / (outer + 2.0)));
}
