//! Cuts JSON that is not laid out in lines into its documents, without holding more than one.

use std::io::BufRead;

use crate::input::bytes::read_error;
use crate::input::limits::{MAX_RECORD_BYTES, long_record};
use crate::input::stream::Origin;
use crate::{Error, Result};

/// Follows strings and brackets, a byte at a time.
#[derive(Default)]
pub(super) struct Scanner {
    pub depth: usize,
    pub in_string: bool,
    is_escaped: bool,
}

impl Scanner {
    pub fn take(&mut self, byte: u8) {
        match byte {
            _ if self.is_escaped => self.is_escaped = false,
            b'"' => self.in_string = !self.in_string,
            _ if self.in_string => self.is_escaped = byte == b'\\',
            b'[' | b'{' => self.depth += 1,
            b']' | b'}' => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
    }
}

pub(super) struct Located {
    /// The line that it starts on.
    pub line: u64,
    pub json: String,
    /// Whether it is in an array, where a string is a document too.
    pub is_element: bool,
}

/// The elements of an array, or objects that follow one another.
pub(super) struct Splitter {
    origin: Origin,
    text: Box<dyn BufRead + Send>,
    line: u64,
    in_array: bool,
    has_closed_array: bool,
}

impl Splitter {
    /// `line` is the number of the first.
    pub fn new(text: Box<dyn BufRead + Send>, origin: Origin, line: u64) -> Self {
        Self {
            origin,
            text,
            line,
            in_array: false,
            has_closed_array: false,
        }
    }

    pub fn next_value(&mut self) -> Result<Option<Located>> {
        let mut value = Vec::new();
        let mut scanner = Scanner::default();
        let mut start = self.line;
        let name = &self.origin.name;
        loop {
            let buffer = self
                .text
                .fill_buf()
                .map_err(|cause| read_error(name, cause))?;
            if buffer.is_empty() {
                let problem = "the JSON ends too soon; the file may have been cut short";
                return match value.is_empty() && !self.in_array {
                    true => Ok(None),
                    false => Err(Error::input_line(name, start, problem)),
                };
            }
            let mut used = 0;
            let mut is_whole = false;
            while !is_whole && let Some(&byte) = buffer.get(used) {
                let is_outside = scanner.depth == 0 && !scanner.in_string;
                if is_outside && !value.is_empty() && matches!(byte, b',' | b']' | b'\n') {
                    is_whole = true;
                    break;
                }
                used += 1;
                self.line += u64::from(byte == b'\n');
                if value.is_empty() {
                    start = self.line;
                    match byte {
                        b' ' | b'\t' | b'\r' | b'\n' | b',' => continue,
                        // Else a list of tokens on each line would become a document for each token.
                        _ if self.has_closed_array => {
                            let problem = "there is more after the end of the array\n  \
                                Give one array, or objects such as {\"text\": ...} with one on each line.";
                            return Err(Error::input_line(name, start, problem));
                        }
                        b'[' if !self.in_array => {
                            self.in_array = true;
                            continue;
                        }
                        b']' if self.in_array => {
                            (self.in_array, self.has_closed_array) = (false, true);
                            continue;
                        }
                        _ => {}
                    }
                }
                if value.len() == MAX_RECORD_BYTES {
                    return Err(long_record(name, start, "JSON value"));
                }
                value.push(byte);
                scanner.take(byte);
                is_whole = !is_outside && scanner.depth == 0 && !scanner.in_string;
            }
            self.text.consume(used);
            if is_whole {
                return Ok(Some(Located {
                    line: start,
                    json: self.origin.text(value, || start)?,
                    is_element: self.in_array,
                }));
            }
        }
    }
}
