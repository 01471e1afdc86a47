//! Cutting a run of letters into words by dictionary, for scripts that have no spaces.

use std::sync::LazyLock;

use icu_segmenter::{WordSegmenter, WordSegmenterBorrowed};
use jieba_rs::Jieba;

use super::characters::{is_han, is_katakana};

static JIEBA: LazyLock<Jieba> = LazyLock::new(Jieba::new);
static ICU: LazyLock<WordSegmenterBorrowed<'static>> =
    LazyLock::new(|| WordSegmenter::new_dictionary(Default::default()));

/// Gives `emit` each word of the run.
pub(super) fn segment(mut run: &str, emit: &mut impl FnMut(&str)) {
    // The segmenter's time grows faster than its input, and real clauses are far shorter.
    const MAX_BYTES: usize = 3000;
    let may_be_chinese = run.chars().all(is_han);
    while let Some(first) = run.chars().next() {
        // The dictionary shatters katakana loanwords that it does not know.
        let katakana = is_katakana(first);
        let window = &run[..run.floor_char_boundary(MAX_BYTES)];
        let end = window.find(|c| is_katakana(c) != katakana);
        let (part, rest) = run.split_at(end.unwrap_or(window.len()));
        if katakana {
            emit(part);
        } else {
            cut(part, may_be_chinese).into_iter().for_each(&mut *emit);
        }
        run = rest;
    }
}

/// ICU takes the longest word at each step, which often swallows the start of the next. Jieba
/// weighs whole clauses, but knows only simplified Chinese, and shatters anything else.
fn cut(text: &str, may_be_chinese: bool) -> Vec<&str> {
    let ends: Vec<usize> = ICU.segment_str(text).collect();
    let by_icu: Vec<&str> = ends.windows(2).map(|end| &text[end[0]..end[1]]).collect();
    match may_be_chinese.then(|| JIEBA.cut(text, false)) {
        Some(by_jieba) if by_jieba.len() <= by_icu.len() => {
            by_jieba.iter().map(|t| t.word).collect()
        }
        _ => by_icu,
    }
}
