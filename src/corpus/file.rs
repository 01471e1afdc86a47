//! The `.slc` file.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::breaks::Breaks;
use super::{Column, Corpus};
use crate::Result;
use crate::input::{Dates, ReadSettings};
use crate::store::{Array, Container, ContainerWriter, LazyTensor, Spill, Strings, offsets_cover};
use crate::text::Tokenizer;

const KIND: &str = "corpus";

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Description {
    pub tokenizer: Tokenizer,
    pub columns: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub from_counts: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_own_ids: bool,
    #[serde(default)]
    pub reading: ReadSettings,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dates: Option<Dates>,
}

pub(super) enum Tokens {
    Owned(Spill<u32>),
    Stored {
        tensor: LazyTensor<u32>,
        in_range: OnceLock<bool>,
    },
    /// Of texts in memory that [`Tokenizer::check`] refused. Any use of them fails.
    Refused,
}

impl Tokens {
    pub fn get(&self, words: usize) -> Result<&[u32]> {
        let (tensor, in_range) = match self {
            Self::Owned(tokens) => return Ok(tokens),
            Self::Stored { tensor, in_range } => (tensor, in_range),
            Self::Refused => return Err(Tokenizer::lacks_dictionaries()),
        };
        let tokens = tensor.get()?;
        let largest = || {
            tokens
                .par_chunks(1 << 16)
                .map(|c| c.iter().fold(0, |a, &b| b.max(a)))
                .max()
        };
        // Not `get_or_init`: a thread that waits inside rayon may come back here.
        let valid = in_range.get().copied();
        let valid = valid.unwrap_or_else(|| largest().is_none_or(|id| (id as usize) < words));
        if *in_range.get_or_init(|| valid) {
            Ok(tokens)
        } else {
            Err(tensor.file.damaged("a token is not in its word list"))
        }
    }
}

impl Corpus {
    /// Writes a prepared corpus, a `.slc` file, which [`open`](Self::open) reads without tokenising
    /// again.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_with(path.as_ref(), || Ok(()))
    }

    pub(super) fn save_with(
        &self,
        path: &Path,
        before_replacing: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let mut file = ContainerWriter::default();
        file.add("offsets", &self.offsets);
        file.add("tokens", self.tokens()?);
        self.breaks.add_to(&mut file);
        self.words.add_to(&mut file, "words");
        self.ids.add_to(&mut file, "ids");
        for (index, column) in self.columns.iter().enumerate() {
            column.values.add_to(&mut file, &format!("columns.{index}"));
        }
        file.save_with(path, KIND, &self.description(), before_replacing)
    }

    pub(super) fn description(&self) -> Description {
        Description {
            tokenizer: self.tokenizer,
            columns: self.column_names(),
            from_counts: self.from_counts,
            has_own_ids: self.has_own_ids,
            reading: self.reading.clone(),
            dates: self.dates.clone(),
        }
    }

    /// Opens a prepared corpus. Its tokens are read when they are first used.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let file = Arc::new(Container::open(path.as_ref())?);
        let Description {
            tokenizer,
            columns,
            from_counts,
            has_own_ids,
            reading,
            dates,
        } = file.content(&[KIND], "a prepared corpus")?;
        let columns = columns.into_iter().enumerate().map(|(index, name)| {
            let values = Strings::load(&file, &format!("columns.{index}"))?;
            Ok(Column { name, values })
        });
        let columns = columns.collect::<Result<Vec<_>>>()?;
        let ids = Strings::load(&file, "ids")?;
        let offsets = Array::load(&file, "offsets")?;
        let tensor = file.lazy("tokens", Spill::leaving_room)?;
        if !offsets_cover(&offsets, tensor.len())
            || offsets.len() != ids.len() + 1
            || columns.iter().any(|c| c.values.len() != ids.len())
        {
            return Err(file.damaged("its parts disagree on the documents"));
        }
        Ok(Self {
            texts: None,
            vectors: None,
            dates,
            phrasing: Default::default(),
            name: path.as_ref().display().to_string(),
            tokenizer,
            from_counts,
            reading,
            words: Strings::read(&file, "words")?,
            offsets,
            breaks: Breaks::load(&file)?,
            tokens: Tokens::Stored {
                tensor,
                in_range: OnceLock::new(),
            },
            ids,
            nested: Default::default(),
            has_own_ids,
            columns,
        })
    }
}
