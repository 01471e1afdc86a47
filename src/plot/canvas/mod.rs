//! Measuring text and drawing figures. This is the only code that names kuva, resvg or a font.

mod graph;
mod marks;
mod panel;
mod scene;
mod tree;

use std::io;
use std::sync::LazyLock;

use kuva::prelude::{PdfBackend, SvgBackend};
use resvg::{tiny_skia, usvg};

use super::ImageFormat;
use super::drawing::Part;
use crate::store::PNG_SOFTWARE;
pub(super) use panel::legend_width;

const FONT: &str = "DejaVu Sans, Verdana, sans-serif";
/// Pixels for each point: 300 to the inch for a figure that is printed at its own size.
const PNG_SCALE: f32 = 3.125;
const MAX_PNG_SIDE: f32 = 8000.0;

/// The width of a label at this font size. A character that the font lacks is taken to be square.
pub(super) fn text_width(label: &str, size: u32) -> f64 {
    static FACE: LazyLock<Option<ttf_parser::Face>> =
        LazyLock::new(|| ttf_parser::Face::parse(dejavu::sans::regular(), 0).ok());
    let advance = |c: char| {
        let face = FACE.as_ref()?;
        Some(
            f64::from(face.glyph_hor_advance(face.glyph_index(c)?)?)
                / f64::from(face.units_per_em()),
        )
    };
    f64::from(size)
        * label
            .replace("\\$", "$")
            .chars()
            .map(|c| advance(c).unwrap_or(1.0))
            .sum::<f64>()
}

pub(super) fn draw(parts: &[Part], format: ImageFormat) -> io::Result<Vec<u8>> {
    match format {
        ImageFormat::Svg => Ok(svg(parts).into_bytes()),
        ImageFormat::Png => png(&svg(parts)),
        ImageFormat::Pdf => PdfBackend::new()
            .render_scene(&scene::lay_out(parts))
            .map_err(io::Error::other),
    }
}

pub(super) fn svg(parts: &[Part]) -> String {
    SvgBackend::new().render_scene(&scene::lay_out(parts))
}

/// resvg draws it, since kuva's own PNGs have no font for Chinese, Thai and the like.
fn png(svg: &str) -> io::Result<Vec<u8>> {
    let mut options = usvg::Options::default();
    options
        .fontdb_mut()
        .load_font_data(dejavu::sans::regular().to_vec());
    options.fontdb_mut().load_system_fonts();
    let tree = usvg::Tree::from_str(svg, &options).map_err(io::Error::other)?;
    let width = tree.size().width();
    let height = tree.size().height();
    let scale = PNG_SCALE.min(MAX_PNG_SIDE / width.max(height));
    let mut pixels = tiny_skia::Pixmap::new((width * scale) as u32, (height * scale) as u32)
        .ok_or_else(|| io::Error::other("the figure has no size"))?;
    resvg::render(
        &tree,
        tiny_skia::Transform::from_scale(scale, scale),
        &mut pixels.as_mut(),
    );
    let png = pixels.encode_png().map_err(io::Error::other)?;
    Ok(with_chunk(png, PNG_SOFTWARE))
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
