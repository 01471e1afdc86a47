//! A model's settings by name, for `info` and for Python's `load`.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::classifier::Learner;
use super::tfidf::{TermWeighting, TfIdf};
use super::topic::{SeedTopic, Training};
use super::vectors::{Precision, WordVectors};
use super::{Model, Settings, TopicParams};
use crate::Vocabulary;
use crate::corpus::StopWords;
use crate::input::Cut;
use crate::text::Language;

impl Model {
    /// What the model was trained with, by the options' names with underscores. A setting that was
    /// left to the corpus, that is switched off, or that the file does not record is left out.
    ///
    /// Where a result has the option's name, the setting is `fixed_iterations`, `fixed_drift`, `initial_alpha`,
    /// `initial_alpha_sum` or `initial_beta`. If training raised that beta, `given_beta` has the option.
    /// A classifier gives its own, then its features'.
    pub fn settings(&self) -> Map<String, Value> {
        let mut settings = Map::new();
        let parts = [self.own_settings(), of_vocabulary(self.vocabulary())];
        for (name, value) in parts.into_iter().flat_map(entries) {
            if !value.is_null() {
                settings.insert(name, value);
            }
        }
        settings
    }

    fn own_settings(&self) -> Value {
        match self {
            Self::Topics(model) => {
                let params = model.given_params();
                params
                    .map(|params| of_topics(params, model.training()))
                    .into()
            }
            Self::Vectors(model) => of_vectors(model),
            Self::TfIdf(model) => of_terms(model),
            Self::Lsa(model) => {
                let training = model.training();
                let own = json!({
                    "fixed_iterations": training.fixed_iterations,
                    "seed": training.seed,
                });
                Value::from_iter(
                    entries(own)
                        .into_iter()
                        .chain(entries(of_terms(model.terms()))),
                )
            }
            Self::Precomputed(_) => Value::Null,
            Self::Classifier(model) => {
                let mut own = entries(of_learner(model.learner()));
                if let Some(tuning) = model.tuning() {
                    own.insert("chosen_cost".to_owned(), json!(tuning.cost));
                    own.insert("temperature".to_owned(), json!(tuning.temperature));
                }
                own.insert("class_weight".to_owned(), json!(model.class_weight()));
                own.insert("label_column".to_owned(), json!(model.label_column));
                let features = entries(model.features().own_settings()).into_iter();
                own.extend(features.map(|(name, value)| (format!("features_{name}"), value)));
                own.into()
            }
        }
    }
}

fn entries(object: Value) -> Map<String, Value> {
    match object {
        Value::Object(entries) => entries,
        _ => Map::new(),
    }
}

fn switch(is_on: bool) -> Option<bool> {
    is_on.then_some(true)
}

fn of_topics(params: TopicParams, training: &Training) -> Value {
    let settings = Settings::from(params);
    let mut options = settings.options();
    options.shift_remove("topics");
    for unused in settings.estimator().unused_options() {
        options.retain(|name, _| !unused.names.contains(&name.as_str()));
    }
    if let Some(raised) = training.raised_beta {
        let given = options.insert("beta".to_owned(), raised.into());
        options.insert("given_beta".to_owned(), given.into());
    }
    let shown = options
        .into_iter()
        .map(|(name, value)| match name.as_str() {
            "iterations" | "drift" => (format!("fixed_{name}"), value),
            "alpha" | "alpha_sum" | "beta" => (format!("initial_{name}"), value),
            "fixed_priors" => ("learned_priors".to_owned(), (value == false).into()),
            "seed_words" => (name, words_by_topic(value)),
            _ => (name, value),
        });
    shown.collect()
}

/// Null if there are no seed words.
fn words_by_topic(seed_words: Value) -> Value {
    let topics = Vec::<SeedTopic>::deserialize(seed_words).expect("they were just serialised");
    match topics.is_empty() {
        true => Value::Null,
        false => topics
            .into_iter()
            .map(|seed| (seed.name, seed.words))
            .collect(),
    }
}

fn of_vectors(model: &WordVectors) -> Value {
    let settings = model.training().map(|training| &training.settings);
    // An imported fastText file records only the settings of its loss.
    let run = model.training().filter(|run| !run.epochs.is_empty());
    json!({
        "method": settings.map(|settings| settings.method),
        "epochs": settings.map(|settings| settings.epochs),
        "window": settings.map(|settings| settings.window),
        "negatives": settings.map(|settings| settings.negatives),
        "sample": settings.map(|settings| settings.sample),
        "learning_rate": run.map(|run| run.settings.learning_rate),
        "batch_size": run.map(|run| run.batch_size),
        "seed": run.map(|run| run.seed),
        "min_n": model.ngrams().map(|ngrams| ngrams.shortest),
        "max_n": model.ngrams().map(|ngrams| ngrams.longest),
        "buckets": model.ngrams().map(|ngrams| ngrams.buckets),
        "half": model.precision() == Precision::Half,
        "weighting": model.weighting(),
    })
}

fn of_terms(model: &TfIdf) -> Value {
    if let Some(params) = model.bm25() {
        return json!(params);
    }
    let params = model.params();
    let mut weightings = TermWeighting::ALL.iter();
    json!({
        "weighting": weightings.find(|weighting| weighting.params(params.ngrams) == params),
        "ngrams": params.ngrams,
        "idf": params.idf,
        "sublinear": params.sublinear,
        "damp_ngrams": params.damp_ngrams,
        "normalize": params.unit_length,
    })
}

fn of_learner(learner: Learner) -> Value {
    match learner {
        Learner::Bayes { method, smoothing } => json!({ "method": method, "smoothing": smoothing }),
        Learner::Svm { cost, seed } => json!({ "cost": cost, "seed": seed }),
        Learner::Logistic { cost, seed } => json!({ "cost": cost, "seed": seed }),
    }
}

fn of_vocabulary(vocabulary: &Vocabulary) -> Value {
    let origin = vocabulary.origin();
    let reading = &origin.reading;
    let filters = origin.filters.clone().unwrap_or_default();
    let given = filters
        .language
        .iter()
        .chain(&filters.other_languages)
        .copied();
    let reduction = vocabulary.reduction();
    let (cut_name, cut) = match reading.cut {
        Some(Cut::Tokens(tokens)) => ("chunk_tokens", Some(tokens)),
        Some(Cut::Pieces(pieces)) => ("pieces", Some(pieces)),
        None => ("pieces", None),
    };
    json!({
        "text_columns": Some(&reading.text_columns).filter(|columns| !columns.is_empty()),
        "strip_quoted": reading.strip_quoted,
        "protect": Some(&reading.protected_terms).filter(|terms| !terms.is_empty()),
        "dedupe": switch(reading.dedupe),
        cut_name: cut,
        "keep_all": switch(filters.keep_all),
        "given_language": filters.language.map(|_| Vec::from_iter(given.map(Language::code)).join(",")),
        "stop_words": (filters.stop_words != StopWords::OfLanguage).then_some("replaced"),
        "given_stop_words": Some(origin.given_stop_words).filter(|&count| count > 0),
        "min_length": filters.min_length,
        "min_count": filters.min_count,
        "min_df": filters.min_df,
        "max_df": filters.max_df,
        "max_words": filters.max_words,
        "stem": switch(reduction.stem.is_some()),
        "lemmatize": switch(reduction.lemmatize),
        "strip_accents": switch(reduction.strip_accents),
        "phrase_threshold": filters.phrases,
        "semlat_version": origin.version,
    })
}
