//! One value in a row of results.

use serde::{Serialize, Serializer};

/// One value of a row, which each [`RowFormat`](super::RowFormat) writes in its own way.
#[derive(Debug, Clone, Copy, Serialize)]
#[serde(untagged)]
pub enum Cell<'a> {
    /// A string, which is escaped as the format needs.
    Text(&'a str),
    /// A whole number that cannot be negative.
    Count(u64),
    /// A whole number of either sign.
    Integer(i64),
    /// A number in double precision.
    Number(f64),
    /// A number with only the digits that single precision has.
    Single(f32),
    /// A p-value, which a table must not round to 0.
    Chance(f64),
    /// A number that does not apply: `null` in JSON, `-` in a table, and otherwise empty.
    Missing,
    /// The same in a column of text, which Parquet must know before any of its values.
    MissingText,
    /// True or false.
    Flag(bool),
    /// An array in JSON; elsewhere one cell, joined by spaces, or by commas if a word has a space.
    Words(&'a [&'a str]),
    /// An array in JSON; elsewhere one cell, joined by spaces.
    Numbers(&'a [f64]),
    /// An array in JSON; elsewhere a column for each value, under a prefix that the writer has.
    Vector(&'a [f32]),
    /// An object in JSON; elsewhere one cell of `term:weight`, joined by commas.
    #[serde(serialize_with = "as_object")]
    Weights(&'a [(&'a str, f32)]),
    /// An object in JSON; elsewhere a column for each name, after the prefix of a vector's.
    #[serde(serialize_with = "as_named")]
    Named(&'a [&'a str], &'a [f64]),
    /// The same for whole numbers.
    #[serde(serialize_with = "as_named")]
    NamedCounts(&'a [&'a str], &'a [u64]),
    /// Arrays in an array in JSON; elsewhere one cell, with its rows joined by semicolons.
    Grid(&'a [&'a [u64]]),
}

fn as_named<S: Serializer>(
    names: &&[&str],
    values: &&[impl Serialize],
    serializer: S,
) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_map(names.iter().zip(*values))
}

fn as_object<S: Serializer>(
    weights: &&[(&str, f32)],
    serializer: S,
) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_map(weights.iter().copied())
}

impl From<Option<f64>> for Cell<'_> {
    fn from(number: Option<f64>) -> Self {
        number.map_or(Self::Missing, Self::Number)
    }
}
