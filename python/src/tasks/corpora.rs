//! The tasks that make corpora, and exchange files with other tools.

#[pyo3::pymodule(submodule)]
pub mod corpora {
    use pyo3::prelude::*;
    use semlat::tasks::Prepare;

    use crate::call::{Call, Finished};
    use crate::inputs::DocumentsArgument;

    #[pyfunction]
    fn prepare(py: Python<'_>, call: Call, documents: DocumentsArgument) -> PyResult<Finished<'_>> {
        call.run(py, |request: Prepare, context| {
            Ok(request.run(&documents.input(), context)?.map(drop))
        })
    }
}
