//! The mean row of a design at chosen values, from which a regression predicts.
//!
//! Every document is given the chosen values and keeps its others, and the rows are averaged. So a
//! prediction is a predictive margin, and no arbitrary value stands for the other columns.

use ndarray::{Array1, Array2};

use super::scale::listed;
use super::{Design, Scale};
use crate::input::{Condition, Period, find_column};
use crate::message::field;
use crate::{Corpus, Error, Result};

/// A column with more values than this is sampled at this many even steps.
const MAX_STEPS: usize = 50;
const MAX_POINTS: usize = 2000;
/// A trend is drawn for each level of a category that has no more than this many.
const MAX_TREND_LEVELS: usize = 6;
/// [`Period::Day`] counts from the year 1.
const DAYS_BEFORE_1970: i64 = 719_163;

/// One column of a formula, with the values that predictions are made at.
#[derive(Debug, Clone, PartialEq)]
pub struct GridAxis {
    /// The column's name, as the formula has it.
    pub column: String,
    /// Each value as text.
    pub labels: Vec<String>,
    /// Each value as a number, or as the days since 1970 of a date. None for a category.
    pub places: Option<Vec<f64>>,
    /// Whether the values are dates.
    pub is_date: bool,
}

/// Every combination of some columns' values. The last axis changes fastest.
pub(crate) struct Grid {
    pub axes: Vec<GridAxis>,
    /// Combinations x terms.
    pub rows: Array2<f64>,
    /// The column and the label of a chosen value that lies beyond those of the documents.
    pub extrapolated: Option<(String, String)>,
}

impl GridAxis {
    /// The place of a date on the scale of [`Period::Day`].
    pub(crate) fn calendar_day(place: f64) -> i64 {
        place.round() as i64 + DAYS_BEFORE_1970
    }

    /// For each axis, the place of its value in the combination with this number.
    pub(crate) fn positions(axes: &[Self], mut point: usize) -> Vec<usize> {
        let mut positions = vec![0; axes.len()];
        for (position, axis) in positions.iter_mut().zip(axes).rev() {
            *position = point % axis.labels.len();
            point /= axis.labels.len();
        }
        positions
    }
}

impl Design {
    /// A choice with no values stands for all of its column's, or for even steps across them.
    pub(crate) fn grid(&self, corpus: &Corpus, choices: &[Condition]) -> Result<Grid> {
        let variables = self.codings.len();
        let values = self.values(corpus)?;
        let mut axes = Vec::<GridAxis>::new();
        let mut extrapolated = None;
        for choice in choices {
            let variable = self.leading_variable(&choice.column)?;
            let column = &self.formula.variables[variable].column;
            if axes.iter().any(|axis| axis.column == *column) {
                return Err(Error::setting(format!(
                    "{} names `{column:.60}` twice",
                    field("at")
                )));
            }
            let mut seen = Vec::from_iter(values.iter().copied().skip(variable).step_by(variables));
            seen.sort_unstable_by(f64::total_cmp);
            seen.dedup();
            let scale = &self.codings[variable].scale;
            let places = match (&choice.values[..], scale) {
                ([], Scale::Levels(_)) => seen.clone(),
                ([], _) => steps(&seen),
                (cells, _) => {
                    let places = cells.iter().map(|cell| self.chosen_value(variable, cell));
                    places.collect::<Result<_>>()?
                }
            };
            let range = seen[0]..=seen[seen.len() - 1];
            if let Some(&place) = places.iter().find(|place| !range.contains(place)) {
                extrapolated = Some((column.clone(), label(scale, place)));
            }
            axes.push(GridAxis {
                column: column.clone(),
                labels: places.iter().map(|&place| label(scale, place)).collect(),
                places: (!scale.is_category()).then_some(places),
                is_date: matches!(scale, Scale::Dates(_)),
            });
        }
        let rows = self.mean_rows(&axes, &values)?;
        Ok(Grid {
            axes,
            rows,
            extrapolated,
        })
    }

    /// For each spline and each date, the choices that show its trend: itself, and a small
    /// category if there is one, preferably one that it interacts with.
    pub(crate) fn trends(&self) -> Vec<Vec<Condition>> {
        let variables = 0..self.codings.len();
        let is_trend = |&at: &usize| {
            self.codings[at].is_spline() || matches!(self.codings[at].scale, Scale::Dates(_))
        };
        let column = |at: usize| &self.formula.variables[at].column;
        let trend = |at: usize| {
            let is_group = |&other: &usize| {
                self.codings[other].scale.is_category()
                    && self.bases[other].len() <= MAX_TREND_LEVELS
                    && column(other) != column(at)
            };
            let interacts = |other: &usize| {
                let mut terms = self.formula.terms.iter();
                terms.any(|term| term.contains(&at) && term.contains(other))
            };
            let mut groups = variables.clone().filter(is_group);
            let group = groups.clone().find(interacts).or_else(|| groups.next());
            let whole = |at: usize| Condition {
                column: column(at).clone(),
                values: Vec::new(),
            };
            Vec::from_iter([Some(at), group].into_iter().flatten().map(whole))
        };
        variables.clone().filter(is_trend).map(trend).collect()
    }

    /// The places of the terms whose coefficients can be read one by one, which the intercept's and
    /// a spline's cannot.
    pub(crate) fn plain_terms(&self) -> Vec<usize> {
        let terms = self.formula.terms.iter().zip(&self.spans);
        let plain = terms.filter(|(term, _)| !term.iter().any(|&at| self.codings[at].is_spline()));
        plain.flat_map(|(_, span)| span.clone()).collect()
    }

    /// The variable that decides a column's values. That is a category, if the formula makes it one.
    fn leading_variable(&self, name: &str) -> Result<usize> {
        let columns = self.formula.columns();
        let found = find_column(&columns, name).ok_or_else(|| {
            Error::setting(format!(
                "{}: `{name:.60}` is not in the formula, whose columns are {}",
                field("at"),
                listed(&columns)
            ))
        })?;
        let variables = 0..self.codings.len();
        let own = variables.filter(|&at| self.formula.variables[at].column == columns[found]);
        let leading = own.min_by_key(|&at| !self.codings[at].scale.is_category());
        Ok(leading.expect("a formula's columns are those of its variables"))
    }

    fn chosen_value(&self, variable: usize, cell: &str) -> Result<f64> {
        let column = &self.formula.variables[variable].column;
        let value = match cell.trim() {
            "" => Err("which is no value".to_owned()),
            cell => self.codings[variable].value_of(cell),
        };
        value.map_err(|problem| {
            Error::setting(format!(
                "{} gives `{column:.60}` as `{cell:.60}`, {problem}",
                field("at")
            ))
        })
    }

    /// A cell is a product over variables, so its mean is the chosen ones' part times the mean of the rest.
    fn mean_rows(&self, axes: &[GridAxis], values: &[f64]) -> Result<Array2<f64>> {
        let points = axes.iter().fold(1usize, |points, axis| {
            points.saturating_mul(axis.labels.len())
        });
        if points > MAX_POINTS {
            return Err(Error::limit(format!(
                "{} makes {points} combinations, and the limit is {MAX_POINTS}; list fewer values",
                field("at")
            )));
        }
        let variables = &self.formula.variables;
        let axis_of = Vec::from_iter(
            variables
                .iter()
                .map(|variable| axes.iter().position(|axis| axis.column == variable.column)),
        );
        let mut bases = Vec::new();
        let mut row = vec![0.0; self.names.len()];
        let mut rest = Array1::<f64>::zeros(row.len());
        for own in values.chunks(variables.len()) {
            self.expand(
                |at| axis_of[at].is_none().then_some(own[at]),
                &mut bases,
                &mut row,
            );
            rest.iter_mut()
                .zip(&row)
                .for_each(|(sum, cell)| *sum += cell);
        }
        rest /= (values.len() / variables.len()) as f64;

        let mut rows = Array2::zeros((points, row.len()));
        for (point, mut mean) in rows.rows_mut().into_iter().enumerate() {
            let positions = GridAxis::positions(axes, point);
            let chosen = axis_of.iter().enumerate().map(|(variable, axis)| {
                axis.map(|axis| self.chosen_value(variable, &axes[axis].labels[positions[axis]]))
                    .transpose()
            });
            let chosen: Vec<Option<f64>> = chosen.collect::<Result<_>>()?;
            self.expand(|at| chosen[at], &mut bases, &mut row);
            mean.assign(&(&rest * &ndarray::aview1(&row)));
        }
        Ok(rows)
    }
}

/// `distinct` itself if it is short, and else even steps from its first value to its last.
fn steps(distinct: &[f64]) -> Vec<f64> {
    if distinct.len() <= MAX_STEPS {
        return distinct.to_vec();
    }
    let first = distinct[0];
    let last = distinct[distinct.len() - 1];
    let step = (last - first) / (MAX_STEPS - 1) as f64;
    let decimals = match distinct.iter().all(|value| value.fract() == 0.0) {
        true => 0,
        false => (1.0 - libm::log10(step).floor()).max(0.0) as usize,
    };
    let inner = (1..MAX_STEPS - 1).map(|at| {
        let rounded = format!("{:.decimals$}", first + step * at as f64);
        rounded.parse().expect("it was just written")
    });
    [first].into_iter().chain(inner).chain([last]).collect()
}

/// The text that the scale reads as this value.
fn label(scale: &Scale, value: f64) -> String {
    match scale {
        Scale::Numbers => (value + 0.0).to_string(),
        Scale::Dates(_) => Period::Day.name_of(GridAxis::calendar_day(value)),
        Scale::Levels(levels) => levels[value as usize].clone(),
    }
}
