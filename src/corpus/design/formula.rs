//! Formulas such as `party * s(year) + age`, with R's meanings.

use std::fmt;

use super::syntax::{Function, Parsed, Term, Variable, parse};
use crate::{Error, Result};

/// Which columns explain the documents' topics, and how. There is always an intercept.
///
/// ```
/// use semlat::corpus::Formula;
///
/// let formula = Formula::parse("~ party * s(year) + factor(wave)")?;
/// assert_eq!(formula.columns(), ["party", "year", "wave"]);
/// # Ok::<(), semlat::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Formula {
    text: String,
    /// In order of first appearance.
    pub(super) variables: Vec<Variable>,
    /// Main effects first, then interactions by their size.
    pub(super) terms: Vec<Term>,
}

impl Formula {
    /// Reads columns' names joined by `+`, `-`, `*` and `:`, with brackets, `s(x)`, `s(x, df)`,
    /// `factor(x)`, `relevel(x, "level")` and `log(x)`. A name with other marks than `_` and `.`
    /// goes between backticks.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        let text = text.strip_prefix('~').unwrap_or(text).trim_start();
        let Parsed {
            variables,
            mut terms,
        } = parse(text)
            .map_err(|problem| Error::setting(format!("the formula `{text:.200}`: {problem}")))?;
        terms.sort_by_key(Vec::len);

        // A variable whose terms were all taken away again must not be asked of the documents.
        let is_used = |at: &usize| terms.iter().any(|term| term.contains(at));
        let used = Vec::from_iter((0..variables.len()).filter(is_used));
        for variable in terms.iter_mut().flatten() {
            *variable = used.partition_point(|at| at < variable);
        }
        Ok(Self {
            text: text.to_owned(),
            variables: used.iter().map(|&at| variables[at].clone()).collect(),
            terms,
        })
    }

    /// The columns that it names, each once.
    pub fn columns(&self) -> Vec<&str> {
        let mut columns = Vec::new();
        for variable in &self.variables {
            if !columns.contains(&variable.column.as_str()) {
                columns.push(variable.column.as_str());
            }
        }
        columns
    }

    /// Such as `party:s(year)`.
    pub(super) fn term_name(&self, term: usize) -> String {
        let names = self.terms[term].iter();
        Vec::from_iter(names.map(|&at| self.variables[at].to_string())).join(":")
    }

    /// Whether a category in this term leaves out its first level. As in R, it does if the rest of
    /// the term is empty or part of an earlier term, which then stands for that level.
    pub(super) fn drops_first_level(&self, term: usize, variable: usize) -> bool {
        let rest = || self.terms[term].iter().filter(|&&at| at != variable);
        let has_rest = |earlier: &Term| rest().all(|at| earlier.contains(at));
        rest().next().is_none() || self.terms[..term].iter().any(has_rest)
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl fmt::Display for Variable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let column = &self.column;
        match &self.function {
            Function::Plain | Function::Relevel(_) => f.write_str(column),
            Function::Factor => write!(f, "factor({column})"),
            Function::Log => write!(f, "log({column})"),
            Function::Spline(None) => write!(f, "s({column})"),
            Function::Spline(Some(df)) => write!(f, "s({column}, {df})"),
        }
    }
}
