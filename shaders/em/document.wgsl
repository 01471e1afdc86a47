// A document's entries, and how far it has come in this step. Twin: src/models/em/gpu/buffers.rs.

struct Document {
    start: u32,
    end: u32,
    length: f32,
    passes: u32,
    settled: u32,
    log: f32,
}
