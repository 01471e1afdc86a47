//! Making a sheet of intrusion tasks for people to fill in, and its key.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::options::{FilePath, Reading, within};
use super::wording::{corpus_size, counted};
use super::{Context, Documents, ModelInput, Outcome, Output, Task};
use crate::evaluate::{IntrusionTask, filled_topics, model_code, topic_tasks, word_tasks};
use crate::formats::{KEY_FIELDS, Key, RowFormat, sheet_fields, write_sheet};
use crate::input::SideTable;
use crate::message::{field, field_is};
use crate::models::topic::TopicModel;
use crate::{Error, Result};

/// What a key's name has before its extension, unless the user names it.
pub(super) const KEY_MARK: &str = ".key.";
/// A sheet that unsuitable documents cut to fewer tasks than this says too little about a model.
const MIN_TOPIC_TASKS: usize = 10;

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
            let key_output = check_outputs(&sheet, key_output)?;
            let opened = model.open()?;
            let model = model.as_topics(&opened)?;
            let empty = model.topic_count() - filled_topics(model).len();
            if empty > 0 {
                task.say(
                    "left out",
                    format!("{} with no words", counted(empty, "topic")),
                );
            }
            let key = Key {
                tasks: match documents {
                    Some(documents) => self.of_documents(model, documents, task)?,
                    None => self.of_words(model, task)?,
                },
                model: model_code(model),
            };
            let paths = [task.options.output_path(), key_path.as_deref()];
            for path in paths.into_iter().flatten() {
                refuse_loss(path, &key.tasks)?;
            }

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
        let topics = filled_topics(model).len();
        let count = self.tasks.unwrap_or(usize::MAX).min(topics);
        let tasks = word_tasks(model, count, task.options.seed);
        if tasks.is_empty() {
            let problem = format!("no topic can be tested, since each has {CAUSES}");
            return Err(Error::setting(problem));
        }
        let made = counted(tasks.len(), "word intrusion task");
        let topics = counted(topics, "topic");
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
        let corpus = reader.load_for_topics(model, documents, task)?;
        task.say("read", corpus_size(&corpus));
        let count = self.tasks.unwrap_or(Self::DEFAULT_DOCUMENTS);
        let (tasks, passed_over) =
            topic_tasks(model, &corpus, count, task.options.seed, &engine, task)?;
        task.end_progress();
        if passed_over > 0 {
            let documents = counted(passed_over, "document");
            let unclear = format!("{documents} without three topics that clearly exceed a fourth");
            if tasks.len() < count.min(MIN_TOPIC_TASKS) {
                let problem = format!(
                    "too few documents suit topic intrusion: it has {} to ask about, and {unclear}\n  \
                     Short texts and texts on one subject seldom have three. Give longer documents, \
                     or leave them out for word intrusion.",
                    tasks.len()
                );
                return Err(Error::input(corpus.name(), problem));
            }
            task.say("left out", unclear);
        }
        if tasks.is_empty() {
            let problem = format!(
                "no document has enough words that the model knows{}; check {}",
                model.outside_dropped(),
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

/// Both results must be fit to be read back.
fn check_outputs<'a>(sheet: &Output, key: Option<Output<'a>>) -> Result<Output<'a>> {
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
    Ok(key)
}

/// Refuses to write over people's answers, or over the key to any sheet but the one of `tasks`.
fn refuse_loss(path: &Path, tasks: &[IntrusionTask]) -> Result<()> {
    if !path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0) {
        return Ok(());
    }
    let own_code = IntrusionTask::sheet_of(&tasks[0].id);
    let problem = match SideTable::read(path, Some(encoding_rs::WINDOWS_1252)) {
        Err(_) => "cannot be read, and may hold answers or a key",
        Ok(table) if table.has_key_columns() => {
            if table
                .sheet_codes()
                .iter()
                .all(|code| Some(code.as_str()) == own_code)
            {
                return Ok(());
            }
            "is the key to another sheet, whose copies could no longer be scored"
        }
        Ok(table) if table.may_hold_answers() => "seems to hold answers, which would be lost",
        Ok(_) => return Ok(()),
    };
    Err(Error::setting(format!(
        "{} {problem}\n  Choose another name with {} or {}, or delete the file if nobody needs it.",
        path.display(),
        field("output"),
        field("key")
    )))
}
