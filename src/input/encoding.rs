//! Text encodings by the names that people give them.

use encoding_rs::Encoding;

use crate::message::field;
use crate::{Error, Result};

pub(crate) fn encoding_named(label: &str) -> Result<&'static Encoding> {
    // Python's names for some encodings are not among the web's labels.
    let label = match label.to_lowercase().replace(['-', '_'], "").as_str() {
        "utf8sig" => "utf-8",
        "latin1" => "latin1",
        "cp932" => "shift_jis",
        "cp936" => "gbk",
        "cp949" => "euc-kr",
        _ => label,
    };
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        Error::setting(format!(
            "{}: `{label}` is not known; try utf-8, utf-16le, windows-1252, shift_jis or gbk",
            field("encoding")
        ))
    })
}
