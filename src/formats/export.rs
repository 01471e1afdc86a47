//! Models and corpora in forms that other tools read.

use std::borrow::Cow;
use std::io::Write;
use std::path::Path;

use super::{Cell, NpyWriter, RowFormat, RowWriter, printable};
use crate::models::Model;
use crate::models::tfidf::TfIdf;
use crate::models::topic::TopicModel;
use crate::store::{check_writable, write_atomically};
use crate::{Corpus, Error, Result};

/// What [`export_npy`] writes into its folder: the matrix, the words, and any names of topics.
pub fn npy_files(model: &Model) -> Vec<&'static str> {
    let (matrix, has_names) = match model {
        Model::Topics(model) => ("topic_word.npy", model.has_names()),
        Model::Vectors(_) => ("vectors.npy", false),
        Model::TfIdf(_) => ("idf.npy", false),
        Model::Lsa(_) => ("components.npy", false),
        Model::Classifier(model) => return npy_files(model.features()),
    };
    [matrix, "vocabulary.txt"]
        .into_iter()
        .chain(has_names.then_some("topic_names.txt"))
        .collect()
}

/// Writes the words, one a line, and p(word | topic) as topics x words in `f64`, or word vectors
/// as words x dimensions in `f32`, or inverse document frequencies as 1 x terms in `f64`, or components
/// as dimensions x terms in `f32`. For a classifier it writes the feature model.
pub fn export_npy(model: &Model, folder: &Path) -> Result<()> {
    let failed = |cause| Error::write(folder.display(), cause);
    std::fs::create_dir_all(folder).map_err(failed)?;
    let paths = Vec::from_iter(npy_files(model).into_iter().map(|name| folder.join(name)));
    let (matrix_path, words_path) = (&paths[0], &paths[1]);
    check_writable(matrix_path)?;

    let words: Vec<Cow<str>> = match model.features() {
        Model::TfIdf(model) => terms(model),
        Model::Lsa(model) => terms(model.terms()),
        _ => model.vocabulary().words().iter().map(Cow::from).collect(),
    };
    // Nested, so that the two files are replaced only once both have been written.
    write_atomically(words_path, |list| {
        // Escapes keep each word on its line, whatever a reader takes for a line break.
        let mut lines = words.iter().map(|word| printable(word));
        let written = lines.try_for_each(|word| writeln!(list, "{word}"));
        written.and_then(|()| list.flush()).map_err(failed)?;
        write_atomically(matrix_path, |out| write_matrix(model, out, &failed))
    })?;
    let (Model::Topics(model), Some(path)) = (model.features(), paths.get(2)) else {
        return Ok(());
    };
    let line = |topic| printable(model.topic_name(topic).unwrap_or_default()) + "\n";
    let names = String::from_iter((0..model.topic_count()).map(line));
    write_atomically(path, |out| out.write_all(names.as_bytes()).map_err(failed))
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
        Model::Classifier(model) => write_matrix(model.features(), out, failed),
    }
}

pub(super) fn write_topics(model: &TopicModel, out: &mut dyn Write) -> std::io::Result<()> {
    let words = model.vocabulary().len();
    let mut by_topic = vec![Vec::new(); model.topic_count()];
    for word in 0..words {
        for (topic, count) in model.counts().row(word) {
            by_topic[topic].push((word, count));
        }
    }
    let mut matrix = NpyWriter::new(out, by_topic.len(), words)?;
    for (topic, counts) in by_topic.iter().enumerate() {
        let mut row = vec![model.probability(topic, 0.0); words];
        for &(word, count) in counts {
            row[word] = model.probability(topic, count);
        }
        matrix.write(&row)?;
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
