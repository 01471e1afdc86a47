//! What a query asks of a document, as a tree.

use std::fmt;

use fixedbitset::FixedBitSet;

use crate::Result;

/// One token of a query.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Pattern {
    pub token: String,
    pub is_prefix: bool,
}

/// Tokens that must stand side by side: a word, a quoted phrase, or the parts of `e-mail`.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Term {
    /// As it was typed, without its quotes.
    pub text: String,
    pub is_quoted: bool,
    pub patterns: Vec<Pattern>,
}

impl Term {
    pub fn has_prefix(&self) -> bool {
        self.patterns.iter().any(|pattern| pattern.is_prefix)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Condition {
    Has(Term),
    Not(Box<Condition>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

impl Condition {
    pub fn holds(&self, has: &impl Fn(&Term) -> bool) -> bool {
        match self {
            Self::Has(term) => has(term),
            Self::Not(part) => !part.holds(has),
            Self::All(parts) => parts.iter().all(|part| part.holds(has)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(has)),
        }
    }

    /// Those of so many `documents` for which it [holds](Self::holds). `having` finds those with a term.
    pub fn documents(
        &self,
        documents: usize,
        having: &dyn Fn(&Term) -> Result<FixedBitSet>,
    ) -> Result<FixedBitSet> {
        let mut found = FixedBitSet::with_capacity(documents);
        match self {
            Self::Has(term) => found = having(term)?,
            Self::Not(part) => {
                found = part.documents(documents, having)?;
                found.toggle_range(..);
            }
            Self::All(parts) => {
                found.insert_range(..);
                for part in parts {
                    found.intersect_with(&part.documents(documents, having)?);
                }
            }
            Self::Any(parts) => {
                for part in parts {
                    found.union_with(&part.documents(documents, having)?);
                }
            }
        }
        Ok(found)
    }

    /// Whether a document must have some term to meet it.
    pub fn requires_a_term(&self) -> bool {
        !self.holds(&|_| false)
    }

    /// The terms that count for a document, or with `wanted` false those that count against it.
    pub fn terms(&self, wanted: bool) -> Vec<&Term> {
        match self {
            Self::Has(term) => Vec::from_iter(wanted.then_some(term)),
            Self::Not(part) => part.terms(!wanted),
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().flat_map(|part| part.terms(wanted)).collect()
            }
        }
    }

    /// As an operand, with brackets where it has several parts.
    fn bracketed(&self) -> String {
        match self {
            Self::All(parts) | Self::Any(parts) => match &parts[..] {
                [only] => only.bracketed(),
                _ => format!("({self})"),
            },
            _ => self.to_string(),
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut join = |parts: &[Self], operator| match parts {
            [only] => only.fmt(f),
            _ => f.write_str(&Vec::from_iter(parts.iter().map(Self::bracketed)).join(operator)),
        };
        match self {
            Self::All(parts) => join(parts, " AND "),
            Self::Any(parts) => join(parts, " OR "),
            Self::Not(part) => write!(f, "NOT {}", part.bracketed()),
            Self::Has(term) if term.is_quoted => write!(f, "\"{}\"", term.text),
            Self::Has(term) => f.write_str(&term.text),
        }
    }
}

/// What stands side by side in a query, or within brackets.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Clauses {
    /// Words and prefixes with no operator, which a document need not have.
    pub optional: Vec<Term>,
    pub conditions: Vec<Condition>,
    /// The terms that rank the documents, in the order of the query.
    pub ranking: Vec<Term>,
}

impl Clauses {
    pub fn has_operators(&self) -> bool {
        !self.conditions.is_empty() || self.optional.iter().any(Term::has_prefix)
    }

    pub fn requires_a_term(&self) -> bool {
        self.conditions.iter().any(Condition::requires_a_term)
    }

    /// As an operand. Where nothing else is required, one of the optional terms is.
    pub fn into_condition(mut self) -> Condition {
        if !self.requires_a_term() && !self.optional.is_empty() {
            let terms = self.optional.into_iter().map(Condition::Has);
            self.conditions.insert(0, Condition::Any(terms.collect()));
        }
        Condition::All(self.conditions)
    }
}
