//! Text with a document a line, or that is all one document.

use std::io::{BufRead, Read};

use super::bytes::read_error;
use super::limits::{MAX_RECORD_BYTES, long_record};
use super::lists::PrintedLists;
use super::options::ReadOptions;
use super::record::{Reader, Record, Remark};
use super::stream::{Origin, TextStream};
use crate::text::without_quoted;
use crate::{Error, Result};

pub(crate) struct Lines {
    pub origin: Origin,
    /// Of the line last returned, from 1.
    pub number: u64,
    ending: u8,
    text: Box<dyn BufRead + Send>,
}

impl Lines {
    pub fn new(stream: TextStream) -> Self {
        Self {
            origin: stream.origin.clone(),
            number: 0,
            ending: stream.line_ending(),
            text: Box::new(stream.into_reader()),
        }
    }

    /// A line whose text is not checked.
    pub fn next_bytes(&mut self) -> Result<Option<Vec<u8>>> {
        let mut line = Vec::new();
        let name = &self.origin.name;
        let mut text = self.text.by_ref().take(MAX_RECORD_BYTES as u64 + 1);
        match text
            .read_until(self.ending, &mut line)
            .map_err(|cause| read_error(name, cause))?
        {
            0 => return Ok(None),
            1..=MAX_RECORD_BYTES => self.number += 1,
            _ => return Err(long_record(name, self.number + 1, "line")),
        }
        while line.pop_if(|last| matches!(last, b'\n' | b'\r')).is_some() {}
        // Files joined with `cat` keep their byte order marks.
        if line.starts_with("\u{feff}".as_bytes()) {
            line.drain(..3);
        }
        Ok(Some(line))
    }

    pub fn next_line(&mut self) -> Result<Option<String>> {
        let line = self.next_bytes()?;
        line.map(|line| self.origin.text(line, || self.number))
            .transpose()
    }

    /// A fault in the line last returned.
    pub fn fault(&self, problem: impl std::fmt::Display) -> Error {
        Error::input_line(&self.origin.name, self.number.max(1), problem)
    }
}

pub(super) struct LineReader {
    lines: Lines,
    /// What else the lines might be.
    doubt: Option<String>,
    lists: PrintedLists,
    strip_quoted: bool,
}

impl LineReader {
    pub fn new(stream: TextStream, doubt: Option<String>, options: &ReadOptions) -> Self {
        Self {
            lines: Lines::new(stream),
            doubt,
            lists: PrintedLists::default(),
            strip_quoted: options.strips_quoted(),
        }
    }
}

impl Reader for LineReader {
    fn next_record(&mut self) -> Result<Option<Record>> {
        let line = self.lines.next_line()?;
        let line = line.map(|line| {
            let line = self.lists.read(line);
            if self.strip_quoted {
                without_quoted(&line)
            } else {
                line
            }
        });
        Ok(line.map(|text| Record::numbered(self.lines.number, text)))
    }

    fn is_by_line(&self) -> bool {
        true
    }

    fn remarks(&self) -> Vec<Remark> {
        let warning = |doubt| Remark::Warning(format!("{} {doubt}", self.lines.origin.name));
        let mut remarks = self.lists.remarks(&self.lines.origin.name);
        remarks.extend(self.doubt.as_ref().map(warning));
        remarks
    }
}

pub(super) struct WholeReader {
    stream: Option<TextStream>,
    strip_quoted: bool,
}

impl WholeReader {
    pub fn new(stream: TextStream, options: &ReadOptions) -> Self {
        Self {
            stream: Some(stream),
            strip_quoted: options.strips_quoted(),
        }
    }
}

impl Reader for WholeReader {
    fn next_record(&mut self) -> Result<Option<Record>> {
        let Some(stream) = self.stream.take() else {
            return Ok(None);
        };
        let origin = stream.origin.clone();
        let mut bytes = Vec::new();
        let read = stream
            .into_reader()
            .take(MAX_RECORD_BYTES as u64 + 1)
            .read_to_end(&mut bytes);
        if read.map_err(|cause| read_error(&origin.name, cause))? > MAX_RECORD_BYTES {
            return Err(long_record(&origin.name, 1, "file"));
        }
        let text = origin.text(bytes, || 1)?;
        let text = if self.strip_quoted {
            without_quoted(&text)
        } else {
            text
        };
        Ok(Some(Record::numbered(1, text)))
    }

    fn is_single(&self) -> bool {
        true
    }
}
