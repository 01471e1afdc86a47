// For each source and output of each window: minus the loss's slope in their dot product, times the rate.
//
// Dispatch: an invocation for each such pair. A workgroup first shares out its pairs' dot products,
//           each to a team, which reads neighbouring addresses.
// Writes:   `slopes`, and adds to `losses`, which the host sums in double precision and clears.
// Twin:     src/models/word2vec/reference.rs.

@group(0) @binding(0) var<uniform> step: Step;
@group(0) @binding(1) var<storage, read> items: array<u32>;
@group(0) @binding(2) var<storage, read> spans: array<vec2<u32>>;
@group(0) @binding(3) var<storage, read> vectors: array<vec4<f32>>;
@group(0) @binding(4) var<storage, read_write> slopes: array<f32>;
@group(0) @binding(5) var<storage, read_write> losses: array<f32>;

const PAIRS: u32 = RUNS * RUN * SOURCES * OUTPUTS;
const TEAM: u32 = 4u;

var<workgroup> shares: array<f32, GROUP * TEAM>;

fn is_used(pair: u32) -> bool {
    let window = pair / OUTPUTS / SOURCES;
    return pair < PAIRS
        && pair / OUTPUTS % SOURCES < source_count(spans[window])
        && items[output_slot(window, pair % OUTPUTS)] != NONE;
}

fn share_of_product(pair: u32, first: u32) -> f32 {
    let window = pair / OUTPUTS / SOURCES;
    let x = source_slot(window, spans[window], pair / OUTPUTS % SOURCES) * DEPTH;
    let y = output_slot(window, pair % OUTPUTS) * DEPTH;
    var products = vec4(0.0);
    for (var v = first; v < DEPTH; v += TEAM) {
        products += vectors[x + v] * vectors[y + v];
    }
    return dot(products, vec4(1.0));
}

@compute @workgroup_size(GROUP)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) member: u32,
) {
    for (var first = group.x * GROUP; first < PAIRS; first += groups.x * GROUP) {
        for (var share = member; share < GROUP * TEAM; share += GROUP) {
            if is_used(first + share / TEAM) {
                shares[share] = share_of_product(first + share / TEAM, share % TEAM);
            }
        }
        workgroupBarrier();
        let pair = first + member;
        if is_used(pair) {
            let own = member * TEAM;
            let sign = select(-1.0, 1.0, pair % OUTPUTS == 0u);
            let margin = min(sign * ((shares[own] + shares[own + 1u]) + (shares[own + 2u] + shares[own + 3u])), 30.0);
            let odds = 1.0 + exp(max(margin, -80.0));
            slopes[pair] = sign * step.rate / odds;
            losses[pair] += log(odds) - margin;
        } else if pair < PAIRS {
            slopes[pair] = 0.0;
        }
        workgroupBarrier();
    }
}
