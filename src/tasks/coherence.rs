//! How coherence gets into rows, and what the user is told about the documents that it is counted in.

use indexmap::IndexSet;

use super::Task;
use super::wording::counted;
use crate::Corpus;
use crate::evaluate::{Coherence, Scores};
use crate::formats::Cell;

pub(super) const COHERENCE_NAMES: [&str; 4] = ["umass", "uci", "npmi", "c_v"];

pub(super) fn coherence_cells(scores: Scores) -> [Cell<'static>; 4] {
    let windows = scores.by_windows;
    let uci = windows.map(|w| w.uci);
    let npmi = windows.map(|w| w.npmi);
    let c_v = windows.map(|w| w.c_v);
    [Some(scores.umass), uci, npmi, c_v].map(Cell::from)
}

pub(super) fn warn_of_no_word_order(corpus: &Corpus, task: &Task) {
    if !corpus.has_word_order() {
        let name = corpus.name();
        task.warn(format!(
            "{name} holds counts with no word order, so it has no windows for UCI, NPMI and C_v"
        ));
    }
}

/// The distinct top words that the documents lack.
pub(super) fn missing_words(coherence: &Coherence) -> IndexSet<&str> {
    let missing = coherence.topics.iter().flat_map(|topic| &topic.missing);
    missing.map(String::as_str).collect()
}

pub(super) fn warn_of_missing_words(coherence: &Coherence, task: &Task) {
    const MAX_SHOWN: usize = 10;
    let missing = missing_words(coherence);
    if !missing.is_empty() {
        let mut shown = Vec::from_iter(missing.iter().copied().take(MAX_SHOWN));
        shown.extend((missing.len() > MAX_SHOWN).then_some("..."));
        task.warn(format!(
            "the documents lack {}: {}\n  \
             Each counts as occurring once, alone. Coherence is steadier on a large corpus.",
            counted(missing.len(), "top word"),
            shown.join(" ")
        ));
    }
}
