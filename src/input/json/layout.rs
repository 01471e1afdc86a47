//! A file's JSON values, in lines or not.

use super::split::{Located, Splitter};
use crate::Result;
use crate::input::format::Format;
use crate::input::lines::Lines;
use crate::input::stream::TextStream;

pub(super) enum Layout {
    Lines(Lines),
    Free(Splitter),
}

impl Layout {
    pub fn new(stream: TextStream, format: Format) -> Self {
        let head = stream.head().trim_ascii_start();
        let ending = stream.line_ending();
        let first = head
            .split(|&byte| byte == ending)
            .next()
            .unwrap_or_default();
        let is_whole_line = first.len() < head.len() && first.trim_ascii_end().ends_with(b"}");
        let is_indented = first.trim_ascii_end() == b"{";
        if head.starts_with(b"[") || is_indented || (format == Format::Json && !is_whole_line) {
            let origin = stream.origin.clone();
            Self::Free(Splitter::new(Box::new(stream.into_reader()), origin, 1))
        } else {
            Self::Lines(Lines::new(stream))
        }
    }

    pub fn next_value(&mut self) -> Result<Option<Located>> {
        let lines = match self {
            Self::Free(splitter) => return splitter.next_value(),
            Self::Lines(lines) => lines,
        };
        while let Some(json) = lines.next_line()? {
            if !json.trim().is_empty() {
                return Ok(Some(Located {
                    line: lines.number,
                    json,
                    is_element: false,
                }));
            }
        }
        Ok(None)
    }
}
