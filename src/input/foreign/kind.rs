//! What a file is called in a refusal, and the way forward.

use crate::Error;
use crate::message::{field_is, help, switch};

/// A kind of file that semlat does not read.
#[derive(Clone, Copy)]
pub enum Kind {
    Binary(&'static str),
    /// Text with a structure of its own.
    Structured {
        name: &'static str,
        advice: &'static str,
    },
    /// Structured text whose advice names a field.
    Conll,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Binary(name) | Self::Structured { name, .. } => name,
            Self::Conll => "a CoNLL file, with a token a line",
        }
    }

    pub fn is_image(self) -> bool {
        self.name().ends_with(" image")
    }

    pub fn refusal(self, input: &str) -> Error {
        let or_as_it_is = |advice: &str| {
            format!(
                "{advice}\n  To read it as it is, give {} for a document a line, or {}.",
                field_is("input_format", "text"),
                field_is("input_format", "document")
            )
        };
        let advice = match self {
            Self::Structured { advice, .. } => or_as_it_is(advice),
            Self::Conll => or_as_it_is(&format!(
                "Join the tokens of each document on one line, and give {}.",
                switch("pretokenized")
            )),
            Self::Binary(name) if name.ends_with("archive") => {
                "Unpack it first; only gzip and zstd are read as they are.".to_owned()
            }
            Self::Binary(_) => format!(
                "Save it as plain text, CSV, an Excel workbook, Parquet or JSON; {} lists all formats.",
                help("prepare")
            ),
        };
        Error::input(
            input,
            format_args!(
                "this is {}, which semlat does not read\n  {advice}",
                self.name()
            ),
        )
    }
}
