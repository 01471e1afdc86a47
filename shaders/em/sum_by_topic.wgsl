// All that the host needs of a part's documents after a step, summed over blocks of them. The
// documents are then made ready for the next step.
//
// Dispatch: an invocation for each block and vector of four topics, and then one for each block's logs.
// Writes:   `sums`: for each of the batch's blocks, `depth` vectors of n^2 / length, as many of n, and
//           one that starts with the logs. A block that an earlier part began goes on from there.
// Twin:     src/models/em/mod.rs, `sum_by_topic`.

struct Part {
    depth: u32,
    // Counted from the batch's first.
    first_document: u32,
    block_len: u32,
}

@group(0) @binding(0) var<uniform> part: Part;
@group(0) @binding(1) var<storage, read_write> documents: array<Document>;
@group(0) @binding(2) var<storage, read> counts: array<vec4<f32>>;
@group(0) @binding(3) var<storage, read_write> sums: array<vec4<f32>>;

struct Block {
    // The part's own documents.
    first: u32,
    end: u32,
    row: u32,
    goes_on: bool,
}

fn block_at(place: u32) -> Block {
    let number = part.first_document / part.block_len + place;
    let start = number * part.block_len;
    let end = min(start + part.block_len - part.first_document, arrayLength(&documents));
    return Block(max(start, part.first_document) - part.first_document, end, number * (2u * part.depth + 1u), start < part.first_document);
}

fn so_far(block: Block, v: u32) -> vec4<f32> {
    return select(vec4(0.0), sums[block.row + v], block.goes_on);
}

fn sum_counts(block: Block, v: u32) {
    var squares = so_far(block, v);
    var totals = so_far(block, part.depth + v);
    for (var document = block.first; document < block.end; document++) {
        let n = counts[document * part.depth + v];
        squares += n / max(documents[document].length, 1.0) * n;
        totals += n;
    }
    sums[block.row + v] = squares;
    sums[block.row + part.depth + v] = totals;
}

fn sum_logs(block: Block) {
    var logs = so_far(block, 2u * part.depth);
    for (var document = block.first; document < block.end; document++) {
        logs.x += documents[document].log;
        documents[document].passes = 0u;
        documents[document].settled = u32(documents[document].start == documents[document].end);
    }
    sums[block.row + 2u * part.depth] = logs;
}

@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let blocks = (part.first_document % part.block_len + arrayLength(&documents) - 1u) / part.block_len + 1u;
    for (var index = id.x; index < blocks * (part.depth + 1u); index += groups.x * GROUP) {
        if index < blocks * part.depth {
            sum_counts(block_at(index / part.depth), index % part.depth);
        } else {
            sum_logs(block_at(index - blocks * part.depth));
        }
    }
}
