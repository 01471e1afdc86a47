//! The kinds of file that a figure can be saved as.

use std::path::Path;

use crate::{Error, Feature, Result};

/// A kind of file that a [`Figure`](super::Figure) can be saved as.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ImageFormat {
    /// Vector graphics, with text in the viewer's fonts.
    Svg,
    /// Pixels, at 300 to the inch.
    Png,
    /// Vector graphics, with their fonts.
    Pdf,
}

impl ImageFormat {
    /// The format that the extension names. It always fails without [`Feature::Plot`].
    pub fn of(path: &Path) -> Result<Self> {
        Feature::Plot.require(format_args!("drawing {}", path.display()))?;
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
