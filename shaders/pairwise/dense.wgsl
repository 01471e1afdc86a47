// A metric's value for each pair of a band's rows and a tile's.
//
// Dispatch: a workgroup for each block of 64 x 64 pairs, and an invocation for 4 x 4 of them. Rows
//           come in panels of 64, column by column, so 16 columns are one contiguous read.
// Writes:   `values`, rows x others, as bits, since a shader cannot count on an infinite float.
// Twin:     src/similarity/reference.rs.

const PRODUCT: u32 = 0u;
const DISTANCE: u32 = 1u;
const KULLBACK_LEIBLER: u32 = 2u;
const INFINITY: u32 = 0x7f800000u;

struct Settings {
    rows: u32,
    others: u32,
    steps: u32,
    factor: f32,
    most: f32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read> left: array<vec4<f32>>;
@group(0) @binding(2) var<storage, read> left_logs: array<vec4<f32>>;
@group(0) @binding(3) var<storage, read> right: array<vec4<f32>>;
@group(0) @binding(4) var<storage, read_write> values: array<u32>;

var<workgroup> held_left: array<vec4<f32>, 256>;
var<workgroup> held_logs: array<vec4<f32>, 256>;
var<workgroup> held_right: array<vec4<f32>, 256>;

// With d = (p - q) / (p + q), a column adds (p + q) / 2 x f(d) to the Jensen-Shannon divergence, where
// 2 f(d) = (1 + d) ln(1 + d) + (1 - d) ln(1 - d). Near 0 that cancels, so its series stands in.
fn jensen_shannon_term(p: vec4<f32>, q: vec4<f32>) -> vec4<f32> {
    let tiny = vec4(1e-30);
    let inverse = 1.0 / max(p + q, tiny);
    let u = 2.0 * p * inverse;
    let v = 2.0 * q * inverse;
    let d = (p - q) * inverse;
    let s = d * d;
    let series = s * (0.5 + s * (1.0 / 12.0 + s * (1.0 / 30.0 + s * (1.0 / 56.0 + s * (1.0 / 90.0)))));
    let closed = 0.5 * (u * log(max(u, tiny)) + v * log(max(v, tiny)));
    return 0.5 * (p + q) * select(closed, series, s < vec4(1.0 / 16.0));
}

fn term(x: f32, log_x: f32, y: vec4<f32>) -> vec4<f32> {
    if FORMULA == PRODUCT {
        return x * y;
    } else if FORMULA == DISTANCE {
        return (x - y) * (x - y);
    } else if FORMULA == KULLBACK_LEIBLER {
        return x * (log_x - y);
    }
    return jensen_shannon_term(vec4(x), y);
}

fn finish(sum: f32) -> u32 {
    if FORMULA == PRODUCT {
        return bitcast<u32>(clamp(sum, -1.0, 1.0));
    } else if sum <= 0.0 {
        return 0u;
    } else if FORMULA == KULLBACK_LEIBLER {
        return select(bitcast<u32>(sum), INFINITY, sum > settings.most);
    }
    return bitcast<u32>(min(sqrt(sum) * settings.factor, settings.most));
}

fn write(row: u32, first_other: u32, sums: vec4<f32>) {
    for (var at = 0u; at < 4u; at++) {
        if row < settings.rows && first_other + at < settings.others {
            values[row * settings.others + first_other + at] = finish(sums[at]);
        }
    }
}

@compute @workgroup_size(256)
fn main(
    @builtin(local_invocation_index) lane: u32,
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
) {
    let across = (settings.others + 63u) / 64u;
    let blocks = across * ((settings.rows + 63u) / 64u);
    for (var block = group.x; block < blocks; block += groups.x) {
        var totals = mat4x4<f32>();
        for (var first = 0u; first < settings.steps; first += STEPS_TOGETHER) {
            var parts = mat4x4<f32>();
            for (var step = first; step < min(first + STEPS_TOGETHER, settings.steps); step++) {
                let own = (block / across * settings.steps + step) * 256u + lane;
                held_left[lane] = left[own];
                if FORMULA == KULLBACK_LEIBLER {
                    held_logs[lane] = left_logs[own];
                }
                held_right[lane] = right[(block % across * settings.steps + step) * 256u + lane];
                workgroupBarrier();
                for (var column = 0u; column < 256u; column += 16u) {
                    let x = held_left[column + lane / 16u];
                    let logs = held_logs[column + lane / 16u];
                    let y = held_right[column + lane % 16u];
                    parts += mat4x4(term(x.x, logs.x, y), term(x.y, logs.y, y), term(x.z, logs.z, y), term(x.w, logs.w, y));
                }
                workgroupBarrier();
            }
            totals += parts;
        }
        let row = block / across * 64u + lane / 16u * 4u;
        let other = block % across * 64u + lane % 16u * 4u;
        write(row, other, totals[0]);
        write(row + 1u, other, totals[1]);
        write(row + 2u, other, totals[2]);
        write(row + 3u, other, totals[3]);
    }
}
