//! A task's model and documents, as semlat/_call.py hands them over.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use semlat::input::Source;
use semlat::tasks::{Documents, ModelInput};

use crate::model::Model;

#[derive(FromPyObject)]
pub enum ModelArgument {
    Loaded(Py<Model>),
    File(PathBuf),
}

impl ModelArgument {
    pub fn input(&self) -> ModelInput {
        match self {
            Self::Loaded(model) => ModelInput::Loaded(Arc::clone(&model.get().0)),
            Self::File(path) => path.into(),
        }
    }
}

/// At least one source.
#[derive(FromPyObject)]
pub struct DocumentsArgument(Vec<PathBuf>);

impl DocumentsArgument {
    pub fn input(&self) -> Documents {
        Documents::new(&self.0[0], self.0[1..].iter().map(Source::from))
    }
}
