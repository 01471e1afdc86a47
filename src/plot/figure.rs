//! Panels in a grid, saved as SVG, PNG or PDF.

use std::path::Path;

use super::canvas;
use super::drawing::{Chart, Graph, Part, Tree};
use super::image_format::ImageFormat;
use super::series::colour;
use crate::store::write_atomically;
use crate::{Error, Result};

/// A picture of a result, ready to be saved.
pub struct Figure(Vec<Part>);

impl Figure {
    pub(super) fn new(charts: Vec<Chart>, max_columns: usize) -> Self {
        Self(vec![Part::Grid {
            charts,
            max_columns,
        }])
    }

    pub(super) fn of_graph(graph: Graph) -> Self {
        Self(vec![Part::Graph(graph)])
    }

    pub(super) fn of_dendrogram(tree: Tree) -> Self {
        Self(vec![Part::Tree(tree)])
    }

    pub(super) fn above(mut self, Self(lower): Self) -> Self {
        self.0.extend(lower);
        self
    }

    /// Adds a remark under the panels.
    pub(super) fn note(self, text: &str) -> Self {
        if text.is_empty() {
            return self;
        }
        self.paragraph([(text, "#555555")], usize::MAX)
    }

    /// Adds the names of the series that all panels share, in their colours, over a remark.
    pub(super) fn key<'a>(self, names: impl Iterator<Item = &'a str>, remark: &str) -> Self {
        let entries = Vec::from_iter(names.map(|name| format!("● {name} ")));
        if entries.is_empty() {
            return self.note(remark);
        }
        let stretches = entries
            .iter()
            .enumerate()
            .map(|(number, entry)| (entry.as_str(), colour(number)));
        self.paragraph(stretches, usize::MAX).note(remark)
    }

    /// Adds stretches of text in their colours under the panels, cut off after so many lines.
    pub(super) fn paragraph<'a>(
        mut self,
        stretches: impl IntoIterator<Item = (&'a str, &'static str)>,
        max_lines: usize,
    ) -> Self {
        let owned = |(text, colour): (&str, _)| (text.to_owned(), colour);
        self.0.push(Part::Paragraph {
            stretches: stretches.into_iter().map(owned).collect(),
            max_lines,
        });
        self
    }

    /// Draws it in the format that the extension names. It always fails without [`Feature::Plot`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let failed = |cause| Error::write(path.display(), cause);
        let bytes = canvas::draw(&self.0, ImageFormat::of(path)?).map_err(failed)?;
        write_atomically(path, |out| out.write_all(&bytes).map_err(failed))
    }

    /// The text of its SVG file.
    #[cfg(feature = "plot")]
    pub fn to_svg(&self) -> String {
        canvas::svg(&self.0)
    }
}
