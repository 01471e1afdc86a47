//! The `.slm` file of a classifier, which holds its feature model's tensors too.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::table::Table;
use super::{Class, ClassWeight, Classifier, Learner, Tuning};
use crate::Result;
use crate::corpus::TrainingRecord;
use crate::models::StoredEmbedding;
use crate::store::{Container, ContainerWriter};

#[derive(Serialize, Deserialize)]
struct Description {
    learner: Learner,
    class_weight: Option<ClassWeight>,
    tuning: Option<Tuning>,
    classes: Vec<Class>,
    features: StoredEmbedding,
    label_column: Option<String>,
    #[serde(default)]
    record: TrainingRecord,
}

impl Classifier {
    pub(crate) const KINDS: [&str; 3] = ["nb", "svm", "logistic"];

    /// Writes a `.slm` file, which holds the feature model too. It replaces only another model.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut file = ContainerWriter::default();
        let features = StoredEmbedding::add(&self.features, &mut file)?;
        self.table.add_to(&mut file);
        file.add("classifier.biases", &self.biases);
        let description = Description {
            label_column: self.label_column.clone(),
            learner: self.learner,
            class_weight: self.class_weight,
            tuning: self.tuning,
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
            class_weight,
            tuning,
            classes,
            features,
            label_column,
            record,
        } = file.content(&Self::KINDS, "a classifier (nb, svm or logistic)")?;
        let features = features.read(file)?;
        let biases: Vec<f64> = file.read("classifier.biases")?;
        let is_sound =
            learner.check().is_ok() && classes.len() >= 2 && biases.len() == classes.len();
        let table = match is_sound {
            true => Table::read(file, learner, features.width(), classes.len())?,
            false => None,
        };
        match table {
            Some(table) => Ok(Self {
                features,
                learner,
                class_weight,
                tuning,
                classes,
                table,
                biases,
                record: record.read(file, "classifier.")?,
                label_column,
            }),
            None => Err(file.damaged("its parts disagree on the classes")),
        }
    }
}
