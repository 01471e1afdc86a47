//! `semlat._native`: each function converts its arguments, calls the library without the interpreter
//! lock, and converts the result. python/semlat/ has the interface that users see.

mod call;
mod cells;
mod command;
mod documents;
mod errors;
mod estimators;
mod files;
mod index;
mod inputs;
mod matrices;
mod model;
mod options;
mod table;
mod tasks;
mod vectors;
mod work;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::call::path_option;
    #[pymodule_export]
    use super::command::command;
    #[pymodule_export]
    use super::documents::Documents;
    #[pymodule_export]
    use super::estimators::estimators;
    #[pymodule_export]
    use super::files::Access;
    #[pymodule_export]
    use super::index::SearchIndex;
    #[pymodule_export]
    use super::model::Model;
    #[pymodule_export]
    use super::options::task_defaults;
    #[pymodule_export]
    use super::tasks::{
        comparing::comparing, corpora::corpora, judging::judging, topics::topics,
        training::training,
    };
    #[pymodule_export]
    use super::vectors::Vectors;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn init(_module: &pyo3::Bound<'_, pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        // The module has its own copy of Rust's runtime, so no other extension's hook changes.
        semlat::input::silence_caught_panics();
        Ok(())
    }
}
