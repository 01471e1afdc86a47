//! Word boundaries in Chinese, Japanese, Thai, Lao, Khmer and Burmese.

use super::characters::{Class, class};
#[cfg(feature = "cjk")]
pub(super) use super::dictionary::segment;

/// With no dictionary the run stays whole. [`Tokenizer::check`](super::Tokenizer::check) refuses such
/// text before its tokens can reach a result.
#[cfg(not(feature = "cjk"))]
pub(super) fn segment(run: &str, emit: &mut impl FnMut(&str)) {
    emit(run);
}

/// Whether two letters of these scripts stand together, so that a word might end between them.
pub(super) fn has_run(text: &str) -> bool {
    let classes = text.chars().map(class);
    let letters = classes.filter(|class| !matches!(class, Class::Mark));
    let mut pairs = letters.clone().zip(letters.skip(1));
    pairs.any(|pair| matches!(pair, (Class::Unspaced, Class::Unspaced)))
}

/// Whether someone has already put spaces between this document's words.
///
/// Their boundaries are better than a dictionary's, so they are kept.
pub(super) fn is_segmented(document: &str) -> bool {
    const MAX_MEAN_LETTERS: usize = 3;
    let mut letters = 0;
    let mut runs = 0;
    let mut spaced_runs = 0;
    let mut in_run = false;
    let mut space_since_run = false;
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
    2 * spaced_runs >= runs && letters <= MAX_MEAN_LETTERS * runs
}
