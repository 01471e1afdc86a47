//! Text to words: the tokeniser, and what depends on the language.

mod arabic;
mod characters;
mod codes;
#[cfg(feature = "cjk")]
mod dictionary;
mod escapes;
mod language;
mod markup;
mod noise;
mod protected;
pub(crate) mod quoted;
mod reduction;
mod scanner;
mod tailoring;
mod term_tokens;
mod tokenizer;
mod turkish;
mod unspaced;

pub use arabic::ArabicLetters;
pub(crate) use characters::{is_dense_script, is_han};
pub(crate) use codes::{is_bare_number, is_code, parts};
pub use language::Language;
pub(crate) use language::without_any_clitic;
pub(crate) use protected::ProtectedTerms;
pub(crate) use quoted::{header_lines, without_quoted};
pub use reduction::Reduction;
pub(crate) use tailoring::Tailoring;
pub use tokenizer::Tokenizer;
pub(crate) use turkish::is_turkish_corpus;
