//! Steps of the EM kernels from random topics, in a form that engines can be compared by.

use super::timing::{Span, Stopwatch};
use crate::corpus::Counts;
use crate::models::em::{Blend, Em, Evidence, Rule, Size, TopicCounts};
use crate::models::topic::Priors;
use crate::{Engine, Observer, Result};

/// How far an engine may lie from the reference, in both parts of a [`Gap`]. Rounding is far
/// less, but it may make a document stop one pass sooner.
pub(super) const AFTER_ONE_STEP: f64 = 1e-3;
pub(super) const AFTER_MANY_STEPS: f64 = 1e-2;

#[derive(Debug, Clone, Copy)]
pub(super) enum Model<'a> {
    Variational(&'a Priors),
    Plsi { topics: usize, tempering: f64 },
}

pub(super) struct Outcome {
    /// Words x topics and then documents x topics, as parts of all tokens.
    cells: [Vec<f32>; 2],
    /// The last step's, for each token.
    objective: f64,
    pub span: Span,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Gap {
    /// The part of the tokens that is in other topics, by word or by document, whichever is more.
    pub tokens: f64,
    pub objective: f64,
}

impl Model<'_> {
    pub fn name(self) -> &'static str {
        match self {
            Self::Variational(_) => "variational",
            Self::Plsi { .. } => "plsi",
        }
    }

    pub fn run(
        self,
        (documents, words): (&Counts, usize),
        steps: u32,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Outcome> {
        let zeros;
        let rule = match self {
            Self::Variational(priors) => Rule::lda(priors),
            Self::Plsi { topics, tempering } => {
                zeros = vec![0.0; topics];
                Rule::plsi(&zeros, tempering, 3)
            }
        };
        let size = Size {
            topics: rule.alpha.len(),
            words,
            documents: documents.len(),
            tokens: 0,
        };
        let mut watch = Stopwatch::start(engine)?;
        let mut em = Em::for_training(size, engine, observer)?;
        em.load(documents.clone());
        let mut counts = TopicCounts::random(words, size.topics, 1);
        watch.end_setup()?;
        let mut objective = 0.0;
        for _ in 0..steps {
            let logs = em.update(&rule, &mut counts, Blend::REPLACE)?;
            objective = match self {
                Self::Variational(Priors { alpha, beta }) => {
                    let of_documents = Evidence::of_documents(&mut em, alpha)?.log;
                    logs.entropy() + of_documents + Evidence::of_topics(&counts, *beta).log
                }
                Self::Plsi { .. } => logs.of_words(),
            };
        }
        let (span, tokens) = (watch.stop()?, em.tokens());
        let documents = em.documents()?;
        let table = |rows: usize, write: &dyn Fn(usize, &mut [f64])| {
            let (mut cells, mut row) = (Vec::new(), vec![0.0; size.topics]);
            for index in 0..rows {
                write(index, &mut row);
                cells.extend(row.iter().map(|count| (count / tokens) as f32));
            }
            cells
        };
        Ok(Outcome {
            cells: [
                table(words, &|word, row| counts.write_row(word, row)),
                table(size.documents, &|document, row| {
                    documents.write(document, row)
                }),
            ],
            objective: objective / tokens,
            span,
        })
    }
}

impl Outcome {
    pub fn gap(&self, other: &Self) -> Gap {
        let moved = |table: usize| {
            let pairs = self.cells[table].iter().zip(&other.cells[table]);
            pairs.map(|(a, b)| f64::from((a - b).abs())).sum::<f64>() / 2.0
        };
        Gap {
            tokens: std::cmp::max_by(moved(0), moved(1), f64::total_cmp),
            objective: (self.objective - other.objective).abs(),
        }
    }
}

impl Gap {
    pub fn is_within(self, allowed: f64) -> bool {
        self.tokens <= allowed && self.objective <= allowed
    }
}
