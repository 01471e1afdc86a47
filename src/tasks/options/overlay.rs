//! From options by name, as flags and keywords give them, to a request.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::message::field;
use crate::{Error, Result};

/// `base` with the fields that `given` names set. A null leaves its field as it is.
///
/// A choice may have `_` for `-` and any case, and one item may stand for a list of it. An unknown
/// name or an unfit value is an error that names the field.
pub fn overlay<T: Serialize + DeserializeOwned>(base: &T, given: Map<String, Value>) -> Result<T> {
    let mut fields = serde_json::to_value(base).expect("a request is plain data");
    let check = |fields: &Value| T::deserialize(fields).map(drop);
    for (name, value) in given {
        set(&mut fields, &name, value, &check)?;
    }
    Ok(T::deserialize(&fields).expect("each field was checked as it was set"))
}

fn set(
    fields: &mut Value,
    name: &str,
    value: Value,
    check: &dyn Fn(&Value) -> serde_json::Result<()>,
) -> Result<()> {
    let Some(old) = fields.get(name) else {
        return Err(unknown(fields, name));
    };
    if value.is_null() || value == *old {
        return Ok(());
    }
    let value = match old.is_array() && !value.is_array() {
        true => Value::Array(vec![value]),
        false => value,
    };
    let as_choice = value
        .as_str()
        .map(|text| text.to_lowercase().replace('_', "-"));
    let mut try_value = |value| {
        fields[name] = value;
        check(fields)
    };
    let Err(cause) = try_value(value) else {
        return Ok(());
    };
    match as_choice.map(|choice| try_value(choice.into())) {
        Some(Ok(())) => Ok(()),
        _ => Err(Error::setting(format!("{}: {cause}", field(name)))),
    }
}

fn unknown(fields: &Value, name: &str) -> Error {
    const MIN_LIKENESS: f64 = 0.8;
    let known = fields.as_object().into_iter().flat_map(Map::keys);
    let scored = known.map(|known| (strsim::jaro_winkler(name, known), known));
    let advice = match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((likeness, nearest)) if likeness >= MIN_LIKENESS => {
            format!("; the nearest is {}", field(nearest))
        }
        _ => String::new(),
    };
    Error::setting(format!("there is no option `{name}` here{advice}"))
}
