//! The flag `--names`.

use serde::Serialize;

use crate::tasks::options::FilePath;

#[derive(clap::Args, Serialize)]
pub struct NamesFlag {
    /// Your names for topics: lines such as `3 sport`, or a table with the columns `topic` and `name`
    #[arg(long, value_name = "FILE")]
    names: Option<FilePath>,
}
