// For each source and output of each window: minus the loss's slope in their dot product, times the rate.
//
// Dispatch: an invocation for each such pair. Neighbours share a source, and a window's rows stay in cache.
// Writes:   `slopes`, and adds to `losses`, which the host sums in double precision and clears.
// Twin:     src/models/word2vec/reference.rs.

@group(0) @binding(0) var<uniform> step: Step;
@group(0) @binding(1) var<storage, read> items: array<u32>;
@group(0) @binding(2) var<storage, read> spans: array<vec2<u32>>;
@group(0) @binding(3) var<storage, read> vectors: array<vec4<f32>>;
@group(0) @binding(4) var<storage, read_write> slopes: array<f32>;
@group(0) @binding(5) var<storage, read_write> losses: array<f32>;

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    for (var index = invocation.id.x; index < RUNS * RUN * SOURCES * OUTPUTS; index += invocation.groups.x * GROUP) {
        let output = index % OUTPUTS;
        let source = index / OUTPUTS % SOURCES;
        let window = index / OUTPUTS / SOURCES;
        let span = spans[window];
        var slope = 0.0;
        if source < source_count(span) && items[output_slot(window, output)] != NONE {
            let x = source_slot(window, span, source) * DEPTH;
            let y = output_slot(window, output) * DEPTH;
            var products = vec4(0.0);
            for (var v = 0u; v < DEPTH; v++) {
                products += vectors[x + v] * vectors[y + v];
            }
            let sign = select(-1.0, 1.0, output == 0u);
            let margin = min(sign * dot(products, vec4(1.0)), 30.0);
            let odds = 1.0 + exp(max(margin, -80.0));
            slope = sign * step.rate / odds;
            losses[index] += log(odds) - margin;
        }
        slopes[index] = slope;
    }
}
