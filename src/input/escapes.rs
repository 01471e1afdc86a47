//! Tables that write a quotation mark inside a cell as `\"`, as R's `write.table` and databases do.
//!
//! Each `\"` becomes the usual `""`, which has the same length. The parser's own escapes would also
//! drop the backslash of `C:\temp`, which R leaves single. The first mark inside a cell settles which
//! style a table has, however late it comes.

use std::io::{self, Read};

/// The bytes after a backslash that tell what it means.
const LOOKAHEAD: usize = 3;
const BLOCK_BYTES: u64 = 1 << 16;

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Unknown,
    Doubled,
    Escaped,
}

pub(super) struct Unescaped<R> {
    text: R,
    delimiter: u8,
    style: Style,
    in_quotes: bool,
    block: Vec<u8>,
    /// The bytes of the block that have been passed on.
    passed: usize,
    /// The bytes of the block that have been rewritten.
    settled: usize,
    /// The last byte of the block before.
    previous: u8,
}

impl<R: Read> Unescaped<R> {
    pub fn new(text: R, delimiter: u8, has_quotes: bool) -> Self {
        let style = match delimiter {
            _ if !has_quotes => Style::Doubled,
            // Only R delimits by spaces, and a space after `\"` tells nothing.
            b' ' => Style::Escaped,
            _ => Style::Unknown,
        };
        Self {
            text,
            delimiter,
            style,
            in_quotes: false,
            block: Vec::new(),
            passed: 0,
            settled: 0,
            previous: b'\n',
        }
    }

    fn next_block(&mut self) -> io::Result<()> {
        self.previous = self
            .block
            .drain(..self.settled)
            .next_back()
            .unwrap_or(self.previous);
        let read = self
            .text
            .by_ref()
            .take(BLOCK_BYTES)
            .read_to_end(&mut self.block)?;
        let end = match read as u64 {
            BLOCK_BYTES => self.block.len() - LOOKAHEAD,
            _ => self.block.len(),
        };
        let mut at = 0;
        while self.style != Style::Doubled
            && at < end
            && let Some(gap) = memchr::memchr2(b'"', b'\\', &self.block[at..end])
        {
            at += gap + self.settle(at + gap);
        }
        self.passed = 0;
        self.settled = at.max(end);
        Ok(())
    }

    /// Follows the mark or the backslash at `at`, and returns the number of bytes that belong to it.
    fn settle(&mut self, at: usize) -> usize {
        match self.block[at..] {
            [byte, ..] if !self.in_quotes => {
                let before = at.checked_sub(1).map_or(self.previous, |at| self.block[at]);
                self.in_quotes = byte == b'"' && self.is_boundary(Some(&before));
                1
            }
            [b'"', b'"', ..] => {
                if self.style == Style::Unknown {
                    self.style = Style::Doubled;
                }
                2
            }
            [b'"', ..] => {
                self.in_quotes = false;
                1
            }
            // `\\"` ends a cell where backslashes are escaped too.
            [b'\\', b'\\', b'"', ref after @ ..] if self.is_boundary(after.first()) => 2,
            [b'\\', b'"', ref after @ ..] if self.is_escape(after) => {
                self.style = Style::Escaped;
                self.block[at] = b'"';
                2
            }
            _ => 1,
        }
    }

    /// Whether a `\"` before these bytes is a mark in the text, and not a backslash before a mark of the table's own.
    fn is_escape(&self, after: &[u8]) -> bool {
        match after {
            _ if self.style == Style::Escaped => true,
            [b'"', rest @ ..] => self.is_boundary(rest.first()),
            [b',' | b';', b' ', ..] => true,
            _ => !self.is_boundary(after.first()),
        }
    }

    fn is_boundary(&self, byte: Option<&u8>) -> bool {
        byte.is_none_or(|byte| [self.delimiter, b'\n', b'\r'].contains(byte))
    }
}

impl<R: Read> Read for Unescaped<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.passed == self.settled {
            self.next_block()?;
        }
        let read = (&self.block[self.passed..self.settled]).read(buffer)?;
        self.passed += read;
        Ok(read)
    }
}
