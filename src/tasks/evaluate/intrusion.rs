//! Scoring the intrusion sheets that people have filled in.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::Job;
use crate::evaluate::{Answer, Interval, IntrusionScore, IntrusionTask, model_code};
use crate::formats::{Cell, SheetRow};
use crate::input::SideTable;
use crate::message::{command, field};
use crate::models::topic::TopicModel;
use crate::store::resolve;
use crate::tasks::intrusion::KEY_MARK;
use crate::tasks::options::{SideInput, topic_cells, topic_headings};
use crate::tasks::wording::counted;
use crate::{Error, Result};

/// The fields that follow the kind and any topic.
const NAMES: [&str; 10] = [
    "tasks",
    "raters",
    "answers",
    "model_precision",
    "precision_low",
    "precision_high",
    "chance",
    "topic_log_odds",
    "log_odds_low",
    "log_odds_high",
];

/// The options of [`Evaluate`](super::Evaluate) for the sheets of [`Intrusion`](crate::tasks::Intrusion).
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct IntrusionTest {
    /// The filled sheets. Each is one rater's, unless it has a column `rater`.
    pub intrusion: Vec<SideInput>,
    /// Their keys. With none, they are sought among the `*.key.*` files beside the sheets and the model.
    pub key: Vec<SideInput>,
}

impl IntrusionTest {
    pub(super) fn is_given(&self) -> bool {
        !self.intrusion.is_empty()
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &Path> {
        let inputs = self.intrusion.iter().chain(&self.key);
        inputs.filter_map(SideInput::file)
    }

    pub(super) fn check(&self) -> Result<()> {
        if !self.is_given() && !self.key.is_empty() {
            let problem = format!("{} goes with {}", field("key"), field("intrusion"));
            return Err(Error::setting(problem));
        }
        let mut seen = BTreeSet::new();
        let mut sheets = self.intrusion.iter().filter_map(SideInput::file);
        match sheets.find(|path| !seen.insert(resolve(path))) {
            Some(path) => Err(Error::setting(format!(
                "{} is given twice, and would count as two raters",
                path.display()
            ))),
            None => Ok(()),
        }
    }

    pub(super) fn run(
        &self,
        model: &TopicModel,
        by_topic: bool,
        job: &Job,
    ) -> Result<Vec<IntrusionScore>> {
        job.task.use_no_engine();
        let read = |input| job.reading.side_table("intrusion", input);
        let tables: Vec<SideTable> = self.intrusion.iter().map(read).collect::<Result<_>>()?;
        let sheets = tables.iter().map(SideTable::intrusion_sheet);
        let sheets: Vec<Vec<SheetRow>> = sheets.collect::<Result<_>>()?;
        let key = self.read_keys(model, &sheets, job)?;
        let mut collected = Collected::new(&key);
        for (number, (table, rows)) in tables.iter().zip(&sheets).enumerate() {
            let before = collected.answers.len();
            for row in rows {
                let added = collected.add(row, number);
                added.map_err(|problem| table.fault_in(row.row, problem))?;
            }
            let answers = &collected.answers[before..];
            if answers.is_empty() {
                return Err(table.fault("it has no answers in its column `answer`"));
            }
            let blank = match rows.len() - answers.len() {
                0 => String::new(),
                blank => format!(", and {} left blank", counted(blank, "task")),
            };
            let answers = counted(answers.len(), "answer");
            let name = table.name();
            job.task.say("read", format!("{name}: {answers}{blank}"));
        }
        let scores = IntrusionScore::of(&key, &collected.answers, by_topic);
        write(model, &scores, by_topic, job)?;
        job.task.say("intervals", "95%, over tasks and raters");
        Ok(scores)
    }

    /// The tasks of every key that the sheets need. Each must be this model's.
    fn read_keys(
        &self,
        model: &TopicModel,
        sheets: &[Vec<SheetRow>],
        job: &Job,
    ) -> Result<Vec<IntrusionTask>> {
        let code_of = |id: &str| IntrusionTask::sheet_of(id).map(str::to_owned);
        let mut wanted = BTreeSet::from_iter(sheets.iter().flatten().map(|it| code_of(&it.task)));
        let given = self
            .key
            .iter()
            .map(|key| job.reading.side_table("key", key));
        let mut tables: Vec<SideTable> = given.collect::<Result<_>>()?;
        if tables.is_empty() {
            // Any other file may have such a name too.
            let found = keys_beside(&job.inputs).into_iter();
            let found = found.filter_map(|path| SideTable::read(&path, None).ok());
            tables.extend(found.filter(|table| table.has_key_columns()));
        }
        let own_code = model_code(model);
        let mut tasks = Vec::new();
        for table in tables {
            // A key that was only found matters only if it has a sheet that still lacks one.
            let is_wanted = |code: String| wanted.contains(&Some(code));
            if self.key.is_empty() && !table.sheet_codes().into_iter().any(is_wanted) {
                continue;
            }
            let mut key = table.intrusion_key()?;
            key.tasks.retain(|task| wanted.contains(&code_of(&task.id)));
            if key.tasks.is_empty() {
                continue;
            }
            let has_topics = key.tasks.iter().all(|it| it.topic < model.topic_count());
            if key.model != own_code || !has_topics {
                return Err(table.fault(
                    "its sheet was made from another model\n  \
                     Score the model that it was made from. Merging or dropping topics makes another.",
                ));
            }
            for task in &key.tasks {
                wanted.remove(&code_of(&task.id));
            }
            job.task.say("key", table.name());
            tasks.extend(key.tasks);
        }
        Ok(tasks)
    }
}

/// The files that are named as keys, in the folders of these inputs.
fn keys_beside(inputs: &[&Path]) -> BTreeSet<PathBuf> {
    let mut found = BTreeSet::new();
    for folder in BTreeSet::from_iter(inputs.iter().filter_map(|path| path.parent())) {
        let entries = folder.join(".").read_dir().into_iter().flatten().flatten();
        let names = entries.map(|entry| entry.file_name());
        let names = names.filter(|name| name.to_string_lossy().contains(KEY_MARK));
        found.extend(
            names
                .map(|name| folder.join(name))
                .filter(|it| it.is_file()),
        );
    }
    found
}

/// The answers of the rows so far.
struct Collected<'a> {
    key: &'a [IntrusionTask],
    places: HashMap<&'a str, usize>,
    /// A rater has a name, or else the number of a sheet.
    raters: IndexSet<(String, Option<usize>)>,
    /// The tasks and raters that have an answer.
    answered: BTreeSet<(usize, usize)>,
    answers: Vec<Answer>,
}

impl<'a> Collected<'a> {
    fn new(key: &'a [IntrusionTask]) -> Self {
        Self {
            key,
            places: key.iter().map(|task| task.id.as_str()).zip(0..).collect(),
            raters: IndexSet::new(),
            answered: BTreeSet::new(),
            answers: Vec::new(),
        }
    }

    /// An error is what is wrong with the row.
    fn add(&mut self, row: &SheetRow, sheet: usize) -> std::result::Result<(), String> {
        let id = &row.task;
        let Some(&task) = self.places.get(id.as_str()) else {
            return Err(format!(
                "no key has the task `{id}`\n  \
                 Name the sheet's own key with {}. {} makes a lost one again, from the same model, documents and seed.",
                field("key"),
                command("intrusion")
            ));
        };
        if self.key[task].differs_from(&row.row.cells) {
            return Err(format!(
                "these are not the options of the task `{id}`; some columns may have been sorted without the rest"
            ));
        }
        let Some(choice) = self.key[task].choice(row.answer)? else {
            return Ok(());
        };
        let who = (
            row.rater.to_lowercase(),
            row.rater.is_empty().then_some(sheet),
        );
        let (rater, _) = self.raters.insert_full(who);
        if !self.answered.insert((task, rater)) {
            return Err(format!(
                "the task `{id}` is answered twice\n  \
                 Give each rater a file, or tell them apart in a column `rater`."
            ));
        }
        self.answers.push(Answer {
            task,
            rater,
            choice,
        });
        Ok(())
    }
}

fn write(model: &TopicModel, scores: &[IntrusionScore], by_topic: bool, job: &Job) -> Result<()> {
    let headings = if by_topic { topic_headings(model) } else { &[] };
    let names = [&["kind"], headings, &NAMES].concat();
    job.output.write_rows(&names, |rows| {
        scores.iter().try_for_each(|score| {
            let mut cells = vec![Cell::Text(score.kind.name())];
            cells.extend(score.topic.iter().flat_map(|&it| topic_cells(model, it)));
            let counts = [score.tasks, score.raters, score.answers];
            cells.extend(counts.map(|count| Cell::Count(count as u64)));
            cells.extend(interval_cells(Some(score.model_precision)));
            cells.push(Cell::Number(score.chance));
            cells.extend(interval_cells(score.topic_log_odds));
            rows.write(&cells)
        })
    })
}

fn interval_cells(score: Option<(f64, Interval)>) -> [Cell<'static>; 3] {
    let values = score.map(|(value, ends)| [value, ends.low, ends.high]);
    values.map_or([Cell::Missing; 3], |values| values.map(Cell::Number))
}
