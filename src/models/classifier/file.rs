//! The `.slm` file of a classifier, which holds its feature model's tensors too.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Class, Classifier, Learner};
use crate::Result;
use crate::corpus::TrainingRecord;
use crate::models::StoredEmbedding;
use crate::store::{Container, ContainerWriter};

#[derive(Serialize, Deserialize)]
struct Description {
    learner: Learner,
    classes: Vec<Class>,
    features: StoredEmbedding,
    label_column: Option<String>,
    #[serde(default)]
    record: TrainingRecord,
}

impl Classifier {
    pub(crate) const KINDS: [&str; 2] = ["nb", "svm"];

    /// Writes a `.slm` file, which holds the feature model too. It replaces only another model.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut file = ContainerWriter::default();
        let features = StoredEmbedding::add(&self.features, &mut file)?;
        file.add("classifier.table", &self.table);
        file.add("classifier.biases", &self.biases);
        let description = Description {
            label_column: self.label_column.clone(),
            learner: self.learner,
            classes: self.classes.clone(),
            features,
            record: self.record.add_to(&mut file, "classifier."),
        };
        file.save(path.as_ref(), self.kind(), &description)
    }

    /// Reads a `.slm` file that holds a classifier.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let file = &Arc::new(Container::open(path.as_ref())?);
        let Description {
            learner,
            classes,
            features,
            label_column,
            record,
        } = file.content(&Self::KINDS, "a classifier (nb or svm)")?;
        let features = features.read(file)?;
        let table: Vec<f32> = file.read("classifier.table")?;
        let biases: Vec<f64> = file.read("classifier.biases")?;
        let is_sound = learner.check().is_ok()
            && classes.len() >= 2
            && biases.len() == classes.len()
            && features.width().checked_mul(classes.len()) == Some(table.len());
        match is_sound {
            true => Ok(Self {
                features,
                learner,
                classes,
                table,
                biases,
                record: record.read(file, "classifier.")?,
                label_column,
            }),
            false => Err(file.damaged("its parts disagree on the classes")),
        }
    }
}
