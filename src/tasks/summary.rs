//! What a task says about the vocabulary that it has made, and the documents that a model is given.

use crate::analysis::some_words;
use crate::corpus::{LanguageChoice, VocabularyOptions};
use crate::message::{field, switch};
use crate::models::topic::TopicModel;
use crate::models::vectors::WordVectors;
use crate::{Corpus, Result, Vocabulary};

use super::Task;
use super::wording::counted;

pub fn build_vocabulary(
    corpus: &Corpus,
    filters: &VocabularyOptions,
    task: &Task,
) -> Result<Vocabulary> {
    let vocabulary = Vocabulary::build(corpus, filters)?;
    let report = vocabulary.report();
    if filters.given_stop_words().next().is_some() && !report.used_given_stop_words() {
        task.warn(
            "the stop words that you gave removed nothing; check the file's name and its words",
        );
    }
    if let Some((language, choice)) = report.language {
        let option = field("language");
        let how = match choice {
            LanguageChoice::Given => "as given".to_owned(),
            LanguageChoice::Detected => format!("detected ({option} overrides it)"),
            LanguageChoice::Assumed => {
                format!("assumed, since none was clear ({option} overrides it)")
            }
        };
        let names = Vec::from_iter(report.languages().map(|language| language.to_string()));
        task.say("language", format!("{}, {how}", names.join(" and ")));
        if !report.shared_stop_words.is_empty() {
            let words = some_words(&report.shared_stop_words);
            task.say(
                "language",
                format!("dropped as stop words, though also used in the {language} text: {words}"),
            );
        }
    }
    if let Some(warning) = report.reduction_warning(filters) {
        task.warn(warning);
    }
    let size = |words: u64, tokens: u64| {
        format!("{}, {}", counted(words, "word"), counted(tokens, "token"))
    };
    for removed in &report.removed {
        let size = size(removed.words, removed.tokens);
        task.say("filtered", format!("{}: {size}", removed.name().unspelt()));
    }
    if filters.phrases.is_some() {
        let commonest = vocabulary
            .words()
            .iter()
            .filter(|word| word.contains(' '))
            .take(5);
        let examples = String::from_iter(commonest.map(|phrase| format!(", `{phrase}`")));
        let learned = counted(vocabulary.phrases().len(), "phrase");
        task.say("learned", learned + &examples.replacen(',', ", such as", 1));
    }
    let tokens = vocabulary.counts().iter().sum();
    task.say("kept", size(vocabulary.len() as u64, tokens));
    Ok(vocabulary)
}

/// Imported words may have capitals and punctuation that the usual tokeniser takes out of the text.
pub fn note_folding(model: &WordVectors, corpus: &Corpus, task: &Task) {
    const CHECKED: usize = 1000;
    let words = model.vocabulary().words().iter().take(CHECKED);
    let is_changed = |word: &&str| corpus.tokenizer().unchecked_tokens(word) != [*word];
    if corpus.tokenizer().normalizes()
        && 10 * words.clone().filter(is_changed).count() > words.len()
    {
        task.warn(format!(
            "many of the model's words have capitals or punctuation, which the text has lost\n  \
             If it is cut up as the model's training text was, give {}.",
            switch("pretokenized")
        ));
    }
}

/// `lengths` are the known tokens of any documents at hand.
pub fn warn_of_long_documents(model: &TopicModel, lengths: &[usize], task: &Task) {
    if let Some(warning) = model.long_documents_warning(lengths) {
        task.warn(warning);
    }
}
