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
    /// A bit for each ASCII character that some term starts with.
    initials: u128,
}

impl ProtectedTerms {
    pub fn new(tokens: &[String]) -> Self {
        let entry = |token: &String| (token.to_lowercase(), token.clone());
        let tokens = BTreeMap::from_iter(tokens.iter().map(entry));
        let initials = tokens.keys().filter_map(|term| term.bytes().next());
        Self {
            initials: (initials.filter(u8::is_ascii)).fold(0, |bits, byte| bits | (1 << byte)),
            tokens,
        }
    }

    /// The first term in `text`, with its token. No term starts or ends inside a word or an address.
    pub(super) fn find(&self, text: &str, lower: &str) -> Option<(Range<usize>, &str)> {
        if self.tokens.is_empty() {
            return None;
        }
        let mut at = self.plain_len(lower);
        while let Some(first) = text[at..].chars().next() {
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
            at += self.plain_len(&lower[at..]);
        }
        None
    }

    /// The length of the spaces and the words of ASCII letters at the start of `lower` that start
    /// no term. Most text is like that, and needs no search for codes and addresses.
    fn plain_len(&self, lower: &str) -> usize {
        let bytes = lower.as_bytes();
        let mut at = 0;
        loop {
            let letters = bytes[at..].iter().take_while(|b| b.is_ascii_lowercase());
            let end = at + letters.count();
            let is_plain = bytes.get(end).is_some_and(u8::is_ascii_whitespace);
            let has_initial = || end > at && self.initials & (1 << bytes[at]) != 0;
            if !is_plain || (has_initial() && self.first_with(&lower[at..end]).is_some()) {
                return at;
            }
            at = end + 1;
        }
    }

    /// The first term that starts with `prefix`, and its token.
    fn first_with(&self, prefix: &str) -> Option<(&String, &String)> {
        let from = (Bound::Included(prefix), Bound::Unbounded);
        let next = self.tokens.range::<str, _>(from).next();
        next.filter(|(term, _)| term.starts_with(prefix))
    }

    fn longest_at(&self, text: &str) -> Option<(usize, &str)> {
        let mut prefix = String::new();
        let mut longest = None;
        for (at, c) in text.char_indices() {
            if c.is_whitespace() && prefix.ends_with(' ') {
                continue;
            }
            prefix.extend(fold(c));
            let Some((term, token)) = self.first_with(&prefix) else {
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
