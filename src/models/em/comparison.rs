//! The counts after a step, in a form that engines can be compared by.

use super::Em;
use crate::Result;

/// How far an engine may lie from the reference after one step, in the part of the tokens that is in other
/// topics and in the objective for each token. Rounding is far less, but it may make a document stop one
/// pass sooner.
pub(crate) const AFTER_ONE_STEP: f64 = 1e-3;

/// Words x topics and documents x topics, as parts of all tokens.
pub(crate) struct Tables([Vec<f32>; 2]);

impl Tables {
    pub fn of(em: &mut Em) -> Result<Self> {
        let tokens = em.tokens();
        let mut row = vec![0.0; em.topic_count()];
        let mut table = |rows: usize, write: &dyn Fn(usize, &mut [f64])| {
            let mut cells = Vec::new();
            for index in 0..rows {
                write(index, &mut row);
                cells.extend(row.iter().map(|count| (count / tokens) as f32));
            }
            cells
        };
        let counts = em.snapshot()?;
        let of_words = table(counts.word_count(), &|word, row| {
            counts.write_row(word, row)
        });
        drop(counts);
        let documents = em.documents()?;
        let of_documents = table(documents.len, &|document, row| {
            documents.write(document, row)
        });
        Ok(Self([of_words, of_documents]))
    }

    /// The part of the tokens that is in other topics, by word or by document, whichever is more.
    /// It is NaN if any count is.
    pub fn gap(&self, other: &Self) -> f64 {
        let moved = |table: usize| {
            let pairs = self.0[table].iter().zip(&other.0[table]);
            pairs.map(|(a, b)| f64::from(a - b).abs()).sum::<f64>() / 2.0
        };
        std::cmp::max_by(moved(0).abs(), moved(1).abs(), f64::total_cmp)
    }
}
