// What the kernels of the groups' M-step share. A tile has `groups` rows for each of its words, one after
// another. Twin: src/models/em/gpu/groups.rs.

struct Settings {
    words: u32,
    groups: u32,
    stripes: u32,
    // The scale of sums in fixed point.
    scale: f32,
    // The prior variances of a group's factors: for a word, and for a word in one topic.
    word_variance: f32,
    topic_variance: f32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(2) var<storage, read_write> cells: array<vec4<f32>>;

fn cell_at(word: u32, group: u32, vector: u32) -> u32 {
    return (word * settings.groups + group) * DEPTH + vector;
}
