//! The file that a task draws its picture in.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::FilePath;
use crate::Result;
use crate::plot::{Figure, ImageFormat};
use crate::store::ResultKind;
use crate::tasks::Task;
use crate::tasks::paths::refuse_same;

/// An `.svg`, `.png` or `.pdf` file, or none for no picture.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct PlotFile(pub Option<FilePath>);

impl PlotFile {
    pub(crate) fn is_given(&self) -> bool {
        self.0.is_some()
    }

    /// Before the work starts. `model` is one that the task saves.
    pub(crate) fn check(&self, inputs: &[&Path], model: Option<&Path>, task: &Task) -> Result<()> {
        self.0.iter().try_for_each(|path| {
            ImageFormat::of(path)?;
            refuse_same(path, model)?;
            task.check_result(path, inputs)?;
            ResultKind::Plot.check_replaces(path)
        })
    }

    /// Call it before the rows are written, and return its error after them. Then a closed pipe
    /// costs no plot, and a plot that fails costs no rows.
    pub(crate) fn draw(&self, task: &Task, figure: impl FnOnce() -> Result<Figure>) -> Result<()> {
        if let Some(path) = self.0.as_deref() {
            figure()?.save(path)?;
            task.say("drew", path.display().to_string());
        }
        Ok(())
    }
}
