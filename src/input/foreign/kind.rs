//! What a file is called in a refusal, and the way forward.

use crate::Error;

/// A kind of file that semlat does not read.
#[derive(Clone, Copy)]
pub enum Kind {
    Binary(&'static str),
    /// Text with a structure of its own.
    Structured {
        name: &'static str,
        advice: &'static str,
    },
}

impl Kind {
    pub fn name(self) -> &'static str {
        let (Self::Binary(name) | Self::Structured { name, .. }) = self;
        name
    }

    pub fn is_image(self) -> bool {
        self.name().ends_with(" image")
    }

    pub fn refusal(self, input: &str) -> Error {
        let advice = match self {
            Self::Structured { advice, .. } => &format!(
                "{advice}\n  To read it as it is, give --input-format text for a document a line, or --input-format document."
            ),
            Self::Binary(name) if name.ends_with("archive") => {
                "Unpack it first; only gzip and zstd are read as they are."
            }
            Self::Binary(_) => {
                "Save it as plain text, CSV, an Excel workbook, Parquet or JSON; `semlat prepare --help` lists all formats."
            }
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
