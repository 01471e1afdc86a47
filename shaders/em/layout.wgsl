// The records that EM's kernels share. Twin: src/models/em/gpu/part.rs.
//
// A row of weights has TOPICS values, padded with zeros to DEPTH vectors of four. A document's row of
// weights starts a stretch of WORKING_DEPTH vectors, whose rest belongs to the E-step.

// The least weight. Twin: src/models/em/mod.rs.
const FLOOR: f32 = 1e-15;

// One distinct word of one document.
struct Entry {
    // Among the words of the document's part.
    row: u32,
    count: f32,
}

// A document that has words, and how far its E-step has come.
struct Document {
    // Among the documents of its part.
    row: u32,
    first: u32,
    end: u32,
    length: f32,
    // The fields below are those of this step. In any other step the document has yet to begin.
    step: u32,
    // Zero once it has settled.
    passes_left: u32,
    // The next entry of the present pass.
    cursor: u32,
    // What `move_document` returned before that pass.
    unrest: f32,
}
