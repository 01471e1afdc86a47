//! The registry of topic models: which kinds a file may hold, and who reads each.

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;

use super::Model;
use super::dtm::{Dtm, DtmParams, StoredDtm};
use super::estimator::{Estimator, Options, TrainingSet};
use super::hdp::{Hdp, HdpParams, StoredHdp};
use super::lda::{Lda, LdaParams, StoredLda};
use super::plsi::{Plsi, PlsiParams, StoredPlsi};
use super::stm::{CTM_KIND, CtmParams, STM_KIND, StmParams, StoredStm};
use super::topic::TopicModel;
use super::topic::file::Description;
use crate::Result;
use crate::store::Container;
use crate::train::Run;

const CHECKED: &str = "the fields are a kind's own, or were checked when they were read";

/// A classifier's file does not name the kind of its features, so each kind needs a field that
/// those before it lack, and must come before any whose fields it has too.
#[derive(Deserialize)]
#[serde(untagged)]
enum StoredFamily {
    Hdp(StoredHdp),
    Lda(StoredLda),
    Plsi(StoredPlsi),
    Stm(Box<StoredStm>),
    Dtm(StoredDtm),
}

/// A topic model's settings.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TopicParams {
    /// Latent Dirichlet allocation.
    Lda(LdaParams),
    /// A hierarchical Dirichlet process.
    Hdp(HdpParams),
    /// Probabilistic latent semantic indexing.
    Plsi(PlsiParams),
    /// A correlated topic model.
    Ctm(CtmParams),
    /// A structural topic model.
    Stm(StmParams),
    /// A dynamic topic model.
    Dtm(DtmParams),
}

impl TopicModel {
    pub(crate) const KINDS: &[&str] = &[
        Lda::KIND,
        Hdp::KIND,
        Plsi::KIND,
        CTM_KIND,
        STM_KIND,
        Dtm::KIND,
    ];

    /// Reads a `.slm` file that holds a topic model of any kind.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let file = Arc::new(Container::open(path.as_ref())?);
        Self::read(&file, file.content(Self::KINDS, "a topic model")?)
    }

    pub(crate) fn read(file: &Arc<Container>, description: Description) -> Result<Self> {
        let stored = StoredFamily::deserialize(&description.family);
        let family = match stored.map_err(|cause| file.damaged(cause))? {
            StoredFamily::Hdp(stored) => stored.read(file)?,
            StoredFamily::Lda(stored) => stored.read(file)?,
            StoredFamily::Plsi(stored) => stored.read(),
            StoredFamily::Stm(stored) => stored.read(file)?,
            StoredFamily::Dtm(stored) => stored.read(file)?,
        };
        let model = Self::read_with(family, file, description)?;
        if let Some(fields) = model.given_fields() {
            let params = model.typed_params(fields);
            params.map_err(|cause| file.damaged(cause))?;
        }
        Ok(model)
    }

    /// The settings that train this model again, for as many iterations as it had. Those that an
    /// import or a file of format 1 does not record have their defaults. They do not repeat any edits.
    pub fn params(&self) -> TopicParams {
        self.typed_params(&self.param_fields()).expect(CHECKED)
    }

    /// The settings as they were given. None for an import and in format 1.
    pub(super) fn given_params(&self) -> Option<TopicParams> {
        Some(self.typed_params(self.given_fields()?).expect(CHECKED))
    }

    fn typed_params(&self, fields: &Options) -> serde_json::Result<TopicParams> {
        TopicParams::deserialize(json!({ self.kind(): fields }))
    }
}

impl dyn Estimator + '_ {
    /// [`fit_model`](Estimator::fit_model), for the settings of a topic model.
    pub(crate) fn fit_topics(&self, set: TrainingSet, run: &Run) -> Result<TopicModel> {
        match self.fit_model(set, run)? {
            Model::Topics(model) => Ok(*model),
            _ => unreachable!("a topic model's settings train a topic model"),
        }
    }
}
