//! Where a capital I is the capital of dotless ı.
//!
//! Each document decides for itself, so the English documents of a Turkish corpus keep their i, and
//! a text gives the same tokens wherever it is read.

/// About a third of the words of Turkish text have one of its own letters.
const MIN_TURKISH_PERCENT: usize = 10;
/// Turkish text has one of them in about every 15 bytes.
const MAX_BYTES_PER_LETTER: usize = 150;

/// Whether many of its words, other than names, have letters that only Turkish and its kin use.
pub(super) fn is_turkish(document: &str) -> bool {
    // The UTF-8 of all those letters starts with one of these bytes, which spares most text a closer look.
    let candidates = memchr::memchr2_iter(0xc4, 0xc5, document.as_bytes()).count();
    if candidates * MAX_BYTES_PER_LETTER < document.len() || !document.contains('I') {
        return false;
    }
    let words_with = |own_letters: &str| {
        let is_evidence = |word: &&str| {
            let mut letters = word.chars().filter(|c| c.is_alphabetic());
            let is_name =
                letters.next().is_some_and(char::is_uppercase) && letters.any(char::is_lowercase);
            !is_name && word.contains(|c: char| !c.is_ascii() && own_letters.contains(c))
        };
        document.split_whitespace().filter(is_evidence).count()
    };
    // Romanian is often typed with the same ş, so it counts only beside the other letters.
    words_with("ıİğĞ") > 0
        && 100 * words_with("ıİğĞşŞ") >= MIN_TURKISH_PERCENT * document.split_whitespace().count()
}

/// With ı for each I, if the document is Turkish or the word itself has an ı or an İ.
pub(super) fn with_dotless_i(word: &str, is_turkish: bool) -> Option<String> {
    // No Turkish word is a lone I, and a combining dot makes an İ.
    let is_dotless = word.len() > 1 && word.contains('I') && !word.contains('\u{307}');
    (is_dotless && (is_turkish || word.contains(['ı', 'İ']))).then(|| word.replace('I', "ı"))
}
