//! Models and corpora in forms that other tools read.

use std::borrow::Cow;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::{Cell, NpyWriter, RowFormat, RowWriter, printable};
use crate::models::tfidf::TfIdf;
use crate::models::topic::{TopicModel, WordTopics};
use crate::models::{Model, Precomputed};
use crate::store::{Draft, is_exported};
use crate::{Corpus, Error, Result};

const TOPIC_WORD: &str = "topic_word.npy";
const VECTORS: &str = "vectors.npy";
const IDF: &str = "idf.npy";
const COMPONENTS: &str = "components.npy";
const VOCABULARY: &str = "vocabulary.txt";
const TOPIC_NAMES: &str = "topic_names.txt";
const COVARIANCE: &str = "covariance.npy";
const MEAN: &str = "mean.npy";
const COEFFICIENTS: &str = "coefficients.npy";
const TERMS: &str = "terms.txt";
const GROUP_TOPIC_WORD: &str = "group_topic_word.npy";
const GROUPS: &str = "groups.txt";
const TOPIC_TOKENS: &str = "topic_tokens.npy";
const PERIOD_TOPIC_WORD: &str = "period_topic_word.npy";
const PERIODS: &str = "periods.txt";
/// The files that only some topic models have.
const TOPIC_EXTRAS: [&str; 10] = [
    TOPIC_NAMES,
    TOPIC_TOKENS,
    COVARIANCE,
    MEAN,
    COEFFICIENTS,
    TERMS,
    GROUP_TOPIC_WORD,
    GROUPS,
    PERIOD_TOPIC_WORD,
    PERIODS,
];

/// What [`export_npy`] writes into its folder: the matrix, the words, and what else a topic model has.
pub(crate) fn npy_files(model: &Model) -> Vec<&'static str> {
    match model {
        Model::Topics(model) => topic_files(model),
        Model::Vectors(_) => vec![VECTORS, VOCABULARY],
        Model::TfIdf(_) => vec![IDF, VOCABULARY],
        Model::Lsa(_) => vec![COMPONENTS, VOCABULARY],
        Model::Precomputed(_) => Vec::new(),
        Model::Classifier(model) => npy_files(model.features()),
    }
}

fn topic_files(model: &TopicModel) -> Vec<&'static str> {
    let mut names = vec![TOPIC_WORD, VOCABULARY];
    names.extend(model.has_names().then_some(TOPIC_NAMES));
    names.extend(model.search().map(|_| TOPIC_TOKENS));
    match model.logistic_normal() {
        Some(prior) if prior.design.is_some() => names.extend([COVARIANCE, COEFFICIENTS, TERMS]),
        Some(_) => names.extend([COVARIANCE, MEAN]),
        None => {}
    }
    if model.periods().is_some() {
        names.extend([PERIOD_TOPIC_WORD, PERIODS]);
    } else if model.variants().is_some() {
        names.extend([GROUP_TOPIC_WORD, GROUPS]);
    }
    names
}

/// Writes one of [`TOPIC_EXTRAS`], which the model has.
fn write_topic_extra(model: &TopicModel, name: &str, out: &mut dyn Write) -> std::io::Result<()> {
    let groups = model
        .variants()
        .map_or(&[][..], |variants| &variants.counts);
    match (name, model.logistic_normal()) {
        (TOPIC_NAMES, _) => {
            let name = |topic| model.topic_name(topic).unwrap_or_default();
            write_lines((0..model.topic_count()).map(name), out)
        }
        (TOPIC_TOKENS, _) => {
            NpyWriter::of_shape(out, &[model.topic_count()])?.write(model.topic_totals())
        }
        (GROUPS | PERIODS, _) => write_lines(groups.iter().map(|(name, _)| name), out),
        (GROUP_TOPIC_WORD | PERIOD_TOPIC_WORD, _) => {
            let shape = [groups.len(), model.topic_count(), model.vocabulary().len()];
            let mut array = NpyWriter::of_shape(out, &shape)?;
            groups
                .iter()
                .try_for_each(|(_, counts)| write_probabilities(model, counts, &mut array))
        }
        (TERMS, Some(prior)) => write_lines(prior.design.iter().flat_map(|it| it.terms()), out),
        (_, Some(prior)) => {
            let table = match name {
                COVARIANCE => &prior.covariance,
                _ => &prior.coefficients,
            };
            let values = Vec::from_iter(table.iter().copied());
            NpyWriter::new(out, table.nrows(), table.ncols())?.write(&values)
        }
        (_, None) => unreachable!("only a model with a logistic-normal prior has its files"),
    }
}

/// Writes the words, one a line, and p(word | topic) as topics x words in `f64`, or word vectors
/// as words x dimensions in `f32`, or inverse document frequencies as 1 x terms in `f64`, or components
/// as dimensions x terms in `f32`. For a classifier it writes the feature model.
///
/// What an earlier export of another model left in the folder is deleted.
pub(crate) fn export_npy(model: &Model, folder: &Path) -> Result<()> {
    if model.as_precomputed().is_some() {
        return Err(Precomputed::nothing_to_write());
    }
    let failed = |cause| Error::write(folder.display(), cause);
    std::fs::create_dir_all(folder).map_err(failed)?;
    let names = npy_files(model);
    let outdated = outdated_files(folder, &names)?;
    let draft = |name| {
        let mut draft = Draft::in_export(&folder.join(name))?;
        draft.fill(|out| match (name, model.features()) {
            (VOCABULARY, _) => write_lines(words(model), out).map_err(failed),
            (name, Model::Topics(model)) if TOPIC_EXTRAS.contains(&name) => {
                write_topic_extra(model, name, out).map_err(failed)
            }
            _ => write_matrix(model, out, &failed),
        })?;
        Ok(draft)
    };
    Draft::commit_all(names.into_iter().map(draft).collect::<Result<_>>()?)?;
    let mut outdated = outdated.iter();
    outdated.try_for_each(std::fs::remove_file).map_err(failed)
}

/// The files in `folder` that would pass for parts of an export of `names`, and are not. It is an
/// error if semlat cannot tell that an export wrote them.
fn outdated_files(folder: &Path, names: &[&str]) -> Result<Vec<PathBuf>> {
    let others = [TOPIC_WORD, VECTORS, IDF, COMPONENTS]
        .into_iter()
        .chain(TOPIC_EXTRAS);
    // Users have lists of their own by these names, which say nothing without their arrays.
    let is_users =
        |name: &str| matches!(name, TERMS | GROUPS | PERIODS) && !is_exported(&folder.join(name));
    let others = others.filter(|name| !names.contains(name) && !is_users(name));
    let paths = others.map(|name| folder.join(name));
    let found = Vec::from_iter(paths.filter(|path| path.exists()));
    match found.iter().find(|path| !is_exported(path)) {
        None => Ok(found),
        Some(path) => Err(Error::setting(format!(
            "{} would pass for a part of this model\n  Choose another folder, or delete it first.",
            path.display()
        ))),
    }
}

/// Escapes keep each word on its line, whatever a reader takes for a line break.
pub(super) fn write_lines(
    lines: impl IntoIterator<Item = impl AsRef<str>>,
    out: &mut dyn Write,
) -> std::io::Result<()> {
    let mut lines = lines.into_iter();
    lines.try_for_each(|line| writeln!(out, "{}", printable(line.as_ref())))
}

fn words(model: &Model) -> Vec<Cow<'_, str>> {
    match model.features() {
        Model::TfIdf(model) => terms(model),
        Model::Lsa(model) => terms(model.terms()),
        _ => model.vocabulary().words().iter().map(Cow::from).collect(),
    }
}

fn terms(model: &TfIdf) -> Vec<Cow<'_, str>> {
    (0..model.term_count())
        .map(|term| model.term(term))
        .collect()
}

fn write_matrix(
    model: &Model,
    out: &mut dyn Write,
    failed: &dyn Fn(std::io::Error) -> Error,
) -> Result<()> {
    match model {
        Model::Topics(model) => write_topics(model, out).map_err(failed),
        Model::TfIdf(model) => NpyWriter::new(out, 1, model.term_count())
            .and_then(|mut row| row.write(&model.weights()))
            .map_err(failed),
        Model::Vectors(model) => {
            let words = model.vocabulary().len();
            let mut matrix = NpyWriter::new(out, words, model.dimensions()).map_err(failed)?;
            (0..words)
                .try_for_each(|word| matrix.write(&model.rows(word..word + 1)?).map_err(failed))
        }
        Model::Lsa(model) => {
            let mut matrix = NpyWriter::new(out, model.dimensions(), model.terms().term_count())
                .map_err(failed)?;
            (0..model.dimensions())
                .try_for_each(|at| matrix.write(&Vec::from_iter(model.component(at))))
                .map_err(failed)
        }
        Model::Precomputed(_) => unreachable!("precomputed vectors have no files"),
        Model::Classifier(model) => write_matrix(model.features(), out, failed),
    }
}

pub(super) fn write_topics(model: &TopicModel, out: &mut dyn Write) -> std::io::Result<()> {
    let mut matrix = NpyWriter::new(out, model.topic_count(), model.vocabulary().len())?;
    write_probabilities(model, model.counts(), &mut matrix)
}

/// Appends p(word | topic) as topics x words, from the model's own counts or from a variant's.
fn write_probabilities(
    model: &TopicModel,
    counts: &WordTopics,
    array: &mut NpyWriter<f64>,
) -> std::io::Result<()> {
    let words = model.vocabulary().len();
    let mut by_topic = vec![Vec::new(); model.topic_count()];
    for word in 0..words {
        for (topic, count) in counts.row(word) {
            by_topic[topic].push((word, count));
        }
    }
    for (counts, total) in by_topic
        .iter()
        .zip(counts.topic_totals(model.topic_count()))
    {
        let mut row = vec![model.smoothed(0.0, total); words];
        for &(word, count) in counts {
            row[word] = model.smoothed(count, total);
        }
        array.write(&row)?;
    }
    Ok(())
}

/// Writes an object for each document: its `id`, the given columns, and its `tokens`.
///
/// `name` is what errors call `out`.
pub fn export_corpus_jsonl(
    corpus: &Corpus,
    columns: &[&crate::corpus::Column],
    out: &mut dyn Write,
    name: &str,
) -> Result<()> {
    let tokens = corpus.tokens()?;
    let kept = columns.iter().map(|column| column.name.as_str());
    let names: Vec<&str> = ["id", "tokens"].into_iter().chain(kept).collect();
    let mut rows = RowWriter::new(out, name, RowFormat::JsonLines, &names);
    for (document, span) in corpus.spans().enumerate() {
        let words = tokens[span].iter().map(|&w| &corpus.words()[w as usize]);
        let words: Vec<&str> = words.collect();
        let mut cells = vec![Cell::Text(&corpus.ids()[document]), Cell::Words(&words)];
        cells.extend(columns.iter().map(|c| Cell::Text(&c.values[document])));
        rows.write(&cells)?;
    }
    rows.finish()
}
