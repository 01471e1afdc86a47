//! SVMlight: a label, `word:count` pairs and a comment on each line.

use std::collections::HashMap;

use super::parser::Parser;
use crate::message::field;
use crate::store::Strings;
use crate::{Error, Result};

/// As scikit-learn words it in a header.
pub(crate) const ONE_BASED: &str = "Column indices are one-based";
const ZERO_BASED: &str = "Column indices are zero-based";

pub(super) struct Documents {
    /// The comments, if any line has one.
    pub ids: Option<Strings>,
    pub labels: Strings,
}

impl Parser<'_> {
    /// `first` is the file's number for word 0, if the user has given it.
    pub fn svmlight(&mut self, mut first: Option<u8>) -> Result<Documents> {
        let mut ids = Strings::default();
        let mut labels = Strings::default();
        let mut has_ids = false;
        let mut label_names = HashMap::new();
        // Words keep the file's numbers until those show where they start.
        let names = self.names.take();
        while let Some(line) = self.next_filled_line()? {
            let (data, comment) = line.split_once('#').unwrap_or((&line, ""));
            let mut fields = data.split_ascii_whitespace().peekable();
            let comment = comment.trim();
            if fields.peek().is_none() {
                first = first.or([ZERO_BASED, ONE_BASED]
                    .iter()
                    .position(|&text| text == comment)
                    .map(|at| at as u8));
                let named = comment
                    .strip_prefix("label ")
                    .and_then(|rest| rest.split_once(" ="));
                label_names.extend(
                    named.map(|(number, name)| (number.to_owned(), name.trim().to_owned())),
                );
                continue;
            }
            // With several labels to a document, there may also be none.
            let label = fields
                .next_if(|field| !field.contains(':'))
                .unwrap_or_default();
            for field in fields.filter(|field| !field.starts_with("qid:")) {
                let Some((word, count)) = field.split_once(':') else {
                    return Err(self.fault(format_args!(
                        "`{field:.40}` is not a pair\n  An SVMlight line is a label, then `word:count` pairs."
                    )));
                };
                self.add(
                    labels.len() as u64,
                    self.whole(word, "word number")?,
                    count,
                    0,
                )?;
            }
            labels.push(label_names.get(label).map_or(label, String::as_str));
            has_ids |= !comment.is_empty();
            match comment {
                "" => ids.push(&labels.len().to_string()),
                id => ids.push(id),
            }
        }
        self.names = names;
        if labels.is_empty() {
            return Err(Error::input(
                &self.lines.origin.name,
                "there are no documents",
            ));
        }
        self.renumber(first)
            .map_err(|problem| Error::input(&self.lines.origin.name, problem))?;
        Ok(Documents {
            ids: has_ids.then_some(ids),
            labels,
        })
    }

    /// SVMlight and gensim number words from 1, and scikit-learn from 0.
    fn renumber(&mut self, stated: Option<u8>) -> std::result::Result<(), String> {
        let words = || self.cells.iter().map(|cell| cell.word);
        let (Some(lowest), Some(highest)) = (words().min(), words().max()) else {
            return Ok(());
        };
        let first = match (stated, self.names) {
            (Some(first), _) => u32::from(first),
            (None, Some(names)) if lowest > 0 && (highest as usize) < names.words.len() => {
                return Err(format!(
                    "its words may be numbered from 0, as scikit-learn does, or from 1, as gensim does\n  \
                     Say which with {}, since that decides each word's line in {}.",
                    field("first_word"),
                    names.file
                ));
            }
            (None, _) => lowest.min(1),
        };
        if lowest < first {
            return Err(format!(
                "there is a word {lowest}, so the words are not numbered from {first}"
            ));
        }
        if let Some(names) = self
            .names
            .filter(|names| (highest - first) as usize >= names.words.len())
        {
            let file = &names.file;
            let last = names.words.len() - 1 + first as usize;
            return Err(format!(
                "there is no word {highest}; {file} has words {first} to {last}"
            ));
        }
        self.cells.iter_mut().for_each(|cell| cell.word -= first);
        Ok(())
    }
}
