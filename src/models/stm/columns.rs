//! What training takes from the documents' columns: covariates for the shares, and groups for the words.

use super::StmParams;
use super::prevalence::Prevalence;
use crate::message::field;
use crate::store::Spill;
use crate::{Corpus, Error, Result};

/// Each group has a whole table of topics.
const MAX_GROUPS: usize = 200;

/// The levels, knots and scales that a corpus has given its columns.
#[derive(Clone)]
pub(super) struct Coding {
    pub prevalence: Prevalence,
    pub content: Option<Content>,
}

/// The groups of a content covariate.
#[derive(Clone)]
pub(super) struct Content {
    pub column: String,
    pub names: Vec<String>,
}

/// The columns of one corpus, as numbers.
pub(super) struct Columns {
    pub coding: Coding,
    /// Documents x terms, standardised.
    pub rows: Spill<f32>,
    /// Each document's group, if there is a content covariate.
    pub groups: Option<Vec<u32>>,
}

impl Content {
    fn fit(name: &str, corpus: &Corpus) -> Result<Self> {
        let column = corpus.column(name, &field("content"))?;
        let names = corpus.levels_of(column)?;
        if !(2..=MAX_GROUPS).contains(&names.len()) {
            let problem = format!(
                "{} takes a column with 2 to {MAX_GROUPS} different values, and `{:.60}` has {}",
                field("content"),
                column.name,
                names.len()
            );
            return Err(Error::input(corpus.name(), problem));
        }
        Ok(Self {
            column: column.name.clone(),
            names,
        })
    }

    fn groups(&self, corpus: &Corpus) -> Result<Vec<u32>> {
        let column = corpus.column(&self.column, &field("content"))?;
        corpus.places_among(column, &self.names)
    }
}

impl Columns {
    /// With the coding that these documents give.
    pub fn fit(params: &StmParams, corpus: &Corpus) -> Result<Self> {
        let (prevalence, rows) = Prevalence::fit(params.formula()?.as_ref(), corpus)?;
        let content = params
            .content
            .as_ref()
            .map(|name| Content::fit(name, corpus));
        let coding = Coding {
            prevalence,
            content: content.transpose()?,
        };
        Self::with_groups(coding, rows, corpus)
    }

    /// With the coding of a corpus that `part` is from. A level that the part lacks gets no effect,
    /// and such a group gets the common words.
    pub fn of_part(coding: &Coding, part: &Corpus) -> Result<Self> {
        Self::with_groups(coding.clone(), coding.prevalence.rows(part)?, part)
    }

    fn with_groups(coding: Coding, rows: Spill<f32>, corpus: &Corpus) -> Result<Self> {
        let groups = coding
            .content
            .as_ref()
            .map(|content| content.groups(corpus));
        Ok(Self {
            groups: groups.transpose()?,
            coding,
            rows,
        })
    }
}
