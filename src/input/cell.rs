//! What a cell means: whether it is missing, and which label it spells.

use std::borrow::Cow;

use icu_normalizer::ComposingNormalizer;

/// What R, pandas, spreadsheets and databases write for a missing value. `None` is not among them,
/// since it is a usual name for a class.
const MISSING_MARKS: [&str; 17] = [
    "NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "\\N", "#N/A", "#NULL!",
    "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!",
];

/// Whether the cell is a mark such as `NA`. It is a value all the same where its writer set it apart
/// as a string.
pub(crate) fn is_missing_mark(cell: &str) -> bool {
    MISSING_MARKS.contains(&cell.trim())
}

/// The labels in a cell, without outer spaces: none, one, or the items of a list.
pub(crate) fn labels_in(cell: &str) -> Vec<Cow<'_, str>> {
    let cell = cell.trim();
    let mut labels = match list_items(cell) {
        Some(items) => Vec::from_iter(items.iter().map(|item| item.trim().to_owned().into())),
        None => vec![Cow::Borrowed(cell)],
    };
    labels.retain(|label| !label.is_empty());
    labels.dedup();
    labels
}

/// The cell as one label. A list of several stays as it is.
pub(crate) fn label_in(cell: &str) -> Cow<'_, str> {
    match <[_; 1]>::try_from(labels_in(cell)) {
        Ok([label]) => label,
        Err(labels) if labels.is_empty() => "".into(),
        Err(_) => cell.trim().into(),
    }
}

/// What all spellings of one label or id have in common. It is empty for a missing one.
///
/// `1` is `1.0`, `TRUE` is `true` and `["a"]` is `a`. But `01`, `1.10` and `Sport` differ from `1`, `1.1`
/// and `sport`, as codes, versions and names can.
pub fn label_key(cell: &str) -> String {
    let label = label_in(cell);
    match &*label {
        "TRUE" | "True" | "FALSE" | "False" => label.to_lowercase(),
        label => {
            let label = without_zero_fraction(label);
            ComposingNormalizer::new_nfc().normalize(label).into_owned()
        }
    }
}

/// pandas writes whole numbers as floats in a column that has gaps.
fn without_zero_fraction(label: &str) -> &str {
    let is_integer = |text: &str| {
        let digits = text.strip_prefix('-').unwrap_or(text);
        let is_padded = digits.len() > 1 && digits.starts_with('0');
        !digits.is_empty() && !is_padded && digits.bytes().all(|byte| byte.is_ascii_digit())
    };
    match label.split_once('.') {
        Some((whole, "0" | "00")) if is_integer(whole) => whole,
        _ => label,
    }
}

/// The items of a list as JSON, Python, NumPy or R writes it. None for other text, such as `[deleted]`.
pub(super) fn list_items(cell: &str) -> Option<Vec<String>> {
    let mut rest = [("[", "]"), ("{", "}"), ("c(", ")"), ("(", ",)")]
        .iter()
        .find_map(|(open, close)| cell.strip_prefix(open)?.strip_suffix(close))?;
    let is_gap = |c: char| c == ',' || c.is_whitespace();
    let mut items = Vec::new();
    loop {
        rest = rest.trim_start_matches(is_gap);
        let len = match rest.chars().next() {
            None => return Some(items),
            Some(quote @ ('"' | '\'')) => {
                let len = quoted_len(rest, quote)?;
                let plain = || rest[1..len - 1].replace("\\'", "'");
                items.push(serde_json::from_str(&rest[..len]).unwrap_or_else(|_| plain()));
                len
            }
            Some(_) => {
                let item = &rest[..rest.find(is_gap).unwrap_or(rest.len())];
                let is_flag = matches!(&*item.to_lowercase(), "true" | "false");
                if item != "None" && !is_missing_mark(item) {
                    (is_flag || item.parse::<f64>().is_ok()).then_some(())?;
                    items.push(item.to_owned());
                }
                item.len()
            }
        };
        rest = &rest[len..];
    }
}

/// The bytes of the string that `text` opens with, its quotation marks included.
fn quoted_len(text: &str, quote: char) -> Option<usize> {
    let mut is_escaped = false;
    let (end, _) = text.char_indices().skip(1).find(|&(_, c)| {
        let closes = c == quote && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        closes
    })?;
    Some(end + 1)
}
