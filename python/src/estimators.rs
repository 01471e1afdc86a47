//! What the estimators need beside the commands' tasks.

// The Python module has the file's name.
#[allow(clippy::module_inception)]
#[pyo3::pymodule(submodule)]
pub mod estimators {
    use std::collections::HashMap;

    use numpy::IntoPyArray;
    use numpy::ndarray::Array2;
    use pyo3::prelude::*;
    use semlat::tasks::options::Filtering;
    use semlat::tasks::{Factorize, KnownTokens, Project, RunOptions};
    use serde_json::{Value, json};

    use crate::call::{Call, Finished};
    use crate::inputs::{DocumentsArgument, ModelArgument};
    use crate::matrices::SparseArgument;
    use crate::model::Model;

    /// The result is the model.
    #[pyfunction]
    fn factorize<'py>(
        py: Python<'py>,
        call: Call,
        matrix: SparseArgument,
        columns: Vec<String>,
    ) -> PyResult<Finished<'py>> {
        let matrix = matrix.compressed()?;
        call.run(py, |request: Factorize, context| {
            let outcome = request.run(&matrix.rows(context)?, &columns, context)?;
            Ok(outcome.map(|model| Model(semlat::models::Model::Lsa(model.into()).into())))
        })
    }

    /// The result is each row's coordinates.
    #[pyfunction]
    fn project<'py>(
        py: Python<'py>,
        call: Call,
        model: ModelArgument,
        matrix: SparseArgument,
    ) -> PyResult<Finished<'py>> {
        let matrix = matrix.compressed()?;
        call.run(py, |request: Project, context| {
            let outcome = request.run(&model.input(), &matrix.rows(context)?, context)?;
            Ok(outcome.map(Coordinates))
        })
    }

    struct Coordinates(Array2<f32>);

    impl<'py> IntoPyObject<'py> for Coordinates {
        type Target = numpy::PyArray2<f32>;
        type Output = Bound<'py, Self::Target>;
        type Error = PyErr;

        fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
            Ok(self.0.into_pyarray(py))
        }
    }

    /// The result is each document's number.
    #[pyfunction]
    fn known_tokens(
        py: Python<'_>,
        call: Call,
        model: ModelArgument,
        documents: DocumentsArgument,
    ) -> PyResult<Finished<'_>> {
        call.run(py, |request: KnownTokens, context| {
            request.run(&model.input(), &documents.input(), context)
        })
    }

    /// The names of the options that choose words, and of those that all tasks share.
    #[pyfunction]
    fn option_groups() -> HashMap<&'static str, Vec<String>> {
        let names = |group: Value| {
            let fields = group.as_object().expect("a group of options is a struct");
            Vec::from_iter(fields.keys().cloned())
        };
        HashMap::from([
            ("filtering", names(json!(Filtering::default()))),
            ("shared", names(json!(RunOptions::default()))),
        ])
    }

    /// What all spellings of one label have in common.
    #[pyfunction]
    fn label_key(label: &str) -> String {
        semlat::input::label_key(label)
    }
}
