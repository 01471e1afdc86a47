//! The table of sums in fixed point that the device fills in a step.
//! Twins: shaders/em/statistics.wgsl and shaders/em/fixed_point.wgsl.

use ndarray::Array2;

const FRACTION_BITS: i32 = 30;
/// Even with few topics, atomics are spread over this many columns.
const MIN_COLUMNS: usize = 32;
/// No statistic has terms of more than this size for each token or row, but for the words' scales.
pub(super) const MAX_TERM: f64 = 128.0;

/// A row of the table. The shader that adds to it says what it holds.
#[derive(Clone, Copy)]
pub(super) enum Statistic {
    TokensByDocument,
    TokensByWord,
    Squares,
    UnsoundCounts,
    NormaliserLogs,
    DocumentWeightLogs,
    WordScaleLogs,
    WordWeightLogs,
    LnGammaRises,
    DigammaRises,
}

impl Statistic {
    const NAMES: [(&str, Self); 10] = [
        ("TOKENS_BY_DOCUMENT", Self::TokensByDocument),
        ("TOKENS_BY_WORD", Self::TokensByWord),
        ("SQUARES", Self::Squares),
        ("UNSOUND_COUNTS", Self::UnsoundCounts),
        ("NORMALISER_LOGS", Self::NormaliserLogs),
        ("DOCUMENT_WEIGHT_LOGS", Self::DocumentWeightLogs),
        ("WORD_SCALE_LOGS", Self::WordScaleLogs),
        ("WORD_WEIGHT_LOGS", Self::WordWeightLogs),
        ("LN_GAMMA_RISES", Self::LnGammaRises),
        ("DIGAMMA_RISES", Self::DigammaRises),
    ];

    /// Each one's row, by its name in the shaders.
    pub fn constants() -> [(&'static str, u32); Self::NAMES.len()] {
        Self::NAMES.map(|(name, statistic)| (name, statistic as u32))
    }
}

pub(super) fn columns(topics: usize) -> usize {
    topics.max(MIN_COLUMNS)
}

/// The values in the table.
pub(super) fn table_len(topics: usize) -> usize {
    2 * Statistic::NAMES.len() * columns(topics)
}

/// The power of two for terms whose sum is at most `bound`, which leaves them about 59 bits.
pub(super) fn scale_for(bound: f64) -> f32 {
    let bits = libm::frexp(bound.max(1.0)).1;
    libm::ldexpf(1.0, FRACTION_BITS - 1 - bits)
}

/// What a step's terms are multiplied by.
#[derive(Clone, Copy, Default)]
pub(super) struct Scales {
    pub terms: f32,
    /// The words' scales have their own, since digamma of a small beta is about -1 / beta.
    pub word_logs: f32,
}

/// The table, as it was read back.
pub(super) struct Totals {
    pub values: Vec<u32>,
    pub topics: usize,
    pub scales: Scales,
}

impl Totals {
    /// The sum over all columns. It is taken in integers, since the way that work is cut decides
    /// which column gets which term.
    pub fn total(&self, statistic: Statistic) -> f64 {
        self.unscaled(
            statistic,
            self.integers(statistic).map(i128::from).sum::<i128>() as f64,
        )
    }

    pub fn by_topic(&self, statistic: Statistic) -> impl Iterator<Item = f64> {
        let integers = self.integers(statistic).take(self.topics);
        integers.map(move |integer| self.unscaled(statistic, integer as f64))
    }

    /// The sums for each topic that [`Evidence`](crate::models::em::Evidence) holds, under these priors.
    pub fn rises(&self, priors: impl Iterator<Item = f64>) -> Vec<[f64; 2]> {
        let pulls = self.by_topic(Statistic::DigammaRises).zip(priors);
        let rises = self.by_topic(Statistic::LnGammaRises).zip(pulls);
        rises
            .map(|(log, (pull, prior))| [log, pull / prior])
            .collect()
    }

    fn integers(&self, statistic: Statistic) -> impl Iterator<Item = i64> {
        integers(&self.values, statistic as usize, self.topics)
    }

    fn unscaled(&self, statistic: Statistic, integer: f64) -> f64 {
        let scale = match statistic {
            Statistic::WordScaleLogs => self.scales.word_logs,
            _ => self.scales.terms,
        };
        unscaled(integer, scale)
    }
}

/// One row of a table of sums for this many topics.
fn integers(values: &[u32], row: usize, topics: usize) -> impl Iterator<Item = i64> {
    let columns = columns(topics);
    let (fractions, wholes) = values[2 * row * columns..].split_at(columns);
    let join = |(&fraction, &whole): (&u32, &u32)| {
        (i64::from(whole.cast_signed()) << FRACTION_BITS) + i64::from(fraction)
    };
    fractions.iter().zip(wholes).map(join)
}

fn unscaled(integer: f64, scale: f32) -> f64 {
    libm::ldexp(integer, -FRACTION_BITS) / f64::from(scale)
}

/// Reads a table that is laid out as the statistics are, with other rows.
pub(super) fn table_of(values: &[u32], (rows, topics): (usize, usize), scale: f32) -> Array2<f64> {
    let sums = (0..rows).flat_map(|row| integers(values, row, topics).take(topics));
    let sums = Vec::from_iter(sums.map(|integer| unscaled(integer as f64, scale)));
    Array2::from_shape_vec((rows, topics), sums).expect("it has whole rows")
}
