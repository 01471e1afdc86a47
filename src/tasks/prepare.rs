//! Tokenising documents once, into a corpus that any task can take.

use serde::{Deserialize, Serialize};

use super::options::Reading;
use super::wording::{corpus_size, counted};
use super::{Context, Documents, Outcome};
use crate::{Corpus, Result};

/// Reads documents into a corpus, and saves it if the context names an output.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Prepare {
    /// How the documents are read.
    #[serde(flatten)]
    pub reading: Reading,
}

impl Prepare {
    /// Reads and tokenises `documents`, and returns them as a corpus with no word filtered out.
    pub fn run(&self, documents: &Documents, context: &Context) -> Result<Outcome<Corpus>> {
        context.run(|task| {
            let path = task.stored_path("slc", &self.reading.files(documents))?;
            task.use_no_engine();
            let corpus = self.reading.load(documents, task)?;
            path.map(|path| corpus.save(path)).transpose()?;
            task.say("read", corpus_size(&corpus));
            let empty = corpus.spans().filter(|span| span.is_empty()).count();
            if empty > 0 {
                let empty = counted(empty, "document");
                task.say("empty", format!("{empty} without words, kept in place"));
            }
            if let Some(path) = path {
                task.say(
                    "wrote",
                    format!("{} in {:.2} s", path.display(), task.seconds()),
                );
            }
            Ok(corpus)
        })
    }
}
