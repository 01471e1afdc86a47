// One pass of CVB0 over each document that has not settled, or part of one over a long document,
// which would otherwise trip the system's watchdog.
//
// Dispatch: each workgroup takes documents in turn; lane l owns topics l, l + LANES, ...
// Reads:    p(word | topic) for the words of this batch.
// Writes:   `beliefs` and `expected`, where each value has one writer, and each document's progress.
// Twin:     src/models/topic/cvb0/reference.rs; agrees within the tolerance stated there.

struct Settings {
    topics: u32,
    tolerance: f32,
    most_passes: u32,
    most_entries: u32,
}

struct Document {
    start: u32,
    end: u32,
    tokens: u32,
    passes: u32,
    settled: u32,
    // How far the present pass has come.
    entries_done: u32,
    moved: f32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read> alpha: array<f32>;
@group(0) @binding(2) var<storage, read> probabilities: array<f32>;
// For each distinct word of each document: its row of `probabilities`, and its count.
@group(0) @binding(3) var<storage, read> entries: array<vec2<u32>>;
@group(0) @binding(4) var<storage, read_write> documents: array<Document>;
// Entries x topics, and documents x topics. Both start as zeros.
@group(0) @binding(5) var<storage, read_write> beliefs: array<f32>;
@group(0) @binding(6) var<storage, read_write> expected: array<f32>;

var<workgroup> shared_document: Document;

fn weight(index: u32, entry: u32, topic: u32, is_first_pass: bool) -> f32 {
    let others = expected[index * settings.topics + topic] - beliefs[entry * settings.topics + topic];
    let pull = select(max(others, 0.0), 0.0, is_first_pass) + alpha[topic];
    return probabilities[entries[entry].x * settings.topics + topic] * pull;
}

@compute @workgroup_size(LANES)
fn main(invocation: Invocation) {
    join_lanes(invocation);
    let topics = settings.topics;
    for (var index = invocation.group.x; index < arrayLength(&documents); index += invocation.groups.x) {
        if lane == 0u {
            shared_document = documents[index];
        }
        let document = workgroupUniformLoad(&shared_document);
        if document.settled != 0u {
            continue;
        }

        let is_first_pass = document.passes == 0u;
        var moved = 0.0;
        let first = document.start + document.entries_done;
        let end = min(first + settings.most_entries, document.end);
        for (var entry = first; entry < end; entry++) {
            var sum = 0.0;
            for (var topic = lane; topic < topics; topic += LANES) {
                sum += weight(index, entry, topic, is_first_pass);
            }
            let normalizer = 1.0 / lanes_sum_f32(sum);
            for (var topic = lane; topic < topics; topic += LANES) {
                let belief = weight(index, entry, topic, is_first_pass) * normalizer;
                let gain = f32(entries[entry].y) * (belief - beliefs[entry * topics + topic]);
                beliefs[entry * topics + topic] = belief;
                expected[index * topics + topic] += gain;
                moved += abs(gain);
            }
        }
        var next = document;
        next.moved += lanes_sum_f32(moved);
        next.entries_done = end - document.start;
        if end == document.end {
            next.passes++;
            let is_still = next.moved <= settings.tolerance * f32(document.tokens);
            next.settled = u32(is_still || next.passes == settings.most_passes);
            next.entries_done = 0u;
            next.moved = 0.0;
        }
        if lane == 0u {
            documents[index] = next;
        }
    }
}
