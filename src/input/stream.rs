//! Bytes to text: decompress, then decode.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Chain, Cursor, Read};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::Source;
use crate::{Error, Result};

/// How much of the start is at hand for telling formats apart.
const HEAD_BYTES: u64 = 1 << 16;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

type Bytes = Box<dyn Read + Send>;
type Peeked = Chain<Cursor<Vec<u8>>, Bytes>;

/// Decoded input. Invalid UTF-8 passes through, for the reader above to report with its line.
pub(crate) struct TextStream {
    pub name: String,
    text: Peeked,
}

impl TextStream {
    pub fn open(source: &Source, encoding: Option<&'static Encoding>) -> Result<Self> {
        let name = source.to_string();
        match decode(source, encoding) {
            Ok(text) => Ok(Self { name, text }),
            Err(cause) => Err(read_error(&name, cause)),
        }
    }

    pub fn head(&self) -> &[u8] {
        self.text.get_ref().0.get_ref()
    }

    /// Old Macs end lines with a lone CR. Anywhere else, a stray CR must not shift the rows.
    pub fn line_ending(&self) -> u8 {
        let lone_cr = self.head().contains(&b'\r') && !self.head().contains(&b'\n');
        if lone_cr { b'\r' } else { b'\n' }
    }

    /// What the input is, if it is not text.
    pub fn binary_kind(&self) -> Option<&'static str> {
        let head = self.head();
        if head.starts_with(b"%PDF-") {
            Some("a PDF file")
        } else if head.starts_with(b"PK\x03\x04") {
            Some("a zip archive, or an Excel or Word file")
        } else if head.starts_with(b"{\\rtf") {
            Some("an RTF file")
        } else if head.iter().filter(|&&byte| byte == 0).count() * 1000 > head.len() {
            // Real exports hold the odd NUL; binary data has one in every few hundred bytes.
            Some("binary data, or UTF-16 text that needs --encoding utf-16le")
        } else {
            None
        }
    }

    pub fn refuse_binary(&self) -> Result<()> {
        self.binary_kind().map_or(Ok(()), |kind| {
            let formats = "semlat reads plain text, CSV, TSV, JSON Lines and count files, with or without gzip.";
            Err(Error::input(
                &self.name,
                format_args!("this is {kind}\n  {formats}"),
            ))
        })
    }

    pub fn into_reader(self) -> impl BufRead + Send + 'static {
        BufReader::with_capacity(1 << 16, self.text)
    }
}

fn decode(source: &Source, encoding: Option<&'static Encoding>) -> io::Result<Peeked> {
    let raw = match source {
        Source::Path(path) => peek(Box::new(File::open(path)?))?,
        Source::Stdin => peek(Box::new(io::stdin()))?,
    };
    let bytes: Bytes = if raw.get_ref().0.get_ref().starts_with(&GZIP_MAGIC) {
        Box::new(MultiGzDecoder::new(raw))
    } else {
        Box::new(raw)
    };
    let text = DecodeReaderBytesBuilder::new()
        // Naming UTF-8 would replace invalid bytes instead of passing them on.
        .encoding(encoding.filter(|&encoding| encoding != UTF_8))
        .bom_override(true)
        .utf8_passthru(true)
        .strip_bom(true)
        .build(bytes);
    peek(Box::new(text))
}

fn peek(mut bytes: Bytes) -> io::Result<Peeked> {
    let mut head = Vec::new();
    bytes.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
    Ok(Cursor::new(head).chain(bytes))
}

pub(crate) fn read_error(name: &str, cause: io::Error) -> Error {
    match cause.kind() {
        // Only the decompressor raises these.
        io::ErrorKind::UnexpectedEof | io::ErrorKind::InvalidInput => Error::input(
            name,
            format_args!("the gzip data is cut short or damaged ({cause})"),
        ),
        _ => Error::read(name, cause),
    }
}

pub(super) fn invalid_text(name: &str, line: u64) -> Error {
    let problem = "the text is not valid UTF-8\n  \
        Name its encoding with --encoding; Excel and older Windows programs write windows-1252.";
    Error::input_line(name, line, problem)
}
