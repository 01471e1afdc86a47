//! The settings that a topic model was trained with.

use serde::{Deserialize, Serialize};

use super::TopicModel;
use crate::models::lda::LdaParams;
use crate::models::plsi::PlsiParams;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TopicParams {
    Lda(LdaParams),
    Plsi(PlsiParams),
}

impl TopicModel {
    /// The settings that train this model again, for as many iterations as it had. Those that an
    /// import or a file of format 1 does not record have their defaults.
    pub fn params(&self) -> TopicParams {
        let topics = Some(self.topic_count());
        let iterations = Some(self.training.iterations);
        let recorded = self.training.params.clone();
        match recorded.unwrap_or_else(|| self.family.evident_params(&self.training)) {
            TopicParams::Lda(params) => TopicParams::Lda(LdaParams {
                topics,
                iterations,
                ..params
            }),
            TopicParams::Plsi(params) => TopicParams::Plsi(PlsiParams {
                topics,
                iterations,
                ..params
            }),
        }
    }
}
