//! Where the values of pairs go: into rows or a `.npy` file as they are computed, or into arrays.

use std::borrow::Cow;

use ndarray::Array2;

use super::Pairs;
use crate::analysis::Pairing;
use crate::formats::{Cell, NpyWriter, RowFormat};
use crate::message::field;
use crate::similarity::Match;
use crate::store::{Strings, reserve_table};
use crate::tasks::wording::counted;
use crate::tasks::{Output, Task};
use crate::{Engine, Error, Result};

const NAMES: [&str; 3] = ["id", "other", "value"];
/// About how many bytes a row takes beside its two ids, in JSON Lines and in other text.
const JSON_ROW_BYTES: f64 = 40.0;
const TEXT_ROW_BYTES: f64 = 13.0;

/// What the items of one set are called.
#[derive(Clone, Copy)]
pub(super) enum Ids<'a> {
    Documents(&'a Strings),
    /// This many rows of a matrix. Their numbers are spelt only if rows are written.
    RowNumbers(usize),
}

impl<'a> Ids<'a> {
    fn len(self) -> usize {
        match self {
            Self::Documents(ids) => ids.len(),
            Self::RowNumbers(len) => len,
        }
    }

    fn spelt(self) -> Cow<'a, Strings> {
        match self {
            Self::Documents(ids) => Cow::Borrowed(ids),
            Self::RowNumbers(len) => Cow::Owned((1..=len).map(|row| row.to_string()).collect()),
        }
    }

    /// About the bytes in an id.
    fn mean_len(self) -> f64 {
        match self {
            Self::Documents(ids) => {
                ids.iter().map(str::len).sum::<usize>() as f64 / ids.len() as f64
            }
            Self::RowNumbers(len) => (len / 2).to_string().len() as f64,
        }
    }
}

/// Which pairs of two sets are wanted, and where.
pub(super) struct Delivery<'a> {
    pub top: Option<usize>,
    pub ids: Ids<'a>,
    pub other_ids: Ids<'a>,
    /// Whether the first set is compared with itself.
    pub is_one_set: bool,
    /// The model's [clause on dropped topics](crate::models::Model::outside_dropped), if there is a model.
    pub outside_dropped: &'static str,
    pub output: &'a Output<'a>,
    pub engine: &'a Engine,
    pub task: &'a Task<'a>,
}

impl Delivery<'_> {
    /// Refuses a full matrix that the disk cannot hold.
    pub fn check_room(&self) -> Result<()> {
        if self.top.is_some() {
            return Ok(());
        }
        let id_bytes = self.ids.mean_len() + self.other_ids.mean_len();
        let pair_bytes = match self.output.format() {
            _ if self.output.is_npy() => size_of::<f32>() as f64,
            Ok(RowFormat::JsonLines) => id_bytes + JSON_ROW_BYTES,
            _ => id_bytes + TEXT_ROW_BYTES,
        };
        let rows = self.ids.len();
        let others = self.other_ids.len();
        let needed = rows as f64 * others as f64 * pair_bytes;
        match self.output.free_space() {
            Some(free) if needed > free as f64 => Err(Error::limit(format!(
                "the {rows} x {others} matrix needs {:.1} GB, and the disk of {} has {:.1} GB free\n  \
                 {} N keeps only the nearest N of each row.",
                needed / 1e9,
                self.output.name(),
                free as f64 / 1e9,
                field("top"),
            ))),
            _ => Ok(()),
        }
    }

    /// Computes the values, hands them over and sums up.
    pub fn deliver(&self, pairing: &Pairing) -> Result<Pairs> {
        let is_kept = self.output.is_kept();
        let pairs = match (self.top, self.ids) {
            (None, Ids::Documents(ids)) if is_kept => Pairs::All {
                values: pairing.matrix(self.engine, self.task)?,
                ids: ids.clone(),
                other_ids: self.other_ids.spelt().into_owned(),
            },
            (None, Ids::RowNumbers(_)) if is_kept => {
                Pairs::Matrix(pairing.matrix(self.engine, self.task)?)
            }
            (Some(top), Ids::RowNumbers(_)) if is_kept => self.gather_nearest(pairing, top)?,
            (None, _) if self.output.is_npy() => {
                self.write_npy(pairing).map(|()| Pairs::Written)?
            }
            _ => self.write(pairing).map(|()| Pairs::Written)?,
        };
        self.task.end_progress();
        self.describe(pairing);
        Ok(pairs)
    }

    fn each_nearest(
        &self,
        pairing: &Pairing,
        top: usize,
        receive: impl FnMut(usize, &[Match]) -> Result<()>,
    ) -> Result<()> {
        let own = |row| self.is_one_set.then_some(row);
        pairing.nearest(top, own, self.engine, self.task, receive)
    }

    fn gather_nearest(&self, pairing: &Pairing, top: usize) -> Result<Pairs> {
        let rows = self.ids.len();
        let top = top.min(self.other_ids.len() - usize::from(self.is_one_set));
        let advice = format!("Lower {}.", field("top"));
        let _memory =
            reserve_table::<[u8; size_of::<f32>() + size_of::<i64>()]>(rows, top, &advice)?;
        let mut values = Array2::from_elem((rows, top), f32::NAN);
        let mut places = Array2::from_elem((rows, top), -1);
        self.each_nearest(pairing, top, |row, matches| {
            for (rank, found) in matches.iter().enumerate() {
                values[[row, rank]] = found.value;
                places[[row, rank]] = found.other as i64;
            }
            Ok(())
        })?;
        Ok(Pairs::Nearest { values, places })
    }

    fn write_npy(&self, pairing: &Pairing) -> Result<()> {
        self.output.write(|out| {
            let failed = |cause| Error::write(self.output.name(), cause);
            let mut matrix =
                NpyWriter::new(out, self.ids.len(), self.other_ids.len()).map_err(failed)?;
            pairing.each_row(self.engine, self.task, |_, values| {
                matrix.write(values).map_err(failed)
            })
        })
    }

    fn write(&self, pairing: &Pairing) -> Result<()> {
        let ids = &*self.ids.spelt();
        let other_ids = &*self.other_ids.spelt();
        let cells = |row: usize, other: usize, value: f32| {
            let value = match value.is_nan() {
                true => Cell::Missing,
                false => Cell::Single(value),
            };
            [Cell::Text(&ids[row]), Cell::Text(&other_ids[other]), value]
        };
        self.output.write_rows(&NAMES, |rows| match self.top {
            Some(top) => self.each_nearest(pairing, top, |row, matches| match matches {
                [] => rows.write(&[Cell::Text(&ids[row]), Cell::MissingText, Cell::Missing]),
                _ => matches
                    .iter()
                    .try_for_each(|found| rows.write(&cells(row, found.other, found.value))),
            }),
            None => pairing.each_row(self.engine, self.task, |row, values| {
                let mut pairs = values.iter().enumerate();
                pairs.try_for_each(|(other, &value)| rows.write(&cells(row, other, value)))
            }),
        })
    }

    fn describe(&self, pairing: &Pairing) {
        let count_empty = |tokens: &[usize]| tokens.iter().filter(|&&tokens| tokens == 0).count();
        let mut empty = count_empty(pairing.tokens());
        if !self.is_one_set {
            empty += count_empty(pairing.other_tokens());
        }
        if empty > 0 {
            let empty = counted(empty, "document");
            let line = format!(
                "{empty} with no known word{}, and so no value",
                self.outside_dropped
            );
            self.task.say("empty", line);
        }
        self.task.say("value", pairing.metric().meaning());
        self.task.say("device", self.task.engine_name());
        self.output.say_written();
    }
}
