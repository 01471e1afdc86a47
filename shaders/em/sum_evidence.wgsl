// The rises of ln_gamma and of digamma from a Dirichlet prior to the prior plus a count, summed over the
// rows of a table: the documents' counts, or a tile of the words'.
//
// Dispatch: an invocation for each topic and stripe. A stripe is every `stripes`-th row.
// Writes:   the statistics, for each topic. Digamma's rise is multiplied by the prior, which bounds it.
// Twin:     src/models/em/evidence.rs.

struct Settings {
    rows: u32,
    stripes: u32,
    // The values in a row, with any padding.
    width: u32,
    scale: f32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(2) var<storage, read> priors: array<f32>;
@group(0) @binding(3) var<storage, read> counts: array<f32>;

// ln(1 + u) to a relative error near 1e-7, for u of 0 or more. Near 1, `log` has only an absolute one.
fn ln_1p(u: f32) -> f32 {
    let s = u / (2.0 + u);
    let y = s * s;
    let tail = 1.0 / 7.0 + y * (1.0 / 9.0 + y * (1.0 / 11.0 + y / 13.0));
    let series = 2.0 * s * (1.0 + y * (1.0 / 3.0 + y * (1.0 / 5.0 + y * tail)));
    return select(series, log(1.0 + u), u > 1.0);
}

// A difference of two values of ln_gamma would lose a small count, or any count beside a large prior.
// So the recurrence moves the prior up by 4, and Stirling's series is differenced term by term. Each
// term then has the count as a factor.
fn rises(prior: f32, count: f32) -> vec2<f32> {
    let steps = prior + vec4(0.0, 1.0, 2.0, 3.0);
    let u = count / steps;
    let shifted = prior + 4.0;
    let growth = ln_1p(count / shifted);
    let p = 1.0 / shifted;
    let q = 1.0 / (shifted + count);
    let gap = count * p * q;
    let product = p * q;
    let squares = p * p + q * q;
    let fourths = squares * squares - product * product;

    let gamma_series = 1.0 / 12.0 - (squares + product) / 360.0 + (fourths + product * squares) / 1260.0;
    let gamma_steps = ln_1p(u.x + u.y + u.x * u.y) + ln_1p(u.z + u.w + u.z * u.w);
    let of_ln_gamma = (shifted - 0.5) * growth + count * (log(shifted + count) - 1.0) - gap * gamma_series - gamma_steps;

    let digamma_series = 0.5 + (p + q) * (1.0 / 12.0 - squares / 120.0 + fourths / 252.0);
    let digamma_steps = dot(u, 1.0 / (steps + count));
    return vec2(of_ln_gamma, prior * (growth + gap * digamma_series + digamma_steps));
}

fn run(grid: Grid) {
    for (var item = global_index(grid); item < settings.stripes * TOPICS; item += invocations(grid)) {
        let topic = item % TOPICS;
        let prior = priors[topic];
        var sums = Fixed();
        for (var row = item / TOPICS; row < settings.rows; row += settings.stripes) {
            let terms = rises(prior, counts[row * settings.width + topic]) * settings.scale;
            sums = add_fixed(sums, vec4(terms, 0.0, 0.0));
        }
        add_statistic(LN_GAMMA_RISES, topic, sums, 0u);
        add_statistic(DIGAMMA_RISES, topic, sums, 1u);
    }
}
