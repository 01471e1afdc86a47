//! Where a capital I is the capital of dotless ı.
//!
//! A document that is long enough decides for itself, so the English documents of a Turkish corpus
//! keep their i. A shorter one, such as a query, follows its corpus or its model.

/// Romanian is often typed with the same ş, so that letter counts only beside one of these.
const OWN_LETTERS: &str = "ıİğĞ";
const TELLING_LETTERS: &str = "ıİğĞşŞ";
/// About a third of the words of Turkish text have one of those letters.
const MIN_DOCUMENT_PERCENT: usize = 10;
/// Higher, so that a corpus with some Turkish among other languages falls short.
const MIN_CORPUS_PERCENT: usize = 20;
/// Turkish text has one of them in about every 15 bytes.
const MAX_BYTES_PER_LETTER: usize = 150;
/// Fewer words of Turkish may well lack them all.
const MIN_TELLING_WORDS: usize = 10;

/// Whether most of a corpus is Turkish, going by its first documents.
pub(crate) fn is_turkish_corpus<'a>(documents: impl Iterator<Item = &'a str> + Clone) -> bool {
    const SAMPLE_WORDS: usize = 10_000;
    let words = documents.flat_map(str::split_whitespace).take(SAMPLE_WORDS);
    has_turkish_letters(words, MIN_CORPUS_PERCENT)
}

/// Whether a document has an I that is Turkish. `is_expected` if its corpus or its model is Turkish.
pub(super) fn is_turkish(document: &str, is_expected: bool) -> bool {
    let words = document.split_whitespace();
    if is_expected {
        let is_short = || words.clone().nth(MIN_TELLING_WORDS - 1).is_none();
        return document.contains('I')
            && (is_short() || has_turkish_letters(words, MIN_DOCUMENT_PERCENT));
    }
    // The UTF-8 of all those letters starts with one of these bytes, which spares most text a closer look.
    let candidates = memchr::memchr2_iter(0xc4, 0xc5, document.as_bytes()).count();
    if candidates * MAX_BYTES_PER_LETTER < document.len() || !document.contains('I') {
        return false;
    }
    // Text in any language may name Turkish people and places.
    let unnamed = words.map(|word| if is_name(word) { "" } else { word });
    has_turkish_letters(unnamed, MIN_DOCUMENT_PERCENT)
}

fn is_name(word: &str) -> bool {
    let mut letters = word.chars().filter(|c| c.is_alphabetic());
    letters.next().is_some_and(char::is_uppercase) && letters.any(char::is_lowercase)
}

/// Whether enough of the words have letters that only Turkish and its kin use.
fn has_turkish_letters<'a>(
    words: impl Iterator<Item = &'a str> + Clone,
    min_percent: usize,
) -> bool {
    let words_with = |letters: &str| {
        let has_one = |word: &&str| word.contains(|c: char| !c.is_ascii() && letters.contains(c));
        words.clone().filter(has_one).count()
    };
    words_with(OWN_LETTERS) > 0
        && 100 * words_with(TELLING_LETTERS) >= min_percent * words.clone().count()
}

/// With ı for each I, if the document is Turkish or the word itself has an ı or an İ.
pub(super) fn with_dotless_i(word: &str, is_turkish: bool) -> Option<String> {
    // No Turkish word is a lone I, and a combining dot makes an İ.
    let is_dotless = word.len() > 1 && word.contains('I') && !word.contains('\u{307}');
    (is_dotless && (is_turkish || word.contains(['ı', 'İ']))).then(|| word.replace('I', "ı"))
}
