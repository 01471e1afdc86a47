// Merges a tile's values into each row's list of its nearest.
//
// Dispatch: a workgroup for each row. Values that beat the end of the list are collected in any order,
//           and then each entry finds its place by counting those before it. No two entries are
//           equal, so the order of collection has no effect.
// Writes:   `lists`, rows x most, nearest first. An entry is a key and a row of the second matrix.
// Twin:     src/similarity/best.rs.

const GROUP: u32 = 128u;
const VALUES_TOGETHER: u32 = 512u;
const SIGN: u32 = 0x80000000u;

struct Settings {
    rows: u32,
    others: u32,
    first_other: u32,
    most: u32,
    flip: u32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read> values: array<u32>;
@group(0) @binding(2) var<storage, read_write> lists: array<vec2<u32>>;

// The list, and after it the newcomers.
var<workgroup> entries: array<vec2<u32>, MOST_KEPT + VALUES_TOGETHER>;
var<workgroup> merged: array<vec2<u32>, MOST_KEPT>;
var<workgroup> newcomers: atomic<u32>;

fn key(value: u32) -> u32 {
    let cost = value ^ settings.flip;
    return select(~cost, cost | SIGN, cost <= SIGN);
}

fn is_before(a: vec2<u32>, b: vec2<u32>) -> bool {
    return a.x < b.x || (a.x == b.x && a.y < b.y);
}

@compute @workgroup_size(GROUP)
fn main(
    @builtin(local_invocation_index) lane: u32,
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
) {
    let most = settings.most;
    for (var row = group.x; row < settings.rows; row += groups.x) {
        for (var at = lane; at < most; at += GROUP) {
            entries[at] = lists[row * most + at];
        }
        workgroupBarrier();
        for (var first = 0u; first < settings.others; first += VALUES_TOGETHER) {
            let worst = entries[most - 1u];
            for (var other = first + lane; other < min(first + VALUES_TOGETHER, settings.others); other += GROUP) {
                let entry = vec2(key(values[row * settings.others + other]), settings.first_other + other);
                if is_before(entry, worst) {
                    entries[most + atomicAdd(&newcomers, 1u)] = entry;
                }
            }
            workgroupBarrier();
            let all = most + atomicLoad(&newcomers);
            for (var at = lane; at < all && all > most; at += GROUP) {
                let entry = entries[at];
                var place = 0u;
                for (var rival = 0u; rival < all && place < most; rival++) {
                    place += u32(is_before(entries[rival], entry));
                }
                if place < most {
                    merged[place] = entry;
                }
            }
            workgroupBarrier();
            for (var at = lane; at < most && all > most; at += GROUP) {
                entries[at] = merged[at];
            }
            if lane == 0u {
                atomicStore(&newcomers, 0u);
            }
            workgroupBarrier();
        }
        for (var at = lane; at < most; at += GROUP) {
            lists[row * most + at] = entries[at];
        }
    }
}
