//! EM for topic models, which variational LDA, pLSI, CTM, STM and DTM share.
//!
//! A token of word w in document d is shared among topics in proportion to `e_dk t_wk`. The weights
//! come from the expected counts of the document and of the word, as a [`Rule`] says.
//!
//! - The **E-step** repeats `r_dw = count_dw / sum_k e_dk t_wk` and `n_dk = e_dk sum_w r_dw t_wk`,
//!   with fresh `e_d` each pass, until the document settles. Each stops by itself.
//! - The **sum by word** is `n_wk = t_wk sum_d r_dw e_dk`. It walks a word-major index.
//! - The **M-step** blends those sums into the topics' counts.
//!
//! Under a [logistic-normal prior](normal_prior) a document also has a position, from which its weights
//! come. Topics may have other words in each of some [`groups`] of documents, or in each
//! [period](random_walk).
//!
//! An engine holds both tables of counts in its [`State`](state::State). [`Em`] sends it a rule for each
//! step, and gets a few [`Statistics`] back.
//!
//! `exp(digamma(0.005))` is 1e-87, so each word's and each document's weights are scaled to their
//! largest in log space, and none is left below [`FLOOR`]. No token's weight can then vanish.
//! [`reference`] is the definition, in `f64`.

mod batch;
mod comparison;
mod covariates;
mod cpu;
mod curvature;
mod dirichlet_inference;
mod documents;
mod driver;
mod evidence;
mod fit;
mod fixed;
mod generated;
mod gpu;
mod groups;
mod host;
mod job;
mod moments;
mod normal_prior;
mod prior;
mod probe;
mod random_walk;
mod reference;
mod rule;
mod seeding;
mod shard;
mod size;
mod start;
mod state;
mod statistics;
mod topic_counts;
mod weighting;

use batch::Batch;
pub(crate) use comparison::{AFTER_ONE_STEP, Tables};
pub(crate) use covariates::Covariates;
pub(crate) use dirichlet_inference::DirichletInference;
pub(crate) use driver::Em;
pub(crate) use evidence::Evidence;
pub(crate) use fit::{BatchFit, BatchMethod, Fitted, Iterated};
pub(crate) use fixed::FixedTopics;
#[cfg(test)]
pub(crate) use gpu::kernel_variants;
pub(crate) use groups::{Factors, GroupPrior};
pub(crate) use job::EmJob;
pub(crate) use moments::Moments;
pub(crate) use normal_prior::{MAX_NORMAL_TOPICS, MAX_POSITION, NormalPrior, softmax};
use prior::DocumentPrior;
pub(crate) use prior::PriorKind;
pub(crate) use random_walk::MAX_STEP_VARIANCE;
pub(crate) use rule::Rule;
use seeding::{SeededCounts, Seeding};
pub(crate) use size::Size;
pub(crate) use start::{Start, Widening};
use statistics::Logs;
pub(crate) use statistics::{LAPLACE_BOUND, Statistics};
pub(crate) use topic_counts::{Blend, TopicCounts};
use weighting::Weighting;

/// The least weight, beside a largest of 1. A product of two is still a normal `f32`.
const FLOOR: f64 = 1e-15;
