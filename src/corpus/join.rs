//! Several corpora as one.

use super::breaks::BreaksBuilder;
use super::file::Tokens;
use super::interner::Interner;
use super::{Column, Corpus, PrecomputedVectors};
use crate::input::{ReadSettings, find_column};
use crate::message::{field, switch};
use crate::store::{Spill, Strings, StringsBuilder};
use crate::{Error, Result};

impl Corpus {
    /// Fails unless its tokens were cut with the protected terms of `other`, which is called `name`.
    pub(super) fn check_protected_terms(&self, other: &ReadSettings, name: &str) -> Result<()> {
        let own = &self.reading.protected_terms;
        let others = &other.protected_terms;
        let is_in_one = |term: &&String| own.contains(term) != others.contains(term);
        let is_cut = self.has_word_order() && self.tokenizer.normalizes();
        let Some(term) = (is_cut && own != others)
            .then(|| own.iter().chain(others).find(is_in_one))
            .flatten()
        else {
            return Ok(());
        };
        let problem = format!(
            "only one of this and {name} was read with `{term}` protected, so their words would not match\n  \
             Give the raw text, or read both with the same {}.",
            field("protect")
        );
        Err(Error::input(&self.name, problem))
    }

    /// The documents of each in turn, with their ids. A column that a part lacks is empty there.
    pub fn joined(parts: &[&Self]) -> Result<Self> {
        let Some(first) = parts.first() else {
            return Err(Error::setting("there are no documents to join"));
        };
        // Today's tokens can be cut as semlat 0.1 cut them, but not the other way.
        let is_newer = |part: &&Self| {
            parts
                .iter()
                .any(|other| part.is_newer_than(other.tokenizer))
        };
        if let Some(at) = parts.iter().position(is_newer) {
            let older = parts[at].in_released_tokens()?;
            return Self::joined(&[&parts[..at], &[&older], &parts[at + 1..]].concat());
        }
        let mut breaks = BreaksBuilder::default();
        let mut words = Interner::default();
        let mut tokens = Spill::zeroed(parts.iter().map(|part| part.token_count()).sum())?;
        let mut offsets = Spill::<u64>::zeroed(1)?;
        let mut names: Vec<&str> = Vec::new();
        for part in parts {
            if part.tokenizer.normalizes() != first.tokenizer.normalizes() {
                let problem = format!(
                    "only one of this and {} was read with {}, so their words would not match",
                    first.name,
                    switch("pretokenized")
                );
                return Err(Error::input(&part.name, problem));
            }
            part.check_protected_terms(&first.reading, &first.name)?;
            let ids = Vec::from_iter(part.words.iter().map(|word| words.intern(word)));
            let start = offsets[offsets.len() - 1] as usize;
            tokens[start..]
                .iter_mut()
                .zip(part.tokens()?)
                .for_each(|(to, &word)| *to = ids[word as usize]);
            breaks.copy(&part.breaks, 0..part.token_count(), start)?;
            part.spans()
                .try_for_each(|span| offsets.push((start + span.end) as u64))?;
            let new = part.columns.iter().map(|column| column.name.as_str());
            let new = Vec::from_iter(new.filter(|name| find_column(&names, name).is_none()));
            names.extend(new);
        }
        let column = |name: &str| {
            let mut values = StringsBuilder::new(0)?;
            for part in parts {
                match part.column(name, "") {
                    Ok(column) => column
                        .values
                        .iter()
                        .try_for_each(|value| values.push(value))?,
                    Err(_) => part.ids.iter().try_for_each(|_| values.push(""))?,
                }
            }
            Ok(Column {
                name: name.to_owned(),
                values: values.finish(),
            })
        };
        let texts: Option<Vec<&Strings>> = parts.iter().map(|part| part.texts()).collect();
        Ok(Self {
            name: first.name.clone(),
            tokenizer: first.tokenizer,
            from_counts: parts.iter().any(|part| part.from_counts),
            reading: ReadSettings::joined(parts.iter().map(|part| &part.reading)),
            words: words.into_words(),
            offsets: offsets.into(),
            tokens: Tokens::Owned(tokens),
            breaks: breaks.finish(),
            ids: Strings::spilling(parts.iter().flat_map(|part| part.ids.iter()))?,
            vectors: PrecomputedVectors::joined(parts),
            dates: (first.dates.clone())
                .filter(|_| parts.iter().all(|part| part.dates == first.dates)),
            phrasing: Default::default(),
            has_own_ids: parts.iter().any(|part| part.has_own_ids),
            nested: Default::default(),
            columns: names.into_iter().map(column).collect::<Result<_>>()?,
            texts: texts
                .map(|texts| Strings::spilling(texts.into_iter().flat_map(Strings::iter)))
                .transpose()?,
        })
    }
}
