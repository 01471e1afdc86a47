//! What is checked of documents' texts, whichever format they came from.

use super::mojibake::MojibakeCheck;
use super::options::ReadOptions;
use super::placeholders::is_placeholder;
use super::words::TokenCheck;
use crate::message::switch;
use crate::text::Tokenizer;
use crate::{Observer, Result};

/// Is shown every text in turn. Each check looks at a bounded part of them.
pub(crate) struct TextReview {
    mojibake: MojibakeCheck,
    /// Only for text that is said to be tokenised.
    tokens: Option<TokenCheck>,
    empties_placeholders: bool,
    placeholders: u64,
    first_placeholder: Option<String>,
}

impl TextReview {
    pub fn new(options: &ReadOptions, tokenizer: Tokenizer) -> Self {
        let is_pretokenized = tokenizer == Tokenizer::Pretokenized;
        Self {
            mojibake: MojibakeCheck::default(),
            tokens: is_pretokenized.then(TokenCheck::default),
            empties_placeholders: !is_pretokenized && !options.keeps_na(),
            placeholders: 0,
            first_placeholder: None,
        }
    }

    /// Returns whether the text is to be kept. A placeholder is to be read as an empty document.
    pub fn keeps(&mut self, text: &str) -> bool {
        if self.empties_placeholders && is_placeholder(text) {
            self.placeholders += 1;
            self.first_placeholder
                .get_or_insert_with(|| text.trim().to_owned());
            return false;
        }
        self.mojibake.add(text);
        if let Some(tokens) = &mut self.tokens {
            tokens.add(text);
        }
        true
    }

    /// `input` is what the warnings call the texts.
    pub fn report(&self, input: &str, observer: &dyn Observer) -> Result<()> {
        if let Some(first) = &self.first_placeholder {
            observer.guess(&format!(
                "placeholders such as `{first}` as empty documents: {} ({} overrides it)",
                self.placeholders,
                switch("keep_na")
            ))?;
        }
        let warnings = [
            self.mojibake.warning(),
            self.tokens.as_ref().and_then(TokenCheck::warning),
        ];
        let mut warnings = warnings.into_iter().flatten();
        warnings.try_for_each(|warning| observer.warn(&format!("{input}: {warning}")))
    }
}
