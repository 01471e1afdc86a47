//! Several corpora as one.

use super::file::Tokens;
use super::interner::Interner;
use super::{Column, Corpus};
use crate::input::{ReadSettings, find_column};
use crate::store::{Spill, Strings};
use crate::{Error, Result};

impl Corpus {
    /// The documents of each in turn, with their ids. A column that a part lacks is empty there.
    pub fn joined(parts: &[&Self]) -> Result<Self> {
        let Some(first) = parts.first() else {
            return Err(Error::Setting("there are no documents to join".to_owned()));
        };
        let (mut words, mut tokens, mut offsets) = (
            Interner::default(),
            Spill::zeroed(parts.iter().map(|part| part.token_count()).sum())?,
            vec![0],
        );
        let mut names: Vec<&str> = Vec::new();
        for part in parts {
            if part.tokenizer != first.tokenizer {
                let problem = format!(
                    "only one of this and {} was read with --pretokenized, so their words would not match",
                    first.name
                );
                return Err(Error::input(&part.name, problem));
            }
            let ids = Vec::from_iter(part.words.iter().map(|word| words.intern(word)));
            let start = offsets[offsets.len() - 1] as usize;
            tokens[start..]
                .iter_mut()
                .zip(part.tokens()?)
                .for_each(|(to, &word)| *to = ids[word as usize]);
            offsets.extend(part.spans().map(|span| (start + span.end) as u64));
            let new = part.columns.iter().map(|column| column.name.as_str());
            let new = Vec::from_iter(new.filter(|name| find_column(&names, name).is_none()));
            names.extend(new);
        }
        let column = |name: &str| {
            let mut values = Strings::default();
            for part in parts {
                match part.column(name, "") {
                    Ok(column) => column.values.iter().for_each(|value| values.push(value)),
                    Err(_) => part.ids.iter().for_each(|_| values.push("")),
                }
            }
            let name = name.to_owned();
            Column { name, values }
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
            ids: parts.iter().flat_map(|part| part.ids.iter()).collect(),
            phrasing: Default::default(),
            has_own_ids: parts.iter().any(|part| part.has_own_ids),
            nested: Default::default(),
            columns: names.into_iter().map(column).collect(),
            texts: texts.map(|texts| texts.into_iter().flat_map(Strings::iter).collect()),
        })
    }
}
