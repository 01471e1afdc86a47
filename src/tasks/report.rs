//! Making one HTML page that explains a model.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::options::{Names, Reading};
use super::paths::extension_of;
use super::wording::counted;
use super::{Context, Documents, ModelInput, Outcome, Task, classification};
use crate::corpus::Formula;
use crate::message::switch;
use crate::models::Model;
use crate::report::{Report as Page, ReportOptions};
use crate::store::is_stream;
use crate::{Corpus, Error, Result};

/// Makes a page that works offline, and saves it if the context names an output.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Report {
    /// The column whose values are the groups. When unset, `label`, if that has up to 50 values.
    pub by: Option<String>,
    /// The columns whose effects on topics are shown. When unset, a structural model's own.
    pub formula: Option<String>,
    /// Topics' intervals do not take documents with one value in this column as independent.
    pub cluster_by: Option<String>,
    /// The page quotes no document, and shows no word, id or group that only one text has.
    pub no_text: bool,
    /// The page's heading. When unset, the name of the model's file.
    pub title: Option<String>,
    /// The user's names for topics.
    pub names: Names,
    /// How the documents are read.
    #[serde(flatten)]
    pub reading: Reading,
}

impl Report {
    /// Explains `model` on `documents`, and returns the HTML page. Word vectors need no documents.
    pub fn run(
        &self,
        model: &ModelInput,
        documents: Option<&Documents>,
        context: &Context,
    ) -> Result<Outcome<Page>> {
        context.run(|task| {
            let options = self.options(model, task)?;
            let mut inputs: Vec<&Path> =
                documents.map_or_else(Vec::new, |documents| self.reading.files(documents));
            inputs.extend(self.names.file());
            inputs.extend(model.file());
            let path = task.stored_path("html", &inputs)?;
            path.map(check_name).transpose()?;
            let mut opened = model.open_embedding()?;
            self.names.give_to(&mut opened, &self.reading, task)?;
            if Page::needs_documents(&opened)? && documents.is_none() {
                return Err(model.without_documents());
            }
            // The pages of word vectors and of precomputed ones have a map to work out.
            let has_kernel =
                opened.has_kernel() || matches!(*opened, Model::Vectors(_) | Model::Precomputed(_));
            let engine = task.engine_if(has_kernel)?;
            let corpus = documents.map(|documents| self.read(&opened, documents, task));
            let mut corpus = corpus.transpose()?;
            if let Some(corpus) = corpus
                .as_mut()
                .filter(|_| matches!(*opened, Model::Topics(_)))
            {
                self.reading.restore_label_name(corpus)?;
            }
            let page = Page::new(&opened, corpus.as_ref(), &options, &engine, task)?;
            task.end_progress();

            path.map(|path| page.save(path)).transpose()?;
            if has_kernel {
                task.say("device", task.engine_name());
            }
            if let Some(path) = path {
                say_saved(&page, path, task);
            }
            Ok(page)
        })
    }

    fn read(&self, model: &Model, documents: &Documents, task: &Task) -> Result<Corpus> {
        let reader = match model {
            Model::Classifier(model) => {
                return classification::read(model, documents, &self.reading, task);
            }
            Model::Topics(_) | Model::Lsa(_) | Model::Precomputed(_) if !self.no_text => {
                self.reading.reader().keeping_text()
            }
            _ => self.reading.reader(),
        };
        reader.read_under(model, "read", documents, task)
    }

    fn options(&self, model: &ModelInput, task: &Task) -> Result<ReportOptions> {
        let file_name = model.file().and_then(Path::file_stem);
        let file_name = file_name.map(|name| name.display().to_string());
        let title = self.title.clone().or(file_name);
        let by = self.by.as_deref();
        Ok(ReportOptions {
            title: title.unwrap_or_else(|| ReportOptions::default().title),
            by: by.map(|name| self.reading.column_name(name).to_owned()),
            formula: self.formula.as_deref().map(Formula::parse).transpose()?,
            cluster_by: self.cluster_by.clone(),
            quotes: !self.no_text,
            seed: task.options.seed,
        })
    }
}

fn check_name(path: &Path) -> Result<()> {
    if matches!(&*extension_of(path), "html" | "htm") || is_stream(path) {
        return Ok(());
    }
    Err(Error::setting(format!(
        "{} is no name for a page; end it in .html",
        path.display()
    )))
}

fn say_saved(page: &Page, path: &Path, task: &Task) {
    let size = bytesize::ByteSize(page.html.len() as u64).display().si();
    task.say("wrote", format!("{}, {size}", path.display()));
    if page.quoted > 0 {
        task.warn(format!(
            "the page quotes {}, so share it as you would share them; {} leaves them out",
            counted(page.quoted, "document"),
            switch("no_text")
        ));
    }
}
