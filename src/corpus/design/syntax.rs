//! The grammar of formulas.
//!
//! ```text
//! sum         = product {("+" | "-") product}
//! product     = interaction {"*" interaction}
//! interaction = atom {":" atom}
//! atom        = "1" | "(" sum ")" | name | function "(" name ["," [name "="] argument] ")"
//! ```

/// Each `*` doubles the terms, so a short formula could otherwise fill the memory.
pub(super) const MAX_TERMS: usize = 1000;
const MAX_DEPTH: usize = 20;
/// A cubic spline with no inner knot has this many columns.
pub(super) const MIN_SPLINE_COLUMNS: usize = 3;
const HINT: &str = "A formula has columns, `+`, `*` and `:`, as in `party * s(year) + factor(wave)`. \
                    Put a name with spaces or other marks between backticks.";

/// A column as a formula uses it.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Variable {
    pub column: String,
    pub function: Function,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Function {
    Plain,
    Factor,
    /// A category with this level first.
    Relevel(String),
    Log,
    /// With this many columns, if that is given.
    Spline(Option<usize>),
}

/// The places of the variables that are multiplied, in rising order. The intercept has none.
pub(super) type Term = Vec<usize>;

pub(super) struct Parsed {
    pub variables: Vec<Variable>,
    /// Each once, and without the intercept.
    pub terms: Vec<Term>,
}

/// An error is what to tell the user.
type Outcome<T> = Result<T, String>;

pub(super) fn parse(text: &str) -> Outcome<Parsed> {
    let mut parser = Parser {
        rest: text,
        variables: Vec::new(),
        depth: 0,
    };
    let mut terms = parser.sum()?;
    if parser.rest.trim_start().starts_with('~') {
        return Err(
            "leave out what comes before `~`, since the topics are what is explained".into(),
        );
    }
    if !parser.rest.trim().is_empty() {
        return Err(parser.expected("`+`, `*` or `:`"));
    }
    terms.retain(|term| !term.is_empty());
    Ok(Parsed {
        variables: parser.variables,
        terms,
    })
}

struct Parser<'a> {
    rest: &'a str,
    variables: Vec<Variable>,
    /// How many brackets are open.
    depth: usize,
}

impl<'a> Parser<'a> {
    fn sum(&mut self) -> Outcome<Vec<Term>> {
        let mut terms = match self.rest.trim_start().starts_with('-') {
            true => Vec::new(),
            false => self.product()?,
        };
        loop {
            if self.take('+') {
                add(&mut terms, self.product()?)?;
            } else if self.take('-') {
                let removed = self.product()?;
                if removed.iter().any(Vec::is_empty) {
                    return Err(needs_intercept());
                }
                terms.retain(|term| !removed.contains(term));
            } else {
                return Ok(terms);
            }
        }
    }

    fn product(&mut self) -> Outcome<Vec<Term>> {
        let mut terms = self.interaction()?;
        while self.take('*') {
            let right = self.interaction()?;
            let both = crossed(&terms, &right)?;
            add(&mut terms, right)?;
            add(&mut terms, both)?;
        }
        Ok(terms)
    }

    fn interaction(&mut self) -> Outcome<Vec<Term>> {
        let mut terms = self.atom()?;
        while self.take(':') {
            terms = crossed(&terms, &self.atom()?)?;
        }
        Ok(terms)
    }

    fn atom(&mut self) -> Outcome<Vec<Term>> {
        if self.take('(') {
            self.depth += 1;
            if self.depth > MAX_DEPTH {
                return Err(format!(
                    "it has more than {MAX_DEPTH} brackets inside one another"
                ));
            }
            let terms = self.sum()?;
            self.depth -= 1;
            self.close()?;
            return Ok(terms);
        }
        let is_quoted = self.rest.trim_start().starts_with(QUOTES);
        let variable = match self.name()? {
            "1" if !is_quoted => return Ok(vec![Vec::new()]),
            "0" if !is_quoted => return Err(needs_intercept()),
            function if self.take('(') => self.call(function)?,
            column => Variable {
                column: column.to_owned(),
                function: Function::Plain,
            },
        };
        let known = self.variables.iter().position(|other| *other == variable);
        let place = known.unwrap_or_else(|| {
            self.variables.push(variable);
            self.variables.len() - 1
        });
        Ok(vec![vec![place]])
    }

    /// What follows a function's opening bracket.
    fn call(&mut self, name: &str) -> Outcome<Variable> {
        let mut column = self.name()?;
        // R's `relevel` needs `factor` inside it.
        if name == "relevel" && matches!(column, "factor" | "as.factor") && self.take('(') {
            column = self.name()?;
            self.close()?;
        }
        let function = match name {
            "factor" | "as.factor" => Function::Factor,
            "log" => Function::Log,
            "relevel" => match self.argument("ref")? {
                Some(level) => Function::Relevel(level.to_owned()),
                None => return Err(self.expected("a comma and the level to put first")),
            },
            "s" => Function::Spline(self.argument("df")?.map(spline_columns).transpose()?),
            _ => {
                return Err(format!(
                    "there is no function `{name:.60}`\n  The functions are `s`, `factor`, `relevel` and `log`. \
                     For anything else, add a column to the input."
                ));
            }
        };
        self.close()?;
        Ok(Variable {
            column: column.to_owned(),
            function,
        })
    }

    /// A function's second argument, which may be given by its `keyword`.
    fn argument(&mut self, keyword: &str) -> Outcome<Option<&'a str>> {
        if !self.take(',') {
            return Ok(None);
        }
        match self.name()? {
            name if !self.take('=') => Ok(Some(name)),
            name if name == keyword => self.name().map(Some),
            name => Err(format!("expected `{keyword}`, not `{name:.60}`")),
        }
    }

    fn name(&mut self) -> Outcome<&'a str> {
        let text = self.rest.trim_start();
        let (name, rest) = match text.chars().next() {
            Some(quote) if QUOTES.contains(&quote) => {
                text[1..].split_once(quote).ok_or_else(|| {
                    format!("the name that starts at {text:.30} has no closing {quote}")
                })?
            }
            _ => text.split_at(text.find(ends_name).unwrap_or(text.len())),
        };
        if name.is_empty() {
            return Err(self.expected("a column's name"));
        }
        self.rest = rest;
        Ok(name)
    }

    fn close(&mut self) -> Outcome<()> {
        self.take(')')
            .then_some(())
            .ok_or_else(|| self.expected("`)`"))
    }

    /// Moves past this mark, if it comes next.
    fn take(&mut self, mark: char) -> bool {
        let rest = self.rest.trim_start().strip_prefix(mark);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn expected(&self, what: &str) -> String {
        match self.rest.trim() {
            "" => format!("expected {what} at the end\n  {HINT}"),
            rest => format!("expected {what} before `{rest:.30}`\n  {HINT}"),
        }
    }
}

const QUOTES: [char; 3] = ['`', '"', '\''];

fn ends_name(c: char) -> bool {
    c.is_whitespace() || (c.is_ascii_punctuation() && c != '_' && c != '.')
}

fn needs_intercept() -> String {
    "the intercept cannot be left out".to_owned()
}

fn spline_columns(text: &str) -> Outcome<usize> {
    let range = MIN_SPLINE_COLUMNS..MAX_TERMS;
    let columns = text.parse().ok().filter(|columns| range.contains(columns));
    columns.ok_or_else(|| {
        format!(
            "a spline's `df` is a whole number from {} to {}, not `{text:.30}`",
            range.start,
            range.end - 1
        )
    })
}

/// Appends the terms that are new.
fn add(terms: &mut Vec<Term>, more: impl IntoIterator<Item = Term>) -> Outcome<()> {
    for term in more {
        if !terms.contains(&term) {
            terms.push(term);
        }
        if terms.len() > MAX_TERMS {
            return Err(format!("it has more than {MAX_TERMS} terms"));
        }
    }
    Ok(())
}

/// The interaction of each term on the left with each on the right.
fn crossed(left: &[Term], right: &[Term]) -> Outcome<Vec<Term>> {
    let mut terms = Vec::new();
    for first in left {
        let joined = right.iter().map(|second| {
            let mut term = [&first[..], second].concat();
            term.sort_unstable();
            term.dedup();
            term
        });
        add(&mut terms, joined)?;
    }
    Ok(terms)
}
