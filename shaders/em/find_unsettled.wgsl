// Where the documents that have not settled end. Long ones come first, and tend to take longest.
//
// Dispatch: invocations stride over a part's documents, all of which have begun this step.
// Writes:   `unsettled_end`, which starts at zero.
// Twin:     none, since only a GPU's E-step is cut into dispatches.

@group(0) @binding(0) var<uniform> document_count: u32;
@group(0) @binding(1) var<storage, read> documents: array<Document>;
@group(0) @binding(2) var<storage, read_write> unsettled_end: atomic<u32>;

fn run(grid: Grid) {
    var end = 0u;
    for (var place = global_index(grid); place < document_count; place += invocations(grid)) {
        end = select(end, place + 1u, documents[place].passes_left > 0u);
    }
    if end > 0u {
        atomicMax(&unsettled_end, end);
    }
}
