//! For each group of formats: checking the output's name, reading the inputs and writing the files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::format::Writer;
use super::{Export, ExportFormat, Inputs};
use crate::corpus::VocabularyOptions;
use crate::formats::{
    CountFormat, VectorFormat, export_corpus_jsonl, export_counts, export_doc_topics, export_npy,
    export_pyldavis, export_topic_keys, export_vectors, npy_files,
};
use crate::message::field_is;
use crate::models::Model;
use crate::models::topic::TopicModel;
use crate::store::is_stream;
use crate::tasks::options::open_word_vectors;
use crate::tasks::paths::refuse_misleading_name;
use crate::tasks::wording::counted;
use crate::tasks::{ModelInput, Output, Task};
use crate::{Corpus, Engine, Error, Result, Vocabulary};

/// An export whose format is known, and whose inputs suit that.
pub(super) struct Job<'a> {
    pub request: &'a Export,
    pub format: ExportFormat,
    pub inputs: Inputs,
    pub engine: Engine,
    pub task: &'a Task<'a>,
}

impl Job<'_> {
    /// Returns the files that it has made.
    pub fn write(&self) -> Result<Vec<PathBuf>> {
        match self.format.writer() {
            Writer::Arrays => return self.arrays(),
            Writer::Counts(format) => return self.counts(format),
            Writer::Tokens => self.tokens(),
            Writer::TopicKeys | Writer::DocTopics | Writer::Pyldavis => self.topics(),
            Writer::Vectors(format) => self.vectors(format),
        }?;
        Ok(Vec::from_iter(self.path().map(Path::to_owned)))
    }

    fn path(&self) -> Option<&Path> {
        self.task.options.output_path()
    }

    fn input_files(&self) -> Vec<&Path> {
        let documents = self.inputs.documents.iter();
        let of_documents = documents.flat_map(|documents| self.request.reading.files(documents));
        let of_model = self.inputs.model.as_ref().and_then(ModelInput::file);
        Vec::from_iter(of_model.into_iter().chain(of_documents))
    }

    /// Says how to name a file, with `stem` as the example.
    fn ask_for_a_file(&self, stem: &str) -> String {
        let example = format!("{stem}.{}", self.format.extensions()[0]);
        format!(
            "name the file to write, such as {}",
            field_is("output", example)
        )
    }

    /// For a format that is one file, or that goes to the stream.
    fn output(&self, stem: &str) -> Result<Output<'_>> {
        let takes_stream =
            self.task.context.stream.is_some() && self.format != ExportFormat::Pyldavis;
        match self.path() {
            Some(path) => refuse_misleading_name(path, self.format.extensions())?,
            None if takes_stream => {}
            None => return Err(Error::setting(self.ask_for_a_file(stem))),
        }
        Output::new(self.task, &self.input_files())
    }

    /// With a model's vocabulary, the documents are read that model's way.
    fn corpus(&self, model: Option<&Vocabulary>) -> Result<Corpus> {
        let reader = self.request.reading.reader();
        reader.load_for(model, self.inputs.documents()?, self.task)
    }

    fn arrays(&self) -> Result<Vec<PathBuf>> {
        let Some(folder) = self.path().filter(|path| !path.is_file()) else {
            let example = field_is("output", "arrays");
            return Err(Error::setting(format!(
                "name a folder to write, such as {example}"
            )));
        };
        let model = self.inputs.model()?.open()?;
        let names = npy_files(&model);
        self.task
            .check_in_folder(folder, &names, &self.input_files())?;
        export_npy(&model, folder)?;
        let listed = match &names[..] {
            [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
            few => few.concat(),
        };
        self.task
            .say("wrote", format!("{listed} in {}", folder.display()));
        Ok(Vec::from_iter(names.iter().map(|name| folder.join(name))))
    }

    fn tokens(&self) -> Result<()> {
        let output = self.output("tokens")?;
        let corpus = self.corpus(None)?;
        let mut kept = self
            .request
            .keep_columns
            .of(&corpus, &self.request.reading)?;
        // Without this column, a later split could not keep a text's pieces together.
        let source = corpus.uncut_count().and(corpus.column("source", "").ok());
        kept.extend(source.filter(|source| !kept.contains(source)));
        self.task.end_progress();
        output.write(|out| export_corpus_jsonl(&corpus, &kept, out, &output.name()))
    }

    fn counts(&self, format: CountFormat) -> Result<Vec<PathBuf>> {
        let Some(path) = self.path().filter(|path| !is_stream(path)) else {
            let problem = self.ask_for_a_file("counts") + "; its words go beside it";
            return Err(Error::setting(problem));
        };
        let words_path = path.with_added_extension("vocab");
        refuse_misleading_name(path, self.format.extensions())?;
        let inputs = self.input_files();
        self.task.check_result(path, &inputs)?;
        self.task.check_result(&words_path, &inputs)?;
        let model = self
            .inputs
            .model
            .as_ref()
            .map(ModelInput::open)
            .transpose()?;
        let of_model = model.as_deref().map(Model::vocabulary);
        let corpus = self.corpus(of_model)?;
        let vocabulary = match of_model {
            Some(vocabulary) => vocabulary,
            None => &every_word(&corpus)?,
        };
        export_counts(&corpus, vocabulary, format, path)?;
        let written = format!(
            "{} to {}, and {} to {}",
            counted(corpus.document_count(), "document"),
            path.display(),
            counted(vocabulary.len(), "word"),
            words_path.display()
        );
        self.task.say("wrote", written);
        Ok(vec![path.to_owned(), words_path])
    }

    fn topics(&self) -> Result<()> {
        let is_archive = self.format == ExportFormat::Pyldavis;
        let output = self.output(if is_archive { "arrays" } else { "topics" })?;
        let input = self.inputs.model()?;
        let opened = open_topics(input)?;
        let model = input.as_topics(&opened)?;
        let name = output.name();
        if self.format == ExportFormat::MalletTopicKeys {
            output.write(|out| export_topic_keys(model, out, &name))?;
        } else {
            let documents = self.inputs.documents()?;
            let corpus = self.request.reading.load_for(model, documents, self.task)?;
            let export = if is_archive {
                export_pyldavis
            } else {
                export_doc_topics
            };
            output.write(|out| export((model, &corpus), &self.engine, self.task, (out, &name)))?;
            self.task.say("device", self.task.engine_name());
        }
        output.say_written();
        Ok(())
    }

    fn vectors(&self, format: VectorFormat) -> Result<()> {
        let output = self.output("vectors")?;
        let input = self.inputs.model()?;
        let opened = open_word_vectors(input)?;
        let model = input.as_vectors(&opened)?;
        output.write(|out| export_vectors(model, format, out, &output.name()))?;
        if model.ngrams().is_some() && format != VectorFormat::Fasttext {
            let option = field_is("format", "fasttext");
            self.task.say(
                "left out",
                format!("the n-grams, which only {option} holds"),
            );
        }
        self.task.say("wrote", output.name());
        Ok(())
    }
}

fn every_word(corpus: &Corpus) -> Result<Vocabulary> {
    let options = VocabularyOptions {
        keep_all: true,
        ..Default::default()
    };
    Vocabulary::build(corpus, &options)
}

/// Refuses a file of another kind before any of it is loaded.
fn open_topics(model: &ModelInput) -> Result<Arc<Model>> {
    match model.file() {
        Some(path) => Ok(Arc::new(Model::Topics(TopicModel::open(path)?.into()))),
        None => model.open(),
    }
}
