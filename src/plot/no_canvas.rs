//! Takes the canvas's place in a build without the feature `plot`.
//!
//! A figure can then be described, so that callers need no `cfg`, but never drawn. Nothing comes of
//! these widths.

use std::io;

use super::ImageFormat;
use super::drawing::{Part, Symbol};

pub(super) fn text_width(_: &str, _: u32) -> f64 {
    0.0
}

pub(super) fn legend_width(_: &[(String, &str)], _: Symbol) -> f64 {
    0.0
}

pub(super) fn draw(_: &[Part], _: ImageFormat) -> io::Result<Vec<u8>> {
    unreachable!("`ImageFormat::of` refuses every path in this build")
}
