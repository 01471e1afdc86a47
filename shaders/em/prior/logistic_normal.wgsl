// A document's steps and weights under a logistic-normal prior. Its point, which lies among `counts`, is its
// position and then its covariates. See expect.wgsl. Twin: src/models/em/normal_prior.rs.
//
// `prior` holds the number of terms, and then rows of TOPICS values: the stiffness, the precision and the
// coefficients. The precision is symmetric, so neighbours read neighbouring values of it.

const STEPS: u32 = 3u;
const MAX_POSITION: f32 = 30.0;
const STIFFNESS: u32 = 1u;
const PRECISION: u32 = STIFFNESS + TOPICS;
const COEFFICIENTS: u32 = PRECISION + TOPICS * TOPICS;

// eta - mu.
var<workgroup> all_offsets: array<f32, TOPICS>;

fn term_count() -> u32 {
    return u32(prior[0]);
}

fn point_start() -> u32 {
    return settings.first_point + document_row * (TOPICS + term_count());
}

fn prior_mean(topic: u32) -> f32 {
    let covariates = point_start() + TOPICS;
    var mean = 0.0;
    for (var term = 0u; term < term_count(); term++) {
        mean += counts[covariates + term] * prior[COEFFICIENTS + term * TOPICS + topic];
    }
    return mean;
}

fn prior_pull(topic: u32) -> f32 {
    var pull = 0.0;
    for (var other = 0u; other < TOPICS; other++) {
        pull += prior[PRECISION + other * TOPICS + topic] * all_offsets[other];
    }
    return pull;
}

fn bounded(position: f32) -> f32 {
    return clamp(position, -MAX_POSITION, MAX_POSITION);
}

fn move_document(grid: Grid, length: f32, is_cold: bool) -> f32 {
    let start = point_start();
    var means: array<f32, OWNED>;
    var positions: array<f32, OWNED>;
    for (var slot = 0u; slot < OWNED; slot++) {
        if is_filled(slot) {
            means[slot] = prior_mean(topic_in(slot));
            positions[slot] = select(counts[start + topic_in(slot)], bounded(means[slot]), is_cold);
        }
    }
    var unrest = 0.0;
    for (var taken = 0u; taken < select(STEPS, 0u, is_cold); taken++) {
        // Others may still be reading the last step's offsets. The sum below is the barrier after the writes.
        workgroupBarrier();
        var sum = 0.0;
        for (var slot = 0u; slot < OWNED; slot++) {
            if is_filled(slot) {
                all_offsets[topic_in(slot)] = positions[slot] - means[slot];
                sum += exp(positions[slot]);
            }
        }
        let scale = length / workgroup_sum(grid, sum);
        unrest = 0.0;
        for (var slot = 0u; slot < OWNED; slot++) {
            if is_filled(slot) {
                let topic = topic_in(slot);
                let expected = exp(positions[slot]) * scale;
                let gradient = count_in(slot) - expected - prior_pull(topic);
                let curvature = prior[STIFFNESS + topic] + max(count_in(slot), expected);
                positions[slot] = bounded(positions[slot] + gradient / curvature);
                unrest += abs(gradient);
            }
        }
    }
    for (var slot = 0u; slot < OWNED; slot++) {
        if is_filled(slot) {
            counts[start + topic_in(slot)] = positions[slot];
        }
    }
    return select(workgroup_sum(grid, unrest), length, is_cold);
}

fn weigh_document(grid: Grid, length: f32) {
    let start = point_start();
    var sum = 0.0;
    for (var slot = 0u; slot < OWNED; slot++) {
        if is_filled(slot) {
            sum += exp(counts[start + topic_in(slot)]);
        }
    }
    let scale = 1.0 / workgroup_sum(grid, sum);
    for (var slot = 0u; slot < OWNED; slot++) {
        if is_filled(slot) {
            set_weight(slot, max(exp(counts[start + topic_in(slot)]) * scale, FLOOR));
        }
    }
}
