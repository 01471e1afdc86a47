// Some turns of the E-step for each document that has not settled. A turn shares out the tokens of at
// most CHUNK entries, so a dispatch is short whatever the document, and the next goes on from there.
//
// Dispatch: a workgroup for each document. All its passes then read the same few rows, from cache.
//           An invocation owns every WORKGROUP-th topic: OWNED of them, called its slots.
// Parts:    expect_narrow.wgsl or expect_wide.wgsl holds the slots, and defines `share_entries`.
//           Files in prior/ define `weigh_document`, which sets each slot's weight, and `move_document`,
//           which comes before each pass and returns how many tokens the document is from rest.
// Reads:    the weights of the part's words, and the prior's parameters.
// Writes:   `counts`, `weights`, `ratios` and `documents`. No invocation reads what another wrote there.
// Twin:     src/models/em/reference.rs, `settle`.

struct Settings {
    first: u32,
    end: u32,
    turns: u32,
    step: u32,
    warm: u32,
    max_passes: u32,
    tolerance: f32,
    // Where the points of a logistic-normal prior start in `counts`.
    first_point: u32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read> prior: array<f32>;
@group(0) @binding(2) var<storage, read> words: array<vec4<f32>>;
@group(0) @binding(3) var<storage, read> entries: array<Entry>;
@group(0) @binding(4) var<storage, read_write> documents: array<Document>;
// n_dk, with no padding.
@group(0) @binding(5) var<storage, read_write> counts: array<f32>;
// e_dk and r_dw, as the last pass had them.
@group(0) @binding(6) var<storage, read_write> weights: array<f32>;
@group(0) @binding(7) var<storage, read_write> ratios: array<f32>;

const OWNED: u32 = (TOPICS + WORKGROUP - 1u) / WORKGROUP;

var<workgroup> stored_document: Document;
var<private> document_row: u32;

fn topic_in(slot: u32) -> u32 {
    return slot * WORKGROUP + local_index;
}

fn is_filled(slot: u32) -> bool {
    return topic_in(slot) < TOPICS;
}

fn count_place(slot: u32) -> u32 {
    return document_row * TOPICS + topic_in(slot);
}

fn weight_place(slot: u32) -> u32 {
    return document_row * 4u * WORKING_DEPTH + topic_in(slot);
}

fn workgroup_sum(grid: Grid, value: f32) -> f32 {
    return lane_groups_sum_f32(lanes_sum_f32(grid, value));
}

// For values that are not negative, which are in the order of their bits.
fn workgroup_max(grid: Grid, value: f32) -> f32 {
    return bitcast<f32>(lane_groups_max(lanes_max(grid, bitcast<u32>(value))));
}

fn begin_document(length: f32) {
    for (var slot = 0u; slot < OWNED; slot++) {
        if is_filled(slot) {
            set_sum(slot, 0.0);
            if settings.warm == 0u {
                set_count(slot, length / f32(TOPICS));
            }
        }
    }
}

// Returns this invocation's part of the tokens that moved.
fn end_pass() -> f32 {
    var moved = 0.0;
    for (var slot = 0u; slot < OWNED; slot++) {
        if is_filled(slot) {
            let fresh = weight_in(slot) * sum_in(slot);
            moved += abs(fresh - count_in(slot));
            set_count(slot, fresh);
            set_sum(slot, 0.0);
        }
    }
    return moved;
}

fn run(grid: Grid) {
    for (var place = settings.first + grid.workgroup; place < settings.end; place += grid.workgroups) {
        if local_index == 0u {
            stored_document = documents[place];
        }
        var document = workgroupUniformLoad(&stored_document);
        let has_begun = document.step == settings.step;
        if has_begun && document.passes_left == 0u {
            continue;
        }
        document_row = document.row;
        load_slots(has_begun && document.cursor != document.first);
        if !has_begun {
            document.step = settings.step;
            document.passes_left = settings.max_passes;
            document.cursor = document.first;
            begin_document(document.length);
        }
        for (var turn = 0u; turn < settings.turns && document.passes_left > 0u; turn++) {
            let end = document.cursor + min(CHUNK, document.end - document.cursor);
            if document.cursor == document.first {
                let is_cold = settings.warm == 0u && document.passes_left == settings.max_passes;
                document.unrest = move_document(grid, document.length, is_cold);
            }
            weigh_document(grid, document.length);
            share_entries(grid, document.cursor, end);
            document.cursor = end;
            if end == document.end {
                let moved = workgroup_sum(grid, end_pass()) + document.unrest;
                let is_settled = moved <= settings.tolerance * document.length;
                document.passes_left = select(document.passes_left - 1u, 0u, is_settled);
                document.cursor = document.first;
            }
        }
        store_slots(document.cursor != document.first);
        if local_index == 0u {
            documents[place] = document;
        }
    }
}
