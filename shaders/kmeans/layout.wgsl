// What the k-means kernels share. Twin: src/analysis/kmeans/gpu/.
//
// Points are scaled to a length of at most 2^15, and come in shards of whole blocks of BLOCK rows.
// A dense row is WIDTH values. A sparse shard has each row's start and end, and then the columns and
// values, all as pairs of words. Centres are dense and come in tables. A table has sets of SET centres,
// column by column, so that one column of a set is one cache line.

// A coordinate times this fits an i32.
const FIXED_ONE: f32 = 32768.0;

// What measure.wgsl does with a table's centres.
const ASSIGN: u32 = 0u;
const TRY: u32 = 1u;
const ADOPT: u32 = 2u;

struct Shard {
    first_row: u32,
    rows: u32,
}

struct Table {
    first_centre: u32,
    centres: u32,
    task: u32,
    // Whether no centre has been measured before these.
    is_first: u32,
    // The centre to adopt.
    chosen: u32,
    // While a start is chosen, a squared distance up to this counts as none.
    negligible: f32,
}

// A point's squared distance from its centre. Clusters are numbered from 1, and 0 is none.
struct Nearest {
    square: f32,
    cluster: u32,
}

// Squares as integers: their whole parts, and their fractions in units of 1 / FRACTION_UNITS.
// Sums of these are exact, so the difference of two has lost nothing.
struct ExactSquares {
    whole: vec4<u32>,
    fraction: vec4<u32>,
}

fn exact_squares(values: vec4<f32>) -> ExactSquares {
    // The `min` keeps a compiler from fusing the product into the fraction in some kernels only.
    let squares = min(values * values, vec4(2147483648.0));
    return ExactSquares(vec4<u32>(squares), vec4<u32>(fract(squares) * f32(FRACTION_UNITS)));
}

// A coordinate's place in its table.
fn cell(centre: u32, column: u32) -> u32 {
    return (centre / SET * WIDTH + column) * SET + centre % SET;
}
