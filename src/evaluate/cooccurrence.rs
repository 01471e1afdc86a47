//! In how many documents and windows words occur, alone and in pairs, from one parallel pass.
//!
//! Windows are numbered along the corpus. A token lies in a run of them, and the runs of later tokens
//! start no earlier. So each word needs one number, the end of the windows known to hold it, and a
//! token costs one step for each partner, however wide the window. A document is one endless window.

use foldhash::HashMap;
use rayon::prelude::*;

use crate::text::is_bare_number;
use crate::{Corpus, Result, Tokenizer};

/// Counts for documents, narrow windows and wide windows, in that order.
pub(super) type ByUnit = [u64; 3];

/// The pairs to count. Words are numbered from 0.
pub(super) struct Pairs {
    places: HashMap<(u32, u32), u32>,
    /// For each word, its partners with the places of their pairs.
    partners: Vec<Vec<(u32, u32)>>,
}

impl Pairs {
    /// Every two different words of each list.
    pub fn within(lists: &[Vec<u32>], words: usize) -> Self {
        let mut places = HashMap::default();
        let mut partners = vec![Vec::new(); words];
        for list in lists {
            for (&a, &b) in list.iter().flat_map(|a| list.iter().map(move |b| (a, b))) {
                if a < b && !places.contains_key(&(a, b)) {
                    let place = places.len() as u32;
                    places.insert((a, b), place);
                    partners[a as usize].push((b, place));
                    partners[b as usize].push((a, place));
                }
            }
        }
        Self { places, partners }
    }
}

pub(super) struct Cooccurrence<'a> {
    pairs: &'a Pairs,
    pub units: ByUnit,
    alone: Vec<ByUnit>,
    together: Vec<ByUnit>,
}

impl<'a> Cooccurrence<'a> {
    /// `targets` has the number, if any, of each of the corpus's words.
    pub fn count(
        corpus: &Corpus,
        targets: &[Option<u32>],
        pairs: &'a Pairs,
        [narrow, wide]: [usize; 2],
    ) -> Result<Self> {
        let tokens = corpus.tokens()?;
        let parts = 2 * rayon::current_num_threads();
        let windows = [u64::MAX, narrow as u64, wide as u64];
        // Numbers take no room in a window, so that a table does not push its words apart.
        let is_passed_over = |(word, target): (&str, &Option<u32>)| {
            corpus.tokenizer() == Tokenizer::Unicode && target.is_none() && is_bare_number(word)
        };
        let passed_over = Vec::from_iter(corpus.words().iter().zip(targets).map(is_passed_over));
        let count_part = |part: usize| {
            let mut counts = Self::new(pairs);
            let mut ends = vec![[0; 3]; pairs.partners.len()];
            for document in (part..corpus.document_count()).step_by(parts) {
                let words = tokens[corpus.span(document)]
                    .iter()
                    .filter(|&&w| !passed_over[w as usize]);
                let words = Vec::from_iter(words.map(|&w| targets[w as usize]));
                counts.add_document(words.into_iter(), windows, &mut ends);
            }
            counts
        };
        let counts = (0..parts)
            .into_par_iter()
            .map(count_part)
            .reduce_with(Self::merge);
        Ok(counts.unwrap_or_else(|| Self::new(pairs)))
    }

    /// The units that hold both words, which may be the same one.
    pub fn of(&self, a: u32, b: u32) -> ByUnit {
        match self.pairs.places.get(&(a.min(b), a.max(b))) {
            Some(&place) => self.together[place as usize],
            None => self.alone[a as usize],
        }
    }

    fn new(pairs: &'a Pairs) -> Self {
        Self {
            pairs,
            units: [0; 3],
            alone: vec![[0; 3]; pairs.partners.len()],
            together: vec![[0; 3]; pairs.places.len()],
        }
    }

    fn add_document(
        &mut self,
        words: impl ExactSizeIterator<Item = Option<u32>>,
        windows: ByUnit,
        ends: &mut [ByUnit],
    ) {
        let units = windows.map(|window| (words.len() as u64).saturating_sub(window) + 1);
        for (position, word) in (0u64..).zip(words) {
            let Some(word) = word.map(|word| word as usize) else {
                continue;
            };
            // The units that hold this token, and no earlier one of its word.
            let mut start = [0; 3];
            let mut end = [0; 3];
            for u in 0..3 {
                let first = self.units[u] + position.saturating_sub(windows[u] - 1);
                start[u] = first.max(ends[word][u]);
                end[u] = self.units[u] + (position + 1).min(units[u]);
                self.alone[word][u] += end[u] - start[u];
            }
            ends[word] = end;
            for &(partner, place) in &self.pairs.partners[word] {
                let theirs = ends[partner as usize];
                let together = &mut self.together[place as usize];
                (0..3).for_each(|u| together[u] += theirs[u].saturating_sub(start[u]));
            }
        }
        (0..3).for_each(|u| self.units[u] += units[u]);
    }

    fn merge(mut self, other: Self) -> Self {
        let ours = self
            .alone
            .iter_mut()
            .chain(&mut self.together)
            .chain([&mut self.units]);
        let theirs = other
            .alone
            .iter()
            .chain(&other.together)
            .chain([&other.units]);
        (ours.flatten().zip(theirs.flatten())).for_each(|(ours, theirs)| *ours += theirs);
        self
    }
}
