//! Making a sheet of intrusion tasks for people to fill in, and its key.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::options::{FilePath, Reading, within};
use super::wording::{corpus_size, counted};
use super::{Context, Documents, ModelInput, Outcome, Output, Task};
use crate::evaluate::{IntrusionTask, model_code, topic_tasks, word_tasks};
use crate::formats::{KEY_FIELDS, Key, RowFormat, sheet_fields, write_sheet};
use crate::input::SideTable;
use crate::message::{field, field_is};
use crate::models::topic::TopicModel;
use crate::{Error, Result};

/// What a key's name has before its extension, unless the user names it.
pub(super) const KEY_MARK: &str = ".key.";

/// Makes word intrusion tasks, or with documents topic intrusion tasks. The rows are the sheet.
///
/// The two kinds never share a sheet, since a topic task shows the words that a word task asks about.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Intrusion {
    /// The most tasks. When unset, one for each topic, or [`DEFAULT_DOCUMENTS`](Self::DEFAULT_DOCUMENTS).
    pub tasks: Option<usize>,
    /// Where the key goes. When unset, that of `tasks.csv` is `tasks.key.csv`.
    pub key: Option<FilePath>,
    /// How the documents are read.
    #[serde(flatten)]
    pub reading: Reading,
}

impl Intrusion {
    /// The documents that are asked about, unless `tasks` is set.
    pub const DEFAULT_DOCUMENTS: usize = 50;

    /// Returns the tasks, with their answers. The seed decides them.
    pub fn run(
        &self,
        model: &ModelInput,
        documents: Option<&Documents>,
        context: &Context,
    ) -> Result<Outcome<Vec<IntrusionTask>>> {
        context.run(|task| {
            within("tasks", self.tasks, 1..)?;
            let mut inputs = documents.map_or_else(Vec::new, |it| self.reading.files(it));
            inputs.extend(model.file());
            let sheet = Output::for_rows(task, &inputs)?;
            let key_path = self.key_path(task);
            let key_output = sheet.beside("key", key_path.as_deref(), &inputs)?;
            let key_output = check_outputs(&sheet, key_output, task)?;
            let opened = model.open()?;
            let model = model.as_topics(&opened)?;
            let key = Key {
                tasks: match documents {
                    Some(documents) => self.of_documents(model, documents, task)?,
                    None => self.of_words(model, task)?,
                },
                model: model_code(model),
            };

            let options = key.tasks.iter().flat_map(|one| &one.options);
            let texts = key.tasks.iter().map(|one| &one.text);
            let is_ascii = (texts.chain(options.map(|it| &it.text))).all(|text| text.is_ascii());
            key_output.write_for_spreadsheet(&KEY_FIELDS, is_ascii, |rows| key.write(rows))?;
            let names = sheet_fields(key.tasks[0].kind);
            sheet.write_for_spreadsheet(&names, is_ascii, |rows| write_sheet(&key.tasks, rows))?;
            if !key_output.is_kept() {
                let name = key_output.name();
                task.say("key", format!("{name}, which the raters must not see"));
            }
            sheet.say_written();
            Ok(key.tasks)
        })
    }

    fn key_path(&self, task: &Task) -> Option<PathBuf> {
        let beside = |sheet: &Path| {
            let mut name = sheet.file_stem()?.to_owned();
            name.push(KEY_MARK);
            name.push(sheet.extension()?);
            Some(sheet.with_file_name(name))
        };
        let given = self.key.as_deref().map(Path::to_owned);
        given.or_else(|| beside(task.options.output_path()?))
    }

    fn of_words(&self, model: &TopicModel, task: &Task) -> Result<Vec<IntrusionTask>> {
        const CAUSES: &str = "under five words, nearly those of another, or no word to intrude";
        task.use_no_engine();
        let count = self.tasks.unwrap_or(usize::MAX).min(model.topic_count());
        let tasks = word_tasks(model, count, task.options.seed);
        if tasks.is_empty() {
            let problem = format!("no topic can be tested, since each has {CAUSES}");
            return Err(Error::setting(problem));
        }
        let made = counted(tasks.len(), "word intrusion task");
        let topics = counted(model.topic_count(), "topic");
        task.say("made", format!("{made} for {topics}"));
        if tasks.len() < count {
            let left_out = counted(count - tasks.len(), "topic");
            task.warn(format!("the sheet leaves out {left_out} with {CAUSES}"));
        }
        Ok(tasks)
    }

    fn of_documents(
        &self,
        model: &TopicModel,
        documents: &Documents,
        task: &Task,
    ) -> Result<Vec<IntrusionTask>> {
        let engine = task.engine()?;
        let reader = self.reading.reader().keeping_text();
        let corpus = reader.load_for(model.vocabulary(), documents, task)?;
        task.say("read", corpus_size(&corpus));
        let count = self.tasks.unwrap_or(Self::DEFAULT_DOCUMENTS);
        let tasks = topic_tasks(model, &corpus, count, task.options.seed, &engine, task)?;
        task.end_progress();
        if tasks.is_empty() {
            let problem = format!(
                "no document has enough words that the model knows; check {}",
                field("text_column")
            );
            return Err(Error::input(corpus.name(), problem));
        }
        let made = counted(tasks.len(), "topic intrusion task");
        task.say(
            "made",
            format!("{made}, which quote the start of random documents"),
        );
        task.say("device", task.engine_name());
        Ok(tasks)
    }
}

/// Both results must be fit to be read back, and people's work must not be written over.
fn check_outputs<'a>(sheet: &Output, key: Option<Output<'a>>, task: &Task) -> Result<Output<'a>> {
    let unfit = || {
        Error::setting(format!(
            "name a table for the sheet, such as {}, and likewise for any {}",
            field_is("output", "tasks.csv"),
            field("key")
        ))
    };
    let key = key.ok_or_else(unfit)?;
    if sheet.format()? == RowFormat::Table || key.format()? == RowFormat::Table {
        return Err(unfit());
    }
    if let Some(path) = task.options.output_path().filter(|path| path.is_file())
        && let Ok(table) = SideTable::read(path, Some(encoding_rs::WINDOWS_1252))
        && let Ok(rows) = table.intrusion_sheet()
        && rows.iter().any(|row| !row.answer.is_empty())
    {
        let path = path.display();
        let problem = format!("{path} has answers, which would be lost; choose another name");
        return Err(Error::setting(problem));
    }
    Ok(key)
}
