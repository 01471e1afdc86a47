// How average.wgsl and place.wgsl write a table.

@group(0) @binding(0) var<storage, read_write> centres: array<f32>;
// The `ExactSquares` of four centres each. They start at zero.
@group(0) @binding(1) var<storage, read_write> lengths: array<atomic<u32>>;

// Returns what the value adds to its centre's squared length.
fn write_coordinate(centre: u32, column: u32, value: f32) -> vec2<u32> {
    centres[cell(centre, column)] = value;
    let square = exact_squares(vec4(value));
    return vec2(square.whole.x, square.fraction.x);
}

fn add_to_length(centre: u32, square: vec2<u32>) {
    if any(square != vec2(0u)) {
        let at = centre / 4u * 8u + centre % 4u;
        atomicAdd(&lengths[at], square.x);
        atomicAdd(&lengths[at + 4u], square.y);
    }
}
