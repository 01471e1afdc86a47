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
use crate::text::{Tailoring, Tokenizer};

/// Bounds the depth of the tree, and so the stack.
const MAX_NESTING: usize = 32;
const QUOTES: [char; 4] = ['"', '“', '”', '„'];

/// Cuts a text into tokens, as the documents were cut.
#[derive(Clone, Copy)]
pub(super) struct Lexicon<'a> {
    pub tokenizer: Tokenizer,
    pub tailoring: &'a Tailoring,
}

impl Lexicon<'_> {
    fn tokens(self, text: &str) -> Vec<String> {
        let mut tokens = Vec::new();
        let keep = |token: &str, _| tokens.push(token.to_owned());
        self.tokenizer.scan(text, self.tailoring, keep);
        tokens
    }

    /// Why the documents' tokens cannot show which of them have a term.
    fn loss(self, term: &Term) -> Option<String> {
        let is_cut_short = |token: &String| {
            let needed = token.trim_start_matches(['#', '@']).replace(['-', '&'], "");
            self.tokens(token).concat().chars().count() < needed.chars().count()
        };
        if self.tokenizer == Tokenizer::Unicode1
            && let Some(token) = Tokenizer::Unicode
                .unchecked_tokens(&term.text)
                .into_iter()
                .find(is_cut_short)
        {
            return Some(format!(
                "semlat 0.1 made the model, and its tokeniser drops numbers and signs, as in \
                 `{token:.40}`; train the model again from the text"
            ));
        }
        if term.patterns.is_empty() {
            return Some("the model reads no word in it".to_owned());
        }
        let is_dropped =
            |word: &&str| word.contains(char::is_alphanumeric) && self.tokens(word).is_empty();
        let word = term.text.split_whitespace().find(is_dropped)?;
        Some(format!(
            "the tokeniser drops `{word:.40}` as an address, markup or encoded data"
        ))
    }
}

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
pub(crate) fn has_operators(text: &str) -> bool {
    let lexicon = Lexicon {
        tokenizer: Tokenizer::default(),
        tailoring: &Tailoring::default(),
    };
    parse(text, lexicon).map_or(true, |clauses| clauses.has_operators())
}

/// Whether a text is a paragraph or a sentence, whose quotes and dashes are punctuation.
///
/// In a sentence that `is_typed` as the one query, a phrase or a prefix is meant.
pub(super) fn is_prose(text: &str, is_typed: bool, lexicon: Lexicon) -> bool {
    const MIN_PARAGRAPH_WORDS: usize = 30;
    const MIN_SENTENCE_WORDS: usize = 6;
    let is_meant = |symbol: &Symbol| match symbol {
        Symbol::Word(word) => word.contains('*'),
        other => matches!(other, Symbol::Quoted(_)),
    };
    let is_query = is_typed && symbols(text, lexicon).is_ok_and(|all| all.iter().any(is_meant));
    let min_words = match !is_query && text.trim_end().ends_with(['.', '?', '!']) {
        true => MIN_SENTENCE_WORDS,
        false => MIN_PARAGRAPH_WORDS,
    };
    let mut words = text.split_whitespace();
    words.clone().count() >= min_words && !words.any(|word| matches!(word, "AND" | "OR" | "NOT"))
}

pub(super) fn parse(text: &str, lexicon: Lexicon) -> Parsed<Clauses> {
    let mut parser = Parser {
        symbols: symbols(text, lexicon)?.into_iter().peekable(),
        lexicon,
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
        terms.try_for_each(|term| match lexicon.loss(term) {
            Some(reason) => Err(format!(
                "`{:.40}` cannot be required or excluded, since {reason}",
                term.text
            )),
            None => Ok(()),
        })?;
    }
    if clauses.ranking.is_empty() && !clauses.conditions.is_empty() {
        return Err("it only excludes; add a word to look for".to_owned());
    }
    Ok(clauses)
}

fn symbols<'a>(text: &'a str, lexicon: Lexicon) -> Parsed<Vec<Symbol<'a>>> {
    let mut symbols = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let (symbol, after) = first_symbol(rest, lexicon)?;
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
fn first_symbol<'a>(text: &'a str, lexicon: Lexicon) -> Parsed<(Symbol<'a>, &'a str)> {
    if let Some(quoted) = text.strip_prefix(QUOTES) {
        let (phrase, after) = quoted.split_once(QUOTES).ok_or("a quote is not closed")?;
        return Ok((Symbol::Quoted(phrase), after));
    }
    let mark = match text.split_at_checked(1) {
        Some(("(", after)) => Some((Symbol::Open, after)),
        Some((")", after)) => Some((Symbol::Close, after)),
        Some(("-", after)) if starts_operand(after, lexicon) && !starts_number(after) => {
            Some((Symbol::Not, after))
        }
        Some(("+", after)) if starts_operand(after, lexicon) => Some((Symbol::Plus, after)),
        _ => None,
    };
    if let Some(mark) = mark {
        return Ok(mark);
    }
    let (word, after) = split_word(text);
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

fn split_word(text: &str) -> (&str, &str) {
    let end = text.find(|c: char| c.is_whitespace() || c == '(' || c == ')');
    text.split_at(end.unwrap_or(text.len()))
}

/// Whether a sign before the text is an operator. A doubled one, as in `--force`, is punctuation.
fn starts_operand(text: &str, lexicon: Lexicon) -> bool {
    let (word, _) = split_word(text);
    // What only an older tokeniser drops is an operand too, so that it is refused and not ignored.
    let has_token =
        !lexicon.tokens(word).is_empty() || !Tokenizer::default().unchecked_tokens(word).is_empty();
    text.starts_with(|c: char| c.is_alphanumeric() || c == '(' || QUOTES.contains(&c))
        || (has_token && !text.starts_with(['-', '+']))
}

/// Whether a `-` before the text is a minus: so for `5`, `0.5%` and `5°C`, but not `401k` or `9/11`.
fn starts_number(text: &str) -> bool {
    let rest = text.trim_start_matches(|c: char| c.is_numeric() || c == '.' || c == ',');
    text[..text.len() - rest.len()].contains(char::is_numeric)
        && !rest.starts_with(|c: char| c.is_alphabetic() || "-/*".contains(c))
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
    lexicon: Lexicon<'a>,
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
            let tokens = self.lexicon.tokens(piece.trim_end_matches('*'));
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
