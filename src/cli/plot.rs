//! The option `--plot`.

use std::path::{Path, PathBuf};

use crate::Result;
use crate::plot::{Figure, ImageFormat};
use crate::store::ResultKind;

use super::output;
use super::reporter::Reporter;

#[derive(clap::Args)]
pub struct PlotOption {
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
}

pub fn plot_help(what: &str) -> String {
    format!("Also draw {what}, in an .svg, .png or .pdf file")
}

impl PlotOption {
    pub fn is_given(&self) -> bool {
        self.plot.is_some()
    }

    /// Before the work starts. `model` is one that the command saves.
    pub fn check(&self, inputs: &[&Path], model: Option<&Path>) -> Result<()> {
        self.plot.iter().try_for_each(|path| {
            ImageFormat::of(path)?;
            output::refuse_same(path, model)?;
            output::check(path, inputs)?;
            ResultKind::Plot.check_replaces(path)
        })
    }

    /// Call it before the rows are written, and return its error after them. Then a closed pipe
    /// costs no plot, and a plot that fails costs no rows.
    pub fn draw(&self, reporter: &Reporter, figure: impl FnOnce() -> Result<Figure>) -> Result<()> {
        if let Some(path) = &self.plot {
            figure()?.save(path)?;
            reporter.say("drew", path.display().to_string());
        }
        Ok(())
    }
}
