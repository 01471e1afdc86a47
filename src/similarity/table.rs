//! The sparse factor of word similarities, by which soft cosine spreads a row to similar words.

use super::SparseRows;

/// Words x words, with rows of unit length.
pub(super) struct Table {
    pub factor: SparseRows,
    pub transposed: SparseRows,
}
