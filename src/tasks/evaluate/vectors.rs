//! Scoring word vectors on analogies and rated pairs.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Job;
use crate::evaluate::{Analogies, AnalogyScore, PairScore, RatedPairs};
use crate::formats::Cell;
use crate::message::{field, switch};
use crate::models::vectors::WordVectors;
use crate::tasks::options::{SideInput, exclusive};
use crate::tasks::{Output, Task};
use crate::{Error, Result};

const ANALOGY_NAMES: [&str; 3] = ["accuracy", "questions", "analogy_coverage"];

/// The options of [`Evaluate`](super::Evaluate) for word vectors.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct VectorTest {
    /// Questions of four words each, as in word2vec's questions-words.txt.
    pub analogies: Option<SideInput>,
    /// Two words and a rating in each row, as in WordSim-353.
    pub pairs: Option<SideInput>,
    /// Analogies are answered among this many of the most frequent words.
    pub max_words: usize,
    /// Gives the accuracy of each section of the analogies, a row for each.
    pub by_section: bool,
}

impl Default for VectorTest {
    fn default() -> Self {
        Self {
            analogies: None,
            pairs: None,
            max_words: 300_000,
            by_section: false,
        }
    }
}

/// The scores of word vectors. One that was not asked for is `None`.
#[derive(Debug, Clone, PartialEq)]
pub struct VectorScores {
    /// The score on each section of the analogies.
    pub analogies: Option<Vec<SectionScore>>,
    /// The score on the rated pairs.
    pub pairs: Option<PairScore>,
}

/// The score on one section of the analogies.
#[derive(Debug, Clone, PartialEq)]
pub struct SectionScore {
    /// The section's name.
    pub section: String,
    /// How many of its questions were answered, and how many rightly.
    pub score: AnalogyScore,
}

impl VectorTest {
    pub(super) fn is_given(&self) -> bool {
        self.analogies.is_some() || self.pairs.is_some()
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &Path> {
        self.analogies
            .iter()
            .chain(&self.pairs)
            .filter_map(SideInput::file)
    }

    pub(super) fn check(&self) -> Result<()> {
        exclusive(&[
            ("by_section", self.by_section),
            ("pairs", self.pairs.is_some()),
        ])?;
        let has_own_size = self.max_words != Self::default().max_words;
        if self.analogies.is_none() && (self.by_section || has_own_size) {
            return Err(Error::setting(format!(
                "{} and {} go with {}",
                field("max_words"),
                switch("by_section"),
                field("analogies")
            )));
        }
        Ok(())
    }

    pub(super) fn run(&self, model: &WordVectors, job: &Job) -> Result<VectorScores> {
        let task = job.task;
        task.use_no_engine();
        let read_analogies =
            |input| Analogies::from_table(&job.reading.side_table("analogies", input)?);
        let read_pairs =
            |input| RatedPairs::from_table(&job.reading.side_table("pairs", input)?, task);
        // Both are read first, so that a fault in the pairs is found before the slow analogies.
        let analogies = self.analogies.as_ref().map(read_analogies).transpose()?;
        let pairs = self.pairs.as_ref().map(read_pairs).transpose()?;
        let scores = VectorScores {
            analogies: analogies
                .map(|all| self.score_sections(all, model))
                .transpose()?,
            pairs: pairs
                .map(|all| score_pairs(&all, model, task))
                .transpose()?,
        };
        match scores.analogies.as_ref().filter(|_| self.by_section) {
            Some(sections) => write_by_section(sections, &job.output),
            None => write(&scores, &job.output),
        }?;
        Ok(scores)
    }

    fn score_sections(
        &self,
        analogies: Analogies,
        model: &WordVectors,
    ) -> Result<Vec<SectionScore>> {
        let scores = analogies.score(model, self.max_words)?;
        let sections = analogies.0.into_iter().zip(scores);
        Ok(Vec::from_iter(sections.map(|((section, _), score)| {
            SectionScore { section, score }
        })))
    }
}

fn score_pairs(pairs: &RatedPairs, model: &WordVectors, task: &Task) -> Result<PairScore> {
    let score = pairs.score(model)?;
    if score.scored == 0
        && let Some((a, b, _)) = pairs.0.first()
    {
        task.warn(format!(
            "the model has both words of no pair; the first was read as `{a}` and `{b}`"
        ));
    }
    Ok(score)
}

fn write(scores: &VectorScores, output: &Output) -> Result<()> {
    let mut fields = Vec::new();
    if let Some(sections) = &scores.analogies {
        let total = AnalogyScore::total(&Vec::from_iter(
            sections.iter().map(|section| section.score),
        ));
        fields.extend(ANALOGY_NAMES.into_iter().zip(analogy_cells(total)));
    }
    if let Some(score) = scores.pairs {
        let coverage = score.scored as f64 / score.pairs as f64;
        fields.extend([
            ("spearman", score.spearman.into()),
            ("pearson", score.pearson.into()),
            ("pairs", Cell::Count(score.pairs as u64)),
            ("pair_coverage", Cell::Number(coverage)),
        ]);
    }
    output.write_record(&fields)
}

fn write_by_section(sections: &[SectionScore], output: &Output) -> Result<()> {
    let names = [&["section"], &ANALOGY_NAMES[..]].concat();
    output.write_rows(&names, |rows| {
        sections
            .iter()
            .try_for_each(|SectionScore { section, score }| {
                rows.write(&[&[Cell::Text(section)], &analogy_cells(*score)[..]].concat())
            })
    })
}

fn analogy_cells(score: AnalogyScore) -> [Cell<'static>; 3] {
    [
        score.accuracy().into(),
        Cell::Count(score.questions as u64),
        Cell::Number(score.coverage()),
    ]
}
