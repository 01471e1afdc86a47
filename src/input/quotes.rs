//! Finds an unbalanced quotation mark in a table.
//!
//! The CSV parser accepts one silently, and joins the rows after it into a single cell.

use std::io::{self, Read};

#[derive(Debug, thiserror::Error)]
#[error("a quoted cell that starts on line {line} does not end properly")]
pub(super) struct UnclosedQuote {
    pub line: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    CellStart,
    Bare,
    Quoted,
    /// After a mark inside a quoted cell: its end, or the first of a doubled pair.
    AfterMark,
}

pub(super) struct QuoteCheck<R> {
    text: R,
    delimiter: u8,
    line_ending: u8,
    state: State,
    line: u64,
    opened_on: u64,
}

impl<R> QuoteCheck<R> {
    pub fn new(text: R, delimiter: u8, line_ending: u8) -> Self {
        Self {
            text,
            delimiter,
            line_ending,
            state: State::CellStart,
            line: 1,
            opened_on: 0,
        }
    }

    fn unclosed(&self) -> io::Error {
        io::Error::other(UnclosedQuote {
            line: self.opened_on,
        })
    }
}

impl<R: Read> Read for QuoteCheck<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.text.read(buffer)?;
        if read == 0 && self.state == State::Quoted {
            return Err(self.unclosed());
        }
        for &byte in &buffer[..read] {
            self.state = match (self.state, byte) {
                (State::Quoted, b'"') => State::AfterMark,
                (State::Quoted, _) | (State::AfterMark, b'"') => State::Quoted,
                (State::CellStart, b'"') => {
                    self.opened_on = self.line;
                    State::Quoted
                }
                (_, b'\n' | b'\r') => State::CellStart,
                _ if byte == self.delimiter => State::CellStart,
                // Within one line, as in `"Yes" she said`, a stray pair moves no row.
                (State::AfterMark, _) if self.line > self.opened_on => return Err(self.unclosed()),
                _ => State::Bare,
            };
            self.line += u64::from(byte == self.line_ending);
        }
        Ok(read)
    }
}
