// A document's weights in tempered EM: its shares n_dk / n_d, to a power.
// `prior` holds that power. See expect.wgsl. Twin: src/models/em/prior.rs.

fn weigh_document(grid: Grid, length: f32) {
    let power = prior[0];
    for (var slot = 0u; slot < OWNED; slot++) {
        if is_filled(slot) {
            var weight = max(count_in(slot), 1e-25) / length;
            if power != 1.0 {
                weight = pow(weight, power);
            }
            set_weight(slot, max(weight, FLOOR));
        }
    }
}
