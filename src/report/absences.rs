//! What a page's search needs to say why it lacks a word.
//!
//! A page without text gets only public stop lists and the filters' rules, so it answers alike for a
//! word that one text has and a word that none has.

use indexmap::IndexSet;
use serde_json::{Value, json};

use crate::corpus::{AbsenceFilter, Absences};
use crate::{Message, Vocabulary};

/// The page has `quotes` unless it withholds what a single text has.
pub(super) fn data(vocabulary: &Vocabulary, quotes: bool) -> Value {
    let mut lists = Vec::new();
    let mut drops_numbers = false;
    let mut min_length = 0;
    let mut possible = IndexSet::from([match vocabulary.is_verbatim() {
        true => "not among the words that the model was given",
        false => "not in the training text",
    }]);
    for filter in Absences::new(vocabulary).filters() {
        match filter {
            AbsenceFilter::StopList(language, _) => {
                // The vocabulary's own list has spellings from the documents.
                let mut words = Vec::from_iter(language.stop_words());
                words.sort_unstable();
                lists.push(json!({"reason": format!("a stop word in {language}"), "words": words}));
            }
            AbsenceFilter::Numbers => drops_numbers = true,
            AbsenceFilter::MinLength(_, length) => min_length = *length,
            AbsenceFilter::Listed(removed) if quotes => {
                lists.push(json!({"reason": in_words(&removed.name()), "words": removed.listed}));
            }
            AbsenceFilter::Listed(removed) => _ = possible.insert(in_words(&removed.name())),
            AbsenceFilter::Unrecorded(name) => _ = possible.insert(in_words(name)),
        }
    }
    possible.extend((!quotes).then_some("withheld because only one text has it"));
    json!({
        "lists": lists,
        "dropsNumbers": drops_numbers,
        "minLength": min_length,
        "possible": Vec::from_iter(possible),
    })
}

/// What a filter held against a word, for a reader who does not know semlat's options.
fn in_words(filter: &Message) -> &'static str {
    match filter.fields().next() {
        Some("max_df") => "in too many documents",
        Some(_) => "too rare",
        None => "on the author's stop list",
    }
}
