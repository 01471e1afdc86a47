// Merges each row's candidates into its list of the nearest.
//
// Dispatch: workgroups stride over the rows, and take WORKGROUP candidates at a time. Each entry finds
//           its place by counting the nearer ones. No two candidates are equal, so their order has
//           no effect.
// Reads:    the candidates (pairs.wgsl).
// Writes:   `lists`, rows x TOP, nearest first. `counts` is left at zero for the next tile.
// Twin:     src/similarity/best.rs.

@group(0) @binding(4) var<storage, read_write> lists: array<Entry>;

// The list before a round and after it, which take turns.
var<workgroup> held: array<array<Entry, TOP>, 2>;
var<workgroup> newcomers: array<Entry, WORKGROUP>;
var<workgroup> candidate_count: u32;

fn nearer_newcomers(entry: Entry, count: u32) -> u32 {
    var nearer = 0u;
    for (var at = 0u; at < count; at++) {
        nearer += u32(is_nearer(newcomers[at], entry));
    }
    return nearer;
}

fn nearer_in_list(entry: Entry, turn: u32) -> u32 {
    var nearer = 0u;
    for (var step = 1u << firstLeadingBit(TOP); step > 0u; step /= 2u) {
        if nearer + step <= TOP && is_nearer(held[turn][nearer + step - 1u], entry) {
            nearer += step;
        }
    }
    return nearer;
}

fn put(entry: Entry, turn: u32, place: u32) {
    if place < TOP {
        held[turn][place] = entry;
    }
}

fn merge(row: u32, candidates: u32) {
    for (var at = local_index; at < TOP; at += WORKGROUP) {
        held[0][at] = lists[row * TOP + at];
    }
    var turn = 0u;
    for (var first = 0u; first < candidates; first += WORKGROUP) {
        let count = min(candidates - first, WORKGROUP);
        var own = Entry();
        if local_index < count {
            own = candidate(row, first + local_index);
        }
        newcomers[local_index] = own;
        workgroupBarrier();
        if is_nearer(own, held[turn][TOP - 1u]) {
            put(own, 1u - turn, nearer_in_list(own, turn) + nearer_newcomers(own, count));
        }
        for (var at = local_index; at < TOP; at += WORKGROUP) {
            put(held[turn][at], 1u - turn, at + nearer_newcomers(held[turn][at], count));
        }
        workgroupBarrier();
        turn = 1u - turn;
    }
    for (var at = local_index; at < TOP; at += WORKGROUP) {
        lists[row * TOP + at] = held[turn][at];
    }
}

fn run(grid: Grid) {
    for (var row = grid.workgroup; row < band.rows; row += grid.workgroups) {
        if local_index == 0u {
            candidate_count = min(atomicExchange(&counts[row], 0u), others);
        }
        let candidates = workgroupUniformLoad(&candidate_count);
        if candidates > 0u {
            merge(row, candidates);
        }
    }
}
