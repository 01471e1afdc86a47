// Rewrites the lists of the words whose rows a slice changed, for one tile.
//
// Dispatch: an invocation for each word, which looks at its flag. A lane group then takes each changed
//           word. Its lanes share out the row's mask, so the work follows the list's length.
// Writes:   the lists; the flags; the masks, whose bits it clears where a count has fallen to zero.

@group(0) @binding(0) var<storage, read_write> table: array<u32>;
@group(0) @binding(1) var<storage, read_write> lists: array<u32>;

// Twin: src/models/lda/gibbs/weights.rs.
const LIST_COLUMNS: u32 = 16u;
const MASKS_PER_LANE: u32 = (MASK_LEN + LANES - 1u) / LANES;

var<workgroup> changed_words: array<u32, WORKGROUP>;
var<workgroup> changed_len: atomic<u32>;

// The place in a list of the word's `rank`-th topic, when rows of LIST_COLUMNS are read column by column.
fn entry_of(rank: u32, entries: u32) -> u32 {
    let column = rank % LIST_COLUMNS;
    return column * (entries / LIST_COLUMNS) + min(column, entries % LIST_COLUMNS) + rank / LIST_COLUMNS;
}

fn put(start: u32, entries: u32, entry: u32, topic: u32, count: u32) {
    let each = chunks_per_lane(entries);
    let chunk = entry / 4u;
    let at = (start + chunk % each * LANES + chunk / each) * CHUNK_LEN + entry % 4u;
    lists[at] = topic;
    lists[at + 4u] = count;
}

fn build(grid: Grid, word: u32, is_word: bool) {
    let row = word * ROW_LEN;
    let first = lane() * MASKS_PER_LANE;
    let end = select(0u, min(first + MASKS_PER_LANE, MASK_LEN), is_word);
    var listed = 0u;
    for (var index = first; index < end; index++) {
        var mask = table[row + WIDTH + index];
        for (var left = mask; left != 0u; left &= left - 1u) {
            let bit = firstTrailingBit(left);
            mask ^= u32(table[row + 32u * index + bit] == 0u) << bit;
        }
        table[row + WIDTH + index] = mask;
        listed += countOneBits(mask);
    }

    let scan = lanes_scan(grid, listed);
    let start = lists[word * CHUNK_LEN];
    var rank = scan.before;
    for (var index = first; index < end; index++) {
        for (var left = table[row + WIDTH + index]; left != 0u; left &= left - 1u) {
            let topic = 32u * index + firstTrailingBit(left);
            put(start, scan.total, entry_of(rank, scan.total), topic, table[row + topic]);
            rank++;
        }
    }
    if is_word && lane() == 0u {
        lists[word * CHUNK_LEN + 1u] = scan.total;
        for (var padding = scan.total; padding % 4u != 0u; padding++) {
            put(start, scan.total, padding, WIDTH, 0u);
        }
    }
}

fn run(grid: Grid) {
    let words = arrayLength(&table) / ROW_LEN;
    for (var first = 0u; first < words; first += invocations(grid)) {
        // Frequent words are neighbours and have the longest lists, so words are dealt to workgroups in turn.
        let word = first + local_index * grid.workgroups + grid.workgroup;
        if word < words && table[word * ROW_LEN + CHANGED_FLAG] != 0u {
            table[word * ROW_LEN + CHANGED_FLAG] = 0u;
            changed_words[atomicAdd(&changed_len, 1u)] = word;
        }
        workgroupBarrier();
        let len = lane_groups_max(atomicLoad(&changed_len));
        for (var done = 0u; done < len; done += LANE_GROUPS) {
            let place = done + lane_group();
            build(grid, changed_words[min(place, len - 1u)], place < len);
        }
        atomicStore(&changed_len, 0u);
        workgroupBarrier();
    }
}
