//! Cells that hold a list.

use std::fmt;

use serde::de::{Deserializer, SeqAccess, Visitor};

/// A list of strings as one, with spaces between.
pub(super) fn joined_strings(list: &str) -> Option<String> {
    struct Joined;

    impl<'a> Visitor<'a> for Joined {
        type Value = String;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("a list of strings")
        }

        fn visit_seq<A: SeqAccess<'a>>(self, mut list: A) -> Result<String, A::Error> {
            let mut joined = String::new();
            while let Some(text) = list.next_element::<String>()? {
                joined.extend([if joined.is_empty() { "" } else { " " }, &text]);
            }
            Ok(joined)
        }
    }

    serde_json::Deserializer::from_str(list)
        .deserialize_seq(Joined)
        .ok()
}
