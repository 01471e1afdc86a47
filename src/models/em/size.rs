//! The size of an EM job: its limits, and the host's memory for it.

use crate::message::{field, field_is};
use crate::models::topic::{Training, with_spares};
use crate::{Error, Result, Vocabulary};

const MAX_WORD_CELLS: u64 = 1 << 30;
const MAX_DOCUMENT_CELLS: u64 = 1 << 31;

/// Of one step.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Size {
    pub topics: usize,
    pub words: usize,
    pub documents: usize,
    pub tokens: u64,
    /// The groups of documents that have their own topics. There is at least one.
    pub groups: usize,
    /// Whether those groups are periods, which follow a [random walk](super::random_walk).
    pub has_periods: bool,
    /// The covariates of a logistic-normal prior, or 0 for any other.
    pub terms: usize,
}

impl Size {
    pub fn advice() -> String {
        format!(
            "Lower {} or {}, train LDA with {}, or raise {}.",
            field("topics"),
            field("max_words"),
            field_is("method", "gibbs"),
            field("memory")
        )
    }

    /// What makes the topics' table smaller, if it has periods.
    pub(super) fn advice_for_periods(self) -> Option<String> {
        self.has_periods.then(|| {
            format!(
                "Lower {} or {}, or take fewer than {} periods with {} or {}.",
                field("topics"),
                field("max_words"),
                self.groups,
                field("period"),
                field("period_width")
            )
        })
    }

    pub fn of(topics: usize, vocabulary: &Vocabulary, training: &Training) -> Self {
        Self {
            topics,
            words: vocabulary.len(),
            documents: training.documents as usize,
            tokens: training.tokens,
            groups: 1,
            has_periods: false,
            terms: 0,
        }
    }

    /// The rows of the topics' table.
    pub fn rows(self) -> usize {
        self.words * self.groups
    }

    /// The values in a document's position and its covariates together, while there are spare topics.
    pub(super) fn point_len(self) -> usize {
        usize::from(self.terms > 0) * with_spares(self.topics).next_multiple_of(16) + self.terms
    }

    /// The words' counts and weights, and the model that they become.
    pub fn table_bytes(self) -> u64 {
        let topics = with_spares(self.topics).next_multiple_of(16) as u64;
        (20 * topics + 128) * self.rows() as u64
            + (8 << 20).min(16 * self.documents as u64 * topics)
    }

    /// Refuses tables that are past the limits, before any is allocated.
    pub fn check(self) -> Result<()> {
        let topics = self.topics;
        let for_words = format!(
            "Lower {} or {}, or train LDA with {}.",
            field("topics"),
            field("max_words"),
            field_is("method", "gibbs")
        );
        let for_words = self.advice_for_periods().unwrap_or(for_words);
        let for_documents = format!(
            "Lower {}, or train LDA with {} in smaller batches.",
            field("topics"),
            field_is("method", "online")
        );
        let of_rows = match self.groups {
            1 => "words",
            _ if self.has_periods => "pairs of a word and a period",
            _ => "pairs of a word and a group",
        };
        for (rows, name, most, advice) in [
            (self.rows(), of_rows, MAX_WORD_CELLS, for_words),
            (
                self.documents,
                "documents",
                MAX_DOCUMENT_CELLS,
                for_documents,
            ),
        ] {
            let cells = rows as u128 * topics as u128;
            if cells > most.into() {
                let gigabytes = cells as f64 * 4e-9;
                return Err(Error::limit(format!(
                    "{rows} {name} x {topics} topics is {cells} cells ({gigabytes:.1} GB in float32), \
                     and EM takes at most {most}\n  {advice}"
                )));
            }
        }
        Ok(())
    }
}
