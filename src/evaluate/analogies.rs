//! Questions of the form "a is to b as c is to d", answered by the word nearest to b - a + c.

use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;

use super::caseless::Caseless;
use crate::Result;
use crate::input::SideTable;
use crate::message::field;
use crate::models::vectors::{WordVectors, inverse_length};
use crate::progress::stop_if_cancelled;
use crate::store::reserve_table;

const QUESTIONS_TOGETHER: usize = 256;
const WORDS_TOGETHER: usize = 1024;

/// Questions in named sections.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Analogies(pub Vec<(String, Vec<[String; 4]>)>);

/// How word vectors did on some analogies.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct AnalogyScore {
    /// How many questions were asked.
    pub questions: usize,
    /// How many questions have four words that the model knows.
    pub answered: usize,
    /// How many of those were answered with the expected word.
    pub correct: usize,
}

impl AnalogyScore {
    /// The share of the answered questions that were answered rightly, if any was answered.
    pub fn accuracy(self) -> Option<f64> {
        (self.answered > 0).then(|| self.correct as f64 / self.answered as f64)
    }

    /// The share of the questions that could be answered.
    pub fn coverage(self) -> f64 {
        self.answered as f64 / self.questions.max(1) as f64
    }

    /// Adds up the scores of several sections.
    pub fn total(scores: &[Self]) -> Self {
        scores.iter().fold(Self::default(), |all, score| Self {
            questions: all.questions + score.questions,
            answered: all.answered + score.answered,
            correct: all.correct + score.correct,
        })
    }
}

impl Analogies {
    /// Reads four words a row. A row that starts with `:` names a section, and one with `#` is a
    /// comment.
    pub fn from_table(table: &SideTable) -> Result<Self> {
        let mut sections = vec![(String::new(), Vec::new())];
        for row in table.spaced_rows().iter().skip(table.has_header().into()) {
            let last = sections.len() - 1;
            match (row.text.strip_prefix(':'), &row.cells[..]) {
                (Some(name), _) => sections.push((name.trim().to_owned(), Vec::new())),
                (_, [a, b, c, d]) => sections[last].1.push([a, b, c, d].map(String::clone)),
                _ => {
                    let problem =
                        format!("expected four words or `: section`, not `{:.60}`", row.text);
                    return Err(table.fault_in(row, problem));
                }
            }
        }
        sections.retain(|(_, questions)| !questions.is_empty());
        match sections.is_empty() {
            true => Err(table.fault("there are no questions")),
            false => Ok(Self(sections)),
        }
    }

    /// A score for each section, among the model's first `max_words` words, and whatever their
    /// case.
    pub fn score(&self, model: &WordVectors, max_words: usize) -> Result<Vec<AnalogyScore>> {
        let words = model.vocabulary().len().min(max_words);
        let index = Caseless::new(model, words);
        let spellings = model.vocabulary().words().iter().take(words);
        // Spellings that differ only in case count as one word.
        let meanings: Vec<usize> = spellings
            .zip(0..)
            .map(|(w, id)| index.find(w).unwrap_or(id))
            .collect();
        let mut questions = Vec::new();
        for (section, (_, asked)) in self.0.iter().enumerate() {
            for ids in asked
                .iter()
                .map(|words| words.each_ref().map(|word| index.find(word)))
            {
                if let [Some(a), Some(b), Some(c), Some(d)] = ids {
                    questions.push((section, [a, b, c, d]));
                }
            }
        }
        let advice = format!("Lower {}.", field("max_words"));
        let _memory = reserve_table::<f32>(words, model.dimensions(), &advice)?;
        let mut units = model.rows(0..words)?.into_owned();
        units.par_chunks_mut(model.dimensions()).for_each(|vector| {
            let scale = inverse_length(vector);
            vector.iter_mut().for_each(|x| *x *= scale);
        });
        let units = Array2::from_shape_vec((words, model.dimensions()), units).unwrap_or_default();
        let parts = questions.par_chunks(QUESTIONS_TOGETHER);
        let answers: Vec<Option<usize>> = parts
            .flat_map_iter(|part| answer(part, units.view(), &meanings))
            .collect();

        let asked = self.0.iter().map(|(_, asked)| AnalogyScore {
            questions: asked.len(),
            ..Default::default()
        });
        let mut scores: Vec<AnalogyScore> = asked.collect();
        for ((section, ids), answer) in questions.into_iter().zip(answers) {
            scores[section].answered += 1;
            scores[section].correct += usize::from(answer == Some(meanings[ids[3]]));
        }
        Ok(scores)
    }
}

/// The meaning of the best word for each question that is none of its first three.
fn answer(
    questions: &[(usize, [usize; 4])],
    units: ArrayView2<f32>,
    meanings: &[usize],
) -> Vec<Option<usize>> {
    let targets =
        Array2::from_shape_fn((questions.len(), units.ncols()), |(question, dimension)| {
            let [a, b, c, _] = questions[question].1.map(|word| units[[word, dimension]]);
            b - a + c
        });
    let mut best = vec![(f32::MIN, None); questions.len()];
    let parts = units
        .axis_chunks_iter(ndarray::Axis(0), WORDS_TOGETHER)
        .zip(meanings.chunks(WORDS_TOGETHER));
    for (units, candidates) in parts {
        stop_if_cancelled();
        let scores = targets.dot(&units.t());
        for ((scores, best), (_, ids)) in scores.rows().into_iter().zip(&mut best).zip(questions) {
            for (&score, &meaning) in scores.iter().zip(candidates) {
                if score > best.0 && ids[..3].iter().all(|&given| meanings[given] != meaning) {
                    *best = (score, Some(meaning));
                }
            }
        }
    }
    best.into_iter().map(|(_, meaning)| meaning).collect()
}
