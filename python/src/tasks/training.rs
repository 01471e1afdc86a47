//! The tasks that train models.

#[pyo3::pymodule(submodule)]
pub mod training {
    use pyo3::prelude::*;
    use semlat::models::{Options, Settings};
    use semlat::tasks::{BaseModel, Context, Outcome, RunOptions, Select, Train, TrainingRequest};
    use serde_json::{Value, json};

    use crate::call::{Call, Finished};
    use crate::errors::{SettingError, exception};
    use crate::inputs::{DocumentsArgument, ModelArgument};
    use crate::model::Model;

    /// The result is the model, or None after a dry run.
    #[pyfunction]
    #[pyo3(signature = (call, kind, documents, update=None, features=None))]
    fn train<'py>(
        py: Python<'py>,
        call: Call,
        kind: &str,
        documents: DocumentsArgument,
        update: Option<ModelArgument>,
        features: Option<ModelArgument>,
    ) -> PyResult<Finished<'py>> {
        let base = match (update, features) {
            (None, None) => None,
            (Some(model), None) => Some(BaseModel::Update(model.input())),
            (None, Some(model)) => Some(BaseModel::Features(model.input())),
            _ => return Err(SettingError::new_err("update cannot be used with features")),
        };
        run(py, &call, kind, |request: Train, context| {
            request.run(&documents.input(), base.as_ref(), context)
        })
    }

    /// The result is the recommended model if `save_model` had it trained, and else None.
    #[pyfunction]
    fn select<'py>(
        py: Python<'py>,
        call: Call,
        kind: &str,
        documents: DocumentsArgument,
    ) -> PyResult<Finished<'py>> {
        run(py, &call, kind, |request: Select, context| {
            let outcome = request.run(&documents.input(), context)?;
            Ok(outcome.map(|selected| selected.model))
        })
    }

    /// Every keyword of `train` for a kind, with its default, as a JSON object.
    #[pyfunction]
    fn defaults(kind: &str) -> PyResult<String> {
        let mut options = default_options::<Train>(kind)?;
        if let Value::Object(shared) = json!(RunOptions::default()) {
            options.extend(shared);
        }
        Ok(Value::Object(options).to_string())
    }

    fn default_options<R: TrainingRequest>(kind: &str) -> PyResult<Options> {
        let settings = Settings::of_kind(kind).map_err(exception)?;
        Ok(R::new(settings).options())
    }

    fn run<'py, R: TrainingRequest>(
        py: Python<'py>,
        call: &Call,
        kind: &str,
        task: impl FnOnce(R, &Context) -> semlat::Result<Outcome<Option<semlat::models::Model>>> + Send,
    ) -> PyResult<Finished<'py>> {
        // The request must know which options were given, so they all start as null.
        let mut unset = default_options::<R>(kind)?;
        unset.values_mut().for_each(|value| *value = Value::Null);
        call.run_from(py, unset.clone(), |mut given: Options, context| {
            given.retain(|name, _| unset.contains_key(name));
            let outcome = task(R::with_options(kind, given)?, context)?;
            Ok(outcome.map(|model| model.map(|model| Model(model.into()))))
        })
    }
}
