//! A set of queries as they were understood, and their hits.

use foldhash::HashSet;

use super::condition::{Clauses, Condition, Term};
use super::matching::{Matcher, Searched};
use super::syntax::{Lexicon, has_operators, is_prose, parse};
use crate::analysis::ranking::{Constraints, Hit, Ranker, Selection};
use crate::analysis::some_words;
use crate::message::switch;
use crate::{Corpus, Engine, Error, Observer, Result, Vocabulary};

fn plain_advice() -> String {
    format!(
        "With {}, a query is read as prose, with no operators.",
        switch("plain")
    )
}

/// Queries for one set of documents.
pub(crate) struct Queries<'a> {
    /// The words that rank the documents.
    ranking: Corpus,
    queries: Vec<Query>,
    /// None if no query has operators.
    matcher: Option<Matcher<'a>>,
}

/// The operators of one query. Plain words have none.
#[derive(Default)]
pub(crate) struct Query {
    clauses: Clauses,
    prefixes: Vec<Prefix>,
}

/// A word that ends in `*`, and the documents' words that start so.
pub(crate) struct Prefix {
    pub start: String,
    pub words: Vec<String>,
}

impl Query {
    pub fn has_operators(&self) -> bool {
        self.clauses.has_operators()
    }

    /// What every hit meets, written with AND, OR and NOT.
    pub fn condition(&self) -> Option<String> {
        let conditions = &self.clauses.conditions;
        (!conditions.is_empty()).then(|| Condition::All(conditions.clone()).to_string())
    }

    /// The prefixes that rank the documents.
    pub fn prefixes(&self) -> &[Prefix] {
        &self.prefixes
    }

    /// The terms that must be looked for in the documents.
    fn sought(&self) -> Vec<&Term> {
        let conditions = self.clauses.conditions.iter();
        let terms = conditions.flat_map(|part| [part.terms(true), part.terms(false)]);
        let prefixed = self.clauses.ranking.iter().filter(|term| term.has_prefix());
        terms.flatten().chain(prefixed).collect()
    }

    /// The text that the model is given. A prefix becomes one word for each form that it matches.
    fn expand(&mut self, matcher: &Matcher, vocabulary: &Vocabulary) -> String {
        let mut words = Vec::new();
        for term in &self.clauses.ranking {
            if !term.has_prefix() {
                words.push(term.text.as_str());
                continue;
            }
            for pattern in &term.patterns {
                if !pattern.is_prefix {
                    words.push(&pattern.token);
                    continue;
                }
                let mut forms = HashSet::default();
                let matched = matcher.words(pattern);
                words.extend(matched.filter(|word| forms.insert(vocabulary.form(word))));
                self.prefixes.push(Prefix {
                    start: pattern.token.clone(),
                    words: matcher.words(pattern).map(str::to_owned).collect(),
                });
            }
        }
        words.join(" ")
    }

    fn constraints(&self, matcher: &Matcher) -> Result<Constraints> {
        let meeting = |condition: Condition| {
            condition.documents(matcher.document_count(), &|term| {
                matcher.documents_with(term)
            })
        };
        let allowed = meeting(Condition::All(self.clauses.conditions.clone()))?;
        let prefixed = self
            .clauses
            .optional
            .iter()
            .filter(|term| term.has_prefix());
        let named = match self.clauses.requires_a_term() {
            true => allowed.clone(),
            false => meeting(Condition::Any(
                prefixed.cloned().map(Condition::Has).collect(),
            ))?,
        };
        Ok(Constraints { allowed, named })
    }
}

impl<'a> Queries<'a> {
    /// Takes each of `asked` as plain words, as suits prose or a whole document.
    pub fn plain(asked: Corpus) -> Self {
        Self {
            queries: asked.spans().map(|_| Query::default()).collect(),
            ranking: asked,
            matcher: None,
        }
    }

    /// Reads the operators in the [texts](Corpus::texts) of `asked`.
    ///
    /// A query that cannot be read is taken as plain words, with a warning. So is a paragraph or a
    /// sentence, unless it has AND, OR or NOT.
    pub fn parse(
        asked: Corpus,
        vocabulary: &Vocabulary,
        searched: Searched<'a>,
        observer: &dyn Observer,
    ) -> Result<Self> {
        Self::read(asked, false, vocabulary, searched, observer)
    }

    /// As [`parse`](Self::parse), for a query that someone has just typed and can mend.
    ///
    /// One that cannot be read is an error, and a sentence keeps its phrases and prefixes.
    pub fn parse_typed(
        asked: Corpus,
        vocabulary: &Vocabulary,
        searched: Searched<'a>,
        observer: &dyn Observer,
    ) -> Result<Self> {
        Self::read(asked, true, vocabulary, searched, observer)
    }

    fn read(
        asked: Corpus,
        is_typed: bool,
        vocabulary: &Vocabulary,
        searched: Searched<'a>,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let Some(texts) = asked.texts() else {
            return Ok(Self::plain(asked));
        };
        let documents = &searched.documents().header;
        let tailoring = documents.reading().tailoring();
        let lexicon = Lexicon {
            tokenizer: documents.tokenizer(),
            tailoring: &tailoring,
        };
        let mut queries = Vec::new();
        let mut prose = Vec::new();
        for (text, id) in texts.iter().zip(asked.ids().iter()) {
            lexicon.tokenizer.check(text)?;
            if is_prose(text, is_typed, lexicon) {
                let name = if is_typed { text } else { id };
                prose.extend(has_operators(text).then_some(name));
                queries.push(Query::default());
                continue;
            }
            let clauses = parse(text, lexicon).or_else(|problem| {
                if is_typed {
                    let name = format!("the query `{text:.60}`");
                    return Err(Error::input(
                        name,
                        format!("{problem}\n  {}", plain_advice()),
                    ));
                }
                observer.warn(&format!(
                    "the query `{id:.60}` is read as plain words: {problem}"
                ))?;
                Ok(Clauses::default())
            })?;
            queries.push(Query {
                clauses,
                prefixes: Vec::new(),
            });
        }
        if !prose.is_empty() {
            observer.warn(&format!(
                "quotes, dashes and stars are taken as punctuation in queries that read as prose: {}\n  \
                 In a query that has AND, OR or NOT, they are operators.",
                some_words(&prose)
            ))?;
        }
        if !queries.iter().any(Query::has_operators) {
            return Ok(Self::plain(asked));
        }
        let sought = Vec::from_iter(queries.iter().flat_map(Query::sought));
        if sought.iter().any(|term| term.patterns.len() > 1) {
            documents.require_word_order("a query's phrases")?;
        }
        let matcher = Matcher::new(&sought, vocabulary, searched, observer)?;
        let expanded =
            queries
                .iter_mut()
                .zip(texts.iter())
                .map(|(query, text)| match query.has_operators() {
                    true => query.expand(&matcher, vocabulary),
                    false => text.to_owned(),
                });
        let expanded = Vec::from_iter(expanded);
        let mut ranking = vocabulary.read_queries(&expanded, asked.tokenizer());
        ranking.set_texts(expanded.iter().collect())?;
        ranking.set_ids(asked.ids().clone())?;
        Ok(Self {
            ranking,
            queries,
            matcher: Some(matcher),
        })
    }

    /// The words that rank the documents, as a document for each query.
    pub fn ranking(&self) -> &Corpus {
        &self.ranking
    }

    pub fn each(&self) -> &[Query] {
        &self.queries
    }

    /// The `top` hits of each query, among the documents that meet its conditions. `skipped` is never
    /// a hit. `ranker` is that of [`ranking`](Self::ranking).
    ///
    /// A document that has what a query requires, or one of its prefixes, is a hit even if the model
    /// cannot rank it. Such hits come last, and score 0 with sparse vectors and NaN with others.
    pub fn search(
        &self,
        ranker: &dyn Ranker,
        top: usize,
        skipped: Option<usize>,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Vec<Vec<Hit>>> {
        let find = |query: usize| {
            let query = &self.queries[query];
            let matcher = self.matcher.as_ref().filter(|_| query.has_operators());
            matcher
                .map(|matcher| query.constraints(matcher))
                .transpose()
        };
        let selection = Selection {
            top,
            skipped,
            constraints: self.matcher.is_some().then_some(&find),
        };
        ranker.rank(&selection, engine, observer)
    }
}
