//! The tasks that label documents and score models.

#[pyo3::pymodule(submodule)]
pub mod judging {
    use pyo3::prelude::*;
    use semlat::tasks::Predict;

    use crate::call::{Call, Finished};
    use crate::inputs::{DocumentsArgument, ModelArgument};

    #[pyfunction]
    fn predict(
        py: Python<'_>,
        call: Call,
        model: ModelArgument,
        documents: DocumentsArgument,
    ) -> PyResult<Finished<'_>> {
        call.run(py, |request: Predict, context| {
            Ok(request
                .run(&model.input(), &documents.input(), context)?
                .map(drop))
        })
    }
}
