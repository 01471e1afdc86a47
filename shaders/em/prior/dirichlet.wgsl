// A document's weights under a Dirichlet prior: exp(digamma(n_dk + alpha_k)), scaled to their largest.
// `prior` holds alpha. See expect.wgsl. Twin: src/models/em/prior.rs.

fn smoothed_count(slot: u32) -> f32 {
    return count_in(slot) + prior[topic_in(slot)];
}

fn weigh_document(grid: Grid, length: f32) {
    var largest = 0.0;
    for (var slot = 0u; slot < OWNED; slot++) {
        if is_filled(slot) {
            largest = max(largest, smoothed_count(slot));
        }
    }
    largest = workgroup_max(grid, largest);
    for (var slot = 0u; slot < OWNED; slot++) {
        if is_filled(slot) {
            let top = exp_digamma(largest);
            let own = exp_digamma(smoothed_count(slot));
            let weight = own.factor / top.factor * exp(max(own.exponent - top.exponent, -40.0));
            set_weight(slot, max(weight, FLOOR));
        }
    }
}
