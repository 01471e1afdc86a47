//! Counting the tokens that a model knows, which needs no inference unless it has dropped topics.

use serde::{Deserialize, Serialize};

use super::options::Reading;
use super::{Context, Documents, ModelInput, Outcome};
use crate::analysis::Space;
use crate::{Engine, Result};

/// Gives the `tokens` of [`Transform`](super::Transform)'s rows, without their vectors.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct KnownTokens {
    /// How the documents are read.
    #[serde(flatten)]
    pub reading: Reading,
}

impl KnownTokens {
    /// Reads `documents` as `model` would, and returns how many tokens it knows in each.
    pub fn run(
        &self,
        model: &ModelInput,
        documents: &Documents,
        context: &Context,
    ) -> Result<Outcome<Vec<usize>>> {
        context.run(|task| {
            let model = model.open()?;
            let corpus = self
                .reading
                .reader()
                .read_under(&model, "read", documents, task)?;
            let engine = match model.has_dropped_topics() {
                true => task.engine()?,
                false => Engine::default(),
            };
            Space::new(model.features(), Default::default())?.counted_tokens(&corpus, &engine)
        })
    }
}
