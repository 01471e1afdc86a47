//! The tasks that show what a model has found.

use numpy::IntoPyArray;

use pyo3::prelude::*;
use semlat::similarity::{Rows, SparseRows};

#[pyo3::pymodule(submodule)]
pub mod topics {
    use pyo3::prelude::*;
    use semlat::tasks::{EditTopics, Effects, Explain, Info, Report, Topics, Transform};

    use super::Matrix;
    use crate::call::{Call, Finished};
    use crate::errors::exception;
    use crate::files::Access;
    use crate::inputs::{DocumentsArgument, ModelArgument, SubjectArgument};
    use crate::model::Model;

    #[pyfunction]
    fn topics(
        py: Python<'_>,
        call: Call,
        model: ModelArgument,
        documents: Option<DocumentsArgument>,
    ) -> PyResult<Finished<'_>> {
        call.run(py, |request: Topics, context| {
            let documents = documents.as_ref().map(DocumentsArgument::input);
            let outcome = request.run(&model.input(), documents.as_ref(), context)?;
            Ok(outcome.map(drop))
        })
    }

    /// Its result is the edited model.
    #[pyfunction]
    fn edit_topics(py: Python<'_>, call: Call, model: ModelArgument) -> PyResult<Finished<'_>> {
        call.run(py, |request: EditTopics, context| {
            let outcome = request.run(&model.input(), context)?;
            Ok(outcome.map(|edited| Model(semlat::models::Model::Topics(edited.into()).into())))
        })
    }

    /// Its result is the vectors and the names of their places, unless they went to a file.
    #[pyfunction]
    fn transform(
        py: Python<'_>,
        call: Call,
        model: ModelArgument,
        documents: DocumentsArgument,
    ) -> PyResult<Finished<'_>> {
        call.run(py, |request: Transform, context| {
            let outcome = request.run(&model.input(), &documents.input(), context)?;
            Ok(outcome.map(|mut all| {
                let vectors = all.vectors.take()?;
                Some((Matrix(vectors), all.column_names()))
            }))
        })
    }

    /// The same task for an estimator, which wants only the vectors and each document's known tokens.
    #[pyfunction]
    fn embed(
        py: Python<'_>,
        call: Call,
        model: ModelArgument,
        documents: DocumentsArgument,
    ) -> PyResult<Finished<'_>> {
        call.run(py, |request: Transform, context| {
            let mut outcome = request.run(&model.input(), &documents.input(), context)?;
            outcome.table = None;
            Ok(outcome.map(|all| (all.vectors.map(Matrix), all.tokens)))
        })
    }

    #[pyfunction]
    fn effects(
        py: Python<'_>,
        call: Call,
        model: ModelArgument,
        documents: DocumentsArgument,
    ) -> PyResult<Finished<'_>> {
        call.run(py, |request: Effects, context| {
            let outcome = request.run(&model.input(), &documents.input(), context)?;
            Ok(outcome.map(drop))
        })
    }

    #[pyfunction]
    fn explain(
        py: Python<'_>,
        call: Call,
        model: ModelArgument,
        documents: DocumentsArgument,
    ) -> PyResult<Finished<'_>> {
        call.run(py, |request: Explain, context| {
            let outcome = request.run(&model.input(), &documents.input(), context)?;
            Ok(outcome.map(drop))
        })
    }

    /// Its result is the page, and how many documents that quotes.
    #[pyfunction]
    fn report(
        py: Python<'_>,
        call: Call,
        model: ModelArgument,
        documents: Option<DocumentsArgument>,
    ) -> PyResult<Finished<'_>> {
        call.run(py, |request: Report, context| {
            let documents = documents.as_ref().map(DocumentsArgument::input);
            let outcome = request.run(&model.input(), documents.as_ref(), context)?;
            Ok(outcome.map(|page| (page.html, page.quoted)))
        })
    }

    #[pyfunction]
    fn save_page(html: String, path: std::path::PathBuf, access: &Access) -> PyResult<()> {
        let page = semlat::report::Report { html, quoted: 0 };
        access.save(&path, || page.save(&path)).map_err(exception)
    }

    #[pyfunction]
    fn info(py: Python<'_>, call: Call, subject: SubjectArgument) -> PyResult<Finished<'_>> {
        call.run(py, |request: Info, context| {
            Ok(request.run(&subject.input(), context)?.map(drop))
        })
    }
}

/// A model's vectors. Dense ones become a NumPy array that owns their memory, and sparse ones a SciPy matrix.
struct Matrix(Rows);

impl<'py> IntoPyObject<'py> for Matrix {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        if let Some(rows) = self.0.as_sparse() {
            return compressed_rows(py, rows);
        }
        let values = self.0.into_dense();
        let values = values.expect("a model's vectors are in single precision");
        Ok(values.into_pyarray(py).into_any())
    }
}

/// A `scipy.sparse.csr_matrix`, as scikit-learn's vectorisers give. It narrows its indices where they fit 32 bits.
fn compressed_rows<'py>(py: Python<'py>, rows: &SparseRows) -> PyResult<Bound<'py, PyAny>> {
    let weights = rows.weights().iter();
    let values = Vec::from_iter(weights.clone().map(|weight| weight.value));
    let columns = Vec::from_iter(weights.map(|weight| weight.column));
    let mut offsets = vec![0];
    for row in rows.rows() {
        offsets.push(offsets[offsets.len() - 1] + row.len() as i64);
    }
    let parts = (
        values.into_pyarray(py),
        columns.into_pyarray(py),
        offsets.into_pyarray(py),
    );
    let shape = (rows.len(), rows.width());
    let sparse = py.import("scipy.sparse")?;
    sparse.call_method1("csr_matrix", (parts, shape))
}
