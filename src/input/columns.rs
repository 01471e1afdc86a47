//! Finding a column by its name, and listing the names for the user.

/// The column called `wanted`, else the first that differs only in case or outer spaces.
pub(crate) fn find_column(names: &[impl AsRef<str>], wanted: &str) -> Option<usize> {
    let loose = |name: &str| name.trim().to_lowercase();
    let names = || names.iter().map(AsRef::as_ref);
    names()
        .position(|name| name == wanted)
        .or_else(|| names().position(|name| loose(name) == loose(wanted)))
}

pub(super) fn listed(names: &[impl AsRef<str>]) -> String {
    listed_up_to(names, 80)
}

/// The first `most` names between backticks, and how many more there are.
pub(crate) fn listed_up_to(names: &[impl AsRef<str>], most: usize) -> String {
    let shown = names
        .iter()
        .take(most)
        .map(|name| format!("`{:.60}`", name.as_ref()));
    let more = (names.len() > most).then(|| format!("and {} more", names.len() - most));
    Vec::from_iter(shown.chain(more)).join(", ")
}

pub(crate) fn missing_column(wanted: &str, names: &[impl AsRef<str>], option: &str) -> String {
    let advice = match listed(names) {
        list if list.is_empty() => format!("This input has no columns for {option} to use."),
        list => format!("The columns are {list}. Name one with {option}."),
    };
    format!("there is no column `{wanted}`\n  {advice}")
}
