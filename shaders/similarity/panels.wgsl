// Dense rows, as QUADS vectors of 4 columns each. They lie in panels of PANEL rows, quad by quad, so
// that neighbouring rows' quads fill a cache line. Twin: src/similarity/planes.rs, `pack`.

@group(0) @binding(4) var<storage, read> left: array<vec4<f32>>;
@group(0) @binding(5) var<storage, read> right: array<vec4<f32>>;

// A row's next quad is PANEL further on.
fn first_quad(row: u32) -> u32 {
    return row / PANEL * (PANEL * QUADS) + row % PANEL;
}
