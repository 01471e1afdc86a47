//! The reading options that a corpus and its models remember.

use serde::{Deserialize, Serialize};

use super::{Cut, ReadOptions};

/// How documents were read. New text for a model is read with its text columns and its treatment
/// of quotations. It is never deduplicated or cut unasked, since that would shift its rows.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReadSettings {
    /// None where it does not apply, as to counts and queries, or where format 1 did not record it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strip_quoted: Option<bool>,
    /// Those that the user named.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub text_columns: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub dedupe: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cut: Option<Cut>,
}

impl ReadSettings {
    pub fn strips_quoted(&self) -> bool {
        self.strip_quoted == Some(true)
    }

    /// For several parts as one corpus. One part that kept its quotations decides for all.
    pub(crate) fn joined<'a>(parts: impl Iterator<Item = &'a Self> + Clone) -> Self {
        Self {
            strip_quoted: parts.clone().filter_map(|part| part.strip_quoted).min(),
            ..parts.cloned().next().unwrap_or_default()
        }
    }
}

impl ReadOptions {
    /// Whether the user or the model asks for it.
    pub fn strips_quoted(&self) -> bool {
        let model = self.model.as_ref();
        self.strip_quoted || model.is_some_and(ReadSettings::strips_quoted)
    }

    /// The model's text columns, unless the user has named some.
    pub(super) fn model_text_columns(&self) -> Option<&[String]> {
        let columns = &self.model.as_ref()?.text_columns;
        (self.text_columns.is_empty() && !columns.is_empty()).then_some(columns)
    }

    /// What raw text that is read with these options remembers, before it is deduplicated or cut.
    pub(crate) fn settings(&self) -> ReadSettings {
        let strips = self.strips_quoted();
        ReadSettings {
            strip_quoted: (strips || self.model.is_none()).then_some(strips),
            text_columns: self.text_columns.clone(),
            ..Default::default()
        }
    }
}
