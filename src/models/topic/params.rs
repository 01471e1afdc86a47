//! The settings that a topic model was trained with.

use super::{TopicModel, TopicParams};

impl TopicModel {
    /// The settings that train this model again, for as many iterations as it had. Those that an
    /// import or a file of format 1 does not record have their defaults.
    pub fn params(&self) -> TopicParams {
        let recorded = self.training.params.clone();
        let params = recorded.unwrap_or_else(|| self.family.evident_params(&self.training));
        params.with_size(self.topic_count(), self.training.iterations)
    }
}
