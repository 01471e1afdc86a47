//! Whether a cell is the name of its column, or one more value.

/// Whether a supposed name is one more value of its column, as `doc1` is above `doc2`.
pub(in crate::input) fn is_like_its_cells<'a>(
    name: &str,
    mut cells: impl Iterator<Item = &'a str> + Clone,
) -> bool {
    let shape = |text: &str| text.trim().replace(|c: char| c.is_ascii_digit(), "");
    let has_digit = |text: &str| text.contains(|c: char| c.is_ascii_digit());
    let is_numbered_alike =
        |first| has_digit(name) && has_digit(first) && shape(name) == shape(first);
    cells.clone().next().is_some_and(is_numbered_alike)
        || cells.any(|cell| cell.trim() == name.trim())
}

/// Whether a name has letters and the cells below it have none, which no row of data would do.
pub(in crate::input) fn is_unlike_its_cells<'a>(
    name: &str,
    cells: impl Iterator<Item = &'a str>,
) -> bool {
    let has_letter = |text: &str| text.contains(char::is_alphabetic);
    let mut cells = cells.peekable();
    has_letter(name) && cells.peek().is_some() && !cells.any(has_letter)
}

/// Whether a supposed name is prose. A survey's question is a name.
pub(in crate::input) fn is_sentence(name: &str) -> bool {
    let is_long = name.split_whitespace().count() > 3
        || (!name.is_ascii() && name.chars().count() > 30)
        || name.contains('。');
    is_long && !name.contains(['?', '？']) && !name.trim_end().ends_with([':', ')', ']'])
}
