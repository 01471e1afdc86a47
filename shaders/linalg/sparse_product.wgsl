// Segments of a sparse matrix's rows, times a dense block.
//
// Dispatch: PANEL_VECTORS invocations share a segment, and read neighbouring vectors of one dense row.
//           Workgroups take all segments for one panel of columns before the next panel, so that the
//           panel stays in cache.
// Writes:   a whole row's sum is added to `product`. A long row's segments go to `partials`, which
//           another dispatch adds up. Each value has one writer.
// Twin:     src/linalg/reference.rs, `multiply`.

struct Segment {
    start: u32,
    end: u32,
    // A row of `product`, or PARTIAL plus a row of `partials`.
    row: u32,
}

struct Weight {
    @align(8) column: u32,
    value: f32,
}

// The vectors in a dense row.
@group(0) @binding(0) var<uniform> depth: u32;
@group(0) @binding(1) var<storage, read> segments: array<Segment>;
@group(0) @binding(2) var<storage, read> weights: array<Weight>;
@group(0) @binding(3) var<storage, read> dense: array<vec4<f32>>;
@group(0) @binding(4) var<storage, read_write> product: array<vec4<f32>>;
@group(0) @binding(5) var<storage, read_write> partials: array<vec4<f32>>;

const SEGMENTS_IN_WORKGROUP = WORKGROUP / PANEL_VECTORS;

fn multiply(segment: Segment, vector: u32) {
    var sum = vec4(0.0);
    for (var at = segment.start; at < segment.end; at++) {
        let weight = weights[at];
        sum += weight.value * dense[weight.column * depth + vector];
    }
    if segment.row < PARTIAL {
        product[segment.row * depth + vector] += sum;
    } else {
        partials[(segment.row - PARTIAL) * depth + vector] = sum;
    }
}

fn run(grid: Grid) {
    let count = arrayLength(&segments);
    let groups = (count + SEGMENTS_IN_WORKGROUP - 1u) / SEGMENTS_IN_WORKGROUP;
    let panels = (depth + PANEL_VECTORS - 1u) / PANEL_VECTORS;
    for (var item = grid.workgroup; item < groups * panels; item += grid.workgroups) {
        let index = item % groups * SEGMENTS_IN_WORKGROUP + local_index / PANEL_VECTORS;
        let vector = item / groups * PANEL_VECTORS + local_index % PANEL_VECTORS;
        if index < count && vector < depth {
            multiply(segments[index], vector);
        }
    }
}
