//! A column's cells as the levels of a category, for a model that has something of its own for each.

use foldhash::HashMap;

use super::scale::{Fault, Scale};
use crate::Result;
use crate::corpus::{Column, Corpus};

impl Corpus {
    /// The column's different labels, in the order that a formula gives them.
    pub(crate) fn levels_of(&self, column: &Column) -> Result<Vec<String>> {
        match Scale::of_levels(column, None).map_err(|fault| fault.about(column, self))? {
            Scale::Levels(levels) => Ok(levels),
            Scale::Numbers | Scale::Dates(_) => unreachable!("levels were asked for"),
        }
    }

    /// Where each document's cell is among the levels. It fails on a missing value, and on a level that is new.
    pub(crate) fn places_among(&self, column: &Column, levels: &[String]) -> Result<Vec<u32>> {
        let scale = Scale::Levels(levels.to_vec());
        let fault = |cell: &str| {
            Fault {
            cell: Some(cell.to_owned()),
            problem: match cell.trim() {
                "" => "and every document needs a group\n  Fill such cells in, or leave their documents out."
                    .to_owned(),
                _ => scale.misfit(),
            },
        }
        };
        let mut known = HashMap::default();
        let place = |cell| {
            let place = *known.entry(cell).or_insert_with(|| scale.value_of(cell));
            let place = place.ok_or_else(|| fault(cell).about(column, self))?;
            Ok(place as u32)
        };
        column.values.iter().map(place).collect()
    }
}
