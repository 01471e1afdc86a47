//! The flags that hold documents out of training.

use serde::Serialize;

#[derive(clap::Args, Serialize)]
pub struct HoldoutFlags {
    /// Hold out this share of each label's documents, and score the model on them
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    holdout: Option<f64>,
    /// Keep documents that have the same value here on one side, such as the mails of one thread
    #[arg(long, value_name = "COLUMN")]
    group_by: Option<String>,
    /// Let the pieces of one text fall on both sides, though that flatters a score
    #[arg(long)]
    split_pieces: bool,
}
