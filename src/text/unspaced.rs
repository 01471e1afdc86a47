//! Word boundaries in Chinese, Japanese, Thai, Lao, Khmer and Burmese.

use std::sync::LazyLock;

use icu_segmenter::{WordSegmenter, WordSegmenterBorrowed};

use super::characters::{Class, class, is_katakana};

static DICTIONARY: LazyLock<WordSegmenterBorrowed<'static>> =
    LazyLock::new(|| WordSegmenter::new_dictionary(Default::default()));

/// Whether someone has already put spaces between this document's words.
///
/// Their boundaries are better than a dictionary's, so they are kept.
pub(super) fn is_segmented(document: &str) -> bool {
    const MOST_MEAN_LETTERS: usize = 4;
    let (mut letters, mut runs, mut spaced_runs) = (0, 0, 0);
    let (mut in_run, mut space_since_run) = (false, false);
    for c in document.chars() {
        match class(c) {
            Class::Unspaced => {
                letters += 1;
                spaced_runs += usize::from(runs > 0 && space_since_run);
                runs += usize::from(!in_run);
                (in_run, space_since_run) = (true, false);
            }
            Class::Mark => {}
            _ => {
                in_run = false;
                space_since_run |= matches!(c, ' ' | '\u{3000}');
            }
        }
    }
    2 * spaced_runs >= runs && letters <= MOST_MEAN_LETTERS * runs
}

/// Splits a run of such letters by ICU's dictionaries.
pub(super) fn segment(mut run: &str, emit: &mut impl FnMut(&str)) {
    // The segmenter's time grows faster than its input, and real clauses are far shorter.
    const MOST_BYTES: usize = 3000;
    while let Some(first) = run.chars().next() {
        // The dictionary shatters katakana loanwords that it does not know.
        let katakana = is_katakana(first);
        let window = &run[..run.floor_char_boundary(MOST_BYTES)];
        let end = window.find(|c| is_katakana(c) != katakana);
        let (part, rest) = run.split_at(end.unwrap_or(window.len()));
        if katakana {
            emit(part);
        } else {
            let mut start = 0;
            for end in DICTIONARY.segment_str(part).skip(1) {
                emit(&part[start..end]);
                start = end;
            }
        }
        run = rest;
    }
}
