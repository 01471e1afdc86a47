// Some passes of the E-step over each document that has not settled. A dispatch makes few enough
// not to trip the system's watchdog, and the next goes on from there.
//
// Dispatch: each workgroup takes documents in turn. A pass has three stages, between barriers. Lanes
//           own topics for the first and last and words for the second, so no word needs a scan.
// Reads:    the weights of the part's words, or of all, in rows of `depth` vectors padded with zeros.
// Writes:   `counts`, `weights` and `ratios`, where each value has one writer, and each document's
//           progress.
// Twin:     src/models/em/reference.rs.

struct Rule {
    topics: u32,
    depth: u32,
    // Zero for the digamma weighting.
    power: f32,
    floor: f32,
    warm: u32,
    most_passes: u32,
    tolerance: f32,
}

struct Run {
    first: u32,
    end: u32,
    passes: u32,
}

@group(0) @binding(0) var<uniform> rule: Rule;
@group(0) @binding(1) var<uniform> run: Run;
@group(0) @binding(2) var<storage, read> alpha: array<vec4<f32>>;
@group(0) @binding(3) var<storage, read> words: array<vec4<f32>>;
// For each distinct word of each document: its row of `words`, and its count.
@group(0) @binding(4) var<storage, read> entries: array<vec2<u32>>;
@group(0) @binding(5) var<storage, read_write> documents: array<Document>;
@group(0) @binding(6) var<storage, read_write> counts: array<vec4<f32>>;
@group(0) @binding(7) var<storage, read_write> weights: array<vec4<f32>>;
@group(0) @binding(8) var<storage, read_write> ratios: array<f32>;

// Lanes that read one word's row together, so that they read neighbouring addresses.
const TEAM: u32 = 4u;

var<workgroup> shared_document: Document;
// For each of LANES words, a part of its normaliser from each lane of its team.
var<workgroup> shares: array<f32, LANES * TEAM>;

fn sum_of(x: vec4<f32>) -> f32 {
    return (x.x + x.y) + (x.z + x.w);
}

// exp(digamma(x)) is factor(x) * exp(exponent(x)). Twin: src/compute/vector_math.rs.
fn exponent(x: vec4<f32>) -> vec4<f32> {
    let outer = x * (x + 3.0);
    return (-2.0 * x - 3.0) * (1.0 / outer + 1.0 / (outer + 2.0));
}

fn factor(x: vec4<f32>) -> vec4<f32> {
    let u = x + 3.5;
    let y = 1.0 / (u * u);
    return u + ((10313.0 / 2903040.0 * y - 37.0 / 5760.0) * y + 1.0 / 24.0) / u;
}

fn smoothed(row: u32, v: u32) -> vec4<f32> {
    return max(counts[row + v] + alpha[v], vec4(1e-25));
}

fn weigh(row: u32) {
    var largest = vec4(0.0);
    var sum = vec4(0.0);
    for (var v = lane; v < rule.depth; v += LANES) {
        largest = max(largest, smoothed(row, v));
        sum += smoothed(row, v);
    }
    if rule.power == 0.0 {
        // Positive floats are in the order of their bits.
        let own = max(max(largest.x, largest.y), max(largest.z, largest.w));
        let top = vec4(bitcast<f32>(lanes_max(bitcast<u32>(own))));
        for (var v = lane; v < rule.depth; v += LANES) {
            let x = smoothed(row, v);
            let weight = factor(x) / factor(top) * exp(max(exponent(x) - exponent(top), vec4(-40.0)));
            weights[row + v] = max(weight, vec4(rule.floor));
        }
    } else {
        let total = lanes_sum_f32(sum_of(sum));
        for (var v = lane; v < rule.depth; v += LANES) {
            var weight = smoothed(row, v) / total;
            if rule.power != 1.0 {
                weight = pow(weight, vec4(rule.power));
            }
            weights[row + v] = max(weight, vec4(rule.floor));
        }
    }
}

// Returns this lane's part of the sum of count ln z.
fn set_ratios(row: u32, document: Document) -> f32 {
    var logs = 0.0;
    for (var first = document.start; first < document.end; first += LANES) {
        for (var share = lane; share < LANES * TEAM && first + share / TEAM < document.end; share += LANES) {
            let word = entries[first + share / TEAM].x * rule.depth;
            var products = vec4(0.0);
            for (var v = lane % TEAM; v < rule.depth; v += TEAM) {
                products += words[word + v] * weights[row + v];
            }
            shares[share] = sum_of(products);
        }
        workgroupBarrier();
        let entry = first + lane;
        if entry < document.end {
            let own = lane * TEAM;
            let normaliser = (shares[own] + shares[own + 1u]) + (shares[own + 2u] + shares[own + 3u]);
            let count = f32(entries[entry].y);
            ratios[entry] = count / normaliser;
            logs += count * log(normaliser);
        }
        workgroupBarrier();
    }
    return logs;
}

// Returns this lane's part of the tokens that moved, and of the sum of n ln e.
fn set_counts(row: u32, document: Document) -> vec2<f32> {
    var moved = vec4(0.0);
    var logs = vec4(0.0);
    for (var v = lane; v < rule.depth; v += LANES) {
        // Summed in blocks, or a long document's total would drift.
        var sum = vec4(0.0);
        for (var first = document.start; first < document.end; first += 256u) {
            var part = vec4(0.0);
            for (var entry = first; entry < min(first + 256u, document.end); entry++) {
                part += ratios[entry] * words[entries[entry].x * rule.depth + v];
            }
            sum += part;
        }
        let fresh = weights[row + v] * sum;
        moved += abs(fresh - counts[row + v]);
        logs += fresh * log(weights[row + v]);
        counts[row + v] = fresh;
    }
    return vec2(sum_of(moved), sum_of(logs));
}

@compute @workgroup_size(LANES)
fn main(invocation: Invocation) {
    join_lanes(invocation);
    for (var index = run.first + invocation.group.x; index < run.end; index += invocation.groups.x) {
        let row = index * rule.depth;
        if lane == 0u {
            shared_document = documents[index];
        }
        var document = workgroupUniformLoad(&shared_document);
        if document.passes == 0u && rule.warm == 0u {
            for (var v = lane; v < rule.depth; v += LANES) {
                let is_topic = 4u * v + vec4(0u, 1u, 2u, 3u) < vec4(rule.topics);
                counts[row + v] = select(vec4(0.0), vec4(document.length / f32(rule.topics)), is_topic);
            }
        }
        for (var round = 0u; round < run.passes && document.settled == 0u; round++) {
            weigh(row);
            storageBarrier();
            let of_words = set_ratios(row, document);
            storageBarrier();
            let of_topics = set_counts(row, document);
            let moved = lanes_sum_f32(of_topics.x);
            let logs = lanes_sum_f32(of_words - select(0.0, of_topics.y, rule.power == 0.0));
            if lane == 0u {
                let passes = document.passes + 1u;
                let settled = passes == rule.most_passes || moved <= rule.tolerance * document.length;
                shared_document = Document(document.start, document.end, document.length, passes, u32(settled), logs);
                documents[index] = shared_document;
            }
            document = workgroupUniformLoad(&shared_document);
        }
    }
}
