//! A data frame's column as a column of the library's.

use numpy::{PyReadonlyArray1, PyUntypedArray};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyList, PyString, PyTuple};
use semlat::input::TableColumn;
use serde_json::Value;

use crate::errors::InputError;

/// A list that holds itself would else overflow the stack.
const MAX_NESTING: usize = 64;

/// Twin: `native_cells` in semlat/_tables.py.
#[derive(FromPyObject)]
pub enum Cells<'py> {
    Objects(Bound<'py, PyList>),
    /// As Python's floats, they would gain digits.
    Singles(PyReadonlyArray1<'py, f32>),
    /// Microseconds since 1970 began. NumPy's missing time lies outside the calendar.
    Times(PyReadonlyArray1<'py, i64>),
}

impl Cells<'_> {
    pub fn column(&self, name: String) -> PyResult<TableColumn> {
        let mut column = TableColumn::new(name);
        match self {
            Self::Objects(cells) => {
                for cell in cells {
                    cell.py().check_signals()?;
                    push(&mut column, &cell)?;
                }
            }
            Self::Singles(numbers) => {
                let numbers = numbers.as_array();
                numbers.iter().for_each(|&cell| column.push_number(cell));
            }
            Self::Times(times) => {
                let times = times.as_array();
                times.iter().for_each(|&cell| column.push_time(cell));
            }
        }
        Ok(column)
    }
}

fn push(column: &mut TableColumn, cell: &Bound<PyAny>) -> PyResult<()> {
    if let Ok(text) = cell.cast::<PyString>() {
        column.push_text(text.to_str()?);
    } else if let Ok(number) = cell.cast::<PyFloat>() {
        column.push_number(number.value());
    } else {
        match json(cell, 0)? {
            Value::Null => column.push_missing(),
            Value::String(text) => column.push_text(&text),
            nested @ (Value::Array(_) | Value::Object(_)) => column.push_nested(&nested),
            single => column.push_text(&single.to_string()),
        }
    }
    Ok(())
}

/// A value of a type that JSON lacks, such as a date or a decimal, is the string that Python prints.
fn json(value: &Bound<PyAny>, depth: usize) -> PyResult<Value> {
    if depth > MAX_NESTING {
        let problem = format!("a cell has lists or objects nested over {MAX_NESTING} deep");
        return Err(InputError::new_err(problem));
    }
    Ok(if value.is_none() {
        Value::Null
    } else if let Ok(text) = value.cast::<PyString>() {
        text.to_str()?.into()
    } else if let Ok(flag) = value.cast::<PyBool>() {
        flag.is_true().into()
    } else if let Ok(number) = value.cast::<PyFloat>() {
        number.value().into()
    } else if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() {
        let items = value.try_iter()?.map(|item| json(&item?, depth + 1));
        Value::Array(items.collect::<PyResult<_>>()?)
    } else if let Ok(members) = value.cast::<PyDict>() {
        let mut object = serde_json::Map::new();
        for (key, member) in members {
            object.insert(key.str()?.to_string(), json(&member, depth + 1)?);
        }
        object.into()
    } else if let Ok(bytes) = value.cast::<PyBytes>() {
        // As in a Parquet file, bytes that are no text, such as an image's, are left out.
        str::from_utf8(bytes.as_bytes()).ok().into()
    } else if value.is_instance_of::<PyUntypedArray>() {
        json(&value.call_method0("tolist")?, depth + 1)?
    } else if let Ok(integer) = value.extract::<i64>() {
        integer.into()
    } else if is_missing(value)? {
        Value::Null
    } else {
        value.str()?.to_str()?.into()
    })
}

/// NaT and NaN of any type differ from themselves. pandas' NA compares as NA.
fn is_missing(value: &Bound<PyAny>) -> PyResult<bool> {
    Ok(value.get_type().name()? == "NAType" || value.ne(value).unwrap_or(false))
}
