//! The library's errors as the exceptions of semlat/errors.py.

use std::io;

use pyo3::{PyErr, import_exception};
use semlat::Error;

import_exception!(semlat.errors, SemlatError);
import_exception!(semlat.errors, InputError);
import_exception!(semlat.errors, SettingError);
import_exception!(semlat.errors, ModelFileError);
import_exception!(semlat.errors, LimitError);
import_exception!(semlat.errors, GpuError);
import_exception!(semlat.errors, UnknownWordError);

pub fn exception(error: Error) -> PyErr {
    exception_with(in_python_terms(&error.to_string()), error)
}

pub fn exception_with(message: String, error: Error) -> PyErr {
    match error {
        Error::Read { cause, .. } | Error::Write { cause, .. } => {
            io::Error::new(cause.kind(), message).into()
        }
        Error::Input { .. } => InputError::new_err(message),
        Error::Setting(_) => SettingError::new_err(message),
        Error::Stored { .. } => ModelFileError::new_err(message),
        Error::Limit(_) => LimitError::new_err(message),
        Error::Gpu(_) | Error::GpuMemory(_) => GpuError::new_err(message),
        Error::UnknownWord { .. } => UnknownWordError::new_err(message),
        _ => SemlatError::new_err(message),
    }
}

/// Turns the command line's options into parameters: `--min-df` into `min_df`.
pub fn in_python_terms(message: &str) -> String {
    let mut parts = message.split(" --");
    let first = parts.next().unwrap_or_default();
    let first = first.strip_prefix("--").map_or(first.to_owned(), renamed);
    parts.fold(first, |done, part| done + " " + &renamed(part))
}

/// For text that starts with an option's name.
fn renamed(text: &str) -> String {
    let (option, rest) = text.split_at(
        text.find(|c: char| !c.is_ascii_lowercase() && c != '-')
            .unwrap_or(text.len()),
    );
    let name = match option {
        "" => "--",
        "topics" | "dimensions" => "n_components",
        "iterations" | "passes" | "epochs" => "n_iter",
        "threads" => "n_jobs",
        "seed" => "random_state",
        "text-column" => "the documents",
        other => &other.replace('-', "_"),
    };
    format!("{name}{rest}")
}

/// One of an enumeration's values, by its name on the command line.
pub fn choice<T: clap::ValueEnum>(parameter: &str, name: &str) -> semlat::Result<T> {
    T::from_str(&name.replace('_', "-"), true).map_err(|_| {
        let all = T::value_variants().iter().filter_map(T::to_possible_value);
        let all = Vec::from_iter(all.map(|value| format!("'{}'", value.get_name())));
        Error::setting(format!(
            "{parameter} must be one of {}, not '{name}'",
            all.join(", ")
        ))
    })
}
