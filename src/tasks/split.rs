//! Splitting documents at random into a training and a test corpus.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::options::{FilePath, Holdout, Reading};
use super::paths::{has_known_extension, refuse_same};
use super::wording::corpus_size;
use super::{Context, Documents, Outcome, Output, Task};
use crate::corpus::Split as Sides;
use crate::formats::Cell;
use crate::message::{field, field_is};
use crate::{Corpus, Error, Result};

const DEFAULT_SHARE: f64 = 0.1;
const FILE_NAMES: [&str; 2] = ["train.slc", "test.slc"];

/// Splits each label in proportion, and keeps a text's copies and pieces on one side.
///
/// The two corpora go into the folder that the context's output names, or to `train` and `test`, and
/// there is a row for each. With none of these and no stream, nothing is saved, and each document
/// has a row with its `id` and its `side`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Split {
    /// Which documents go into the test corpus. The share is 0.1 when unset.
    #[serde(flatten)]
    pub holdout: Holdout,
    /// Where to write the training corpus.
    pub train: Option<FilePath>,
    /// Where to write the test corpus.
    pub test: Option<FilePath>,
    /// How the documents are read.
    #[serde(flatten)]
    pub reading: Reading,
}

impl Split {
    /// Reads `documents`, and returns them as a training corpus and a test corpus.
    pub fn run(&self, documents: &Documents, context: &Context) -> Result<Outcome<Sides>> {
        context.run(|task| {
            self.holdout.check()?;
            let inputs = self.reading.files(documents);
            let paths = self.paths(task)?;
            match &paths {
                Some(paths) => claim(paths, &inputs, task)?,
                None => task.note_inputs(&inputs),
            }
            task.use_no_engine();
            let corpus = self.reading.load(documents, task)?;
            task.end_progress();
            task.say("read", corpus_size(&corpus));
            let sides = self
                .holdout
                .split(&corpus, DEFAULT_SHARE, &self.reading, task)?;
            if let Some(folder) = task.options.output_path() {
                task.check_in_folder(folder, &FILE_NAMES, &inputs)?;
            }
            let output = Output::standard(task);
            match &paths {
                Some(paths @ [train, test]) => {
                    sides.save(train, test)?;
                    write_files(&sides, paths, &output)
                }
                None => write_documents(&sides, &corpus, &output),
            }?;
            Ok(sides)
        })
    }

    /// The paths of the training and the test corpus, unless they stay in memory.
    fn paths(&self, task: &Task) -> Result<Option<[PathBuf; 2]>> {
        match (task.options.output_path(), &self.train, &self.test) {
            (None, Some(train), Some(test)) => Ok(Some([train.to_path_buf(), test.to_path_buf()])),
            (Some(folder), None, None) if !folder.is_file() && !has_known_extension(folder) => {
                Ok(Some(FILE_NAMES.map(|name| folder.join(name))))
            }
            (None, None, None) if task.context.stream.is_none() => Ok(None),
            _ => Err(Error::setting(format!(
                "name either a folder, such as {}, or two files with {} and {}",
                field_is("output", "parts"),
                field("train"),
                field("test")
            ))),
        }
    }
}

fn claim([train, test]: &[PathBuf; 2], inputs: &[&Path], task: &Task) -> Result<()> {
    // A folder is made only once there is something to put in it.
    if let Some(missing) = task.options.output_path().filter(|folder| !folder.is_dir()) {
        return task.claim_missing_folder(missing);
    }
    task.check_stored(train, "slc", inputs)?;
    task.check_stored(test, "slc", inputs)?;
    refuse_same(train, Some(test))
}

fn write_files(sides: &Sides, paths: &[PathBuf; 2], output: &Output) -> Result<()> {
    let named = [("train", &sides.train), ("test", &sides.test)];
    output.write_rows(&["side", "documents", "tokens", "file"], |rows| {
        named
            .iter()
            .zip(paths)
            .try_for_each(|((side, corpus), path)| {
                rows.write(&[
                    Cell::Text(side),
                    Cell::Count(corpus.document_count() as u64),
                    Cell::Count(corpus.token_count() as u64),
                    Cell::Text(&path.to_string_lossy()),
                ])
            })
    })
}

fn write_documents(sides: &Sides, corpus: &Corpus, output: &Output) -> Result<()> {
    output.write_rows(&["id", "side"], |rows| {
        corpus
            .ids()
            .iter()
            .zip(&sides.is_held_out)
            .try_for_each(|(id, &is_held_out)| {
                let side = if is_held_out { "test" } else { "train" };
                rows.write(&[Cell::Text(id), Cell::Text(side)])
            })
    })
}
