//! How a task begins that takes a topic model and documents, and gives rows and a figure.

use std::sync::Arc;

use super::options::{Names, PlotFile, Reading};
use super::{Documents, ModelInput, Output, Task};
use crate::Result;
use crate::models::Model;

impl ModelInput {
    /// Checks that neither the rows nor the figure would replace an input, and then opens the model
    /// with the user's names for its topics.
    pub(super) fn open_for_rows<'a>(
        &self,
        documents: &Documents,
        reading: &Reading,
        names: &Names,
        plot: &PlotFile,
        task: &'a Task,
    ) -> Result<(Arc<Model>, Output<'a>)> {
        let mut inputs = reading.files(documents);
        inputs.extend(names.file());
        inputs.extend(self.file());
        let output = Output::for_rows(task, &inputs)?;
        plot.check(&inputs, None, task)?;
        let mut opened = self.open()?;
        names.give_to(&mut opened, reading, task)?;
        Ok((opened, output))
    }
}
