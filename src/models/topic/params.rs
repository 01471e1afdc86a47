//! The settings that a topic model was trained with.

use serde::{Deserialize, Serialize};

use super::{Family, Method, TopicModel};
use crate::models::lda::{Alpha, LdaParams};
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
        match recorded.unwrap_or_else(|| self.evident_params()) {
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

    /// Those that show in the model itself.
    fn evident_params(&self) -> TopicParams {
        let seed = self.training.seed;
        match &self.family {
            &Family::Plsi { tempering } => TopicParams::Plsi(PlsiParams {
                tempering,
                seed,
                ..Default::default()
            }),
            Family::Lda(priors) => {
                let mut params = LdaParams {
                    method: self.training.method.unwrap_or(Method::Variational),
                    learn_priors: self.training.learned_priors,
                    seed,
                    ..Default::default()
                };
                if !params.learn_priors {
                    params.alpha = Alpha::Sum(priors.alpha_sum());
                    params.beta = priors.beta;
                }
                TopicParams::Lda(params)
            }
        }
    }
}
