//! The settings that a topic model was trained with, as fields by name. Each kind has its own type
//! for them, which only the registry of kinds knows.

use serde::{Deserialize, Serialize};

use super::{TopicModel, Training};
use crate::models::{Options, options_of};

impl Training {
    /// Records the settings of a model of this kind.
    pub(crate) fn record_params(&mut self, kind: &str, params: &impl Serialize) {
        self.params.insert(kind.to_owned(), options_of(params));
    }
}

impl TopicModel {
    /// The fields as they were given. None for an import and in format 1.
    pub(crate) fn given_fields(&self) -> Option<&Options> {
        self.training.params.get(self.kind())
    }

    /// The fields that train this model again, with its numbers of topics and iterations.
    /// For an edited model they train the unedited one.
    pub(crate) fn param_fields(&self) -> Options {
        if self.is_edited() {
            return self.unedited().param_fields();
        }
        let given = self.given_fields().cloned();
        let mut fields = given.unwrap_or_else(|| self.family.evident_params(&self.training));
        fields.insert("topics".to_owned(), self.topic_count().into());
        fields.insert("iterations".to_owned(), self.training.iterations.into());
        fields
    }

    /// The fewest known words with which a document takes part in training. A kind that has no
    /// such setting leaves out only empty documents.
    pub(super) fn min_tokens(&self) -> usize {
        self.param_fields().get("min_tokens").map_or(1, |value| {
            usize::deserialize(value).expect("`min_tokens` is a whole number")
        })
    }
}
