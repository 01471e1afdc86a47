//! Writing a model or documents for other tools.

mod format;
mod writers;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use format::ExportFormat;
use format::Writer;
use writers::Job;

use super::options::{KeepColumns, Reading};
use super::{Context, Documents, ModelInput, Outcome, Subject};
use crate::message::field;
use crate::store::{FileKind, file_kind};
use crate::{Error, Result};

/// Writes a model or documents in another tool's format, to the context's output.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Export {
    /// What to write. It must be set.
    pub format: Option<ExportFormat>,
    /// The input's columns that JSON Lines carry.
    pub keep_columns: KeepColumns,
    /// How documents are read.
    #[serde(flatten)]
    pub reading: Reading,
}

impl Export {
    /// Writes `subject`, and returns the files that it made, which are none for the stream.
    /// `documents` go with a model, as do any sources that follow a model's file in `subject`.
    pub fn run(
        &self,
        subject: &Subject,
        documents: Option<&Documents>,
        context: &Context,
    ) -> Result<Outcome<Vec<PathBuf>>> {
        context.run(|task| {
            self.reading.check()?;
            let unset = || Error::setting(format!("say what to write with {}", field("format")));
            let format = self.format.ok_or_else(unset)?;
            let writer = format.writer();
            let engine = task.engine_if(matches!(writer, Writer::DocTopics | Writer::Pyldavis))?;
            let inputs = Inputs::of(subject, documents, writer)?;
            let job = Job {
                request: self,
                format,
                inputs,
                engine,
                task,
            };
            job.write()
        })
    }
}

/// What is exported, with the model told from the documents.
struct Inputs {
    model: Option<ModelInput>,
    documents: Option<Documents>,
}

impl Inputs {
    fn of(subject: &Subject, further: Option<&Documents>, writer: Writer) -> Result<Self> {
        let mut inputs = match subject {
            Subject::Model(model) => Self {
                model: Some(model.clone()),
                documents: None,
            },
            Subject::Documents(sources) => Self::among(sources, writer)?,
        };
        if inputs.documents.is_some() && further.is_some() {
            return Err(Error::setting("further documents follow only a model"));
        }
        inputs.documents = inputs.documents.or_else(|| further.cloned());
        match writer {
            Writer::Arrays | Writer::TopicKeys | Writer::Vectors(_)
                if inputs.model.is_some() && inputs.documents.is_some() =>
            {
                Err(Error::setting(
                    "this format holds a model alone, so it takes no documents",
                ))
            }
            Writer::Tokens if inputs.model.is_some() => Err(Error::setting(
                "this format holds documents alone, so it takes no model",
            )),
            _ => Ok(inputs),
        }
    }

    /// The first file is the model if the format needs one, or may have one and the file holds one.
    fn among(all: &Documents, writer: Writer) -> Result<Self> {
        let model = match (all.first().path(), writer) {
            (_, Writer::Tokens) => None,
            (Some(path), Writer::Counts(_)) if file_kind(path)? != FileKind::Model => None,
            (path, _) => path.map(ModelInput::from),
        };
        let documents = match model {
            Some(_) => all.sources()[1..]
                .split_first()
                .map(|(first, more)| Documents::new(first.clone(), more.iter().cloned())),
            None => Some(all.clone()),
        };
        Ok(Self { model, documents })
    }

    fn model(&self) -> Result<&ModelInput> {
        let missing = || Error::setting("this format needs a model, and these are documents");
        self.model.as_ref().ok_or_else(missing)
    }

    fn documents(&self) -> Result<&Documents> {
        let missing =
            || Error::setting("this format needs documents too; name them after the model");
        self.documents.as_ref().ok_or_else(missing)
    }
}
