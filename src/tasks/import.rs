//! Turning another tool's word vectors or topics into a model.

use serde::{Deserialize, Serialize};

use super::wording::counted;
use super::{Context, Outcome};
use crate::Result;
use crate::formats::{ImportOptions, Imported, VectorFormat, import_model};
use crate::input::{Source, encoding_named};
use crate::models::Model;
use crate::models::vectors::Precision;

/// Reads vectors from word2vec, GloVe or fastText, or MALLET's state file. It saves the model if
/// the context names an output.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Import {
    /// How the vectors are laid out. It is told from the first bytes when unset.
    pub format: Option<VectorFormat>,
    /// The encoding of the words, such as `windows-1252`. UTF-8 when unset.
    pub encoding: Option<String>,
    /// Stores the vectors as 16-bit floats.
    pub half: bool,
}

impl Import {
    /// Reads `source`, which may be packed by gzip or zstd, and returns its word vectors or topics
    /// as a model.
    pub fn run(&self, source: &Source, context: &Context) -> Result<Outcome<Model>> {
        context.run(|task| {
            let options = ImportOptions {
                format: self.format,
                encoding: self.encoding.as_deref().map(encoding_named).transpose()?,
                precision: if self.half {
                    Precision::Half
                } else {
                    Precision::Single
                },
            };
            let path = task.stored_path("slm", source.path().as_slice())?;
            task.use_no_engine();
            let imported = import_model(source.clone(), options, task)?;
            task.say("read", describe(&imported));
            let model = match imported {
                Imported::Vectors(model, _) => Model::Vectors(model),
                Imported::Topics(model) => Model::Topics(model),
            };
            if let Some(path) = path {
                model.save(path)?;
                let seconds = task.seconds();
                task.say("wrote", format!("{} in {seconds:.2} s", path.display()));
            }
            Ok(model)
        })
    }
}

fn describe(imported: &Imported) -> String {
    match imported {
        Imported::Vectors(model, format) => {
            let words = counted(model.vocabulary().len(), "word");
            let dimensions = counted(model.dimensions(), "dimension");
            let format = serde_json::json!(format);
            let format = format.as_str().expect("a format is serialised as its name");
            format!("{words} of {dimensions}, as {format}")
        }
        Imported::Topics(model) => {
            let topics = counted(model.topic_count(), "topic");
            let words = counted(model.vocabulary().len(), "word");
            let tokens = counted(model.training().tokens, "token");
            format!("{topics} over {words}, from {tokens} of MALLET's state")
        }
    }
}
