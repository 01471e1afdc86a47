//! Saying whether the documents behind a score were trained on.

use crate::corpus::Exposure;
use crate::formats::Cell;
use crate::message::{command, field};

use super::Task;

pub const EXPOSURE_NAMES: [&str; 2] = ["exposure", "trained_share"];

pub fn exposure_cells(exposure: Exposure) -> [Cell<'static>; 2] {
    [Cell::Text(exposure.name()), exposure.trained_share().into()]
}

pub fn exposure_fields(exposure: Exposure) -> impl Iterator<Item = (&'static str, Cell<'static>)> {
    EXPOSURE_NAMES.into_iter().zip(exposure_cells(exposure))
}

/// For a score that training on its documents would flatter.
pub fn note_exposure(exposure: Exposure, task: &Task) {
    match exposure {
        Exposure::HeldOut => {}
        Exposure::Unknown => task.say(
            "note",
            format!(
                "{exposure}; it takes 100 or more whole texts, and a model that records its own"
            ),
        ),
        Exposure::TrainedOn | Exposure::PartlyTrainedOn(_) => task.warn(format!(
            "{exposure}\n  {} sets some aside. Train on the rest, and any {} model too.",
            command("split"),
            field("features")
        )),
    }
}
