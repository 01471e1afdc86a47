//! The paths of results. Each is checked and claimed before the work starts, and never replaces an input.

use std::path::Path;

use same_file::{Handle, is_same_file};

use super::Task;
use crate::input::{is_document_in_folder, vocabulary_beside};
use crate::message::field_is;
use crate::store::{ResultKind, check_writable, resolve};
use crate::{Error, Result};

impl Task<'_> {
    /// The path of a corpus or model to write, whose usual extension is `extension`. Only a caller
    /// that keeps results in memory may name none.
    pub(super) fn stored_path(&self, extension: &str, inputs: &[&Path]) -> Result<Option<&Path>> {
        let path = self.options.output_path();
        match path {
            Some(path) => self.check_stored(path, extension, inputs)?,
            None if self.context.stream.is_none() => self.note_inputs(inputs),
            None => return Err(unnamed(extension)),
        }
        Ok(path)
    }

    /// Checks the path of a corpus, model or report to write.
    pub(super) fn check_stored(
        &self,
        path: &Path,
        extension: &str,
        inputs: &[&Path],
    ) -> Result<()> {
        self.check_result(path, inputs)?;
        refuse_misleading_name(path, &[extension])?;
        let kind = match extension {
            "slc" => ResultKind::Corpus,
            "sli" => ResultKind::Index,
            "html" => ResultKind::Report,
            _ => ResultKind::Model,
        };
        kind.check_replaces(path)
    }

    /// Checks that a result made from `inputs` can be written, and claims its path.
    pub(super) fn check_result(&self, path: &Path, inputs: &[&Path]) -> Result<()> {
        self.check_path(path, inputs)?;
        self.state().claims.claim_result(path)
    }

    /// As [`check_result`](Self::check_result), for files that are to go into `folder`, which is made if it is missing.
    pub(super) fn check_in_folder(
        &self,
        folder: &Path,
        names: &[&str],
        inputs: &[&Path],
    ) -> Result<()> {
        std::fs::create_dir_all(folder).map_err(|cause| Error::write(folder.display(), cause))?;
        names.iter().try_for_each(|name| {
            let path = folder.join(name);
            self.check_path(&path, inputs)?;
            self.claim(&path)
        })
    }

    /// For a file or a folder that is quick to make again, or that the task can do without.
    pub(super) fn claim(&self, path: &Path) -> Result<()> {
        self.state().claims.claim(path)
    }

    /// Claims a folder that is yet to be made, if its parent is there to hold the claim.
    pub(super) fn claim_missing_folder(&self, folder: &Path) -> Result<()> {
        match resolve(folder).parent().is_some_and(Path::is_dir) {
            true => self.claim(folder),
            false => Ok(()),
        }
    }

    /// Makes every file that is claimed from now on no more readable than these.
    pub(super) fn add_inputs(&self, inputs: &[&Path]) {
        self.state().claims.add_inputs(inputs);
    }

    /// For a result that goes to no file. Its access matters only if it is kept, to be saved later.
    pub(super) fn note_inputs(&self, inputs: &[&Path]) {
        if self.context.stream.is_none() {
            self.add_inputs(inputs);
        }
    }

    fn check_path(&self, path: &Path, inputs: &[&Path]) -> Result<()> {
        refuse_inputs(path, inputs)?;
        self.add_inputs(inputs);
        check_writable(path)
    }
}

/// The error for a stored file, whose usual extension is `extension`, that has no path to go to.
pub fn unnamed(extension: &str) -> Error {
    let example = field_is("output", format!("result.{extension}"));
    Error::setting(format!("name the file to write, such as {example}"))
}

/// Two results of one command, neither of which need exist yet.
pub fn refuse_same(path: &Path, other: Option<&Path>) -> Result<()> {
    if other.is_some_and(|other| resolve(path) == resolve(other)) {
        let problem = format!("{} is named for two different results", path.display());
        return Err(Error::setting(problem));
    }
    Ok(())
}

pub fn has_known_extension(path: &Path) -> bool {
    const KNOWN: [&str; 23] = [
        "parquet",
        "xlsx",
        "xls",
        "ods",
        "zst",
        "npz",
        "ris",
        "nbib",
        "mbox",
        "eml",
        "vocab",
        "csv",
        "tsv",
        "txt",
        "json",
        "jsonl",
        "gz",
        "npy",
        "mtx",
        "slc",
        "sli",
        "slm",
        "checkpoint",
    ];
    KNOWN.contains(&extension_of(path).as_str())
}

/// Catches a slip such as `posts.csv` for `output`, which would replace data with a file of another kind.
pub fn refuse_misleading_name(path: &Path, fitting: &[&str]) -> Result<()> {
    if has_known_extension(path) && !fitting.contains(&extension_of(path).as_str()) {
        let path = path.display();
        let usual = fitting[0];
        return Err(Error::setting(format!(
            "{path} is no name for this file; end it in .{usual}"
        )));
    }
    Ok(())
}

fn refuse_inputs(path: &Path, inputs: &[&Path]) -> Result<()> {
    let is_read_from = |&input: &&Path| {
        if input == Path::new("-") {
            matches!((Handle::stdin(), Handle::from_path(path)), (Ok(a), Ok(b)) if a == b)
        } else if input.is_dir() {
            is_document_in_folder(path, input)
        } else {
            // Opening a pipe to compare it would block, or use its data up.
            input.is_file()
                && [Some(input.to_owned()), vocabulary_beside(input)]
                    .iter()
                    .flatten()
                    .any(|file| is_same_file(file, path).unwrap_or(false))
        }
    };
    if path.is_file() && inputs.iter().any(is_read_from) {
        let path = path.display();
        let problem = format!("{path} is an input, and would be overwritten; choose another name");
        return Err(Error::setting(problem));
    }
    Ok(())
}

pub fn extension_of(path: &Path) -> String {
    let extension = path.extension().unwrap_or_default();
    extension.to_string_lossy().to_lowercase()
}
