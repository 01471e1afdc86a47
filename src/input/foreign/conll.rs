//! Files with a token and its tags on each line.

use foldhash::HashSet;

use super::evidence::{Evidence, count};

const MAX_LINE_BYTES: usize = 300;

/// Whether most lines are CoNLL-U's, or tokens whose few tags recur.
pub(super) fn evidence(lines: &[&str]) -> Option<Evidence> {
    const MIN_CONVINCING_TOKENS: usize = 8;
    // Comments may outnumber a short sentence's tokens.
    let total = count(lines, |line| !line.starts_with("# "));
    let are_most = |fitting: usize| 5 * fitting > 3 * total;
    if are_most(count(lines, is_conllu)) {
        return Some(Evidence::Strong);
    }
    let tags = Vec::from_iter(lines.iter().filter_map(|line| tag(line)));
    let tag_set = HashSet::from_iter(tags.iter().copied());
    // `B-12` and `E-Class` end the names of products too, but a tagged text has other tags as well.
    let is_tag_set = tag_set.len() > 1 && !tag_set.iter().all(|tag| is_span_tag(tag));
    let is_strong = tags.len() >= MIN_CONVINCING_TOKENS && 2 * tag_set.len() <= tags.len();
    (is_tag_set && are_most(tags.len())).then_some(Evidence::strong_if(is_strong))
}

/// A sentence's heading, or a token's ten columns.
fn is_conllu(line: &str) -> bool {
    let fields = || line.split_ascii_whitespace();
    line.starts_with("# sent_id")
        || line.starts_with("# newdoc")
        || (line.len() <= MAX_LINE_BYTES
            && line.starts_with(char::is_numeric)
            && fields().count() >= 10
            && fields().any(|field| field == "_"))
}

/// A token's tag, such as `NNP` or `B-ORG`.
fn tag(line: &str) -> Option<&str> {
    if line.len() > MAX_LINE_BYTES {
        return None;
    }
    let is_numbered = line.starts_with(char::is_numeric);
    let fields = || line.split_ascii_whitespace();
    let last = fields().next_back()?;
    match fields().count() {
        2..=5 if last == "O" || is_span_tag(last) => Some(last),
        2 if line.contains('\t') && is_word_class(last) => Some(last),
        count @ 4.. if is_numbered && line.split('\t').count() == count => {
            fields().skip(2).find(|field| is_word_class(field))
        }
        _ => None,
    }
}

fn is_span_tag(tag: &str) -> bool {
    matches!(tag.as_bytes(), [b'B' | b'I' | b'E' | b'S', b'-', _, ..])
}

fn is_word_class(tag: &str) -> bool {
    let fits = |byte: u8| byte.is_ascii_uppercase() || byte.is_ascii_punctuation();
    tag.len() <= 5 && tag.bytes().all(fits)
}
