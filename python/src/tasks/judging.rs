//! The tasks that label documents, score models and check this machine.

#[pyo3::pymodule(submodule)]
pub mod judging {
    use pyo3::prelude::*;
    use semlat::tasks::{Bench, Devices, Evaluate, Intrusion, Predict, Selftest};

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

    /// `queries` are those that the options do not name a file for.
    #[pyfunction]
    fn evaluate(
        py: Python<'_>,
        call: Call,
        model: ModelArgument,
        documents: Option<DocumentsArgument>,
        queries: Option<DocumentsArgument>,
    ) -> PyResult<Finished<'_>> {
        call.run(py, |mut request: Evaluate, context| {
            let documents = documents.as_ref().map(DocumentsArgument::input);
            if let Some(queries) = &queries {
                request.search.queries = Some(queries.input());
            }
            Ok(request
                .run(&model.input(), documents.as_ref(), context)?
                .map(drop))
        })
    }

    #[pyfunction]
    fn intrusion(
        py: Python<'_>,
        call: Call,
        model: ModelArgument,
        documents: Option<DocumentsArgument>,
    ) -> PyResult<Finished<'_>> {
        call.run(py, |request: Intrusion, context| {
            let documents = documents.as_ref().map(DocumentsArgument::input);
            let outcome = request.run(&model.input(), documents.as_ref(), context)?;
            Ok(outcome.map(drop))
        })
    }

    #[pyfunction]
    fn compare_classifiers(
        py: Python<'_>,
        call: Call,
        models: Vec<ModelArgument>,
        documents: DocumentsArgument,
    ) -> PyResult<Finished<'_>> {
        call.run(py, |request: Evaluate, context| {
            let models = Vec::from_iter(models.iter().map(ModelArgument::input));
            Ok(request
                .compare(&models, &documents.input(), context)?
                .map(drop))
        })
    }

    #[pyfunction]
    fn coherence_of_words(
        py: Python<'_>,
        call: Call,
        topics: Vec<Vec<String>>,
        documents: DocumentsArgument,
    ) -> PyResult<Finished<'_>> {
        call.run(py, |request: Evaluate, context| {
            let topics = topics
                .iter()
                .map(|words| Vec::from_iter(words.iter().map(String::as_str)));
            let outcome =
                request.coherence_of_words(&Vec::from_iter(topics), &documents.input(), context)?;
            Ok(outcome.map(drop))
        })
    }

    #[pyfunction]
    fn devices(py: Python<'_>, call: Call) -> PyResult<Finished<'_>> {
        call.run(py, |request: Devices, context| {
            Ok(request.run(context)?.map(drop))
        })
    }

    #[pyfunction]
    fn selftest(py: Python<'_>, call: Call) -> PyResult<Finished<'_>> {
        call.run(py, |request: Selftest, context| {
            Ok(request.run(context)?.map(drop))
        })
    }

    #[pyfunction]
    fn bench(
        py: Python<'_>,
        call: Call,
        documents: Option<DocumentsArgument>,
    ) -> PyResult<Finished<'_>> {
        call.run(py, |request: Bench, context| {
            let documents = documents.as_ref().map(DocumentsArgument::input);
            Ok(request.run(documents.as_ref(), context)?.map(drop))
        })
    }
}
