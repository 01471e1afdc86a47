//! The tasks that compare documents or words.

use numpy::IntoPyArray;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use semlat::tasks::options::{Measure, WordSimilaritySource};
use semlat::tasks::{Filtered, ModelInput, Pairs};

use crate::inputs::ModelArgument;

/// A model, and any word vectors for soft cosine that are in memory, which a request's JSON cannot hold.
/// Twin: `_call_with` in semlat/_tasks/comparing.py.
#[derive(FromPyObject)]
pub struct Models(ModelArgument, Option<ModelArgument>);

impl Models {
    /// Returns the model, and gives the word vectors to `measure`.
    fn input(&self, measure: &mut Measure) -> ModelInput {
        if let Some(words) = &self.1 {
            measure.word_similarity = Some(WordSimilaritySource::Vectors(words.input()));
        }
        self.0.input()
    }
}

/// NumPy takes over its arrays, with no copy.
struct PairArrays(Pairs);

impl<'py> IntoPyObject<'py> for PairArrays {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        match self.0 {
            Pairs::All {
                values,
                ids,
                other_ids,
            } => {
                let ids = Vec::from_iter(ids.iter());
                let other_ids = Vec::from_iter(other_ids.iter());
                (values.into_pyarray(py), ids, other_ids).into_bound_py_any(py)
            }
            Pairs::Matrix(values) => values.into_pyarray(py).into_bound_py_any(py),
            Pairs::Nearest { values, places } => {
                (values.into_pyarray(py), places.into_pyarray(py)).into_bound_py_any(py)
            }
            Pairs::Written => Ok(py.None().into_bound(py)),
        }
    }
}

/// Twin: `Relevance` in semlat/_tasks/comparing.py.
#[derive(IntoPyObject)]
struct Filter {
    scores: Vec<Option<f64>>,
    keep: Vec<bool>,
    threshold: f64,
    expected_recall: f64,
}

impl From<Filtered> for Filter {
    fn from(filtered: Filtered) -> Self {
        let documents = 0..filtered.scores.len();
        let promise = filtered.calibration.promise();
        Self {
            keep: documents.map(|document| filtered.keeps(document)).collect(),
            threshold: filtered.calibration.threshold.score,
            expected_recall: promise.map_or(f64::NAN, |threshold| threshold.expected_recall),
            scores: filtered.scores,
        }
    }
}

#[pymodule(submodule)]
pub mod comparing {
    use pyo3::prelude::*;
    use semlat::tasks::{
        Cluster, Compare, Index, Neighbors, Pairwise, QueryInput, Relevance, Search,
    };

    use super::{Filter, Models, PairArrays};
    use crate::call::{Call, Finished};
    use crate::index::IndexArgument;
    use crate::inputs::{DocumentsArgument, ModelArgument};
    use crate::matrices::MatrixArgument;

    #[derive(FromPyObject)]
    enum QueryArgument {
        Text(String),
        Like {
            #[pyo3(item)]
            like: String,
        },
        Many(DocumentsArgument),
    }

    impl QueryArgument {
        fn input(self) -> QueryInput {
            match self {
                Self::Text(text) => QueryInput::Text(text),
                Self::Like { like } => QueryInput::Like(like),
                Self::Many(queries) => QueryInput::Many(queries.input()),
            }
        }
    }

    #[pyfunction]
    fn index(
        py: Python<'_>,
        call: Call,
        model: ModelArgument,
        documents: DocumentsArgument,
    ) -> PyResult<Finished<'_>> {
        call.run(py, |request: Index, context| {
            request.run(&model.input(), &documents.input(), context)
        })
    }

    #[pyfunction]
    fn search_index(
        py: Python<'_>,
        call: Call,
        index: IndexArgument,
        query: QueryArgument,
    ) -> PyResult<Finished<'_>> {
        let query = query.input();
        call.run(py, |request: Search, context| {
            Ok(request
                .run_on_index(&index.input(), &query, context)?
                .map(drop))
        })
    }

    #[pyfunction]
    fn search(
        py: Python<'_>,
        call: Call,
        models: Models,
        documents: DocumentsArgument,
        query: QueryArgument,
    ) -> PyResult<Finished<'_>> {
        let query = query.input();
        call.run(py, |mut request: Search, context| {
            let model = models.input(&mut request.measure);
            let outcome = request.run(&model, &documents.input(), &query, context)?;
            Ok(outcome.map(drop))
        })
    }

    #[pyfunction]
    fn pairwise(
        py: Python<'_>,
        call: Call,
        models: Models,
        first: DocumentsArgument,
        second: Option<DocumentsArgument>,
    ) -> PyResult<Finished<'_>> {
        let second = second.map(|second| second.input());
        call.run(py, |mut request: Pairwise, context| {
            let model = models.input(&mut request.measure);
            let outcome = request.run(&model, &first.input(), second.as_ref(), context)?;
            Ok(outcome.map(PairArrays))
        })
    }

    #[pyfunction]
    fn pairwise_on_matrices<'py>(
        py: Python<'py>,
        call: Call,
        first: MatrixArgument,
        second: Option<MatrixArgument>,
    ) -> PyResult<Finished<'py>> {
        let first = first.unpack("a")?;
        let second = second
            .as_ref()
            .map(|second| second.unpack("b"))
            .transpose()?;
        call.run(py, |request: Pairwise, context| {
            let first = first.input(context)?;
            let second = second.map(|second| second.input(context)).transpose()?;
            let outcome = request.run_on_matrices(first, second, context)?;
            Ok(outcome.map(PairArrays))
        })
    }

    #[pyfunction]
    fn relevance(
        py: Python<'_>,
        call: Call,
        models: Models,
        documents: DocumentsArgument,
        reference: Option<DocumentsArgument>,
    ) -> PyResult<Finished<'_>> {
        let reference = reference.map(|reference| reference.input());
        call.run(py, |mut request: Relevance, context| {
            let model = models.input(&mut request.against.measure);
            let outcome = request.run(&model, &documents.input(), reference.as_ref(), context)?;
            Ok(outcome.map(Filter::from))
        })
    }

    #[pyfunction]
    fn compare(
        py: Python<'_>,
        call: Call,
        models: Models,
        documents: DocumentsArgument,
        reference: Option<DocumentsArgument>,
    ) -> PyResult<Finished<'_>> {
        let reference = reference.map(|reference| reference.input());
        call.run(py, |mut request: Compare, context| {
            let model = models.input(&mut request.against.measure);
            let outcome = request.run(&model, &documents.input(), reference.as_ref(), context)?;
            Ok(outcome.map(drop))
        })
    }

    #[pyfunction]
    fn cluster(
        py: Python<'_>,
        call: Call,
        models: Models,
        documents: DocumentsArgument,
    ) -> PyResult<Finished<'_>> {
        call.run(py, |mut request: Cluster, context| {
            let model = models.input(&mut request.measure);
            Ok(request.run(&model, &documents.input(), context)?.map(drop))
        })
    }

    #[pyfunction]
    fn neighbors(
        py: Python<'_>,
        call: Call,
        model: ModelArgument,
        word: String,
    ) -> PyResult<Finished<'_>> {
        call.run(py, |request: Neighbors, context| {
            Ok(request.run(&model.input(), &word, context)?.map(drop))
        })
    }
}
