//! [`LdaParams`] by the names of the options. A model's file holds a few of them in another form,
//! and all other fields pass through under their own names.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::json;

use super::{Alpha, LdaParams, OnlineParams};
use crate::models::estimator::{Options, options_of};
use crate::models::topic::{SeedTopic, seed_words_in_brief};
use crate::train::Identity;
use crate::{Corpus, Vocabulary};

pub(crate) fn options(params: &LdaParams) -> Options {
    let (alpha, alpha_sum) = match params.alpha {
        Alpha::EachTopic(alpha) => (Some(alpha), None),
        Alpha::Sum(sum) => (None, Some(sum)),
    };
    let renamed = options_of(params).into_iter().map(|(name, value)| {
        options_of(&match name.as_str() {
            "alpha" => json!({ "alpha": alpha, "alpha_sum": alpha_sum }),
            "learn_priors" => json!({ "fixed_priors": !params.learn_priors }),
            "online" => value,
            "seed_topics" => json!({ "seed_words": value }),
            _ => json!({ name: value }),
        })
    });
    renamed.flatten().collect()
}

pub(crate) fn serialize<S: Serializer>(params: &LdaParams, to: S) -> Result<S::Ok, S::Error> {
    options(params).serialize(to)
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Renamed {
    alpha: Option<f64>,
    alpha_sum: Option<f64>,
    fixed_priors: bool,
    seed_words: Vec<SeedTopic>,
    #[serde(flatten)]
    online: OnlineParams,
    #[serde(flatten)]
    others: Options,
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<LdaParams, D::Error> {
    let renamed = Renamed::deserialize(from)?;
    let others = LdaParams::deserialize(renamed.others).map_err(D::Error::custom)?;
    let alpha = renamed.alpha.map(Alpha::EachTopic);
    let alpha = alpha.or(renamed.alpha_sum.map(Alpha::Sum));
    Ok(LdaParams {
        alpha: alpha.unwrap_or(others.alpha),
        learn_priors: !renamed.fixed_priors,
        online: renamed.online,
        seed_topics: renamed.seed_words,
        ..others
    })
}

impl LdaParams {
    pub(super) fn identity(
        &self,
        topics: usize,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
    ) -> crate::Result<Identity> {
        let defaults = options(&Self::default());
        let mut options = options(self);
        options["topics"] = topics.into();
        options.shift_remove("method");
        if self.seed_topics.is_empty() {
            options.retain(|name, _| name != "seed_words" && name != "seed_weight");
        } else {
            options["seed_words"] = seed_words_in_brief(&self.seed_topics).into();
        }
        let kind = format!("{:?} LDA", self.method);
        Ok(Identity::new(&kind, corpus, vocabulary)?.with_options(options, &defaults))
    }
}
