//! The options that say how documents are scored against a reference set.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Measure, Reading, within};
use crate::analysis::Index;
use crate::input::Condition;
use crate::message::{field, field_is};
use crate::tasks::{Documents, ModelInput};
use crate::{Error, Result};

/// How documents are scored against a reference set.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Against {
    /// Takes only the reference documents that meet all of these. With no reference, it picks one
    /// from the documents themselves.
    pub reference_where: Vec<Condition>,
    /// How a document's scores against the reference become one. When unset, it is the median, or
    /// for sparse vectors the mean over the nearest.
    pub index: Option<IndexKind>,
    /// Takes the mean over this many of the nearest, which spares the reference's minor themes.
    pub nearest: Option<usize>,
    /// A document with fewer known tokens gets no score, and is left out of the reference.
    pub min_tokens: usize,
    /// How two documents are compared.
    #[serde(flatten)]
    pub measure: Measure,
    /// How the documents and the reference are read.
    #[serde(flatten)]
    pub reading: Reading,
}

impl Default for Against {
    fn default() -> Self {
        Self {
            reference_where: Vec::new(),
            index: None,
            nearest: None,
            min_tokens: 1,
            measure: Measure::default(),
            reading: Reading::default(),
        }
    }
}

/// How a document's scores against the reference become one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum IndexKind {
    /// The median over the whole reference
    Median,
    /// The mean over the whole reference
    Mean,
    /// The mean over the nearest few
    #[cfg_attr(
        feature = "cli",
        value(help = "The mean over the nearest few; see --nearest")
    )]
    Nearest,
}

impl Against {
    /// Finds what is wrong with the options before any file is touched.
    pub(crate) fn check(&self, reference: Option<&Documents>) -> Result<()> {
        if reference.is_none() && self.reference_where.is_empty() {
            return Err(Error::setting(format!(
                "give the documents to be like with {}, or pick them with {}",
                field("reference"),
                field("reference_where"),
            )));
        }
        within("nearest", self.nearest, 1..)?;
        if self.index == Some(IndexKind::Median) && self.nearest.is_some() {
            return Err(Error::setting(format!(
                "{} takes a mean, so it cannot go with {}",
                field("nearest"),
                field_is("index", "median"),
            )));
        }
        Ok(())
    }

    /// The index that the options choose, if they choose one.
    pub(crate) fn index(&self) -> Option<Index> {
        let of_kind = |kind| match kind {
            IndexKind::Median => Index::Median,
            IndexKind::Mean => Index::Mean,
            IndexKind::Nearest => Index::Nearest(Index::DEFAULT_NEAREST),
        };
        self.nearest.map(Index::Nearest).or(self.index.map(of_kind))
    }

    /// The files that scoring reads.
    pub(crate) fn files<'a>(
        &'a self,
        model: &'a ModelInput,
        documents: &'a Documents,
        reference: Option<&'a Documents>,
    ) -> Vec<&'a Path> {
        let mut files = self.reading.files(documents);
        files.extend(self.measure.files());
        files.extend(reference.into_iter().flat_map(Documents::all_files));
        files.extend(model.file());
        files
    }
}
