//! Rows with a `share` say what it is a share of.

use crate::Result;
use crate::formats::{Cell, RowFormat};

use super::Output;

/// The whole that a `share` is a part of.
#[derive(Clone, Copy)]
pub(super) enum ShareOf {
    Tokens,
    Documents,
    Variance,
}

/// Writes one row.
pub(super) type WriteRow<'a> = &'a mut dyn FnMut(&[Cell]) -> Result<()>;

impl ShareOf {
    fn name(self) -> &'static str {
        match self {
            Self::Tokens => "tokens",
            Self::Documents => "documents",
            Self::Variance => "variance",
        }
    }

    /// A table for people says it in the heading of `share`, and other formats in a last field.
    pub fn headings<'a>(self, names: &[&'a str], format: RowFormat) -> Vec<&'a str> {
        if format != RowFormat::Table {
            return [names, &["share_of"]].concat();
        }
        let heading = match self {
            Self::Tokens => "share_of_tokens",
            Self::Documents => "share_of_documents",
            Self::Variance => "share_of_variance",
        };
        Vec::from_iter(
            names
                .iter()
                .map(|&name| if name == "share" { heading } else { name }),
        )
    }

    /// Writes rows with these column names, of which one is `share`.
    pub fn write_rows(
        self,
        output: &Output,
        names: &[&str],
        fill: impl FnOnce(WriteRow) -> Result<()>,
    ) -> Result<()> {
        let format = output.format()?;
        output.write_rows(&self.headings(names, format), |rows| {
            fill(&mut |cells| match format {
                RowFormat::Table => rows.write(cells),
                _ => rows.write(&[cells, &[Cell::Text(self.name())]].concat()),
            })
        })
    }
}
