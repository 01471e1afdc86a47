//! What a corpus adds to the tokeniser's rules. Its models read new text with the same additions.

use super::ProtectedTerms;

#[derive(Debug, Default)]
pub(crate) struct Tailoring {
    pub protected: ProtectedTerms,
    /// Whether a text that is too short to show its language is taken as Turkish.
    pub expects_turkish: bool,
}
