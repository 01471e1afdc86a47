//! Bytes to text.

use std::io::{BufRead, BufReader};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::bytes::{self, ByteStream, Peeked, read_error};
use super::foreign;
use super::source::Source;
use crate::message::field;
use crate::{Error, Result};

/// Decoded input. What is invalid passes through, for [`Origin::text`] to report with its line.
pub(crate) struct TextStream {
    pub origin: Origin,
    text: Peeked,
}

/// What a reader needs to know of its input to check text and to name a fault.
#[derive(Clone)]
pub(crate) struct Origin {
    pub name: String,
    /// One whose decoder leaves U+FFFD only where the bytes were invalid.
    legacy_encoding: Option<&'static Encoding>,
}

impl TextStream {
    pub fn open(source: &Source, encoding: Option<&'static Encoding>) -> Result<Self> {
        Self::decode(ByteStream::open(source)?, encoding)
    }

    pub fn decode(stream: ByteStream, encoding: Option<&'static Encoding>) -> Result<Self> {
        let legacy_encoding = encoding.filter(|encoding| {
            ![UTF_8, UTF_16LE, UTF_16BE].contains(encoding)
                && Encoding::for_bom(stream.head()).is_none()
        });
        let ByteStream { name, bytes, .. } = stream;
        let text = DecodeReaderBytesBuilder::new()
            // Naming UTF-8 would replace invalid bytes instead of passing them on.
            .encoding(encoding.filter(|&encoding| encoding != UTF_8))
            .bom_override(true)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(bytes);
        let text = bytes::peek(Box::new(text)).map_err(|cause| read_error(&name, cause))?;
        let origin = Origin {
            name,
            legacy_encoding,
        };
        Ok(Self { origin, text })
    }

    pub fn head(&self) -> &[u8] {
        bytes::head(&self.text)
    }

    /// Old Macs end lines with a lone CR. Anywhere else, a stray CR must not shift the rows.
    pub fn line_ending(&self) -> u8 {
        let lone_cr = self.head().contains(&b'\r') && !self.head().contains(&b'\n');
        if lone_cr { b'\r' } else { b'\n' }
    }

    pub(super) fn refuse_binary(&self) -> Result<()> {
        let kind = foreign::binary_kind(self.head());
        kind.map_or(Ok(()), |kind| {
            Err(foreign::Kind::Binary(kind).refusal(&self.origin.name))
        })
    }

    pub fn into_reader(self) -> impl BufRead + Send + 'static {
        BufReader::with_capacity(1 << 16, self.text)
    }
}

impl Origin {
    /// `line` is where the bytes start.
    pub(super) fn text(&self, bytes: Vec<u8>, line: impl FnOnce() -> u64) -> Result<String> {
        let (bytes, valid) = match String::from_utf8(bytes) {
            Ok(text) => match self.legacy_encoding.and_then(|_| text.find('\u{fffd}')) {
                None => return Ok(text),
                Some(valid) => (text.into_bytes(), valid),
            },
            Err(error) => {
                let valid = error.utf8_error().valid_up_to();
                (error.into_bytes(), valid)
            }
        };
        let breaks = bytes[..valid].iter().filter(|&&byte| byte == b'\n').count();
        Err(self.invalid_text(line() + breaks as u64))
    }

    pub(super) fn invalid_text(&self, line: u64) -> Error {
        let encoding = self.legacy_encoding.unwrap_or(UTF_8).name();
        let problem = format!(
            "the text is not valid {encoding}\n  \
             Name its encoding with {}; Excel and older Windows programs write windows-1252.",
            field("encoding")
        );
        Error::input_line(&self.name, line, problem)
    }
}
