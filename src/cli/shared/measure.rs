//! The flags that say how documents are compared.

use serde::Serialize;

use crate::models::vectors::Weighting;
use crate::similarity::Metric;
use crate::tasks::options::FilePath;

#[derive(clap::Args, Serialize)]
#[command(next_help_heading = "Similarity")]
pub struct MeasureFlags {
    /// How documents are compared [default: jensen-shannon for topics, else cosine]
    #[arg(long)]
    metric: Option<Metric>,
    /// How word vectors are weighted in a document [default: tfidf]
    #[arg(long)]
    weighting: Option<Weighting>,
    /// For soft cosine: a model of word vectors, or spelling [default: the model's own vectors]
    #[arg(long, value_name = "MODEL|levenshtein")]
    word_similarity: Option<FilePath>,
    /// For soft cosine: how many similar words each word keeps [default: 20, or with the model's own vectors all]
    #[arg(long, value_name = "N")]
    word_neighbors: Option<usize>,
}

#[derive(clap::Args, Serialize)]
pub struct SavedFlags {
    /// The vectors that `transform` saved for DOCS, so that they are not worked out again
    #[arg(long, value_name = "FILE.npy", help_heading = "Similarity")]
    vectors: Option<FilePath>,
}
