//! What `train` and `select` both hold, and how options by name become either request.

use std::path::Path;

use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::input::SideTable;
use crate::message::field;
use crate::models::topic::SeedTopic;
use crate::models::{GivenOptions, Options, Settings, options_of};
use crate::tasks::options::{Filtering, Reader, Reading, SideInput, overlay};
use crate::tasks::{Documents, RunOptions, Task};
use crate::{Error, Observer, Result, Silent};

/// How documents become a model. Any kind's settings convert into it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Recipe {
    /// The kind of model, and its own options. While their seed is the default, the context's is used.
    pub settings: Settings,
    /// The options that were set outright, though perhaps to their defaults. An update takes an
    /// option from its model only if that is neither named here nor changed.
    pub explicit: Vec<String>,
    /// Words that steer and name the first topics of LDA, a CTM, an STM or a DTM: a file, or a list of words for each name.
    pub seed_words: Option<SideInput>,
    /// How the documents are read.
    #[serde(flatten)]
    pub reading: Reading,
    /// Which words the model gets.
    #[serde(flatten)]
    pub filtering: Filtering,
}

impl<S: Into<Settings>> From<S> for Recipe {
    fn from(settings: S) -> Self {
        Self {
            settings: settings.into(),
            ..Default::default()
        }
    }
}

/// A request whose options depend on the kind of model: [`Train`](super::Train) and
/// [`Select`](crate::tasks::Select).
pub trait TrainingRequest: Default + Serialize + DeserializeOwned {
    /// The model that it trains.
    fn recipe(&self) -> &Recipe;

    /// The model that it trains, to be changed in place.
    fn recipe_mut(&mut self) -> &mut Recipe;

    /// The names of its fields that do not apply to its kind of model.
    fn foreign_options(&self) -> Vec<String>;

    /// A request with these settings, and all else at its default.
    fn new(settings: impl Into<Settings>) -> Self {
        let mut request = Self::default();
        request.recipe_mut().settings = settings.into();
        request
    }

    /// Every option of its kind by name, but for those that all tasks share.
    fn options(&self) -> Options {
        let mut options = self.recipe().settings.options();
        options.shift_remove("seed");
        options.extend(own_options(self));
        options
    }

    /// The request for a kind such as `lda`, with the options that `given` names. A null is not given.
    fn with_options(kind: &str, mut given: Options) -> Result<Self> {
        let defaults = Self::new(Settings::of_kind(kind)?);
        // This checks only the names, against those of the request and of its settings at once.
        overlay(&defaults.options(), given.clone())?;
        given.retain(|_, value| !value.is_null());
        let explicit = given.iter().filter(|(_, value)| is_set(value));
        let explicit = Vec::from_iter(explicit.map(|(name, _)| name.clone()));

        let own = own_options(&defaults);
        let (of_request, of_settings) = given
            .into_iter()
            .partition(|(name, _)| own.contains_key(name));
        let mut request = overlay(&defaults, of_request)?;
        let recipe = request.recipe_mut();
        recipe.settings = overlay(&recipe.settings, of_settings)?;
        recipe.explicit = explicit;
        Ok(request)
    }
}

/// The request's fields that apply to its kind. They hide any settings of the same name.
fn own_options(request: &impl TrainingRequest) -> Options {
    let foreign = foreign_options(request);
    let mut options = fields_of(request);
    options.retain(|name, _| !foreign.contains(name));
    options
}

fn fields_of(request: &impl TrainingRequest) -> Options {
    let mut fields = options_of(request);
    fields.retain(|name, _| name != "settings" && name != "explicit");
    fields
}

fn foreign_options(request: &impl TrainingRequest) -> Vec<String> {
    let mut foreign = request.foreign_options();
    if request.recipe().settings.option("seed_words").is_none() {
        foreign.push("seed_words".to_owned());
    }
    foreign
}

/// A switch that is off and an empty list are how flags say that they were not given.
fn is_set(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => false,
        Value::Array(items) => !items.is_empty(),
        _ => true,
    }
}

/// The names of a group of options.
pub(super) fn names_of<Group: Default + Serialize>() -> Vec<String> {
    Vec::from_iter(options_of(&Group::default()).keys().cloned())
}

/// The options that were set outright, or that differ from their defaults. It fails on one that
/// the kind of model does not take.
pub(in crate::tasks) fn given_options<R: TrainingRequest>(request: &R) -> Result<GivenOptions> {
    let recipe = request.recipe();
    let changed = |options: Options, defaults: Options| {
        let is_changed = move |(name, value): &(String, Value)| {
            !value.is_null() && defaults.get(name) != Some(value)
        };
        options.into_iter().filter(is_changed).map(|(name, _)| name)
    };
    let own = Vec::from_iter(changed(fields_of(request), fields_of(&R::default())));
    let foreign = foreign_options(request);
    if let Some(name) = own.iter().find(|name| foreign.contains(name)) {
        return Err(does_not_apply(name, &recipe.settings));
    }
    let defaults = Settings::of_kind(&recipe.settings.kind())?.options();
    let settings = changed(recipe.settings.options(), defaults);
    let explicit = recipe.explicit.iter().cloned();
    Ok(own.into_iter().chain(settings).chain(explicit).collect())
}

/// The error for an option that this kind of model does not take.
pub(super) fn does_not_apply(option: &str, settings: &Settings) -> Error {
    let kind = settings.kind();
    Error::setting(format!("{} does not apply to {kind}", field(option)))
}

/// Checks settings, and that none of the `given` options is without effect in them.
pub(in crate::tasks) fn check_settings(settings: &Settings, given: &GivenOptions) -> Result<()> {
    let estimator = settings.estimator();
    for unused in estimator.unused_options() {
        if unused.names.iter().any(|name| given.has(name)) {
            return Err(Error::setting(unused.problem));
        }
    }
    estimator.check()
}

/// A recipe's settings, with the run's seed and with the seed words that its file has.
pub(in crate::tasks) struct Resolved {
    pub settings: Settings,
    /// It is kept because a pipe can be read only once.
    seed_table: Option<SideTable>,
}

impl Resolved {
    /// Says how the file of seed words was understood.
    pub(crate) fn describe_seed_words(&self, observer: &dyn Observer) -> Result<()> {
        let table = self.seed_table.as_ref();
        table.map_or(Ok(()), |table| table.seed_topics(observer).map(drop))
    }
}

impl Recipe {
    /// The files that training on `documents` reads.
    pub(in crate::tasks) fn files<'a>(&'a self, documents: &'a Documents) -> Vec<&'a Path> {
        let mut files = self.reading.files(documents);
        files.extend(self.filtering.files());
        files.extend(self.seed_words.as_ref().and_then(SideInput::file));
        files
    }

    /// How its training text is read.
    pub(in crate::tasks) fn reader(&self) -> Reader<'_> {
        let reader = self.reading.reader().in_languages(&self.filtering.language);
        match self.settings.option("date_column") {
            Some(_) => reader.leaving_dates(),
            None => reader,
        }
    }

    /// Its settings, with the options for dates if the model reads those itself.
    fn settings_with_dates(&self) -> Result<Settings> {
        let mut settings = self.settings.clone();
        let reading = options_of(&self.reading);
        for name in ["date_column", "period", "date_order"] {
            if !reading[name].is_null() && settings.option(name).is_some() {
                settings = settings.with(name, &reading[name])?;
            }
        }
        Ok(settings)
    }

    pub(in crate::tasks) fn resolve(&self, task: &Task) -> Result<Resolved> {
        let own_seed = self.settings.option("seed").and_then(|seed| seed.as_u64());
        let own_seed = own_seed.filter(|&seed| seed != RunOptions::default().seed);
        let seed = own_seed.unwrap_or(task.options.seed);
        let mut resolved = Resolved {
            settings: self.settings_with_dates()?.with("seed", seed)?,
            seed_table: None,
        };
        let Some(input) = &self.seed_words else {
            return Ok(resolved);
        };
        let topics = match topics_by_name(input) {
            Some(topics) => topics,
            None => {
                let table = self.reading.side_table("seed_words", input)?;
                resolved.seed_table.insert(table).seed_topics(&Silent)?
            }
        };
        resolved.settings = resolved.settings.with("seed_words", topics)?;
        Ok(resolved)
    }
}

/// A mapping from names to lists of words needs none of the guesses that a table does.
fn topics_by_name(input: &SideInput) -> Option<Vec<SeedTopic>> {
    let SideInput::Given(value) = input else {
        return None;
    };
    let lists = IndexMap::<String, Vec<String>>::deserialize(value).ok()?;
    let topic = |(name, words)| SeedTopic { name, words };
    Some(lists.into_iter().map(topic).collect())
}
