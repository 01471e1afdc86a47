//! Panels in a grid, saved as SVG, PNG or PDF.

use std::path::Path;

use kuva::prelude::{PdfBackend, SvgBackend};
use kuva::render::render::{Primitive, Scene, TextAnchor};
use resvg::{tiny_skia, usvg};

use super::chart::Chart;
use super::text::{self, FONT, label};
use crate::store::{PNG_SOFTWARE, write_atomically};
use crate::{Error, Result};

/// Pixels for each point: 300 to the inch for a figure that is printed at its own size.
const PNG_SCALE: f32 = 3.125;
const MAX_PNG_SIDE: f32 = 8000.0;
const TEXT_SIZE: u32 = 12;
const LINE_HEIGHT: f64 = 19.0;
const MARGIN: f64 = 24.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ImageFormat {
    Svg,
    Png,
    Pdf,
}

impl ImageFormat {
    /// By the extension.
    pub fn of(path: &Path) -> Result<Self> {
        match path
            .extension()
            .unwrap_or_default()
            .to_ascii_lowercase()
            .to_str()
        {
            Some("svg") => Ok(Self::Svg),
            Some("png") => Ok(Self::Png),
            Some("pdf") => Ok(Self::Pdf),
            _ => Err(Error::setting(format!(
                "cannot tell what to draw in {}; end it in .svg, .png or .pdf",
                path.display()
            ))),
        }
    }
}

pub struct Figure(Scene);

impl Figure {
    pub(super) fn new(charts: Vec<Chart>, most_columns: usize) -> Self {
        let rows = charts.len().div_ceil(most_columns).max(1);
        let columns = charts.len().div_ceil(rows).max(1);
        let mut grid = kuva::prelude::Figure::new(rows, columns)
            .with_structure((0..charts.len()).map(|cell| vec![cell]).collect())
            .with_spacing(10.0);
        for column in 0..columns {
            let widths = charts
                .iter()
                .skip(column)
                .step_by(columns)
                .map(|chart| chart.size.0);
            grid = grid.with_col_width(column, widths.fold(1.0, f64::max));
        }
        for (row, charts) in charts.chunks(columns).enumerate() {
            grid = grid.with_row_height(
                row,
                charts.iter().map(|chart| chart.size.1).fold(1.0, f64::max),
            );
        }
        let (plots, layouts) = charts
            .into_iter()
            .map(|chart| (chart.plots, chart.layout))
            .unzip();
        let mut scene = grid.with_plots(plots).with_layouts(layouts).render();
        scene.font_family = Some(FONT.to_owned());
        Self(scene)
    }

    pub(super) fn above(mut self, Self(lower): Self) -> Self {
        let scene = &mut self.0;
        let transform = Some(format!("translate(0,{})", scene.height));
        scene.elements.push(Primitive::GroupStart {
            transform,
            title: None,
            extra_attrs: None,
        });
        scene.elements.extend(lower.elements);
        scene.elements.push(Primitive::GroupEnd);
        scene.defs.extend(lower.defs);
        (scene.width, scene.height) = (scene.width.max(lower.width), scene.height + lower.height);
        self
    }

    /// Adds a remark under the panels.
    pub(super) fn note(self, text: &str) -> Self {
        if text.is_empty() {
            return self;
        }
        self.paragraph([(text, "#555555")], usize::MAX)
    }

    /// Adds stretches of text in their colours under the panels, cut off after so many lines.
    pub(super) fn paragraph<'a>(
        mut self,
        stretches: impl IntoIterator<Item = (&'a str, &'a str)>,
        most_lines: usize,
    ) -> Self {
        let width = |label: &str| text::width(label, TEXT_SIZE);
        let scene = &mut self.0;
        let mut x = MARGIN;
        let mut line = 1;
        let words = stretches.into_iter().flat_map(|(text, colour)| {
            text.split_inclusive(char::is_whitespace)
                .map(move |word| (word, colour))
        });
        let mut may_break = true;
        let mut is_cut = false;
        for (spaced, colour) in words {
            let mut word = label(spaced.trim_end(), 40);
            let overhang = x + width(&word) - (scene.width - MARGIN);
            // Punctuation stays with its word, if the margin has room for it.
            if overhang > if may_break { 0.0 } else { MARGIN / 2.0 } {
                is_cut = line == most_lines;
                match is_cut {
                    true => word = "…".to_owned(),
                    false => (x, line) = (MARGIN, line + 1),
                }
            }
            let is_spaced = spaced.ends_with(char::is_whitespace);
            let gap = if is_spaced && !(may_break && word.is_empty()) {
                width(" ")
            } else {
                0.0
            };
            let step = width(&word) + gap;
            if !word.is_empty() {
                scene.elements.push(Primitive::Text {
                    x,
                    y: scene.height + LINE_HEIGHT * (line as f64 - 0.5),
                    content: word,
                    size: TEXT_SIZE,
                    anchor: TextAnchor::Start,
                    rotate: None,
                    bold: false,
                    color: Some(colour.into()),
                });
            }
            if is_cut {
                break;
            }
            (x, may_break) = (x + step, is_spaced);
        }
        scene.height += LINE_HEIGHT * line as f64 + 6.0;
        self
    }

    /// The extension picks the format.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let failed = |cause| Error::write(path.display(), cause);
        let bytes = match ImageFormat::of(path)? {
            ImageFormat::Svg => Ok(self.to_svg().into_bytes()),
            ImageFormat::Png => self.to_png(),
            ImageFormat::Pdf => PdfBackend::new()
                .render_scene(&self.0)
                .map_err(std::io::Error::other),
        };
        let bytes = bytes.map_err(failed)?;
        write_atomically(path, |out| out.write_all(&bytes).map_err(failed))
    }

    pub fn to_svg(&self) -> String {
        SvgBackend::new().render_scene(&self.0)
    }

    /// By resvg, since kuva's own PNGs have no font for Chinese, Thai and the like.
    fn to_png(&self) -> std::io::Result<Vec<u8>> {
        let mut options = usvg::Options::default();
        options
            .fontdb_mut()
            .load_font_data(dejavu::sans::regular().to_vec());
        options.fontdb_mut().load_system_fonts();
        let tree = usvg::Tree::from_str(&self.to_svg(), &options).map_err(std::io::Error::other)?;
        let width = tree.size().width();
        let height = tree.size().height();
        let scale = PNG_SCALE.min(MAX_PNG_SIDE / width.max(height));
        let mut pixels = tiny_skia::Pixmap::new((width * scale) as u32, (height * scale) as u32)
            .ok_or_else(|| std::io::Error::other("the figure has no size"))?;
        resvg::render(
            &tree,
            tiny_skia::Transform::from_scale(scale, scale),
            &mut pixels.as_mut(),
        );
        let png = pixels.encode_png().map_err(std::io::Error::other)?;
        Ok(with_chunk(png, PNG_SOFTWARE))
    }
}

/// Adds a chunk, given as its type and data, after a PNG's header.
fn with_chunk(mut png: Vec<u8>, chunk: &[u8]) -> Vec<u8> {
    const HEADER_END: usize = 33;
    const TYPE_BYTES: u32 = 4;
    let length = (chunk.len() as u32 - TYPE_BYTES).to_be_bytes();
    let checksum = crc32fast::hash(chunk).to_be_bytes();
    png.splice(HEADER_END..HEADER_END, [&length, chunk, &checksum].concat());
    png
}
