//! A task's model and documents, as semlat/_call.py hands them over.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use semlat::tasks::{Documents, ModelInput, Subject};

use crate::model::Model;
use crate::vectors::Vectors;

#[derive(FromPyObject)]
pub enum ModelArgument {
    Loaded(Py<Model>),
    Vectors(Py<Vectors>),
    File(PathBuf),
}

impl ModelArgument {
    pub fn input(&self) -> ModelInput {
        match self {
            Self::Loaded(model) => ModelInput::Loaded(Arc::clone(&model.get().0)),
            Self::Vectors(vectors) => ModelInput::Vectors(vectors.get().0.clone()),
            Self::File(path) => path.into(),
        }
    }
}

#[derive(FromPyObject)]
pub struct DocumentsArgument(Py<crate::documents::Documents>);

impl DocumentsArgument {
    pub fn input(&self) -> Documents {
        self.0.get().0.clone()
    }
}

#[derive(FromPyObject)]
pub enum SubjectArgument {
    Model(ModelArgument),
    Documents(DocumentsArgument),
}

impl SubjectArgument {
    pub fn input(&self) -> Subject {
        match self {
            Self::Model(model) => Subject::Model(model.input()),
            Self::Documents(documents) => Subject::Documents(documents.input()),
        }
    }
}
