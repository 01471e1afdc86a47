//! One call of a task from Python: keywords in, and an outcome out.

use pyo3::prelude::*;
use semlat::tasks::options::{FilePath, overlay};
use semlat::tasks::{Context, Outcome, RunOptions};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::files::Access;
use crate::table::columns;
use crate::work::Work;

/// Twin: `Call` in semlat/_call.py.
#[derive(FromPyObject)]
pub struct Call {
    /// A JSON object, by the library's names for the fields.
    options: String,
    /// Of the inputs that are in memory.
    access: Py<Access>,
    work: Work,
}

/// Python takes a task's own options and the shared ones alike, as keywords.
#[derive(Default, Serialize, Deserialize)]
pub struct Keywords<R> {
    #[serde(flatten)]
    request: R,
    #[serde(flatten)]
    shared: RunOptions,
}

/// Twin: `Finished` in semlat/_call.py.
#[derive(IntoPyObject)]
pub struct Finished<'py> {
    result: Bound<'py, PyAny>,
    notices: Vec<(&'static str, String)>,
    table: Option<Bound<'py, PyAny>>,
    side_tables: Vec<(&'static str, Bound<'py, PyAny>)>,
    access: Access,
}

impl Call {
    /// Builds the request, and runs `task` on it without the interpreter lock.
    pub fn run<'py, R, T>(
        &self,
        py: Python<'py>,
        task: impl FnOnce(R, &Context) -> semlat::Result<Outcome<T>> + Send,
    ) -> PyResult<Finished<'py>>
    where
        R: Default + Serialize + DeserializeOwned + Send,
        T: IntoPyObject<'py> + Send,
    {
        self.run_from(py, R::default(), task)
    }

    /// The same for a request whose keywords and defaults are those of `request`.
    pub fn run_from<'py, R, T>(
        &self,
        py: Python<'py>,
        request: R,
        task: impl FnOnce(R, &Context) -> semlat::Result<Outcome<T>> + Send,
    ) -> PyResult<Finished<'py>>
    where
        R: Serialize + DeserializeOwned + Send,
        T: IntoPyObject<'py> + Send,
    {
        let access = self.access.get().0;
        let shared = RunOptions::default();
        let defaults = Keywords { request, shared };
        let outcome = self.work.watch(py, move |observer, checkpoints| {
            let given = serde_json::from_str(&self.options);
            let given = given
                .map_err(|cause| semlat::Error::setting(format!("an option is unfit: {cause}")))?;
            let Keywords { request, shared } = overlay(&defaults, given)?;
            let context = Context {
                options: shared,
                access,
                observer,
                checkpoints: Some(checkpoints),
                ..Default::default()
            };
            task(request, &context)
        })?;
        let notices = outcome.notices.iter();
        let side_tables = outcome.side_tables.into_iter();
        Ok(Finished {
            result: pyo3::IntoPyObjectExt::into_bound_py_any(outcome.result, py)?,
            notices: Vec::from_iter(
                notices.map(|notice| (notice.kind.heading(), self.work.spell(&notice.message))),
            ),
            table: outcome.table.map(|table| columns(py, table)).transpose()?,
            side_tables: side_tables
                .map(|(name, table)| Ok((name, columns(py, table)?)))
                .collect::<PyResult<_>>()?,
            access: Access(outcome.access),
        })
    }
}

/// A path as JSON, in the form that tells it from a word.
#[pyfunction]
pub fn path_option(path: std::path::PathBuf) -> String {
    serde_json::json!(FilePath::new(path)).to_string()
}
