//! The settings of LSA and PCA as an [`Estimator`].

use serde::{Deserialize, Deserializer};

use super::LsaParams;
use crate::Result;
use crate::models::{Estimator, Model, TrainingSet};
use crate::store::check_room;
use crate::train::Run;

/// PCA's settings, in which the kind stands for `centred`.
pub(crate) fn deserialize_centred<'de, D: Deserializer<'de>>(
    from: D,
) -> std::result::Result<LsaParams, D::Error> {
    Ok(LsaParams {
        centred: true,
        ..LsaParams::deserialize(from)?
    })
}

impl Estimator for LsaParams {
    fn check(&self) -> Result<()> {
        LsaParams::check(self)
    }

    fn fit_model(&self, set: TrainingSet, run: &Run) -> Result<Model> {
        if let Some(output) = run.output {
            check_room(output, self.min_file_bytes(set.corpus, set.vocabulary))?;
        }
        let words = set.vocabulary.clone();
        let model = self.fit(set.corpus, words, set.filters, &run.engine, run.observer)?;
        Ok(Model::Lsa(model.into()))
    }
}
