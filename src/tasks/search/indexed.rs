//! Searching a stored index, whose documents were read and turned into vectors when it was made.

use super::{QueryInput, Search, Searching};
use crate::analysis::{Hit, SearchIndex};
use crate::message::{command, field};
use crate::models::options_of;
use crate::tasks::options::{Measure, Reading};
use crate::tasks::{Context, Documents, IndexInput, ModelInput, Outcome, Output};
use crate::{Error, Result, Tokenizer};

/// The reading options that a file of queries can need.
const FOR_QUERIES: [&str; 9] = [
    "text_column",
    "id_column",
    "no_header",
    "input_format",
    "no_quotes",
    "keep_na",
    "sheet",
    "encoding",
    "vocabulary",
];

impl Search {
    /// As [`run`](Self::run), with the model and the documents that an index holds. The hits and
    /// their scores are the same.
    pub fn run_on_index(
        &self,
        index: &IndexInput,
        query: &QueryInput,
        context: &Context,
    ) -> Result<Outcome<Vec<Vec<Hit>>>> {
        self.check(query)?;
        context.run(|task| {
            let mut files = vec![index.file()];
            files.extend(query.many().into_iter().flat_map(Documents::files));
            files.extend(self.reading.vocabulary.as_deref());
            let output = Output::for_rows(task, &files)?;
            let index = index.open()?;
            let search = self.as_indexed(&index, query)?;
            let opened = search
                .measure
                .open(&ModelInput::Loaded(index.model().clone()))?;
            let space = opened.space(1)?;
            index.check_suits(&space)?;
            let engine = task.engine_if(index.has_kernel())?;
            let searching = Searching {
                opened: &opened,
                space,
                searched: index.searched(),
                engine: &engine,
                output: &output,
            };
            search.answer(query, searching, task, |space, queries| {
                index.ranker(&space, queries, &engine, task)
            })
        })
    }

    /// The request with the options that the index was made with. It fails on one that comes too late.
    fn as_indexed(&self, index: &SearchIndex, query: &QueryInput) -> Result<Self> {
        let settings = index.settings();
        let is_on_spaces = settings.pretokenized
            || index.model().vocabulary().tokenizer() == Tokenizer::Pretokenized;
        let defaults = options_of(&Reading::default());
        let mut late = options_of(&self.reading);
        late.retain(|name, value| {
            let applies = match name.as_str() {
                "pretokenized" => is_on_spaces,
                name => query.many().is_some() && FOR_QUERIES.contains(&name),
            };
            !applies && defaults[name] != *value
        });
        if let Some(name) = late.keys().next() {
            return Err(Error::setting(format!(
                "{} cannot change how an index's documents were read\n  Give it to {}.",
                field(name),
                command("index")
            )));
        }
        if self.saved.vectors.is_some() {
            let problem = format!(
                "an index has its own vectors, and takes no {}",
                field("vectors")
            );
            return Err(Error::setting(problem));
        }
        let asked = &self.measure;
        Ok(Self {
            measure: Measure {
                metric: asked
                    .metric
                    .or(settings.metric.filter(|_| !asked.is_about_words())),
                weighting: asked.weighting.or(settings.weighting),
                ..asked.clone()
            },
            reading: Reading {
                pretokenized: settings.pretokenized,
                ..self.reading.clone()
            },
            ..self.clone()
        })
    }
}
