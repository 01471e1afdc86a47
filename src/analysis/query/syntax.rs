//! Reading the text of a query.
//!
//! ```text
//! clauses = clause*
//! clause  = operand ("AND" operand)* | operand ("OR" operand)*
//! operand = ("NOT" | "-" | "+") operand | word | '"' word* '"' | "(" clauses ")"
//! ```

use std::iter::Peekable;
use std::vec;

use super::condition::{Clauses, Condition, Pattern, Term};

/// Bounds the depth of the tree, and so the stack.
const MAX_NESTING: usize = 32;
const QUOTES: [char; 4] = ['"', '“', '”', '„'];

/// Cuts a text into tokens, as the documents were cut.
type Tokenize<'a> = &'a dyn Fn(&str) -> Vec<String>;

/// The error says what is wrong with the query.
type Parsed<T> = Result<T, String>;

#[derive(Clone, Copy, PartialEq)]
enum Symbol<'a> {
    Word(&'a str),
    Quoted(&'a str),
    And,
    Or,
    Not,
    Plus,
    Open,
    Close,
}

/// Whether a text would be read as more than plain words.
pub fn has_operators(text: &str) -> bool {
    parse(text, &|word| vec![word.to_owned()]).map_or(true, |clauses| clauses.has_operators())
}

/// Whether a text is a paragraph, or with `or_sentence` a sentence, whose quotes and dashes are punctuation.
pub(super) fn is_prose(text: &str, or_sentence: bool) -> bool {
    const MIN_PARAGRAPH_WORDS: usize = 30;
    const MIN_SENTENCE_WORDS: usize = 6;
    let min_words = match or_sentence && text.trim_end().ends_with(['.', '?', '!']) {
        true => MIN_SENTENCE_WORDS,
        false => MIN_PARAGRAPH_WORDS,
    };
    let mut words = text.split_whitespace();
    words.clone().count() >= min_words && !words.any(|word| matches!(word, "AND" | "OR" | "NOT"))
}

pub(super) fn parse(text: &str, tokenize: Tokenize) -> Parsed<Clauses> {
    let mut parser = Parser {
        symbols: symbols(text)?.into_iter().peekable(),
        tokenize,
    };
    let clauses = parser.clauses(0)?;
    if parser.symbols.next().is_some() {
        return Err("a `)` closes no bracket".to_owned());
    }
    for condition in &clauses.conditions {
        let mut terms = condition
            .terms(true)
            .into_iter()
            .chain(condition.terms(false));
        if let Some(term) = terms.find(|term| term.patterns.is_empty()) {
            return Err(format!(
                "`{:.40}` cannot be required or excluded, since the model reads no word in it",
                term.text
            ));
        }
    }
    if clauses.ranking.is_empty() && !clauses.conditions.is_empty() {
        return Err("it only excludes; add a word to look for".to_owned());
    }
    Ok(clauses)
}

fn symbols(text: &str) -> Parsed<Vec<Symbol<'_>>> {
    let mut symbols = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let (symbol, after) = first_symbol(rest)?;
        symbols.push(symbol);
        rest = after.trim_start();
    }
    // With no operator to take them, brackets are the punctuation of prose, and need not pair.
    let is_operator = |symbol: &Symbol| {
        matches!(
            symbol,
            Symbol::And | Symbol::Or | Symbol::Not | Symbol::Plus
        )
    };
    if !symbols.iter().any(is_operator) {
        symbols.retain(|symbol| !matches!(symbol, Symbol::Open | Symbol::Close));
    }
    Ok(symbols)
}

/// The symbol that a text starts with, and what follows it.
fn first_symbol(text: &str) -> Parsed<(Symbol<'_>, &str)> {
    if let Some(quoted) = text.strip_prefix(QUOTES) {
        let (phrase, after) = quoted.split_once(QUOTES).ok_or("a quote is not closed")?;
        return Ok((Symbol::Quoted(phrase), after));
    }
    let starts_operand = |c: char| c.is_alphanumeric() || "(#@".contains(c) || QUOTES.contains(&c);
    let mark = match text.split_at_checked(1) {
        Some(("(", after)) => Some((Symbol::Open, after)),
        Some((")", after)) => Some((Symbol::Close, after)),
        Some(("-", after)) if after.starts_with(starts_operand) => Some((Symbol::Not, after)),
        Some(("+", after)) if after.starts_with(starts_operand) => Some((Symbol::Plus, after)),
        _ => None,
    };
    if let Some(mark) = mark {
        return Ok(mark);
    }
    let end = text.find(|c: char| c.is_whitespace() || c == '(' || c == ')');
    let (word, after) = text.split_at(end.unwrap_or(text.len()));
    let symbol = match word {
        "AND" | "&&" => Symbol::And,
        "OR" | "||" => Symbol::Or,
        "NOT" => Symbol::Not,
        _ => match unsupported(word) {
            Some(what) => return Err(format!("{what} (`{word:.40}`) is not supported")),
            None => Symbol::Word(word),
        },
    };
    Ok((symbol, after))
}

/// The name of another search engine's operator, if the word has one.
fn unsupported(word: &str) -> Option<&'static str> {
    let stem = word.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let has_number = stem.len() < word.len();
    let is_wildcard = |(before, after): (&str, &str)| {
        [before, after]
            .iter()
            .all(|part| part.chars().all(char::is_alphabetic) && !part.is_empty())
    };
    match stem {
        "NEAR" | "NEAR/" | "ADJ" | "AROUND" => Some("a search by distance"),
        "W/" | "PRE/" | "~" if has_number => Some("a search by distance"),
        _ if stem.len() > 1 && stem.ends_with('~') => Some("a fuzzy search"),
        _ if has_number && stem.ends_with('^') => Some("a boost"),
        _ if word.split_once('?').is_some_and(is_wildcard) => Some("the wildcard `?`"),
        _ => None,
    }
}

struct Parser<'a> {
    symbols: Peekable<vec::IntoIter<Symbol<'a>>>,
    tokenize: Tokenize<'a>,
}

impl Parser<'_> {
    /// Reads up to a closing bracket or the end.
    fn clauses(&mut self, depth: usize) -> Parsed<Clauses> {
        let mut clauses = Clauses::default();
        while self
            .symbols
            .peek()
            .is_some_and(|next| *next != Symbol::Close)
        {
            let first = self.operand(depth, &mut clauses.ranking)?;
            match self.clause(first, depth, &mut clauses.ranking)? {
                Condition::Has(term) if term.is_quoted => {
                    clauses.conditions.push(Condition::Has(term));
                }
                Condition::Has(term) => {
                    clauses
                        .optional
                        .extend((!term.patterns.is_empty()).then_some(term));
                }
                condition => clauses.conditions.push(condition),
            }
        }
        Ok(clauses)
    }

    fn clause(
        &mut self,
        first: Condition,
        depth: usize,
        ranking: &mut Vec<Term>,
    ) -> Parsed<Condition> {
        let Some(&operator @ (Symbol::And | Symbol::Or)) = self.symbols.peek() else {
            return Ok(first);
        };
        let mut parts = vec![first];
        while self.symbols.next_if_eq(&operator).is_some() {
            parts.push(self.operand(depth, ranking)?);
        }
        // Search engines disagree on which of these binds more tightly.
        if matches!(self.symbols.peek(), Some(Symbol::And | Symbol::Or)) {
            return Err(
                "AND and OR need brackets to go together, as in `(a OR b) AND c`".to_owned(),
            );
        }
        match operator {
            Symbol::And => Ok(Condition::All(parts)),
            _ if parts.iter().all(Condition::requires_a_term) => Ok(Condition::Any(parts)),
            _ => Err("NOT and OR need brackets to go together, as in `a NOT (b OR c)`".to_owned()),
        }
    }

    /// Adds the terms that are not excluded to `ranking`.
    fn operand(&mut self, depth: usize, ranking: &mut Vec<Term>) -> Parsed<Condition> {
        if depth > MAX_NESTING {
            return Err(format!("it is nested more than {MAX_NESTING} deep"));
        }
        let term = match self.symbols.next() {
            Some(Symbol::Word(word)) => self.term(word, false)?,
            Some(Symbol::Quoted(phrase)) => self.term(phrase, true)?,
            Some(Symbol::Plus) => {
                return Ok(Condition::All(vec![self.operand(depth + 1, ranking)?]));
            }
            Some(Symbol::Not) => {
                let excluded = self.operand(depth + 1, &mut Vec::new())?;
                return Ok(Condition::Not(Box::new(excluded)));
            }
            Some(Symbol::Open) => {
                let mut inner = self.clauses(depth + 1)?;
                self.symbols.next().ok_or("a bracket is not closed")?;
                if inner == Clauses::default() {
                    return Err("a pair of brackets holds no word".to_owned());
                }
                ranking.append(&mut inner.ranking);
                return Ok(inner.into_condition());
            }
            _ => return Err("AND and OR need a word on each side, and NOT one after it".to_owned()),
        };
        ranking.push(term.clone());
        Ok(Condition::Has(term))
    }

    fn term(&self, text: &str, is_quoted: bool) -> Parsed<Term> {
        let mut patterns = Vec::new();
        for piece in text.split_inclusive('*') {
            let tokens = (self.tokenize)(piece.trim_end_matches('*'));
            let last = tokens.len().checked_sub(1).filter(|_| piece.ends_with('*'));
            patterns.extend(tokens.into_iter().enumerate().map(|(at, token)| Pattern {
                token,
                is_prefix: Some(at) == last,
            }));
        }
        let is_misplaced = |(at, _)| {
            let follows_word = text[..at].ends_with(|c: char| !c.is_whitespace());
            text[at + 1..].starts_with(char::is_alphanumeric) || (is_quoted && !follows_word)
        };
        if text.match_indices('*').any(is_misplaced) {
            return Err(format!(
                "`*` is supported only at the end of a word (`{text:.40}`)"
            ));
        }
        Ok(Term {
            text: text.to_owned(),
            is_quoted,
            patterns,
        })
    }
}
