//! The flag `--plot`.

use serde::Serialize;

use crate::tasks::options::FilePath;

#[derive(clap::Args, Serialize)]
pub struct PlotFlag {
    #[arg(long, value_name = "FILE")]
    plot: Option<FilePath>,
}

pub fn plot_help(what: &str) -> String {
    format!("Also draw {what}, in an .svg, .png or .pdf file")
}
