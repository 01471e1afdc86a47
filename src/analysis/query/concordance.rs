//! Which words of some documents have a form, and which documents have a word.
//!
//! An index stores it for all words. A search of plain documents makes it for its queries' words.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use foldhash::HashSet;
use rayon::prelude::*;

use super::forms::{Forms, in_lower_case};
use crate::analysis::inverted::Inverter;
use crate::store::{Container, ContainerWriter, Paged, PagedLists, PagedStrings, Spill};
use crate::{Corpus, Error, Event, Observer, Result, Vocabulary};

const KEYS: &str = "concordance.keys";
const WORDS: &str = "concordance.words";
const DOCUMENTS: &str = "concordance.documents";

#[derive(Clone)]
pub(crate) struct Concordance {
    /// The [keys](Forms::each_key) of the words in byte order, each once for every word that has it.
    keys: PagedStrings<'static>,
    /// The word of each key.
    words: Paged<'static, u32>,
    /// For each word, the documents that have it, rising.
    documents: PagedLists<'static, u32>,
}

/// A key to look up, from [`Forms::sought_key`].
pub(super) struct Sought<'a> {
    pub key: &'a str,
    pub is_prefix: bool,
}

impl Concordance {
    pub fn of_all_words(
        corpus: &Corpus,
        vocabulary: &Vocabulary,
        observer: &dyn Observer,
    ) -> Result<Self> {
        Self::build(corpus, vocabulary, true, &|_| true, observer)
    }

    /// It answers for these keys, and no others.
    pub(super) fn of_sought(
        sought: &[Sought],
        corpus: &Corpus,
        vocabulary: &Vocabulary,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let keys = HashSet::from_iter(sought.iter().map(|sought| sought.key.as_bytes()));
        let prefixes = sought.iter().filter(|sought| sought.is_prefix);
        let prefix_lengths = HashSet::from_iter(prefixes.map(|prefix| prefix.key.len()));
        let is_wanted = |key: &str| {
            let starts = prefix_lengths
                .iter()
                .filter_map(|&len| key.as_bytes().get(..len));
            starts
                .chain([key.as_bytes()])
                .any(|start| keys.contains(start))
        };
        let roots = sought.iter().any(|sought| !sought.is_prefix);
        Self::build(corpus, vocabulary, roots, &is_wanted, observer)
    }

    fn build(
        corpus: &Corpus,
        vocabulary: &Vocabulary,
        roots: bool,
        is_wanted: &(dyn Fn(&str) -> bool + Sync),
        observer: &dyn Observer,
    ) -> Result<Self> {
        let words = corpus.words();
        let keys_of = |word: usize| {
            let mut keys = Vec::new();
            let token = in_lower_case(&words[word], corpus);
            Forms::new(&token, vocabulary, roots).each_key(&mut |key| {
                keys.extend(is_wanted(key).then(|| (Box::<str>::from(key), word as u32)));
            });
            keys
        };
        let all = (0..words.len()).into_par_iter();
        let mut keys: Vec<(Box<str>, u32)> = all.flat_map_iter(keys_of).collect();
        keys.par_sort_unstable();
        keys.dedup();
        let keyed = Vec::from_iter(keys.iter().map(|&(_, word)| word));
        Ok(Self {
            documents: documents_by_word(corpus, &keyed, observer)?,
            keys: PagedStrings::from_iter(keys.iter().map(|(key, _)| &**key)),
            words: Spill::from(keyed).into(),
        })
    }

    pub fn add_to<'a>(&'a self, file: &mut ContainerWriter<'a>) {
        self.keys.add_to(file, KEYS);
        self.words.add_to(file, WORDS);
        self.documents.add_to(file, DOCUMENTS);
    }

    pub fn open(file: &Arc<Container>) -> Result<Self> {
        Ok(Self {
            keys: PagedStrings::open(file, KEYS)?,
            words: Paged::open(file, WORDS)?,
            documents: PagedLists::open(file, DOCUMENTS)?,
        })
    }

    /// The words that have this key, rising.
    pub(super) fn words_with(&self, sought: &Sought) -> Result<Vec<u32>> {
        let mut keys = self.keys.cursor();
        let mut count_while = |holds: &dyn Fn(&str) -> bool| {
            let mut unknown = 0..self.keys.len();
            while !unknown.is_empty() {
                let middle = unknown.start.midpoint(unknown.end);
                match holds(&keys.get(middle)?) {
                    true => unknown.start = middle + 1,
                    false => unknown.end = middle,
                }
            }
            Ok::<_, Error>(unknown.start)
        };
        let start = count_while(&|key| key < sought.key)?;
        let end = count_while(&|key| {
            key <= sought.key || (sought.is_prefix && key.starts_with(sought.key))
        })?;
        let mut words = self.words.cursor().get(start..end)?.to_vec();
        words.sort_unstable();
        words.dedup();
        Ok(words)
    }

    /// Those of so many `documents` that have any of these words.
    pub(super) fn documents_with(&self, words: &[u32], documents: usize) -> Result<FixedBitSet> {
        let mut found = FixedBitSet::with_capacity(documents);
        let mut lists = self.documents.cursor();
        for &word in words {
            let places = lists
                .get(word as usize)?
                .iter()
                .map(|&place| place as usize);
            // A file's checksums do not vouch for what its maker wrote.
            let places = places.filter(|&place| place < documents);
            places.for_each(|place| found.insert(place));
        }
        Ok(found)
    }

    /// How many documents have exactly this token. `words` are those of the documents.
    pub fn document_frequency(
        &self,
        token: &str,
        words: &PagedStrings,
        header: &Corpus,
        vocabulary: &Vocabulary,
    ) -> Result<u64> {
        let lower = in_lower_case(token, header);
        let forms = Forms::new(&lower, vocabulary, true);
        let sought = Sought {
            key: forms.sought_key(false),
            is_prefix: false,
        };
        let mut spellings = words.cursor();
        for word in self.words_with(&sought)? {
            if spellings.get(word as usize)? == token {
                return Ok(self.documents.cursor().span(word as usize)?.len() as u64);
            }
        }
        Ok(0)
    }
}

/// A list for each of the corpus's words, which is empty unless the word is among `wanted`.
fn documents_by_word(
    corpus: &Corpus,
    wanted: &[u32],
    observer: &dyn Observer,
) -> Result<PagedLists<'static, u32>> {
    const DOCUMENTS_PER_REPORT: usize = 1 << 12;
    let tokens = corpus.tokens()?;
    let total = corpus.document_count();
    let mut lists = Inverter::new(corpus.words().len(), corpus)?;
    // The first document that each word may next be listed for.
    let mut next = vec![u32::MAX; corpus.words().len()];
    wanted.iter().for_each(|&word| next[word as usize] = 0);
    for (done, span) in corpus.spans().enumerate() {
        let document = done as u32;
        for &word in &tokens[span] {
            if next[word as usize] <= document {
                next[word as usize] = document + 1;
                lists.push(word, document)?;
            }
        }
        if done % DOCUMENTS_PER_REPORT == 0 {
            observer.report(Event::Inferred { done, total })?;
        }
    }
    lists.finish(observer)
}
