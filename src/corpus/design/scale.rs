//! How a column's cells become values: as numbers, as dates or as the levels of a category.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use crate::corpus::Column;
use crate::input::{Date, DateOrder, label_key};
use crate::message::field;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Scale {
    Numbers,
    /// Days since 1970-01-01, as in R.
    Dates(DateOrder),
    /// A cell's value is the place of its level here. The first is the baseline.
    Levels(Vec<String>),
}

/// Why a column cannot be used.
pub(super) struct Fault {
    /// The cell that shows it, if one does.
    pub cell: Option<String>,
    /// With a cell, it follows "`column` is `cell`".
    pub problem: String,
}

impl Scale {
    /// Numbers or dates if all the cells are such, and None if few or none are.
    pub fn of_quantity(column: &Column) -> Result<Option<Self>, Fault> {
        let cells = || column.values.iter().filter(|cell| !cell.trim().is_empty());
        if cells().all(|cell| number(cell).is_some()) {
            return Ok(Some(Self::Numbers));
        }
        let cells = IndexSet::<&str>::from_iter(cells());
        let orders = DateOrder::plausible_for(cells.iter().copied());
        let read = |order| Option::<Vec<f64>>::from_iter(cells.iter().map(|cell| day(cell, order)));
        let readings = Vec::from_iter(
            orders
                .iter()
                .filter_map(|&order| Some((order, read(order)?))),
        );
        if let Some(((order, days), rivals)) = readings.split_first() {
            let is_disputed = |&at: &usize| rivals.iter().any(|(_, other)| other[at] != days[at]);
            return match (0..days.len()).find(is_disputed) {
                None => Ok(Some(Self::Dates(*order))),
                Some(at) => Err(Fault {
                    cell: Some(cells[at].to_owned()),
                    problem: format!(
                        "which can be read in more than one order\n  Write the dates as 2024-03-05, \
                         or give {} and {} and put `period` in the formula.",
                        field("date_column"),
                        field("date_order")
                    ),
                }),
            };
        }

        // One `refused` among ages must not turn each age into a category.
        let dates = orders.iter().map(|&order| Self::Dates(order));
        let scales = std::iter::once(Self::Numbers).chain(dates);
        let misfits = scales.map(|scale| {
            let cells = cells.iter().filter(|cell| scale.value_of(cell).is_none());
            (Vec::from_iter(cells), scale)
        });
        match misfits.min_by_key(|(misfits, _)| misfits.len()) {
            Some((misfits, scale)) if 2 * misfits.len() < cells.len() => Err(Fault {
                cell: Some((*misfits[0]).to_owned()),
                problem: format!(
                    "though most of its values are {}\n  Correct that cell, leave its document out, \
                     or write `factor({:.60})` for categories.",
                    scale.noun(),
                    column.name
                ),
            }),
            _ => Ok(None),
        }
    }

    /// The column's labels, in the order of their values if all are numbers and else of the alphabet.
    /// The level `first` comes before the others.
    pub fn of_levels(column: &Column, first: Option<&str>) -> Result<Self, Fault> {
        let labels = column.as_labels();
        let levels = IndexSet::<&str>::from_iter(labels.values.iter());
        let mut levels = Vec::from_iter(levels.into_iter().filter(|level| !level.is_empty()));
        levels.sort_by_cached_key(|level| (level.to_lowercase(), *level));
        if levels.iter().all(|level| number(level).is_some()) {
            levels.sort_by(|a, b| number(a).partial_cmp(&number(b)).expect("they are finite"));
        }
        let mut levels = Vec::from_iter(levels.into_iter().map(str::to_owned));
        if let Some(first) = first {
            let place = place_of(&levels, first).ok_or_else(|| Fault {
                cell: None,
                problem: format!(
                    "has no level `{first:.60}`\n  Its levels are {}.",
                    listed(&levels)
                ),
            })?;
            levels[..=place].rotate_right(1);
        }
        Ok(Self::Levels(levels))
    }

    /// None for a cell that is not on this scale.
    pub fn value_of(&self, cell: &str) -> Option<f64> {
        match self {
            Self::Numbers => number(cell),
            Self::Dates(order) => day(cell, *order),
            Self::Levels(levels) => place_of(levels, cell).map(|place| place as f64),
        }
    }

    /// What follows a cell for which [`value_of`](Self::value_of) has nothing.
    pub fn misfit(&self) -> String {
        match self {
            Self::Numbers => "which is not a number".to_owned(),
            Self::Dates(_) => "which is not a date\n  Write it as 2024-03-05.".to_owned(),
            Self::Levels(levels) => format!(
                "a level that the fitted documents did not have\n  Theirs are {}.",
                listed(levels)
            ),
        }
    }

    pub fn is_category(&self) -> bool {
        matches!(self, Self::Levels(_))
    }

    pub fn noun(&self) -> &'static str {
        match self {
            Self::Numbers => "numbers",
            Self::Dates(_) => "dates",
            Self::Levels(_) => "categories",
        }
    }
}

fn number(cell: &str) -> Option<f64> {
    let number = cell.trim().parse().ok();
    number.filter(|number: &f64| number.is_finite())
}

fn day(cell: &str, order: DateOrder) -> Option<f64> {
    Date::parse(cell, order)?.days_since_1970().map(f64::from)
}

fn place_of(levels: &[String], cell: &str) -> Option<usize> {
    let exact = levels.iter().position(|level| level == cell);
    exact.or_else(|| {
        let key = label_key(cell);
        levels.iter().position(|level| label_key(level) == key)
    })
}

/// The first few names, for a message.
pub(super) fn listed(names: &[impl AsRef<str>]) -> String {
    crate::input::listed_up_to(names, 12)
}
