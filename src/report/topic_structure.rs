//! The parts of a topic model's page about structure: effects, correlations and groups' words.

use ndarray::Axis;
use serde_json::{Value, json};

use super::{Work, rounded, short};
use crate::analysis::{
    Adjustment, Correlations, Effect, EffectMethod, GroupWords, Predictions, Study,
};
use crate::corpus::{Formula, Grid};
use crate::models::topic::{Ranking, Shares, TopicModel};
use crate::store::Strings;
use crate::{Corpus, Error, Result};

const MAX_GRAPH_TOPICS: usize = 40;
const GROUP_WORDS: usize = 10;

/// Null with no formula. A model's own may not suit these documents, and the page then says why.
pub(super) fn effects(model: &TopicModel, corpus: &Corpus, work: &Work) -> Result<Value> {
    if let Some(formula) = &work.options.formula {
        return effects_of(formula, model, corpus, work);
    }
    match model
        .prevalence_formula()
        .map(|formula| effects_of(formula, model, corpus, work))
    {
        // The message may quote a cell.
        Some(Err(Error::Input { .. })) if !work.options.quotes => {
            Ok(json!({ "problem": "the model's formula does not suit these documents" }))
        }
        Some(Err(Error::Input { problem, .. })) => Ok(json!({ "problem": problem.as_stored() })),
        Some(effects) => effects,
        None => Ok(Value::Null),
    }
}

fn effects_of(
    formula: &Formula,
    model: &TopicModel,
    corpus: &Corpus,
    work: &Work,
) -> Result<Value> {
    let cluster_by = work.options.cluster_by.as_deref();
    let study = Study::new(
        model,
        corpus,
        formula,
        cluster_by,
        EffectMethod::default(),
        work.options.seed,
    )?;
    let design = study
        .design
        .with_levels_renamed(corpus, |column| work.disclosure.renaming(&column.values))?;
    let trends = study.design.trends();
    let grids = trends
        .iter()
        .map(|choices| study.design.grid(study.corpus(), choices));
    let mut grids: Vec<Grid> = grids.collect::<Result<_>>()?;
    for axis in grids
        .iter_mut()
        .flat_map(|grid| &mut grid.axes)
        .filter(|axis| axis.places.is_none())
    {
        let mut rename = work
            .disclosure
            .renaming(&corpus.column(&axis.column, "")?.values);
        axis.labels
            .iter_mut()
            .for_each(|label| *label = rename(label));
    }
    let effects = study.estimate(grids, work.engine, work.observer)?;

    let term = |term: usize| {
        let adjusted = effects.adjusted_p(term, Adjustment::default());
        json!({
            "name": short(&design.terms()[term]),
            "effects": Vec::from_iter(effects.coefficients.row(term).iter().map(figures)),
            "adjusted": Vec::from_iter(adjusted.into_iter().map(|p| p.map(rounded))),
        })
    };
    Ok(json!({
        "formula": short(&formula.to_string()),
        "readings": design.readings(),
        "clusterBy": cluster_by.map(short),
        "terms": Vec::from_iter(design.plain_terms().into_iter().map(term)),
        "trends": Vec::from_iter(effects.predictions.iter().filter_map(trend)),
    }))
}

fn trend(predictions: &Predictions) -> Option<Value> {
    let (axis, lines) = predictions.curves()?;
    let lines = lines.iter().map(|line| {
        let shares = predictions.shares.select(Axis(0), &line.points);
        let of_topics = shares.columns().into_iter();
        json!({
            "name": short(&line.name),
            "shares": Vec::from_iter(of_topics.map(|shares| Vec::from_iter(shares.iter().map(figures)))),
        })
    });
    Some(json!({
        "column": short(&axis.column),
        "places": axis.places,
        "labels": axis.labels,
        "isDate": axis.is_date,
        "lines": Vec::from_iter(lines),
    }))
}

/// The estimate, and then the ends of any interval.
fn figures(effect: &Effect) -> Vec<f64> {
    let ends = effect.interval().into_iter().flat_map(<[f64; 2]>::from);
    [effect.estimate]
        .into_iter()
        .chain(ends)
        .map(rounded)
        .collect()
}

/// The graph of the largest topics. Null with under three, whose correlation says nothing.
pub(super) fn correlations(model: &TopicModel, shares: &Shares) -> Result<Value> {
    let sizes = model.topic_totals();
    let mut topics = Vec::from_iter(0..sizes.len());
    topics.sort_by(|&a, &b| sizes[b].total_cmp(&sizes[a]));
    topics.truncate(MAX_GRAPH_TOPICS);
    if topics.len() < 3 {
        return Ok(Value::Null);
    }
    let correlations = match model.logistic_normal() {
        Some(prior) => {
            let mut all = Correlations::of_prior(prior);
            all.values = all.values.select(Axis(0), &topics).select(Axis(1), &topics);
            all
        }
        None => Correlations::of_shares(&Shares {
            documents: shares.documents.clone(),
            tokens: shares.tokens.clone(),
            shares: shares.shares.select(Axis(1), &topics),
        })?,
    };
    let graph = correlations.graph(&Vec::from_iter(0..topics.len()));
    Ok(json!({
        "of": correlations.of.name(),
        "topics": Vec::from_iter(graph.topics.iter().map(|&place| topics[place])),
        "lines": Vec::from_iter(graph.lines.iter().map(|&(a, b, value)| (a, b, rounded(value)))),
    }))
}

/// Null unless the topics' words vary by group.
pub(super) fn group_words(model: &TopicModel, corpus: &Corpus, work: &Work) -> Result<Value> {
    if model.periods().is_some() {
        return Ok(Value::Null);
    }
    let shows = |word| work.disclosure.shows(word);
    let topics = GroupWords::of(model, Ranking::Probability, GROUP_WORDS, shows);
    let (Some(topics), Some(variants)) = (topics, model.variants()) else {
        return Ok(Value::Null);
    };
    // Documents that lack the column vouch for no group's name.
    let no_cells = Strings::default();
    let column = corpus.column(&variants.column, "");
    let mut rename = work
        .disclosure
        .renaming(column.map_or(&no_cells, |column| &column.values));
    let of_group = |group: &GroupWords| {
        json!({
            "words": Vec::from_iter(group.words.iter().map(|(word, _)| word)),
            "distinctive": Vec::from_iter(group.distinctive.iter().map(|word| &word.word)),
        })
    };
    Ok(json!({
        "column": short(&variants.column),
        "names": Vec::from_iter(variants.counts.iter().map(|(name, _)| short(&rename(name)))),
        "topics": Vec::from_iter(topics.iter().map(|groups| Vec::from_iter(groups.iter().map(of_group)))),
    }))
}
