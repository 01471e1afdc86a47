//! What a cell means: whether it is missing, and which label it spells.

use std::borrow::Cow;

use icu_normalizer::ComposingNormalizer;

use super::literals::{Item, items};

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

/// Whether the cell lists several labels, perhaps without quotation marks, as Spark's `[a, b]` and
/// Postgres's `{a,b}` do.
pub(crate) fn has_several_labels(cell: &str) -> bool {
    let cell = cell.trim();
    if list_items(cell).is_some() {
        return labels_in(cell).len() > 1;
    }
    let inside = |open, close| cell.strip_prefix(open)?.strip_suffix(close);
    let items = inside('[', ']').or_else(|| inside('{', '}'));
    // `[a], [b]` is not in one pair of brackets, and a JSON object is no list.
    items.is_some_and(|items| items.contains(',') && !items.contains(']') && !items.contains("\":"))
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
    let mut labels = Vec::new();
    for item in items(cell)? {
        match item? {
            Item::String(label) => labels.push(label),
            Item::Bare(item) if item == "None" || is_missing_mark(item) => {}
            Item::Bare(item) => {
                let is_flag = matches!(&*item.to_lowercase(), "true" | "false");
                (is_flag || item.parse::<f64>().is_ok()).then_some(())?;
                labels.push(item.to_owned());
            }
        }
    }
    Some(labels)
}
