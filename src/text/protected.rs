//! A user's own terms, each of which is one token however it is spelt.

use std::collections::BTreeMap;
use std::ops::{Bound, Range};

use super::characters::{Class, class};
use super::codes::code_at;
use super::noise::address;

#[derive(Debug, Default)]
pub(crate) struct ProtectedTerms {
    /// Each term in small letters, with its token.
    tokens: BTreeMap<String, String>,
}

impl ProtectedTerms {
    pub fn new(tokens: &[String]) -> Self {
        let entry = |token: &String| (token.to_lowercase(), token.clone());
        Self {
            tokens: tokens.iter().map(entry).collect(),
        }
    }

    /// The first term in `text`, with its token. No term starts or ends inside a word or an address.
    pub(super) fn find(&self, text: &str, lower: &str) -> Option<(Range<usize>, &str)> {
        let mut at = 0;
        while !self.tokens.is_empty()
            && let Some(first) = text[at..].chars().next()
        {
            let rest = &lower[at..];
            let is_word = matches!(class(first), Class::Letter | Class::Digit);
            let word = if is_word { code_at(rest) } else { "" };
            let address = address(rest).filter(|address| is_word && address.start == 0);
            let whole = address.map_or(word.trim_end_matches("'s").len(), |address| address.end);
            if let Some((len, token)) = self.longest_at(&text[at..]).filter(|term| term.0 >= whole)
            {
                let after = &lower[at + len..];
                let clitic = ["'s", "’s"].into_iter().find(|clitic| {
                    (after.strip_prefix(clitic)).is_some_and(|rest| !rest.starts_with(is_spelt))
                });
                return Some((at..at + len + clitic.map_or(0, str::len), token));
            }
            at += whole.max(word.len()).max(first.len_utf8());
        }
        None
    }

    fn longest_at(&self, text: &str) -> Option<(usize, &str)> {
        let mut prefix = String::new();
        let mut longest = None;
        for (at, c) in text.char_indices() {
            if c.is_whitespace() && prefix.ends_with(' ') {
                continue;
            }
            prefix.extend(fold(c));
            let from = (Bound::Included(&*prefix), Bound::Unbounded);
            let next = self.tokens.range::<str, _>(from).next();
            let Some((term, token)) = next.filter(|(term, _)| term.starts_with(&prefix)) else {
                break;
            };
            let (found, after) = text.split_at(at + c.len_utf8());
            let is_inside_word = is_spelt(c) && after.starts_with(is_spelt);
            if *term == prefix && !is_inside_word && (term == token || found == token) {
                longest = Some((found.len(), token.as_str()));
            }
        }
        longest
    }
}

fn is_spelt(c: char) -> bool {
    matches!(class(c), Class::Letter | Class::Mark | Class::Digit)
}

pub(super) fn fold(c: char) -> impl Iterator<Item = char> {
    match c {
        '’' => '\'',
        'İ' => 'i',
        _ if c.is_whitespace() => ' ',
        _ => c,
    }
    .to_lowercase()
}
