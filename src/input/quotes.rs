//! Finds what the CSV parser would accept silently: a row past the limits, and an unbalanced
//! quotation mark, which joins the rows after it into a single cell.

use std::collections::VecDeque;
use std::io::{self, Read};

use super::limits::{MAX_COLUMNS, MAX_RECORD_BYTES};

/// Each with the line that it starts on.
#[derive(Debug, thiserror::Error)]
#[error("{self:?}")]
pub(super) enum Fault {
    UnclosedQuote(u64),
    Long(u64),
    Wide(u64),
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    CellStart,
    Bare,
    Quoted,
    /// After a mark inside a quoted cell: its end, or the first of a doubled pair.
    AfterMark,
}

pub(super) struct RowCheck<R> {
    text: R,
    delimiter: u8,
    line_ending: u8,
    has_quotes: bool,
    state: State,
    line: u64,
    opened_on: u64,
    /// The line that the row starts on, and its bytes and delimiters so far.
    row: (u64, usize, usize),
    /// The bytes read so far.
    offset: u64,
    /// The parser does not tell which cells were quoted.
    quoted: VecDeque<QuotedCell>,
}

struct QuotedCell {
    offset: u64,
    column: usize,
}

impl<R> RowCheck<R> {
    pub fn new(text: R, (delimiter, line_ending): (u8, u8), has_quotes: bool) -> Self {
        Self {
            text,
            delimiter,
            line_ending,
            has_quotes,
            state: State::CellStart,
            line: 1,
            opened_on: 0,
            row: (1, 0, 0),
            offset: 0,
            quoted: VecDeque::new(),
        }
    }

    /// The columns, in order, of the quoted cells since the last call that open before the byte `end`.
    pub fn take_quoted(&mut self, end: u64) -> impl Iterator<Item = usize> {
        let count = self.quoted.partition_point(|cell| cell.offset < end);
        self.quoted.drain(..count).map(|cell| cell.column)
    }

    fn unclosed(&self) -> io::Error {
        io::Error::other(Fault::UnclosedQuote(self.opened_on))
    }
}

impl<R: Read> Read for RowCheck<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.text.read(buffer)?;
        if read == 0 && self.state == State::Quoted {
            return Err(self.unclosed());
        }
        for (offset, &byte) in (self.offset..).zip(&buffer[..read]) {
            self.state = match (self.state, byte) {
                (State::Quoted, b'"') => State::AfterMark,
                (State::Quoted, _) | (State::AfterMark, b'"') => State::Quoted,
                (State::CellStart, b'"') if self.has_quotes => {
                    self.opened_on = self.line;
                    let column = self.row.2;
                    self.quoted.push_back(QuotedCell { offset, column });
                    State::Quoted
                }
                (_, b'\n' | b'\r') => {
                    self.row = (self.line + u64::from(byte == self.line_ending), 0, 0);
                    State::CellStart
                }
                _ if byte == self.delimiter => {
                    self.row.2 += 1;
                    if self.row.2 == MAX_COLUMNS {
                        return Err(io::Error::other(Fault::Wide(self.row.0)));
                    }
                    State::CellStart
                }
                // Within one line, as in `"Yes" she said`, a stray pair moves no row.
                (State::AfterMark, _) if self.line > self.opened_on => return Err(self.unclosed()),
                _ => State::Bare,
            };
            self.line += u64::from(byte == self.line_ending);
            self.row.1 += 1;
        }
        self.offset += read as u64;
        match self.row {
            (_, ..=MAX_RECORD_BYTES, _) => Ok(read),
            (line, ..) => Err(io::Error::other(Fault::Long(line))),
        }
    }
}
