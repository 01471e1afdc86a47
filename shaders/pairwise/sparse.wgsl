// The cosine or Euclidean distance for each pair of a band's sparse rows and a tile's.
//
// Dispatch: a workgroup for each row of the band. It takes the row's columns in turn, with its lanes
//           across the tile's rows that have that column, so each sum has one order of addition.
// Writes:   `values`, rows x others. `parts` has the same shape, and is all zeros before and after.
// Twin:     src/similarity/cpu/sparse.rs.

const GROUP: u32 = 64u;

struct Settings {
    rows: u32,
    others: u32,
    // 0 for a cosine.
    factor: f32,
    least_sound_part: f32,
}

struct Span {
    start: u32,
    end: u32,
    square: f32,
}

struct Weight {
    column: u32,
    value: f32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read> spans: array<Span>;
@group(0) @binding(2) var<storage, read> weights: array<Weight>;
@group(0) @binding(3) var<storage, read> other_spans: array<Span>;
@group(0) @binding(4) var<storage, read> other_weights: array<Weight>;
// The tile by column. A posting's `column` is a row of the tile.
@group(0) @binding(5) var<storage, read> starts: array<u32>;
@group(0) @binding(6) var<storage, read> postings: array<Weight>;
@group(0) @binding(7) var<storage, read_write> parts: array<f32>;
@group(0) @binding(8) var<storage, read_write> values: array<f32>;

// Walks both rows in column order, so that nothing cancels.
fn squared_distance(own: Span, other: Span) -> f32 {
    var total = 0.0;
    var at = vec2(own.start, other.start);
    while at.x < own.end || at.y < other.end {
        var part = 0.0;
        for (var terms = 0u; terms < TERMS_TOGETHER && (at.x < own.end || at.y < other.end); terms++) {
            var x = Weight(0xffffffffu, 0.0);
            var y = x;
            if at.x < own.end {
                x = weights[at.x];
            }
            if at.y < other.end {
                y = other_weights[at.y];
            }
            let taken = vec2(x.column <= y.column, y.column <= x.column);
            let pair = select(vec2(0.0), vec2(x.value, y.value), taken);
            part += (pair.x - pair.y) * (pair.x - pair.y);
            at += vec2<u32>(taken);
        }
        total += part;
    }
    return total;
}

fn finish(product: f32, own: Span, other: Span) -> f32 {
    if settings.factor == 0.0 {
        return clamp(product, -1.0, 1.0);
    }
    var squared = own.square + other.square - 2.0 * product;
    if squared <= settings.least_sound_part * (own.square + other.square) {
        squared = squared_distance(own, other);
    }
    if squared <= 0.0 {
        return 0.0;
    }
    return sqrt(squared) * settings.factor;
}

@compute @workgroup_size(GROUP)
fn main(
    @builtin(local_invocation_index) lane: u32,
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
) {
    for (var row = group.x; row < settings.rows; row += groups.x) {
        let own = spans[row];
        let base = row * settings.others;
        // An empty row still has one round, which writes its values.
        for (var first = own.start; first == own.start || first < own.end; first += TERMS_TOGETHER) {
            for (var at = first; at < min(first + TERMS_TOGETHER, own.end); at++) {
                let weight = weights[at];
                for (var p = starts[weight.column] + lane; p < starts[weight.column + 1u]; p += GROUP) {
                    parts[base + postings[p].column] += weight.value * postings[p].value;
                }
                storageBarrier();
            }
            for (var other = lane; other < settings.others; other += GROUP) {
                var sum = parts[base + other];
                parts[base + other] = 0.0;
                if first > own.start {
                    sum += values[base + other];
                }
                if first + TERMS_TOGETHER >= own.end {
                    sum = finish(sum, own, other_spans[other]);
                }
                values[base + other] = sum;
            }
            storageBarrier();
        }
    }
}
