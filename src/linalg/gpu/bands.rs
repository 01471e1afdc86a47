//! A dense block on the device, cut into bands of whole rows that each fit one binding.

use std::ops::Range;

use crate::Result;
use crate::compute::gpu::{Buffer, Gpu};

pub(super) struct Band {
    pub rows: Range<usize>,
    pub values: Buffer<f32>,
}

/// Two blocks of one width on one adapter are cut at the same rows.
#[derive(Default)]
pub(super) struct Bands {
    pub rows: usize,
    pub width: usize,
    pub bands: Vec<Band>,
}

/// The most rows in a band.
pub(super) fn band_rows(gpu: &Gpu, width: usize) -> usize {
    (gpu.tile_len() / width).max(1)
}

/// Consecutive parts of `range`, all of `len` but the last.
pub(super) fn parts(range: Range<usize>, len: usize) -> impl Iterator<Item = Range<usize>> {
    let end = range.end;
    let starts = range.step_by(len);
    starts.map(move |start| start..end.min(start + len))
}

impl Bands {
    pub fn zeros(gpu: &Gpu, rows: usize, width: usize) -> Result<Self> {
        let band = |rows: Range<usize>| {
            let values = gpu.buffer(rows.len() * width)?;
            Ok(Band { rows, values })
        };
        let bands = parts(0..rows, band_rows(gpu, width)).map(band);
        Ok(Self {
            rows,
            width,
            bands: bands.collect::<Result<_>>()?,
        })
    }

    pub fn clear(&self) -> Result<()> {
        self.bands.iter().try_for_each(|band| band.values.clear())
    }

    pub fn write(&self, values: &[f32]) -> Result<()> {
        let write = |band: &Band| band.values.write(&values[self.span(band)]);
        self.bands.iter().try_for_each(write)
    }

    pub fn read_into(&self, values: &mut [f32]) -> Result<()> {
        let read = |band: &Band| band.values.read_into(0, &mut values[self.span(band)]);
        self.bands.iter().try_for_each(read)
    }

    fn span(&self, band: &Band) -> Range<usize> {
        band.rows.start * self.width..band.rows.end * self.width
    }
}
