//! The tasks that make corpora, and exchange files with other tools.

#[pyo3::pymodule(submodule)]
pub mod corpora {
    use std::path::PathBuf;

    use pyo3::prelude::*;
    use semlat::tasks::{Export, Import, Prepare, Split};

    use crate::call::{Call, Finished};
    use crate::inputs::{DocumentsArgument, SubjectArgument};
    use crate::model::Model;

    #[pyfunction]
    fn prepare(py: Python<'_>, call: Call, documents: DocumentsArgument) -> PyResult<Finished<'_>> {
        call.run(py, |request: Prepare, context| {
            Ok(request.run(&documents.input(), context)?.map(drop))
        })
    }

    #[pyfunction]
    fn split(py: Python<'_>, call: Call, documents: DocumentsArgument) -> PyResult<Finished<'_>> {
        call.run(py, |request: Split, context| {
            Ok(request.run(&documents.input(), context)?.map(drop))
        })
    }

    /// Its result is the model.
    #[pyfunction]
    fn import_model(py: Python<'_>, call: Call, file: PathBuf) -> PyResult<Finished<'_>> {
        call.run(py, |request: Import, context| {
            let outcome = request.run(&file.into(), context)?;
            Ok(outcome.map(|model| Model(model.into())))
        })
    }

    #[pyfunction]
    fn export(
        py: Python<'_>,
        call: Call,
        subject: SubjectArgument,
        documents: Option<DocumentsArgument>,
    ) -> PyResult<Finished<'_>> {
        call.run(py, |request: Export, context| {
            let documents = documents.as_ref().map(DocumentsArgument::input);
            Ok(request
                .run(&subject.input(), documents.as_ref(), context)?
                .map(drop))
        })
    }
}
