//! The table before training: an earlier model's rows, or small random inputs and zero outputs.

use super::Rows;
use crate::compute::random::Stream;
use crate::models::vectors::WordVectors;
use crate::{Result, Vocabulary};

pub(super) struct Start<'a> {
    rows: &'a Rows,
    /// With each word's id in it.
    earlier: Option<(&'a WordVectors, Vec<Option<u32>>)>,
    seed: u64,
}

impl<'a> Start<'a> {
    pub fn new(
        vocabulary: &Vocabulary,
        rows: &'a Rows,
        earlier: Option<&'a WordVectors>,
        seed: u64,
    ) -> Result<Self> {
        earlier.map(WordVectors::verify).transpose()?;
        let with_ids =
            |model: &'a WordVectors| (model, model.vocabulary().ids_of(vocabulary.words().iter()));
        Ok(Self {
            rows,
            earlier: earlier.map(with_ids),
            seed,
        })
    }

    pub fn write_row(&self, row: usize, values: &mut [f32]) {
        let words = self.rows.words();
        let first_output = self.rows.output(0);
        let is_copied = self.earlier.as_ref().and_then(|(model, ids)| {
            let written = match row {
                _ if row < words => model.write_own_row(ids[row]? as usize, values),
                _ if row >= first_output => {
                    model.write_output(ids[row - first_output]? as usize, values)
                }
                _ => model.write_bucket(self.rows.buckets[row - words], values)?,
            };
            // The model has been verified, so reading it cannot fail.
            written.ok()
        });
        if is_copied.is_none() && row < first_output {
            let stream = Stream::new(!self.seed, row as u32);
            let scale = 2f32.powi(-31) / values.len() as f32;
            (0..)
                .zip(values)
                .for_each(|(place, value)| *value = stream.at(place) as i32 as f32 * scale);
        }
    }
}
