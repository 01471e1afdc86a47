//! Rows with named cells, from any format, to documents.

use super::layout::Layout;
use super::options::ReadOptions;
use super::prose::{self, Guess};
use super::record::{Reader, Record, Remark};
use super::row::{Fields, Naming, Row};
use super::sample::Sampled;
use super::source::Source;
use crate::message::field;
use crate::{Error, Result};

pub(super) struct FieldReader {
    name: String,
    source: Sampled,
    layout: Layout,
    guessed: Option<Guess>,
    records: u64,
    without_text: u64,
}

impl FieldReader {
    pub fn new(fields: Box<dyn Fields>, source: &Source, options: &ReadOptions) -> Result<Self> {
        let sampled = Sampled::new(fields)?;
        match sampled.named_text(options) {
            Some(text) => Self::with_text(sampled, text, source, options),
            None => {
                sampled.check_countable()?;
                let guess = prose::choose(&sampled, options)
                    .map_err(|problem| Error::input(source, problem))?;
                Self::with_guess(sampled, guess, source, options)
            }
        }
    }

    pub fn with_guess(
        sampled: Sampled,
        guess: Guess,
        source: &Source,
        options: &ReadOptions,
    ) -> Result<Self> {
        let reader = Self::with_text(sampled, vec![guess.column.clone()], source, options)?;
        Ok(Self {
            guessed: Some(guess),
            ..reader
        })
    }

    pub fn with_text(
        sampled: Sampled,
        text: Vec<String>,
        source: &Source,
        options: &ReadOptions,
    ) -> Result<Self> {
        let mut reader = Self {
            name: source.to_string(),
            source: sampled,
            layout: Layout::new(text, options),
            guessed: None,
            records: 0,
            without_text: 0,
        };
        reader.layout.extend(reader.source.fields.names());
        if reader.source.fields.naming() != Naming::Keys {
            reader.check_columns()?;
        }
        Ok(reader)
    }

    fn check_columns(&self) -> Result<()> {
        match self
            .layout
            .problem()
            .filter(|_| !self.source.fields.names().is_empty())
        {
            Some(problem) => Err(Error::input(&self.name, problem)),
            None => Ok(()),
        }
    }
}

impl Reader for FieldReader {
    fn next_record(&mut self) -> Result<Option<Record>> {
        let Sampled { fields, rows } = &mut self.source;
        let row = rows
            .pop_front()
            .map_or_else(|| fields.next_row(), |row| Ok(Some(row)))?;
        // Any object may leave a key out, so a column is missing only once all have been read.
        let Some(Row { line, cells }) = row else {
            return self.check_columns().map(|()| None);
        };
        self.layout.extend(fields.names());
        self.records += 1;
        let has_text = cells
            .iter()
            .any(|(column, _)| self.layout.holds_text(*column));
        self.without_text += u64::from(!has_text && fields.naming() == Naming::Keys);
        let record = self.layout.record(self.records, cells);
        record.map(Some).map_err(|problem| Error::Input {
            name: self.name.as_str().into(),
            line,
            problem: problem.into(),
        })
    }

    fn columns(&self) -> &[String] {
        self.layout.kept()
    }

    fn is_single(&self) -> bool {
        self.source.fields.is_single()
    }

    fn remarks(&self) -> Vec<Remark> {
        let mut remarks = self.source.fields.remarks(self.layout.has_id());
        remarks.extend(self.guessed.iter().map(Guess::note).map(Remark::Note));
        remarks.extend(self.layout.text_of_model().map(|columns| {
            Remark::Note(format!(
                "{} as the text, as in training ({} overrides it)",
                super::columns::listed(columns),
                field("text_column")
            ))
        }));
        remarks.extend(self.layout.lists.remarks(&self.name));
        remarks.extend(self.layout.marks.remarks(&self.name));
        if let count @ 1.. = self.without_text {
            let name = &self.name;
            remarks.push(Remark::Warning(format!(
                "{name}: objects without the text key, kept as empty documents: {count}"
            )));
        }
        remarks
    }
}
