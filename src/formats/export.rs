//! Models and corpora in forms that other tools read.

use std::io::Write;
use std::path::Path;

use super::{Cell, NpyWriter, RowFormat, RowWriter, printable};
use crate::models::topic::TopicModel;
use crate::store::{check_writable, write_atomically};
use crate::{Corpus, Error, Result};

/// What [`export_topics_npy`] writes into its folder.
pub const NPY_EXPORT_FILES: [&str; 2] = ["topic_word.npy", "vocabulary.txt"];

/// Writes p(word | topic) as topics x words in `f64`, and the words, one a line.
pub fn export_topics_npy(model: &TopicModel, folder: &Path) -> Result<()> {
    let failed = |cause| Error::write(folder.display(), cause);
    std::fs::create_dir_all(folder).map_err(failed)?;
    let [matrix_path, words_path] = NPY_EXPORT_FILES.map(|name| folder.join(name));
    check_writable(&matrix_path)?;

    let words = model.vocabulary().words();
    let mut by_topic = vec![Vec::new(); model.topic_count()];
    for word in 0..words.len() {
        for (topic, count) in model.counts().row(word) {
            by_topic[topic].push((word, count));
        }
    }
    // Nested, so that the two files are replaced only once both have been written.
    write_atomically(&words_path, |list| {
        // Escapes keep each word on its line, whatever a reader takes for a line break.
        let mut lines = words.iter().map(printable);
        let written = lines.try_for_each(|word| writeln!(list, "{word}"));
        written.and_then(|()| list.flush()).map_err(failed)?;
        write_atomically(&matrix_path, |out| {
            let mut matrix = NpyWriter::new(out, by_topic.len(), words.len()).map_err(failed)?;
            for (topic, counts) in by_topic.iter().enumerate() {
                let mut row = vec![model.probability(topic, 0.0); words.len()];
                for &(word, count) in counts {
                    row[word] = model.probability(topic, count);
                }
                matrix.write(&row).map_err(failed)?;
            }
            Ok(())
        })
    })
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
