//! The documents' columns as a design matrix: a row of numbers for each, by a formula.
//!
//! The terms, their names and their order are those of R's `model.matrix`, with treatment contrasts.

mod coding;
mod formula;
mod grid;
mod levels;
mod rows;
mod scale;
mod spline;
mod syntax;
#[cfg(test)]
mod tests;

use std::ops::Range;

use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Column, Corpus};
use crate::store::Spill;
use crate::{Error, Observer, Result};
use coding::Coding;
pub use formula::Formula;
pub(crate) use grid::Grid;
pub use grid::GridAxis;
use rows::Collinearity;
pub use rows::DesignRows;
use scale::{Fault, Scale, listed};
use syntax::MAX_TERMS;

/// The largest cell whose products still sum to a finite number.
const MAX_CELL: f64 = 1e100;

/// A formula with the levels and knots that some documents gave it, so that it treats others alike.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct Design {
    formula: Formula,
    /// One for each of the formula's variables.
    codings: Vec<Coding>,
    /// Where each variable's own columns lie, when those of all are side by side.
    bases: Vec<Range<usize>>,
    names: Vec<String>,
    /// For each of the design's columns, the variables' columns that it is the product of.
    factors: Vec<Vec<usize>>,
    /// The design's columns for each of the formula's terms.
    spans: Vec<Range<usize>>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    formula: String,
    variables: Vec<Coding>,
}

impl Design {
    /// Finds which columns are numbers, dates or categories, and their levels and knots. It fails
    /// on a missing value, and on terms whose effects these documents cannot tell apart.
    pub fn fit(formula: &Formula, corpus: &Corpus) -> Result<Self> {
        Self::fit_with_rows(formula, corpus).map(|(design, _)| design)
    }

    /// As [`fit`](Self::fit), with the documents' [`rows`](Self::rows).
    pub(crate) fn fit_with_rows(formula: &Formula, corpus: &Corpus) -> Result<(Self, DesignRows)> {
        let mut codings = Vec::new();
        for variable in &formula.variables {
            let column = column_of(corpus, &variable.column)?;
            codings
                .push(Coding::fit(variable, column).map_err(|fault| fault.about(column, corpus))?);
        }
        let fault = |problem| Error::input(corpus.name(), problem);
        let design = Self::assemble(formula.clone(), codings).map_err(fault)?;
        if design.names.len() > corpus.document_count() {
            return Err(fault(design.too_wide(&format!(
                "there are only {} documents",
                corpus.document_count()
            ))));
        }
        let rows = design.rows(corpus)?;
        match rows.collinearity() {
            Some(found) => Err(fault(design.describe_collinearity(&found))),
            None => Ok((design, rows)),
        }
    }

    /// The formula that it was fitted with.
    pub fn formula(&self) -> &Formula {
        &self.formula
    }

    /// The names of its columns as R has them, such as `(Intercept)`, `partyGreen` and `s(year)1`.
    /// The intercept is first.
    pub fn terms(&self) -> &[String] {
        &self.names
    }

    /// How the columns were read. Those that were read alike are named together.
    pub fn readings(&self) -> Vec<String> {
        let mut readings = IndexMap::<String, IndexSet<String>>::new();
        for (variable, Coding { scale, .. }) in self.formula.variables.iter().zip(&self.codings) {
            let detail = match scale {
                Scale::Numbers => String::new(),
                Scale::Dates(_) => ", in days since 1970".to_owned(),
                Scale::Levels(levels) => {
                    format!(
                        " ({}, with `{:.60}` as the baseline)",
                        levels.len(),
                        levels[0]
                    )
                }
            };
            let columns = readings
                .entry(format!("{}{detail}", scale.noun()))
                .or_default();
            columns.insert(format!("`{:.60}`", variable.column));
        }
        let describe = |(reading, columns): (String, IndexSet<String>)| {
            format!("{} as {reading}", Vec::from_iter(columns).join(", "))
        };
        readings.into_iter().map(describe).collect()
    }

    /// Shows the readings as one guess, since Python warns of each.
    pub(crate) fn tell_readings(&self, observer: &dyn Observer) -> Result<()> {
        observer.guess(&self.readings().join("; "))
    }

    /// The row of each document. It fails on a missing value, and on a level that is new.
    pub fn rows(&self, corpus: &Corpus) -> Result<DesignRows> {
        let values = self.values(corpus)?;
        let variables = self.codings.len();
        let terms = self.names.len();
        let mut cells = Spill::zeroed(corpus.document_count() * terms)?;
        let rows = cells.par_chunks_mut(terms).enumerate();
        rows.for_each_init(Vec::new, |bases, (document, row)| {
            let value_of = |variable| Some(values[document * variables + variable]);
            self.expand(value_of, bases, row);
        });
        let is_too_large = |cell: &f64| cell.is_nan() || cell.abs() > MAX_CELL;
        if let Some(at) = cells.iter().position(is_too_large) {
            let problem = format!(
                "`{:.60}` is too large to compute with {}",
                self.names[at % terms],
                place(corpus, at / terms)
            );
            return Err(Error::input(corpus.name(), problem));
        }
        Ok(DesignRows { cells, terms })
    }

    /// The design with other names for its levels, for showing. `renaming` gives those of a column.
    pub(crate) fn with_levels_renamed<'a, R: FnMut(&str) -> String>(
        &self,
        corpus: &'a Corpus,
        renaming: impl Fn(&'a Column) -> R,
    ) -> Result<Self> {
        let mut codings = self.codings.clone();
        for (variable, coding) in self.formula.variables.iter().zip(&mut codings) {
            if let Scale::Levels(levels) = &mut coding.scale {
                let mut rename = renaming(column_of(corpus, &variable.column)?);
                levels.iter_mut().for_each(|level| *level = rename(level));
            }
        }
        Ok(
            Self::assemble(self.formula.clone(), codings)
                .expect("it has as many columns as before"),
        )
    }

    /// Documents x variables: each cell as a number, or as the place of its level.
    fn values(&self, corpus: &Corpus) -> Result<Spill<f64>> {
        let variables = self.codings.len();
        let mut values = Spill::zeroed(corpus.document_count() * variables)?;
        for (at, (variable, coding)) in self.formula.variables.iter().zip(&self.codings).enumerate()
        {
            let column = column_of(corpus, &variable.column)?;
            coding
                .read(column, |document, value| {
                    values[document * variables + at] = value
                })
                .map_err(|fault| fault.about(column, corpus))?;
        }
        Ok(values)
    }

    /// Fills one row. A variable that has no value is left out of every product. `bases` is scratch.
    fn expand(
        &self,
        value_of: impl Fn(usize) -> Option<f64>,
        bases: &mut Vec<f64>,
        row: &mut [f64],
    ) {
        bases.resize(self.bases.last().map_or(0, |last| last.end), 0.0);
        for (variable, (coding, range)) in self.codings.iter().zip(&self.bases).enumerate() {
            match value_of(variable) {
                Some(value) => coding.expand(value, &mut bases[range.clone()]),
                None => bases[range.clone()].fill(1.0),
            }
        }
        for (cell, factors) in row.iter_mut().zip(&self.factors) {
            *cell = factors.iter().map(|&at| bases[at]).product();
        }
    }

    /// Lays out the columns. Within a term, those of its first variable change fastest.
    fn assemble(formula: Formula, codings: Vec<Coding>) -> std::result::Result<Self, String> {
        let suffixes = Vec::from_iter(codings.iter().map(Coding::suffixes));
        let bases = suffixes.iter().scan(0, |end, suffixes| {
            let start = std::mem::replace(end, *end + suffixes.len());
            Some(start..*end)
        });
        let mut design = Self {
            formula,
            codings,
            bases: bases.collect(),
            names: vec!["(Intercept)".to_owned()],
            factors: vec![Vec::new()],
            spans: Vec::new(),
        };
        for (place, term) in design.formula.terms.iter().enumerate() {
            let mut columns = vec![(Vec::new(), Vec::new())];
            for &variable in term {
                let is_category = design.codings[variable].scale.is_category();
                let skipped =
                    usize::from(is_category && design.formula.drops_first_level(place, variable));
                let own = suffixes[variable]
                    .iter()
                    .zip(design.bases[variable].clone());
                if design.names.len() + columns.len() * (own.len() - skipped) > MAX_TERMS {
                    return Err(design.too_wide(&format!("the limit is {MAX_TERMS}")));
                }
                let mut wider = Vec::new();
                for (suffix, factor) in own.skip(skipped) {
                    let name = format!("{}{suffix}", design.formula.variables[variable]);
                    wider.extend(columns.iter().cloned().map(|(mut names, mut factors)| {
                        names.push(name.clone());
                        factors.push(factor);
                        (names, factors)
                    }));
                }
                columns = wider;
            }
            design
                .spans
                .push(design.names.len()..design.names.len() + columns.len());
            for (names, factors) in columns {
                design.names.push(names.join(":"));
                design.factors.push(factors);
            }
        }
        Ok(design)
    }

    fn too_wide(&self, bound: &str) -> String {
        let variables = self.formula.variables.iter().zip(&self.bases);
        let widest = variables.max_by_key(|(_, columns)| columns.len());
        let advice = widest.map(|(variable, columns)| {
            format!(
                "\n  `{variable}` alone has {}. Use fewer levels or terms.",
                columns.len()
            )
        });
        format!(
            "the formula makes too many columns, since {bound}{}",
            advice.unwrap_or_default()
        )
    }

    fn describe_collinearity(&self, Collinearity { column, earlier }: &Collinearity) -> String {
        let term_of = |column: usize| {
            let term = self.spans.partition_point(|span| span.end <= column);
            self.formula.term_name(term)
        };
        let name = &self.names[*column];
        let term = term_of(*column);
        if earlier.is_empty() {
            return format!(
                "the formula's column `{name:.100}` is the same in every document, as when none has that combination\n  \
                 Take `{term}` out of the formula, or merge levels."
            );
        }
        let mut terms = Vec::from_iter(earlier.iter().map(|&column| term_of(column)));
        terms.dedup();
        terms.retain(|other| *other != term);
        let advice = match terms.is_empty() {
            true => format!("Simplify `{term}`: give a spline a lower `df`, or write `*` for `:`."),
            false => format!(
                "Take `{term}` out of the formula, or else {}.",
                listed(&terms)
            ),
        };
        let names = Vec::from_iter(earlier.iter().map(|&column| &self.names[column]));
        format!(
            "the formula's columns are collinear: `{name:.100}` follows from {}, so their effects cannot be told apart\n  {advice}",
            listed(&names)
        )
    }
}

impl TryFrom<Stored> for Design {
    type Error = String;

    fn try_from(Stored { formula, variables }: Stored) -> std::result::Result<Self, String> {
        let formula = Formula::parse(&formula).map_err(|error| error.to_string())?;
        if variables.len() != formula.variables.len() || !variables.iter().all(Coding::is_valid) {
            return Err("the levels and knots do not fit the formula".to_owned());
        }
        Self::assemble(formula, variables)
    }
}

impl From<Design> for Stored {
    fn from(design: Design) -> Self {
        Self {
            formula: design.formula.to_string(),
            variables: design.codings,
        }
    }
}

impl Fault {
    fn about(self, column: &Column, corpus: &Corpus) -> Error {
        let Self { cell, problem } = self;
        let name = &column.name;
        let Some(cell) = cell else {
            return Error::input(corpus.name(), format_args!("`{name:.60}` {problem}"));
        };
        let document = column.values.iter().position(|other| other == cell);
        let place = place(corpus, document.expect("the cell is the column's"));
        let value = match cell.trim() {
            "" => "missing".to_owned(),
            cell => format!("`{cell:.60}`"),
        };
        Error::input(
            corpus.name(),
            format_args!("{place}, `{name:.60}` is {value}, {problem}"),
        )
    }
}

fn column_of<'a>(corpus: &'a Corpus, name: &str) -> Result<&'a Column> {
    corpus.column(name, "the formula")
}

/// Ids that are not the input's own are its row numbers, whichever rows have been left out since.
fn place(corpus: &Corpus, document: usize) -> String {
    let id = &corpus.ids()[document];
    match corpus.has_own_ids {
        true => format!("in the row with the id `{id:.60}`"),
        false => format!("in row {id}"),
    }
}
