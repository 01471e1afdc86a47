//! One JSON value to cells.

use std::fmt;

use serde::de::{self, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::split::Scanner;
use crate::input::limits::{MAX_KEYS, MAX_NESTING};
use crate::input::row::Value;

/// An object's keys and values. Raw values keep a number's digits, so a long id is not rounded.
pub(super) fn entries(object: &str) -> serde_json::Result<Vec<(String, &RawValue)>> {
    struct Entries;

    impl<'a> Visitor<'a> for Entries {
        type Value = Vec<(String, &'a RawValue)>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            let mut entries = Vec::new();
            while let Some(entry) = map.next_entry()? {
                entries.push(entry);
                if entries.len() > MAX_KEYS {
                    return Err(de::Error::custom(too_many_keys()));
                }
            }
            Ok(entries)
        }
    }

    let mut parser = serde_json::Deserializer::from_str(object);
    let entries = parser.deserialize_map(Entries)?;
    parser.end().map(|()| entries)
}

pub(super) fn too_many_keys() -> String {
    format!("there are over {MAX_KEYS} different keys")
}

pub(super) fn cell(json: &str) -> Result<Value, String> {
    if json.starts_with(['[', '{']) {
        let mut scanner = Scanner::default();
        for byte in json.bytes() {
            scanner.take(byte);
            if scanner.depth > MAX_NESTING {
                return Err(format!("the JSON is nested over {MAX_NESTING} deep"));
            }
        }
    }
    Ok(Value::of_json(json))
}

/// The JSON with `null` for each bare `NaN`, which Python writes for a missing value.
pub(super) fn without_nan(json: &str) -> Option<String> {
    if !json.contains("NaN") {
        return None;
    }
    let mut scanner = Scanner::default();
    let mut mended = String::new();
    for (index, part) in json.split("NaN").enumerate() {
        if index > 0 {
            mended.push_str(if scanner.in_string { "NaN" } else { "null" });
            scanner.take(b'N');
        }
        mended.push_str(part);
        part.bytes().for_each(|byte| scanner.take(byte));
    }
    (mended != json).then_some(mended)
}
