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

// Adds a row of `prior`, times a factor, to each slot's sum. Callers loop over the rows outside of it,
// since a loop over slots that holds another is not unrolled, and its arrays then leave the registers.
fn add_row(sums: ptr<function, array<f32, OWNED>>, row: u32, factor: f32) {
    for (var slot = 0u; slot < OWNED; slot++) {
        (*sums)[slot] += prior[row + min(topic_in(slot), TOPICS - 1u)] * factor;
    }
}

fn prior_means() -> array<f32, OWNED> {
    let covariates = point_start() + TOPICS;
    var means = array<f32, OWNED>();
    if is_filled(0u) {
        for (var term = 0u; term < term_count(); term++) {
            add_row(&means, COEFFICIENTS + term * TOPICS, counts[covariates + term]);
        }
    }
    return means;
}

fn prior_pulls() -> array<f32, OWNED> {
    var pulls = array<f32, OWNED>();
    if is_filled(0u) {
        for (var other = 0u; other < TOPICS; other++) {
            add_row(&pulls, PRECISION + other * TOPICS, all_offsets[other]);
        }
    }
    return pulls;
}

fn bounded(position: f32) -> f32 {
    return clamp(position, -MAX_POSITION, MAX_POSITION);
}

fn move_document(grid: Grid, length: f32, is_cold: bool) -> f32 {
    let start = point_start();
    var means = prior_means();
    var positions: array<f32, OWNED>;
    for (var slot = 0u; slot < OWNED; slot++) {
        if is_filled(slot) {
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
        var pulls = prior_pulls();
        unrest = 0.0;
        for (var slot = 0u; slot < OWNED; slot++) {
            if is_filled(slot) {
                let topic = topic_in(slot);
                let expected = exp(positions[slot]) * scale;
                let gradient = count_in(slot) - expected - pulls[slot];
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
