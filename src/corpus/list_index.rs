//! Finding the entries of a user's word list in a vocabulary.

use foldhash::HashMap;

use super::Vocabulary;
use crate::text::Tailoring;

pub(crate) struct ListIndex<'a> {
    vocabulary: &'a Vocabulary,
    ids: HashMap<&'a str, u32>,
    tailoring: Tailoring,
}

impl Vocabulary {
    pub(crate) fn list_index(&self) -> ListIndex<'_> {
        ListIndex {
            vocabulary: self,
            ids: self.index(),
            tailoring: self.reading().tailoring(),
        }
    }
}

impl ListIndex<'_> {
    /// The words of an entry, with the longest phrases among them. What is not found goes to `unknown`.
    pub fn find(&self, entry: &str, unknown: &mut Vec<String>) -> Vec<u32> {
        let parts = Vec::from_iter(entry.split_whitespace());
        let mut found = Vec::new();
        let mut rest = &parts[..];
        while let Some(&first) = rest.first() {
            let phrase = |len: usize| Some((self.whole(&rest[..len].join(" "))?, len));
            let longest = (1..=rest.len().min(8)).rev().find_map(phrase);
            let words = match longest {
                Some((id, _)) => vec![id],
                None => self.loosely(first),
            };
            unknown.extend(words.is_empty().then(|| first.to_owned()));
            found.extend(words);
            rest = &rest[longest.map_or(1, |(_, len)| len)..];
        }
        found
    }

    fn tokens(&self, text: &str) -> Vec<String> {
        self.vocabulary
            .tokenizer()
            .list_entry(text, &self.tailoring)
    }

    fn token(&self, token: &str) -> Option<u32> {
        self.ids.get(&*self.vocabulary.form(token)?).copied()
    }

    fn whole(&self, text: &str) -> Option<u32> {
        let read = || {
            self.token(&self.tokens(text).join(" "))
                .filter(|_| !text.ends_with('*'))
        };
        self.ids.get(text).copied().or_else(read)
    }

    /// A prefix, or something that the tokeniser cuts in several, as it does `e-mail`.
    fn loosely(&self, text: &str) -> Vec<u32> {
        let Some(prefix) = text.strip_suffix('*') else {
            return Vec::from_iter(
                self.tokens(text)
                    .iter()
                    .filter_map(|token| self.token(token)),
            );
        };
        let prefix = self.tokens(prefix).join(" ");
        let starts_so = |word: &str| !prefix.is_empty() && word.starts_with(&prefix);
        let words = self.vocabulary.words().iter().zip(0..);
        let matches = words.filter(|(word, _)| starts_so(word)).map(|(_, id)| id);
        // A stem may be shorter than the prefix.
        matches.chain(self.token(&prefix)).collect()
    }
}
