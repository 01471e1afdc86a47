//! The device memory that a step takes if nothing has to pass through. docs/scale.md has the formula.

use super::documents::{MAX_PART_VALUES, POSTING_OPERATIONS};
use super::groups::GroupBuffers;
use super::launcher::Launcher;
use super::moments::MAX_PRODUCT_VALUES;
use super::part::{Lens, PartBuffers, SEGMENT_LEN, Scratch};
use super::prior::normal_len;
use super::shape::Shape;
use super::statistics::columns;
use super::topics::RowLens;
use crate::models::em::Size;
use crate::models::topic::with_spares;

/// No adapter cuts parts for less arithmetic than this, unless it is told to.
const MIN_PART_OPERATIONS: usize = 1 << 28;

impl Size {
    /// An upper bound, which takes every token for an entry of its own and leaves room for seed words.
    pub fn gpu_bytes(self) -> u64 {
        let shape = Shape {
            topics: with_spares(self.topics),
        };
        let width = shape.width();
        let entries = self.tokens as usize;
        let parts = entries.div_ceil(MIN_PART_OPERATIONS / POSTING_OPERATIONS / width);
        // Each part lists its own words.
        let words = entries.min(parts * self.rows());
        let of_all_parts = Lens {
            documents: self.documents,
            entries,
            words,
            segments: words + entries / SEGMENT_LEN,
            point_len: self.point_len(),
        };
        let of_one_part = Lens {
            documents: self.documents.min(MAX_PART_VALUES / shape.working_width()),
            entries: entries.min(MAX_PART_VALUES / 2),
            words: self.rows(),
            ..Lens::default()
        };
        let table = RowLens {
            cells: width,
            base: width,
        };
        let of_prior = match self.terms {
            0 => 0,
            terms => {
                let of_moments = 2 * self.point_len() * columns(shape.topics);
                let of_products = 2 * MAX_PRODUCT_VALUES;
                let values = normal_len(shape.topics, terms) + of_moments + of_products;
                4 * values as u64
            }
        };
        Launcher::bytes(shape)
            + of_prior
            + u64::from(self.groups > 1) * GroupBuffers::bytes(self.groups, shape)
            + self.rows() as u64 * table.word_bytes()
            + Scratch::bytes(of_one_part, shape)
            + PartBuffers::bytes(of_all_parts, shape)
    }
}
