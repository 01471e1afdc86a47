//! The options that say how documents are read.

use std::borrow::Cow;
use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{FilePath, SideInput, WordItem, Words, exclusive, within};
use crate::corpus::Timeline;
use crate::formats::is_npy;
use crate::input::{
    Condition, Cut, DateOrder, Dates, Encoding, Format, Period, ReadOptions, SideTable,
    encoding_named,
};
use crate::message::{field, switch};
use crate::models::Model;
use crate::models::topic::TopicModel;
use crate::tasks::vectors_input::describe_vectors;
use crate::tasks::wording::corpus_size;
use crate::tasks::{Documents, Task, VectorsInput};
use crate::text::Language;
use crate::{Corpus, Error, Observer, Result, Tokenizer, Vocabulary};

/// How documents are read. What is unset is found from the input, and the summary says what was.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Reading {
    /// The columns that hold the documents, which are joined.
    pub text_column: Vec<String>,
    /// The column that names the documents.
    pub id_column: Option<String>,
    /// The column that becomes `label`.
    pub label_column: Option<String>,
    /// The table's first row is data, and its columns are `column_1`, `column_2` and so on.
    pub no_header: bool,
    /// The rows of the table's header, of which the first has the names.
    pub header_rows: Option<NonZeroUsize>,
    /// Quotation marks in the table are text, and never enclose a cell.
    pub no_quotes: bool,
    /// `NA`, `NULL` and the like are values, and only an empty cell is missing.
    pub keep_na: bool,
    /// The workbook's sheet, by name or by number from 1.
    pub sheet: Option<String>,
    /// Drops headers, quoted replies and signatures from mail and posts.
    pub strip_quoted: bool,
    /// Adds the column `period` from this column's dates.
    pub date_column: Option<String>,
    /// The length of those periods, which when unset is a dynamic model's own, or else a month.
    pub period: Option<Period>,
    /// How to read a date such as 03/04/2024.
    pub date_order: Option<DateOrder>,
    /// Keeps only the documents that meet all of these.
    #[serde(rename = "where")]
    pub conditions: Vec<Condition>,
    /// How the input is laid out.
    pub input_format: Option<Format>,
    /// The input's encoding, such as `windows-1252` or `shift_jis`.
    pub encoding: Option<String>,
    /// Splits on spaces, and changes nothing.
    pub pretokenized: bool,
    /// Terms that are one token each and that no filter drops, such as `.NET`.
    pub protect: Option<Words>,
    /// The words of a count file, one a line.
    pub vocabulary: Option<FilePath>,
    /// The number of an SVMlight file's first word: 0 or 1.
    pub first_word: Option<u8>,
    /// Keeps only the first of documents that have the same tokens.
    pub dedupe: bool,
    /// Cuts each document into this many pieces of equal length.
    pub pieces: Option<NonZeroUsize>,
    /// Cuts each document into pieces of this many tokens.
    pub chunk_tokens: Option<NonZeroUsize>,
}

impl Reading {
    /// The files that loading `documents` reads.
    pub(crate) fn files<'a>(&'a self, documents: &'a Documents) -> Vec<&'a Path> {
        let protected = self.protect.iter().flat_map(Words::files);
        Vec::from_iter(
            documents
                .all_files()
                .chain(self.vocabulary.as_deref())
                .chain(protected),
        )
    }

    pub(crate) fn dates(&self) -> Option<Dates> {
        self.dates_under(None)
    }

    /// What is unset is as in a dynamic model's `timeline`, if that is one of dates.
    fn dates_under(&self, timeline: Option<&Timeline>) -> Option<Dates> {
        let timeline = timeline.filter(|timeline| timeline.period().is_some());
        let column = self
            .date_column
            .as_deref()
            .or(timeline.map(Timeline::column));
        let column = column.unwrap_or("date");
        let period = self.period.or(timeline.and_then(Timeline::period));
        let is_wanted =
            self.date_column.is_some() || self.period.is_some() || self.date_order.is_some();
        is_wanted.then(|| Dates {
            column: column.to_owned(),
            period: period.unwrap_or(Period::Month),
            order: self.date_order.or_else(|| timeline?.order_in(column)),
        })
    }

    /// For training text, which no model has a way of reading yet.
    pub(crate) fn load(&self, documents: &Documents, observer: &dyn Observer) -> Result<Corpus> {
        self.reader().load_for(None, documents, observer)
    }

    /// Reads raw text as the model's training text was read.
    pub(crate) fn load_for(
        &self,
        model: &TopicModel,
        documents: &Documents,
        observer: &dyn Observer,
    ) -> Result<Corpus> {
        self.reader().load_for_topics(model, documents, observer)
    }

    /// For a task that has several inputs, or needs the documents' text.
    pub(crate) fn reader(&self) -> Reader<'_> {
        Reader {
            reading: self,
            conditions: &self.conditions,
            keep_text: false,
            turkish: false,
            adds_periods: true,
            timeline: None,
            role: Role::Only,
        }
    }

    pub(crate) fn tokenizer(&self, default: Tokenizer) -> Tokenizer {
        if self.pretokenized {
            Tokenizer::Pretokenized
        } else {
            default
        }
    }

    /// Seed words, names or the like, whose file may be in the documents' encoding. `name` is their field.
    pub(crate) fn side_table(&self, name: &str, input: &SideInput) -> Result<SideTable> {
        match input {
            SideInput::File(path) => SideTable::read(path, self.encoding()?),
            SideInput::Given(value) => SideTable::of_json(&field(name), value),
        }
    }

    /// `what` says in the summary what a file of them was read as.
    pub(crate) fn words(
        &self,
        list: &Words,
        what: &str,
        observer: &dyn Observer,
    ) -> Result<Vec<String>> {
        let mut words = Vec::new();
        for item in &list.0 {
            match item {
                WordItem::Word(word) => words.push(word.clone()),
                WordItem::File(path) => {
                    words.extend(SideTable::read(path, self.encoding()?)?.words(what, observer)?);
                }
            }
        }
        Ok(words)
    }

    pub(crate) fn names_the_id(&self, column: &str) -> bool {
        let mut names = ["id"].into_iter().chain(self.id_column.as_deref());
        names.any(|id| id.eq_ignore_ascii_case(column))
    }

    /// What a corpus calls the user's column, since the label column is renamed.
    pub(crate) fn column_name<'a>(&self, name: &'a str) -> &'a str {
        if self.label_column.as_deref() == Some(name) {
            "label"
        } else {
            name
        }
    }

    /// Lets a formula call the label column by the user's own name.
    pub(crate) fn restore_label_name(&self, corpus: &mut Corpus) -> Result<()> {
        match (&self.label_column, corpus.column("label", "")) {
            (Some(name), Ok(labels)) if corpus.column(name, "").is_err() => {
                let values = labels.values.clone();
                corpus.put_column(name, values)
            }
            _ => Ok(()),
        }
    }

    /// Whether an option chooses or cuts documents.
    pub(crate) fn changes_rows(&self) -> bool {
        !self.conditions.is_empty() || self.dedupe || self.cut().is_some()
    }

    fn cut(&self) -> Option<Cut> {
        self.pieces
            .map(Cut::Pieces)
            .or(self.chunk_tokens.map(Cut::Tokens))
    }

    fn encoding(&self) -> Result<Option<&'static Encoding>> {
        self.encoding.as_deref().map(encoding_named).transpose()
    }

    /// Loading calls it. A task that may read no documents calls it too.
    pub(crate) fn check(&self) -> Result<()> {
        self.encoding()?;
        exclusive(&[
            ("header_rows", self.header_rows.is_some()),
            ("no_header", self.no_header),
        ])?;
        exclusive(&[
            ("protect", self.protect.is_some()),
            ("pretokenized", self.pretokenized),
        ])?;
        exclusive(&[
            ("pieces", self.pieces.is_some()),
            ("chunk_tokens", self.chunk_tokens.is_some()),
        ])?;
        within("first_word", self.first_word, 0..=1)
    }
}

/// A [`Reading`], as it applies to one of a task's inputs.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    reading: &'a Reading,
    conditions: &'a [Condition],
    keep_text: bool,
    turkish: bool,
    adds_periods: bool,
    /// That of the dynamic model which the documents are for.
    timeline: Option<&'a Timeline>,
    role: Role<'a>,
}

#[derive(Clone, Copy)]
enum Role<'a> {
    Only,
    /// With the second input.
    First(&'a Documents),
    Second,
    Queries,
}

impl<'a> Reader<'a> {
    pub fn keeping_text(self) -> Self {
        Self {
            keep_text: true,
            ..self
        }
    }

    /// For training text, whose first language, if one is given, decides how `I` is folded.
    pub fn in_languages(self, languages: &[Language]) -> Self {
        let turkish = languages
            .first()
            .is_some_and(|language| language.code() == "tr");
        Self { turkish, ..self }
    }

    /// For a model that reads the dates itself. The column `period` is then added only if a condition needs it.
    pub fn leaving_dates(self) -> Self {
        let names_it = |condition: &Condition| condition.column.eq_ignore_ascii_case("period");
        Self {
            adds_periods: self.conditions.iter().any(names_it),
            ..self
        }
    }

    /// For the first of two inputs. A named column need only be in one of them.
    pub fn beside(self, second: &'a Documents) -> Self {
        Self {
            role: Role::First(second),
            ..self
        }
    }

    /// For the same input again, under other conditions.
    pub fn again(self, conditions: &'a [Condition]) -> Self {
        Self {
            conditions,
            keep_text: false,
            ..self
        }
    }

    /// For a second input, which has its own conditions and takes those named columns that it has.
    pub fn for_second(self, conditions: &'a [Condition]) -> Self {
        Self {
            role: Role::Second,
            ..self.again(conditions)
        }
    }

    pub fn for_queries(self) -> Self {
        Self {
            role: Role::Queries,
            ..self.again(&[])
        }
    }

    /// Reads documents for `model` to embed, and says so under `heading`, which is `read` for the main
    /// input. If vectors stand in for the model, the main input gets them.
    pub fn read_under(
        self,
        model: &Model,
        heading: &'static str,
        documents: &Documents,
        task: &Task,
    ) -> Result<Corpus> {
        let documents = self.fitted_to(model, documents)?;
        // Vectors that stand in for a model have no words, and no way of reading.
        let vocabulary = Some(model.vocabulary()).filter(|vocabulary| !vocabulary.is_empty());
        let timeline = model.timeline();
        let corpus = Reader { timeline, ..self }.load(vocabulary, &documents, task)?;
        task.say(heading, corpus_size(&corpus));
        describe_vectors(&corpus, task)?;
        Ok(corpus)
    }

    /// The documents, which have vectors exactly if `model` cannot make any.
    fn fitted_to<'d>(self, model: &Model, documents: &'d Documents) -> Result<Cow<'d, Documents>> {
        let is_main = matches!(self.role, Role::Only | Role::First(_));
        match (model.as_precomputed(), documents.vectors()) {
            (Some(precomputed), None) => match precomputed.given().filter(|_| is_main) {
                Some(given) => Ok(Cow::Owned(documents.clone().with_vectors(given.clone()))),
                None => Err(precomputed.lacking(documents)),
            },
            (None, Some(vectors)) => Err(no_use_for(vectors)),
            _ => Ok(Cow::Borrowed(documents)),
        }
    }

    /// With a model's vocabulary, raw text is read as the model's training text was.
    pub fn load_for<'m>(
        self,
        model: impl Into<Option<&'m Vocabulary>>,
        documents: &Documents,
        observer: &dyn Observer,
    ) -> Result<Corpus> {
        match documents.vectors() {
            Some(vectors) => Err(no_use_for(vectors)),
            None => self.load(model.into(), documents, observer),
        }
    }

    /// As [`load_for`](Self::load_for). A dynamic model also gives the date options their defaults.
    pub fn load_for_topics(
        self,
        model: &TopicModel,
        documents: &Documents,
        observer: &dyn Observer,
    ) -> Result<Corpus> {
        let timeline = model.periods().map(|periods| &periods.timeline);
        Reader { timeline, ..self }.load_for(model.vocabulary(), documents, observer)
    }

    /// As [`load_for_topics`](Self::load_for_topics), for a trained model of any kind.
    pub fn load_under(
        self,
        model: &Model,
        documents: &Documents,
        observer: &dyn Observer,
    ) -> Result<Corpus> {
        let timeline = model.timeline();
        Reader { timeline, ..self }.load_for(model.vocabulary(), documents, observer)
    }

    fn load(
        self,
        model: Option<&Vocabulary>,
        documents: &Documents,
        observer: &dyn Observer,
    ) -> Result<Corpus> {
        let options = self.options(model, observer)?;
        refuse_unfit(documents)?;
        let first = documents.first();
        let options = match self.role {
            Role::Only => options,
            Role::First(second) if second.first() == first => options,
            Role::First(second) => options.for_first(first, second.first())?,
            Role::Second => options.for_second(first)?,
            Role::Queries => options.for_queries(first)?,
        };
        let tokenizer = self
            .reading
            .tokenizer(model.map_or(Tokenizer::Unicode, Vocabulary::tokenizer));
        let mut corpus = documents.load(&options, tokenizer, observer)?;
        match self.timeline {
            Some(timeline) => corpus.yield_dates_to(timeline.column()),
            None if !self.adds_periods => corpus.forget_dates(),
            None => {}
        }
        // A second input gets no column `period`, but a dynamic model must read its dates too.
        if let Some(dates) = self.timeline.and(self.reading.dates_under(self.timeline)) {
            corpus.note_dates(&dates);
        }
        if self.reading.pretokenized && corpus.tokenizer() != tokenizer {
            let option = switch("pretokenized");
            return Err(Error::setting(format!(
                "{option} cannot change a corpus that was prepared without it"
            )));
        }
        Ok(corpus)
    }

    fn options(self, model: Option<&Vocabulary>, observer: &dyn Observer) -> Result<ReadOptions> {
        let reading = self.reading;
        reading.check()?;
        let protected = reading.protect.as_ref();
        let protected = protected.map(|terms| reading.words(terms, "protected terms", observer));
        Ok(ReadOptions {
            format: reading.input_format,
            encoding: reading.encoding()?,
            text_columns: reading.text_column.clone(),
            no_header: reading.no_header,
            header_rows: reading.header_rows,
            no_quotes: reading.no_quotes,
            keep_na: reading.keep_na,
            protected_terms: protected.transpose()?.unwrap_or_default(),
            sheet: reading.sheet.clone(),
            strip_quoted: reading.strip_quoted,
            dates: reading
                .dates_under(self.timeline)
                .filter(|_| self.adds_periods),
            first_word: reading.first_word,
            id_column: reading.id_column.clone(),
            label_column: reading.label_column.clone(),
            conditions: self.conditions.to_vec(),
            vocabulary: reading.vocabulary.as_deref().map(Path::to_owned),
            dedupe: reading.dedupe,
            keep_text: self.keep_text,
            are_queries: false,
            turkish: self.turkish,
            cut: reading.cut(),
            model: model.map(|vocabulary| vocabulary.reading().clone()),
        })
    }
}

fn no_use_for(vectors: &VectorsInput) -> Error {
    Error::setting(format!(
        "the model works on the documents' words, and has no use for {vectors}"
    ))
}

/// Refuses saved vectors, and a file that is named twice.
fn refuse_unfit(documents: &Documents) -> Result<()> {
    if documents.first().path().is_some_and(is_npy) {
        return Err(Error::setting(format!(
            "{documents} holds vectors, and documents are needed here\n  Give the vectors with {}, beside their documents.",
            field("vectors"),
        )));
    }
    let mut seen = HashSet::new();
    let mut files = documents.files();
    match files.find(|path| !seen.insert(path.canonicalize().unwrap_or(path.to_path_buf()))) {
        Some(path) => Err(Error::setting(format!("{} is named twice", path.display()))),
        None => Ok(()),
    }
}
