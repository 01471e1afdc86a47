//! What a design has learnt about one variable, and the columns of numbers that it makes of it.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::scale::{Fault, Scale};
use super::spline::Spline;
use super::syntax::{Function, MIN_SPLINE_COLUMNS, Variable};
use crate::corpus::Column;

/// A spline's columns unless more are asked for, as in stm.
const DEFAULT_SPLINE_COLUMNS: usize = 10;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Coding {
    pub scale: Scale,
    basis: Basis,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Basis {
    /// The value itself, or an indicator for each level.
    Plain,
    Log,
    Spline(Spline),
}

impl Coding {
    pub fn fit(variable: &Variable, column: &Column) -> Result<Self, Fault> {
        let scale = match &variable.function {
            Function::Factor => Scale::of_levels(column, None)?,
            Function::Relevel(first) => Scale::of_levels(column, Some(first))?,
            function => match Scale::of_quantity(column)? {
                Some(scale) => scale,
                None if *function == Function::Plain => Scale::of_levels(column, None)?,
                None => {
                    return Err(fault(format!(
                        "holds categories, and `{variable}` needs numbers"
                    )));
                }
            },
        };
        let mut coding = Self {
            scale,
            basis: match variable.function {
                Function::Log => Basis::Log,
                _ => Basis::Plain,
            },
        };
        let mut values = Vec::with_capacity(column.values.len());
        coding.read(column, |_, value| values.push(value))?;
        if values.iter().all(|&value| value == values[0]) {
            let problem = "is the same in every document, so it explains nothing\n  Take it out of the formula.";
            return Err(fault(problem.to_owned()));
        }
        if let Function::Spline(columns) = variable.function {
            coding.basis = Basis::Spline(fit_spline(variable, values, columns)?);
        }
        Ok(coding)
    }

    /// Hands on each document's place and value.
    pub fn read(&self, column: &Column, mut receive: impl FnMut(usize, f64)) -> Result<(), Fault> {
        let mut known = HashMap::default();
        for (document, cell) in column.values.iter().enumerate() {
            let value = match known.get(cell) {
                Some(&value) => value,
                None => self.value_of(cell).map_err(|problem| Fault {
                    cell: Some(cell.to_owned()),
                    problem,
                })?,
            };
            // A number is read faster than it is looked up.
            if self.scale != Scale::Numbers {
                known.insert(cell, value);
            }
            receive(document, value);
        }
        Ok(())
    }

    /// An error is what follows the cell in a message.
    pub fn value_of(&self, cell: &str) -> Result<f64, String> {
        match self.scale.value_of(cell) {
            Some(value) if self.basis == Basis::Log && value <= 0.0 => {
                Err("which has no logarithm".to_owned())
            }
            Some(value) => Ok(value),
            None if cell.trim().is_empty() => Err(
                "and the formula needs it\n  Fill such cells in, or leave their documents out."
                    .to_owned(),
            ),
            None => Err(self.scale.misfit()),
        }
    }

    /// What each of its columns adds to the variable's name.
    pub fn suffixes(&self) -> Vec<String> {
        match (&self.scale, &self.basis) {
            (Scale::Levels(levels), _) => levels.clone(),
            (_, Basis::Spline(spline)) => (1..=spline.columns()).map(|at| at.to_string()).collect(),
            _ => vec![String::new()],
        }
    }

    /// Fills its columns for one value. A category has a column for every level here.
    pub fn expand(&self, value: f64, columns: &mut [f64]) {
        columns.fill(0.0);
        match (&self.scale, &self.basis) {
            (Scale::Levels(_), _) => columns[value as usize] = 1.0,
            (_, Basis::Plain) => columns[0] = value,
            (_, Basis::Log) => columns[0] = libm::log(value),
            (_, Basis::Spline(spline)) => spline.evaluate(value, columns),
        }
    }

    pub fn is_spline(&self) -> bool {
        matches!(self.basis, Basis::Spline(_))
    }

    /// Whether it could have come from [`fit`](Self::fit), which a stored one may not have.
    pub fn is_valid(&self) -> bool {
        match (&self.scale, &self.basis) {
            (Scale::Levels(levels), basis) => levels.len() >= 2 && *basis == Basis::Plain,
            (_, Basis::Spline(spline)) => spline.is_valid(),
            _ => true,
        }
    }
}

fn fit_spline(
    variable: &Variable,
    mut values: Vec<f64>,
    columns: Option<usize>,
) -> Result<Spline, Fault> {
    values.sort_unstable_by(f64::total_cmp);
    let mut distinct = values.clone();
    distinct.dedup();
    let most = distinct.len() - 1;
    let columns = columns.unwrap_or(most.clamp(MIN_SPLINE_COLUMNS, DEFAULT_SPLINE_COLUMNS));
    if columns > most {
        return Err(fault(format!(
            "has {} different values, and `{variable}` needs {}\n  Write `factor({:.60})` instead.",
            distinct.len(),
            columns + 1,
            variable.column
        )));
    }
    Ok(Spline::fit(&values, &distinct, columns))
}

fn fault(problem: String) -> Fault {
    Fault {
        cell: None,
        problem,
    }
}
