//! From sources to one corpus: read, join, date, choose, drop copies and cut.

use super::loading::Loading;
use super::periods::PERIOD;
use super::{AddedColumns, Corpus, builder, expand};
use crate::input::{self, Opened, ReadOptions, Selection, Source, is_missing_mark};
use crate::message::{field, field_is, switch};
use crate::store::{self, FileKind, Strings};
use crate::text::Tokenizer;
use crate::{Error, Observer, Result};

impl Corpus {
    /// Opens a prepared corpus, or reads raw input and cuts it up with `tokenizer`.
    pub fn load(
        source: impl Into<Source>,
        options: &ReadOptions,
        tokenizer: Tokenizer,
        observer: &dyn Observer,
    ) -> Result<Self> {
        Self::load_all(&[source.into()], options, tokenizer, observer)
    }

    /// As [`load`](Self::load), for several sources in turn. The column `file` then has each document's.
    pub fn load_all(
        sources: &[Source],
        options: &ReadOptions,
        tokenizer: Tokenizer,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let added = AddedColumns::default();
        Self::load_with_columns(sources, &added, options, tokenizer, observer)
    }

    pub(crate) fn load_with_columns(
        sources: &[Source],
        added: &AddedColumns,
        options: &ReadOptions,
        tokenizer: Tokenizer,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let is_part = sources.len() > 1;
        // A condition is applied while reading, unless its column may come only later.
        let mut early = options.clone();
        let mut late = options.clone();
        (late.conditions, early.conditions) =
            options.conditions.iter().cloned().partition(|condition| {
                is_part
                    || !added.is_empty()
                    || condition.values.iter().any(|value| is_missing_mark(value))
                    || (options.dates.is_some() && condition.column.eq_ignore_ascii_case(PERIOD))
            });
        added.withhold(&mut early);
        let mut parts = Vec::<Self>::new();
        let mut by_line = 0;
        for source in sources {
            let loading = Loading {
                source,
                options: &early,
                tokenizer,
                // A corpus has one set of rules, so later files follow the first.
                turkish: options
                    .settled_turkish()
                    .or(parts.first().map(|first| first.reading.turkish)),
                is_part,
                observer,
            };
            parts.push(loading.part(&mut by_line)?);
        }
        if options.strips_quoted()
            && !options.strip_quoted
            && parts.iter().any(|part| part.reading.strips_quoted())
        {
            observer
                .guess("the text without headers, quoted replies and signatures, as in training")?;
        }
        if by_line > 1 && options.format.is_none() {
            observer.warn(&format!(
                "{by_line} text files were read with a document a line\n  \
                 For a document a file, name their folder or give {}; {} confirms it.",
                field_is("input_format", "document"),
                field_is("input_format", "text")
            ))?;
        }
        let read_by = |rules| {
            parts
                .iter()
                .find(|part| part.has_word_order() && part.tokenizer == rules)
        };
        let meets_newer = (options.model.is_some() && tokenizer == Tokenizer::Unicode)
            || read_by(Tokenizer::Unicode).is_some();
        if meets_newer && let Some(older) = read_by(Tokenizer::Unicode1) {
            observer.warn(&format!(
                "{} was prepared by semlat 0.1, which dropped numbers, codes and emoji, so none is matched here\n  \
                 Prepare it again, or give its raw text.",
                older.name
            ))?;
        }
        if !options.protected_terms.is_empty() && tokenizer == Tokenizer::Unicode1 {
            let problem = format!(
                "{} cannot change how a model of semlat 0.1 reads text",
                field("protect")
            );
            return Err(Error::setting(problem));
        }
        let mut corpus = match <[Self; 1]>::try_from(parts) {
            Ok([only]) => only,
            Err(parts) => Self::of_files(&parts)?,
        };
        added.add_to(&mut corpus, options, observer)?;
        if options.are_queries {
            corpus = corpus.with_query_ids(options.id_column.as_deref(), observer)?;
        }
        if let Some(dates) = &options.dates {
            corpus.add_periods(dates, observer)?;
        }
        corpus = corpus.select(&late, observer)?;
        if options.dedupe {
            corpus = corpus.without_copies(observer)?;
        }
        corpus.reading.dedupe |= options.dedupe;
        corpus.reading.cut = options.cut.or(corpus.reading.cut);
        match options.cut {
            Some(cut) => corpus.cut(cut),
            None => Ok(corpus),
        }
    }

    fn of_files(parts: &[Self]) -> Result<Self> {
        let mut corpus = Self::joined(&Vec::from_iter(parts))?;
        let files = parts
            .iter()
            .flat_map(|part| part.ids.iter().map(|_| &part.name));
        corpus.add_column("file", Strings::spilling(files)?);
        corpus.name = format!("{} and {} more", corpus.name, parts.len() - 1);
        if corpus.document_count() == 0 {
            return Err(Error::input(corpus.name, "there are no documents"));
        }
        Ok(corpus)
    }

    /// Fails on the options that cannot apply to a prepared corpus.
    fn refuse_settled(&self, options: &ReadOptions) -> Result<()> {
        let settled = [
            (!options.text_columns.is_empty(), field("text_column")),
            (options.id_column.is_some(), field("id_column")),
            (options.label_column.is_some(), field("label_column")),
            (options.vocabulary.is_some(), field("vocabulary")),
            (options.sheet.is_some(), field("sheet")),
            (
                !options.protected_terms.is_empty()
                    && options.settings().protected_terms != self.reading.protected_terms,
                field("protect"),
            ),
            (options.keep_na && !self.reading.keep_na, switch("keep_na")),
            (
                options.strip_quoted && !self.reading.strips_quoted(),
                switch("strip_quoted"),
            ),
        ];
        if let Some((_, option)) = settled.iter().find(|(is_given, _)| *is_given) {
            let problem = format!("this corpus is already prepared, so {option} cannot change it");
            return Err(Error::input(&self.name, problem));
        }
        Ok(())
    }

    /// The condition `label=NA` asks for the missing cells, unless the column has `NA` as a value.
    fn read_marks_as_missing(&self, options: &mut ReadOptions) {
        for condition in &mut options.conditions {
            let name = match &options.label_column {
                Some(name) if name.eq_ignore_ascii_case(&condition.column) => "label",
                _ => &condition.column,
            };
            let cells = self.column(name, "").map_or(&self.ids, |c| &c.values);
            for value in &mut condition.values {
                if is_missing_mark(value) && !cells.iter().any(|cell| cell.trim() == value) {
                    value.clear();
                }
            }
        }
    }

    fn select(self, options: &ReadOptions, observer: &dyn Observer) -> Result<Self> {
        if options.conditions.is_empty() {
            return Ok(self);
        }
        let nested = options
            .conditions
            .iter()
            .filter_map(|condition| self.nested_column(&condition.column));
        let columns = Vec::from_iter(self.columns.iter().chain(nested));
        let names = Vec::from_iter(columns.iter().map(|column| column.name.clone()));
        let mut options = options.clone();
        if !options.keeps_na() {
            self.read_marks_as_missing(&mut options);
        }
        let mut selection = Selection::new(&options);
        let kept: Vec<usize> = (0..self.document_count())
            .filter(|&d| selection.keeps(&self.ids[d], &names, |c| &columns[c].values[d]))
            .collect();
        selection.finish(&self.name, &names, observer)?;
        self.subset(&kept)
    }
}

impl Loading<'_> {
    /// Counts a text file with a document a line in `by_line`.
    fn part(self, by_line: &mut usize) -> Result<Corpus> {
        let Self {
            source,
            options,
            observer,
            ..
        } = self;
        let corpus = match source {
            Source::Path(path) if store::file_kind(path)? != FileKind::Other => {
                let corpus = Corpus::open(path)?;
                corpus.refuse_settled(options)?;
                corpus.warn_of_marked_labels(observer)?;
                corpus
            }
            Source::Memory(documents) => return self.in_memory(documents),
            _ => match input::open(source, options)? {
                Opened::Texts(reader) => {
                    *by_line += usize::from(reader.is_by_line());
                    return builder::read(reader, self);
                }
                Opened::Counts(file) => {
                    for note in &file.notes {
                        observer.guess(note)?;
                    }
                    file.warnings
                        .iter()
                        .try_for_each(|warning| observer.warn(warning))?;
                    expand::corpus(*file, source, self.tokenizer)?
                }
            },
        };
        self.of_tokenized(corpus)
    }

    /// For a source whose tokens came all at once: tells its row numbers apart, and applies the conditions.
    pub fn of_tokenized(self, mut corpus: Corpus) -> Result<Corpus> {
        let source = self.source;
        if self.is_part
            && corpus
                .ids
                .iter()
                .zip(1u64..)
                .all(|(id, row)| id.parse() == Ok(row))
        {
            corpus.ids = Strings::spilling(corpus.ids.iter().map(|row| format!("{source}:{row}")))?;
        }
        corpus.select(self.options, self.observer)
    }

    /// What goes before an id that only tells a document's place in its source.
    pub fn id_prefix(self) -> Option<String> {
        self.is_part.then(|| match self.source {
            Source::Path(path) if path.is_dir() => {
                format!("{}/", self.source.to_string().trim_end_matches('/'))
            }
            source => format!("{source}:"),
        })
    }
}
