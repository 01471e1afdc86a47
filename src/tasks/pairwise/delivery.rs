//! Where the values of pairs go: into rows or a `.npy` file as they are computed, or into arrays.

use ndarray::Array2;

use super::Pairs;
use crate::analysis::Pairing;
use crate::formats::{Cell, NpyWriter, RowFormat};
use crate::message::field;
use crate::similarity::Match;
use crate::store::{Strings, require_table};
use crate::tasks::wording::counted;
use crate::tasks::{Output, Task};
use crate::{Engine, Error, Result};

const NAMES: [&str; 3] = ["id", "other", "value"];
/// About how many bytes a row takes beside its two ids, in JSON Lines and in other text.
const JSON_ROW_BYTES: f64 = 40.0;
const TEXT_ROW_BYTES: f64 = 13.0;

/// Which pairs of two sets are wanted, and where.
pub(super) struct Delivery<'a> {
    pub top: Option<usize>,
    pub ids: &'a Strings,
    pub other_ids: &'a Strings,
    /// Whether the ids are those of documents, and not just the numbers of rows.
    pub has_own_ids: bool,
    /// Whether the first set is compared with itself.
    pub is_one_set: bool,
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
        let mean_len =
            |ids: &Strings| ids.iter().map(str::len).sum::<usize>() as f64 / ids.len() as f64;
        let id_bytes = mean_len(self.ids) + mean_len(self.other_ids);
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
        let pairs = match self.top {
            None if self.output.is_kept() => Pairs::All {
                values: pairing.matrix(self.engine, self.task)?,
                ids: self.ids.clone(),
                other_ids: self.other_ids.clone(),
            },
            Some(top) if self.output.is_kept() && !self.has_own_ids => {
                self.gather_nearest(pairing, top)?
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
        require_table::<[u8; size_of::<f32>() + size_of::<i64>()]>(rows, top, &advice)?;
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

    fn write(&self, pairing: &Pairing) -> Result<()> {
        let output = self.output;
        match self.top {
            Some(top) => output.write_rows(&NAMES, |rows| {
                self.each_nearest(pairing, top, |row, matches| match matches {
                    [] => rows.write(&[Cell::Text(&self.ids[row]), Cell::Missing, Cell::Missing]),
                    _ => matches.iter().try_for_each(|found| {
                        rows.write(&self.cells(row, found.other, found.value))
                    }),
                })
            }),
            None if output.is_npy() => output.write(|out| {
                let failed = |cause| Error::write(output.name(), cause);
                let mut matrix =
                    NpyWriter::new(out, self.ids.len(), self.other_ids.len()).map_err(failed)?;
                pairing.each_row(self.engine, self.task, |_, values| {
                    matrix.write(values).map_err(failed)
                })
            }),
            None => output.write_rows(&NAMES, |rows| {
                pairing.each_row(self.engine, self.task, |row, values| {
                    let mut pairs = values.iter().enumerate();
                    pairs.try_for_each(|(other, &value)| rows.write(&self.cells(row, other, value)))
                })
            }),
        }
    }

    fn cells(&self, row: usize, other: usize, value: f32) -> [Cell<'_>; 3] {
        [
            Cell::Text(&self.ids[row]),
            Cell::Text(&self.other_ids[other]),
            match value.is_nan() {
                true => Cell::Missing,
                false => Cell::Single(value),
            },
        ]
    }

    fn describe(&self, pairing: &Pairing) {
        let count_empty = |tokens: &[usize]| tokens.iter().filter(|&&tokens| tokens == 0).count();
        let mut empty = count_empty(pairing.tokens());
        if !self.is_one_set {
            empty += count_empty(pairing.other_tokens());
        }
        if empty > 0 {
            let empty = counted(empty, "document");
            let line = format!("{empty} with no known word, and so no value");
            self.task.say("empty", line);
        }
        self.task.say("value", pairing.metric().meaning());
        self.task.say("device", self.task.engine_name());
        self.output.say_written();
    }
}
