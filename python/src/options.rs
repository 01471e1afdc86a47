//! The tasks' options, for `help()`. Twin: semlat/_options.py.

use std::collections::HashMap;

use pyo3::prelude::*;
use semlat::tasks;
use serde::Serialize;

use crate::call::Keywords;

/// Each function's keywords with their defaults, as a JSON object. Those of `train` and `select`
/// depend on the kind of model.
#[pyfunction]
pub fn task_defaults() -> HashMap<&'static str, String> {
    HashMap::from([
        ("bench", defaults::<tasks::Bench>()),
        ("cluster", defaults::<tasks::Cluster>()),
        ("compare", defaults::<tasks::Compare>()),
        ("devices", defaults::<tasks::Devices>()),
        ("effects", defaults::<tasks::Effects>()),
        ("evaluate", defaults::<tasks::Evaluate>()),
        ("explain", defaults::<tasks::Explain>()),
        ("export", defaults::<tasks::Export>()),
        ("import_model", defaults::<tasks::Import>()),
        ("index", defaults::<tasks::Index>()),
        ("info", defaults::<tasks::Info>()),
        ("intrusion", defaults::<tasks::Intrusion>()),
        ("neighbors", defaults::<tasks::Neighbors>()),
        ("pairwise", defaults::<tasks::Pairwise>()),
        ("predict", defaults::<tasks::Predict>()),
        ("prepare", defaults::<tasks::Prepare>()),
        ("relevance", defaults::<tasks::Relevance>()),
        ("report", defaults::<tasks::Report>()),
        ("search", defaults::<tasks::Search>()),
        ("selftest", defaults::<tasks::Selftest>()),
        ("split", defaults::<tasks::Split>()),
        ("topics", defaults::<tasks::Topics>()),
        ("transform", defaults::<tasks::Transform>()),
    ])
}

fn defaults<Request: Default + Serialize>() -> String {
    serde_json::json!(Keywords::<Request>::default()).to_string()
}
