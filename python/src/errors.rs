//! The library's errors as the exceptions of semlat/errors.py.

use std::collections::HashMap;
use std::io;

use pyo3::{PyErr, import_exception};
use semlat::{Error, Message, Name};

import_exception!(semlat.errors, SemlatError);
import_exception!(semlat.errors, InputError);
import_exception!(semlat.errors, SettingError);
import_exception!(semlat.errors, ModelFileError);
import_exception!(semlat.errors, LimitError);
import_exception!(semlat.errors, GpuError);
import_exception!(semlat.errors, UnknownWordError);

pub fn exception(error: Error) -> PyErr {
    exception_with(spell(&error.message(), &HashMap::new()), error)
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

/// With fields as keywords. `keywords` has those that Python has other names for.
pub fn spell(message: &Message, keywords: &HashMap<String, String>) -> String {
    let keyword = |field: &str| keywords.get(field).map_or(field, String::as_str).to_owned();
    // A task such as `train lda` is one function, which takes the kind as an argument.
    let function = |task: &str| format!("semlat.{}", task.split(' ').next().unwrap_or(task));
    message.spell(&|name| match name {
        Name::Field(field, None) => keyword(field),
        Name::Field(field, Some(value)) if value.parse::<f64>().is_ok() => {
            format!("{}={value}", keyword(field))
        }
        Name::Field(field, Some(value)) => format!("{}=\"{value}\"", keyword(field)),
        Name::Switch(field) => format!("{}=True", keyword(field)),
        Name::Command(task) => format!("`{}`", function(task)),
        Name::Help(task) => format!("`help({})`", function(task)),
    })
}
