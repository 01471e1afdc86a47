// Draws new topics for one batch of pieces, with many topics.
//
// Dispatch: a lane group for each piece, longest first. Its lanes share out the chunks of a word's list.
// Reads:    one tile of the word lists, and the documents' counts, which are frozen.
// Writes:   each token's draw, and each piece's digest.
// State:    the document's counts, then its factors, then a zero as the factor of the lists' padding.
//           A lane owns DEPTH consecutive topics, and alone changes their state.
// Twin:     src/models/lda/gibbs/reference.rs, `draw_sparse`; the same draws.

struct Chunk {
    topics: vec4<u32>,
    counts: vec4<u32>,
}

// One lane's part of a list.
struct List {
    first_chunk: u32,
    chunks: u32,
    // Of the whole list.
    entries: u32,
}

@group(0) @binding(7) var<storage, read> lists: array<Chunk>;

const DEPTH: u32 = (WIDTH + LANES - 1u) / LANES;

var<private> largest_inverse: f32;
// A topic's smoothing mass is its factor times this, truncated.
var<private> mass_scale: f32;
// Over the topics that this lane owns.
var<private> lane_mass: u32;
// The topic of the token being drawn, and its factor with that token left out.
var<private> own: u32;
var<private> own_factor: f32;
var<private> digest: u32;

fn prepare(grid: Grid) {
    var inverse = 0.0;
    for (var topic = lane(); topic < WIDTH; topic += LANES) {
        inverse = max(inverse, terms[topic].y);
    }
    largest_inverse = bitcast<f32>(lanes_max(grid, bitcast<u32>(inverse)));
}

fn count_in(grid: Grid, topic: u32) -> u32 {
    return atomicLoad(&states[state_at(grid, topic)]);
}

fn factor_in(grid: Grid, topic: u32) -> f32 {
    return bitcast<f32>(atomicLoad(&states[state_at(grid, WIDTH + topic)]));
}

fn mass_in(grid: Grid, topic: u32) -> u32 {
    return u32(factor_in(grid, topic) * mass_scale);
}

fn set_factor(grid: Grid, topic: u32, count: u32) {
    let factor = factor_of(count, terms[topic].x, terms[topic].y);
    atomicStore(&states[state_at(grid, WIDTH + topic)], bitcast<u32>(factor));
    lane_mass += u32(factor * mass_scale);
}

fn set_all_factors(grid: Grid) {
    lane_mass = 0u;
    for (var place = 0u; place < DEPTH; place++) {
        // Each lane starts at another place, or all would meet in one bank of workgroup memory.
        let topic = lane() * DEPTH + (place + lane()) % DEPTH;
        if topic < WIDTH {
            set_factor(grid, topic, count_in(grid, topic));
        }
    }
}

fn change_count(grid: Grid, topic: u32, change: u32) {
    if topic / DEPTH == lane() {
        let count = count_in(grid, topic) + change;
        atomicStore(&states[state_at(grid, topic)], count);
        lane_mass -= mass_in(grid, topic);
        set_factor(grid, topic, count);
    }
}

// `head` is a word's, which the lane `source` has fetched.
fn list_from(grid: Grid, head: vec2<u32>, source: u32) -> List {
    let entries = lanes_read(grid, head.y, source);
    let each = chunks_per_lane(entries);
    let left = chunks_for(entries) - min(chunks_for(entries), lane() * each);
    return List(lanes_read(grid, head.x, source) + lane(), min(each, left), entries);
}

fn chunk_at(list: List, round: u32) -> Chunk {
    return lists[list.first_chunk + round * LANES];
}

// A lane with no part in the list gets padding.
fn first_chunk_of(list: List) -> Chunk {
    if list.chunks == 0u {
        return Chunk(vec4(WIDTH), vec4(0u));
    }
    return chunk_at(list, 0u);
}

fn weigh(grid: Grid, chunk: Chunk) -> vec4<f32> {
    let topics = chunk.topics;
    let factors = vec4(factor_in(grid, topics.x), factor_in(grid, topics.y), factor_in(grid, topics.z), factor_in(grid, topics.w));
    let as_own = smoothed(chunk.counts - 1u) * own_factor;
    return select(vec4<f32>(chunk.counts) * factors, as_own, topics == vec4(own));
}

// `first` are the weights of the lane's first chunk, which stay in registers. Most lists have no more.
fn sum_integers(grid: Grid, list: List, first: vec4<f32>, scale: f32) -> u32 {
    var sum = sum_of(vec4<u32>(first * scale));
    for (var round = 1u; round < list.chunks; round++) {
        sum += sum_of(vec4<u32>(weigh(grid, chunk_at(list, round)) * scale));
    }
    return sum;
}

// The chunk's topic that holds `point`, or 0.
fn topic_at(topics: vec4<u32>, integers: vec4<u32>, point: u32) -> u32 {
    return sum_of(select(vec4(0u), topics, holds(integers, point)));
}

// Finds the lane whose topics hold the point, then shares those topics out among all lanes.
fn draw_smoothing(grid: Grid, random: u32, others_mass: u32) -> u32 {
    let masses = lanes_scan(grid, others_mass);
    let in_lane = below(random, masses.total) - masses.before;
    let owner = lanes_max(grid, select(0u, lane(), in_lane < others_mass));

    let each = (DEPTH + LANES - 1u) / LANES;
    let first = owner * DEPTH + lane() * each;
    let end = min(first + each, min((owner + 1u) * DEPTH, WIDTH));
    var sum = 0u;
    for (var topic = first; topic < end; topic++) {
        sum += select(mass_in(grid, topic), 0u, topic == own);
    }
    var point = lanes_read(grid, in_lane, owner) - lanes_scan(grid, sum).before;
    var found = 0u;
    for (var topic = first; topic < end; topic++) {
        let mass = select(mass_in(grid, topic), 0u, topic == own);
        found = select(found, topic, point < mass);
        point -= mass;
    }
    return lanes_max(grid, found);
}

// It ends with a barrier, after which the state may change.
fn draw(grid: Grid, list: List, chunk: Chunk, random: u32, is_token: bool) -> u32 {
    own_factor = factor_of(count_in(grid, own) - 1u, terms[own].x, terms[own].z);
    let others_mass = lane_mass - select(0u, mass_in(grid, own), own / DEPTH == lane());
    let mass_unit = bitcast<f32>((254u << 23u) - bitcast<u32>(mass_scale));
    let smoothing = f32(lanes_sum(grid, others_mass)) * pinned(vec4(sweep.beta * mass_unit)).x;

    let weights = weigh(grid, chunk);
    var largest = max(bitcast<u32>(smoothing), largest_of(bitcast<vec4<u32>>(weights)));
    var bits = sum_of(bitcast<vec4<u32>>(weights));
    for (var round = 1u; round < list.chunks; round++) {
        let further = bitcast<vec4<u32>>(weigh(grid, chunk_at(list, round)));
        largest = max(largest, largest_of(further));
        bits += sum_of(further);
    }

    let weight_count = list.entries + 1u;
    var scale = scale_for(lanes_max(grid, largest), bits_for(weight_count));
    var sum = sum_integers(grid, list, weights, scale);
    let first_total = lanes_sum(grid, sum);
    if weight_count > MAX_WEIGHTS_SCALED_ONCE {
        scale = rescale(scale, first_total + u32(smoothing * scale), weight_count);
        sum = sum_integers(grid, list, weights, scale);
    }
    let scan = lanes_scan(grid, sum);
    let lump = u32(smoothing * scale);
    let whole_point = below(random, scan.total + lump);
    bits += sum + others_mass + select(0u, bitcast<u32>(smoothing) + lump, lane() == 0u);
    digest += select(0u, bits, is_token);

    var point = whole_point - scan.before;
    let rounds = select(0u, list.chunks, point < sum);
    var integers = vec4<u32>(weights * scale);
    var found = topic_at(chunk.topics, integers, point);
    for (var round = 1u; round < rounds && point >= sum_of(integers); round++) {
        point -= sum_of(integers);
        let further = chunk_at(list, round);
        integers = vec4<u32>(weigh(grid, further) * scale);
        found = topic_at(further.topics, integers, point);
    }
    var drawn = lanes_max(grid, found);

    let is_smoothing = is_token && whole_point >= scan.total;
    if lane_groups_max(u32(is_smoothing)) != 0u {
        drawn = select(drawn, draw_smoothing(grid, another(random), others_mass), is_smoothing);
    }
    state_barrier();
    return drawn;
}

// Returns this lane's part of the digest.
fn sample(grid: Grid, piece: Piece, turn: Turn, steps: u32) -> u32 {
    let largest_mass = factor_of(piece.document_end - piece.document_start, sweep.alpha_sum, largest_inverse);
    mass_scale = scale_for(bitcast<u32>(largest_mass), 30u);
    set_all_factors(grid);
    digest = 0u;
    for (var done = 0u; done < steps; done += LANES) {
        let fetched = fetch(piece, turn, done);
        let head = select(vec2(0u), lists[fetched.word].topics.xy, done + lane() < turn.len);
        var next_list = list_from(grid, head, 0u);
        var next_chunk = first_chunk_of(next_list);
        var own_draw = 0u;
        let fetched_steps = min(LANES, steps - done);
        for (var step = 0u; step < fetched_steps; step++) {
            // The next list's first chunks are on their way while this token is drawn.
            let list = next_list;
            let chunk = next_chunk;
            next_list = list_from(grid, head, (step + 1u) % LANES);
            next_chunk = first_chunk_of(next_list);
            own = lanes_read(grid, fetched.own, step);
            let random = lanes_read(grid, fetched.random, step);
            let is_token = done + step < turn.len;

            state_barrier();
            let drawn = draw(grid, list, chunk, random, is_token);
            own_draw = select(own_draw, drawn, lane() == step);
            if is_token && drawn != own {
                change_count(grid, own, MINUS_ONE);
                change_count(grid, drawn, 1u);
            }
        }
        store_draw(turn, done, fetched, own_draw);
    }
    return digest;
}
