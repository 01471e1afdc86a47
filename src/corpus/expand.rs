//! A count file as a corpus, with each word repeated as often as it was counted.

use foldhash::HashMap;
use rayon::prelude::*;

use super::file::Tokens;
use super::interner::Interner;
use super::{Column, Corpus};
use crate::Result;
use crate::input::{CountFile, Source};
use crate::store::Spill;
use crate::text::Tokenizer;

/// The words stay as the file spells them. `tokenizer` is for the text that a model meets later.
pub(super) fn corpus(mut file: CountFile, source: &Source, tokenizer: Tokenizer) -> Result<Corpus> {
    // Sorted, the same counts give the same corpus in every layout.
    file.cells.par_sort_unstable();
    let mut words = Interner::default();
    let mut ids = HashMap::default();
    let mut tokens = Spill::zeroed(file.cells.iter().map(|c| c.count as usize).sum())?;
    let mut end = 0;
    let mut offsets = Vec::with_capacity(file.documents + 1);
    for cell in &file.cells {
        offsets.resize(cell.document as usize + 1, end as u64);
        let id = ids.entry(cell.word);
        let id = *id.or_insert_with(|| words.intern(&file.word(cell.word)));
        tokens[end..][..cell.count as usize].fill(id);
        end += cell.count as usize;
    }
    offsets.resize(file.documents + 1, tokens.len() as u64);
    Ok(Corpus {
        texts: None,
        name: source.to_string(),
        tokenizer,
        from_counts: true,
        reading: Default::default(),
        words: words.into_words(),
        offsets: offsets.into(),
        tokens: Tokens::Owned(tokens),
        breaks: Default::default(),
        ids: file
            .ids
            .unwrap_or_else(|| (1..=file.documents).map(|row| row.to_string()).collect()),
        columns: Vec::from_iter(file.labels.map(|values| Column {
            name: "label".to_owned(),
            values,
        })),
        vectors: None,
        dates: None,
        phrasing: Default::default(),
        has_own_ids: false,
        nested: Default::default(),
    })
}
