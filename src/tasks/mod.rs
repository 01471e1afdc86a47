//! Whatever a command does, as one call: a request goes in, and an [`Outcome`] comes out.
//!
//! A request has the command's options with their defaults, and checks them. The command line and
//! Python only build one and show its outcome.
//!
//! ```
//! use semlat::tasks::{Context, Prepare};
//!
//! let outcome = Prepare::default().run(&"examples/sample.csv".into(), &Context::default())?;
//! assert!(outcome.result.document_count() > 0);
//! for notice in &outcome.notices {
//!     println!("{}: {}", notice.kind.heading(), notice.message);
//! }
//! # Ok::<(), semlat::Error>(())
//! ```

mod checks;
mod choice;
mod claims;
mod classification;
mod coherence;
mod context;
mod exposure;
mod inputs;
mod job;
pub mod options;
mod output;
mod paths;
mod reference_scores;
mod share_of;
mod summary;
mod task;
mod topic_input;
mod topic_rows;
mod values;
mod vectors_input;
pub(crate) mod wording;

pub use context::{Context, Outcome, RunOptions};
pub use inputs::{Documents, IndexInput, ModelInput};
pub use job::{Job, JoinJob};
use output::Output;
use task::Task;
pub use vectors_input::VectorsInput;

mod bench;
pub use bench::{Bench, Kernels, Round, Timed};

mod cluster;
pub use cluster::{Cluster, Clusters, SeedTexts};

mod compare;
pub use compare::Compare;

mod devices;
pub use devices::Devices;

mod edit;
pub use edit::{EditTopics, TopicKey};

mod effects;
pub use effects::{ChosenValues, Effects};

mod evaluate;
pub use evaluate::{
    ClassifierTest, Compared, Evaluate, Evaluation, IntrusionTest, QueryScores, SearchScores,
    SearchTest, SectionScore, TopicScore, TopicScores, TopicTest, VectorScores, VectorTest,
};

mod explain;
pub use explain::{Explain, Explained, TokenTopic};

mod export;
pub use export::{Export, ExportFormat};

mod import;
pub use import::Import;

mod factorize;
pub use factorize::{Factorize, Project};

mod index;
pub use index::Index;

mod info;
pub use info::{Described, Info, Subject};

mod intrusion;
pub use intrusion::Intrusion;

mod known_tokens;
pub use known_tokens::KnownTokens;

mod neighbors;
pub use neighbors::{NearWord, Neighbors};

mod pairwise;
pub use pairwise::{MatrixInput, Pairs, Pairwise};

mod predict;
pub use predict::{Predict, Predicted};

mod prepare;
pub use prepare::Prepare;

mod relevance;
pub use relevance::{Filtered, Relevance};

mod report;
pub use report::Report;

mod search;
pub use search::{QueryInput, Search};

mod select;
pub use select::{Select, Selected};

mod selftest;
pub use selftest::{Checked, Selftest};

mod split;
pub use split::Split;

mod topics;
pub use topics::{TopWords, TopicListing, Topics, WordRank};

mod train;
pub use train::{BaseModel, LongRun, Recipe, Train, TrainingRequest};

mod transform;
pub use transform::{Transform, Transformed};
