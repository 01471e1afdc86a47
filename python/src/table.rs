//! A task's rows as NumPy arrays and lists, which semlat/_table.py wraps.

use numpy::ndarray::Array2;
use numpy::{Element, IntoPyArray};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use semlat::formats::{Table, Value, Values};

/// A list with each field's name, its values, and the names of its places if it is a vector.
pub fn columns(py: Python<'_>, table: Table) -> PyResult<Bound<'_, PyAny>> {
    let mut columns = Vec::new();
    for column in table.columns {
        let (values, places) = match column.values {
            Values::Single(values) => (single(py, &values)?, None),
            Values::Vectors(places, values) => {
                (matrix(py, table.len, places.len(), values), Some(places))
            }
            Values::Scores(places, values) => {
                (matrix(py, table.len, places.len(), values), Some(places))
            }
        };
        columns.push((column.name, values, places));
    }
    columns.into_bound_py_any(py)
}

fn matrix<T: Element>(
    py: Python<'_>,
    rows: usize,
    width: usize,
    values: Vec<T>,
) -> Bound<'_, PyAny> {
    let matrix =
        Array2::from_shape_vec((rows, width), values).expect("a field's vectors have one length");
    matrix.into_pyarray(py).into_any()
}

/// An array of the narrowest type that holds all of them, in which NaN is a missing number.
fn single<'py>(py: Python<'py>, values: &[Value]) -> PyResult<Bound<'py, PyAny>> {
    let integer = |value: &Value| match *value {
        Value::Integer(integer) => Some(integer),
        _ => None,
    };
    let number = |value: &Value| match *value {
        Value::Integer(integer) => Some(integer as f64),
        Value::Number(number) => Some(number),
        Value::Missing => Some(f64::NAN),
        _ => None,
    };
    let flag = |value: &Value| match *value {
        Value::Flag(flag) => Some(flag),
        _ => None,
    };
    let typed = array(py, values, integer)
        .or_else(|| array(py, values, number))
        .or_else(|| array(py, values, flag));
    if let Some(typed) = typed {
        return Ok(typed);
    }
    let object = |value: &Value| match value {
        Value::Missing => Ok(py.None()),
        Value::Flag(flag) => flag.into_py_any(py),
        Value::Integer(integer) => integer.into_py_any(py),
        Value::Number(number) => number.into_py_any(py),
        Value::Text(text) => (**text).into_py_any(py),
        Value::Nested(value) => nested(py, value),
    };
    let objects: Vec<_> = values.iter().map(object).collect::<PyResult<_>>()?;
    Ok(objects.into_pyarray(py).into_any())
}

fn array<'py, T: Element>(
    py: Python<'py>,
    values: &[Value],
    convert: impl Fn(&Value) -> Option<T>,
) -> Option<Bound<'py, PyAny>> {
    let converted: Vec<T> = values.iter().map(convert).collect::<Option<_>>()?;
    Some(converted.into_pyarray(py).into_any())
}

fn nested(py: Python, value: &serde_json::Value) -> PyResult<Py<PyAny>> {
    use serde_json::Value::{Array, Bool, Null, Number, Object, String};
    match value {
        Null => Ok(py.None()),
        Bool(flag) => flag.into_py_any(py),
        Number(number) if number.is_f64() => number.as_f64().into_py_any(py),
        Number(number) => number.as_i128().into_py_any(py),
        String(text) => text.into_py_any(py),
        Array(items) => items
            .iter()
            .map(|item| nested(py, item))
            .collect::<PyResult<Vec<_>>>()?
            .into_py_any(py),
        Object(entries) => {
            let mapping = pyo3::types::PyDict::new(py);
            for (key, value) in entries {
                mapping.set_item(key, nested(py, value)?)?;
            }
            mapping.into_py_any(py)
        }
    }
}
