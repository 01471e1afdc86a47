//! The forms in which a comparison hands on its values: whole, in bands, or the nearest few.

use std::ops::Range;

use ndarray::{Array2, ArrayView2, s};

use super::comparison::Compare;
use super::{Comparison, Match};
use crate::message::field;
use crate::store::reserve_table;
use crate::{Engine, Observer, Result};

impl Comparison<'_> {
    /// The value of every pair, as rows of the first matrix x rows of the second.
    pub fn matrix(&self, engine: &Engine, observer: &dyn Observer) -> Result<Array2<f32>> {
        let advice = format!(
            "Ask for only the {} few of each row, or give fewer rows at a time.",
            field("top")
        );
        let _memory = reserve_table::<f32>(self.left.len(), self.right.len(), &advice)?;
        let mut all = Array2::zeros((self.left.len(), self.right.len()));
        self.in_bands(engine, observer, |rows, values| {
            let band = ArrayView2::from_shape((rows.len(), self.right.len()), values);
            band.into_iter()
                .for_each(|band| all.slice_mut(s![rows.clone(), ..]).assign(&band));
            Ok(())
        })?;
        Ok(all)
    }

    /// Hands the matrix on in bands of whole rows, without ever holding it all.
    pub fn in_bands(
        &self,
        engine: &Engine,
        observer: &dyn Observer,
        mut receive: impl FnMut(Range<usize>, &[f32]) -> Result<()>,
    ) -> Result<()> {
        let job = Compare {
            comparison: self,
            top: None,
        };
        job.run(
            engine,
            observer,
            |comparer, rows, values| self.fill(comparer, rows, values),
            |rows, values| receive(rows, values),
        )
    }

    /// Hands on each row's number and its `top` nearest, in order. Ties go to the earlier row.
    pub fn nearest(
        &self,
        top: usize,
        engine: &Engine,
        observer: &dyn Observer,
        mut receive: impl FnMut(usize, Vec<Match>) -> Result<()>,
    ) -> Result<()> {
        let top = top.min(self.right.len());
        let job = Compare {
            comparison: self,
            top: Some(top),
        };
        let mut values = Vec::new();
        job.run(
            engine,
            observer,
            |comparer, rows, lists| self.find_nearest(comparer, rows, top, lists, &mut values),
            |rows, lists| {
                rows.zip(lists.drain(..))
                    .try_for_each(|(row, list)| receive(row, list.nearest_first()))
            },
        )
    }
}
