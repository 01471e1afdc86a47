// CBOW's mean of each window's other words.
//
// Dispatch: an invocation for each window and vec4.
// Writes:   the windows' own slots of `vectors`, which no other invocation reads.
// Twin:     src/models/word2vec/reference.rs.

@group(0) @binding(0) var<storage, read> spans: array<vec2<u32>>;
@group(0) @binding(1) var<storage, read_write> vectors: array<vec4<f32>>;

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    for (var index = invocation.id.x; index < RUNS * RUN * DEPTH; index += invocation.groups.x * GROUP) {
        let window = index / DEPTH;
        let v = index % DEPTH;
        let span = spans[window];
        var sum = vec4(0.0);
        for (var position = span.x; position < span.y; position++) {
            if position != centre_of(window) {
                sum += vectors[(first_slot(window) + position) * DEPTH + v];
            }
        }
        vectors[source_slot(window, span, 0u) * DEPTH + v] = sum / max(f32(span.y - span.x) - 1.0, 1.0);
    }
}
