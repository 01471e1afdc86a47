// For a prior under which a document's weights follow from its counts, so that it has no position to move.
// See expect.wgsl.

fn move_document(grid: Grid, length: f32, is_cold: bool) -> f32 {
    return 0.0;
}
