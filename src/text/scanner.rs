//! The walk over a document's text that both generations of the Unicode rules share.

use std::cell::OnceCell;

use super::characters::{Class, class, normalize};
use super::codes::{code_at, signed_at, word_at};
use super::{noise, turkish, unspaced};

/// A longer run of letters is a sequence or a key, not a word.
const MAX_WORD_CHARACTERS: usize = 100;

pub(super) struct Scanner<'a, Emit> {
    document: &'a str,
    /// False for [`Tokenizer::Unicode1`](super::Tokenizer::Unicode1).
    keeps_codes: bool,
    is_turkish: bool,
    needs_segmenting: OnceCell<bool>,
    /// Whether punctuation has stood since the last token.
    is_after_break: bool,
    emit: Emit,
}

impl<'a, Emit: FnMut(&str, bool)> Scanner<'a, Emit> {
    /// `emit` takes each token, and whether punctuation stood before it.
    pub fn new(keeps_codes: bool, document: &'a str, expects_turkish: bool, emit: Emit) -> Self {
        Self {
            document,
            keeps_codes,
            is_turkish: keeps_codes && turkish::is_turkish(document, expects_turkish),
            needs_segmenting: OnceCell::new(),
            is_after_break: false,
            emit,
        }
    }

    /// No dictionary cuts runs of Chinese or Thai.
    pub fn trust_spaces(&mut self) {
        self.needs_segmenting = false.into();
    }

    /// Reads a stretch of the document. `lower` is the same with its ASCII letters small.
    pub fn scan(&mut self, text: &str, lower: &str) {
        let bytes = lower.as_bytes();
        let byte_at = |at: usize| bytes.get(at).copied().unwrap_or(b' ');
        let mut start = 0;
        while start < bytes.len() {
            let letters = bytes[start..].iter().take_while(|b| b.is_ascii_lowercase());
            let mut end = start + letters.count();
            // Most words are plain letters, with at most one punctuation mark before the next space.
            let next = byte_at(end);
            let is_plain = next <= b' '
                || (next.is_ascii_punctuation() && next != b'#' && byte_at(end + 1) <= b' ');
            if is_plain && end - start <= MAX_WORD_CHARACTERS && !self.is_turkish {
                if end > start {
                    self.token(&lower[start..end]);
                }
                self.is_after_break |= next > b' ' && next != b'\'';
            } else {
                while byte_at(end) > b' ' {
                    end += 1;
                }
                self.chunk(&text[start..end], &lower[start..end]);
            }
            start = end + 1;
            if byte_at(end) < b' ' {
                // Lines are often wrapped inside a sentence, so only a blank one is a break.
                let rest = &bytes[end..];
                self.is_after_break |= rest.starts_with(b"\n\n") || rest.starts_with(b"\n\r\n");
                start = end + noise::colour_code_len(rest).unwrap_or(1);
            }
        }
    }

    /// Reads what stands between two spaces.
    fn chunk(&mut self, text: &str, lower: &str) {
        // An address is as random as encoded data, and may have words beside it.
        let has_address = || lower.contains("://") || lower.contains("www.");
        if noise::is_encoded_data(text) && !(self.keeps_codes && has_address()) {
            self.is_after_break = true;
        } else if text.is_ascii() && !(self.is_turkish && text.contains('I')) {
            self.split(lower);
        } else {
            let dotless = turkish::with_dotless_i(text, self.is_turkish);
            let text = dotless.as_deref().filter(|_| self.keeps_codes);
            self.split(&normalize(text.unwrap_or(lower), self.keeps_codes));
        }
    }

    /// Finds the tokens in a normalised stretch of text.
    fn split(&mut self, chunk: &str) {
        let may_hold_address = chunk.contains(['.', ':']);
        let mut at = 0;
        // The `@` of `me@home` and the second `#` of `##Title` start nothing.
        let mut may_tag = true;
        while let Some(first) = chunk[at..].chars().next() {
            let text = &chunk[at..];
            let kind = class(first);
            let len = match kind {
                Class::Unspaced => self.unspaced(text),
                Class::Letter | Class::Digit if self.keeps_codes => {
                    self.code(text, may_hold_address)
                }
                Class::Letter | Class::Digit => self.released_word(text, may_hold_address),
                _ if !self.keeps_codes => noise::markup_len(text).unwrap_or(first.len_utf8()),
                _ => match signed_at(text, may_tag) {
                    Some(token) => self.word(token),
                    None => {
                        let is_hyphen = first == '-' && at > 0 && !text[1..].starts_with('-');
                        self.is_after_break |= !is_hyphen && !matches!(first, ' ' | '\'' | '_');
                        first.len_utf8()
                    }
                },
            };
            may_tag = !matches!(kind, Class::Letter | Class::Digit) && &text[..len] != "#";
            at += len;
        }
    }

    /// This and the next three read the start of `text`, and return how many bytes they took.
    fn code(&mut self, text: &str, may_hold_address: bool) -> usize {
        match may_hold_address.then(|| noise::address(text)).flatten() {
            Some(address) if address.start == 0 => {
                self.is_after_break = true;
                address.end
            }
            Some(address) => self.word(code_at(&text[..address.start])),
            None => self.word(code_at(text)),
        }
    }

    fn released_word(&mut self, text: &str, may_hold_address: bool) -> usize {
        let address = may_hold_address.then(|| noise::address_len(text));
        address.flatten().unwrap_or_else(|| match word_at(text) {
            number if noise::is_number(number) => number.len(),
            word => self.word(word),
        })
    }

    fn unspaced(&mut self, text: &str) -> usize {
        let end = text.find(|c| !matches!(class(c), Class::Unspaced | Class::Mark));
        let run = &text[..end.unwrap_or(text.len())];
        if *(self.needs_segmenting).get_or_init(|| !unspaced::is_segmented(self.document)) {
            unspaced::segment(run, &mut |word| _ = self.word(word));
            run.len()
        } else {
            self.word(run)
        }
    }

    fn word(&mut self, word: &str) -> usize {
        if word.len() <= MAX_WORD_CHARACTERS || word.chars().count() <= MAX_WORD_CHARACTERS {
            // Folding gives Greek one sigma, but readers expect the final form at a word's end.
            match word.strip_suffix('σ') {
                Some(stem) if !stem.is_empty() => self.token(&format!("{stem}ς")),
                _ => self.token(word),
            }
        }
        word.len()
    }

    #[inline]
    pub fn token(&mut self, token: &str) {
        let is_after_break = std::mem::take(&mut self.is_after_break);
        (self.emit)(token, is_after_break & self.keeps_codes);
    }
}
