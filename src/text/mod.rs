//! Text to words: the tokeniser, and what depends on the language.

mod characters;
mod language;
mod noise;
mod quoted;
mod reduction;
mod tokenizer;
mod unspaced;

pub(crate) use characters::is_dense_script;
pub use language::Language;
pub(crate) use language::without_any_clitic;
pub(crate) use quoted::header_lines;
pub use quoted::without_quoted;
pub use reduction::Reduction;
pub use tokenizer::Tokenizer;
pub(crate) use tokenizer::fold;
