//! Text with a document a line.

use std::io::BufRead;

use super::stream::{TextStream, invalid_text, read_error};
use super::{Reader, Record};
use crate::Result;

pub(super) struct Lines {
    pub name: String,
    /// Of the line last returned, from 1.
    pub number: u64,
    ending: u8,
    text: Box<dyn BufRead + Send>,
}

impl Lines {
    pub fn new(stream: TextStream) -> Self {
        Self {
            name: stream.name.clone(),
            number: 0,
            ending: stream.line_ending(),
            text: Box::new(stream.into_reader()),
        }
    }

    pub fn next_line(&mut self) -> Result<Option<String>> {
        let mut line = Vec::new();
        let read = self.text.read_until(self.ending, &mut line);
        if read.map_err(|cause| read_error(&self.name, cause))? == 0 {
            return Ok(None);
        }
        self.number += 1;
        while let Some(b'\n' | b'\r') = line.last() {
            line.pop();
        }
        let mut line =
            String::from_utf8(line).map_err(|_| invalid_text(&self.name, self.number))?;
        // Files joined with `cat` keep their byte order marks.
        if line.starts_with('\u{feff}') {
            line.remove(0);
        }
        Ok(Some(line))
    }
}

pub(super) struct LineReader {
    lines: Lines,
    looks_like_table: bool,
}

impl LineReader {
    pub fn new(stream: TextStream, looks_like_table: bool) -> Self {
        Self {
            lines: Lines::new(stream),
            looks_like_table,
        }
    }
}

impl Reader for LineReader {
    fn next_record(&mut self) -> Result<Option<Record>> {
        Ok(self.lines.next_line()?.map(|text| Record {
            id: self.lines.number.to_string(),
            text,
            cells: Vec::new(),
        }))
    }

    fn warnings(&self) -> Vec<String> {
        let warning = format!(
            "{} looks like a table, but has no column `text`, so each whole line was read as a document\n  \
             Name the column with --text-column (a table needs a header), or confirm with --input-format text.",
            self.lines.name
        );
        self.looks_like_table
            .then_some(warning)
            .into_iter()
            .collect()
    }
}
