//! Records and markup of a kind that has no name.

use foldhash::HashMap;

use super::evidence::{Evidence, count};

/// Whether many lines are markup, or fields come again and again in one order.
pub(super) fn evidence(lines: &[&str]) -> Option<Evidence> {
    const MIN_MARKUP_LINES: usize = 2;
    const MIN_CONVINCING_LINES: usize = 10;
    let are_many = |fits: fn(&str) -> bool| {
        let fitting = count(lines, fits);
        fitting >= MIN_MARKUP_LINES && 5 * fitting > 2 * lines.len()
    };
    let fields = recurring_fields(lines);
    // Speakers who take turns look like fields, but their names have none of these marks.
    let has_keys = fields.iter().any(|name| name.contains(['/', '"', '<']));
    let is_strong = lines.len() >= MIN_CONVINCING_LINES && (has_keys || are_many(is_markup));
    let is_likely = !fields.is_empty() || are_many(|line| is_markup(line) || is_wordless(line));
    is_likely.then_some(Evidence::strong_if(is_strong))
}

/// The names of fields that keep following each other in threes, and are seldom met otherwise.
fn recurring_fields<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    /// With fewer records, their fields must also be a good part of the file.
    const CONVINCING_RECORDS: usize = 4;
    let fields = Vec::from_iter(lines.iter().map(|line| field_name(line)));
    let mut totals = HashMap::<&str, usize>::default();
    for name in fields.iter().flatten() {
        *totals.entry(name).or_default() += 1;
    }
    let mut runs = HashMap::<[&str; 3], usize>::default();
    for run in fields.windows(3) {
        if let [Some(a), Some(b), Some(c)] = *run
            && a != b
            && b != c
            && a != c
        {
            *runs.entry([a, b, c]).or_default() += 1;
        }
    }
    runs.retain(|names, &mut records| {
        (records >= CONVINCING_RECORDS || (records > 1 && 15 * records >= lines.len()))
            && names.iter().all(|name| 5 * records >= 4 * totals[name])
    });
    runs.into_keys().flatten().collect()
}

/// The name in `Title: ...`, `"title": ...`, `title = ...`, `<title>...` or `TI ...`.
fn field_name(line: &str) -> Option<&str> {
    const MAX_NAME_BYTES: usize = 30;
    let start = &line[..line.floor_char_boundary(MAX_NAME_BYTES)];
    let is_code = |word: &&str| {
        (2..=3).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_uppercase())
    };
    let name = match start.split_once([':', '=', '>']) {
        Some((name, rest)) if !rest.starts_with("//") && name.split(' ').count() <= 3 => name,
        _ => start.split_whitespace().next().filter(is_code)?,
    };
    name.contains(char::is_alphabetic).then_some(name)
}

/// Whether a line is a tag, a bracket, a whole record or tree, or a row of figures.
fn is_markup(line: &str) -> bool {
    let is_bracket =
        line.ends_with(['{', '[']) || line.trim_matches(['}', ']', ',', ';']).is_empty();
    let is_nested = (line.starts_with('{') && line.trim_end_matches(',').ends_with('}'))
        || (line.starts_with('(') && line.ends_with("))"));
    let is_figures = is_wordless(line) && line.split([' ', '\t', ',', ';']).count() > 2;
    is_bracket || is_nested || is_figures || is_lone_tag(line)
}

/// Such as a rule, but also an answer such as `10/10`.
fn is_wordless(line: &str) -> bool {
    // Whole numbers may be tokens, and a short run of marks is how people decline to answer.
    line.len() > 3
        && line.is_ascii()
        && !line.contains(char::is_alphabetic)
        && line.contains(|c: char| c.is_ascii_punctuation())
}

pub(super) fn is_lone_tag(line: &str) -> bool {
    let inside = line
        .strip_prefix('<')
        .and_then(|rest| rest.strip_suffix('>'));
    inside.is_some_and(|inside| {
        inside.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/') && !inside.contains('>')
    })
}
