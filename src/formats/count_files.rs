//! Documents as word counts, in the layouts that other tools train on.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;

use super::export::write_lines;
use super::printable;
use crate::corpus::Counts;
use crate::input::SVMLIGHT_ONE_BASED;
use crate::store::Draft;
use crate::{Corpus, Error, Result, Vocabulary};

/// A file format for documents as counts of words.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CountFormat {
    /// Blei's LDA-C: a line of `word:count` pairs for each document.
    LdaC,
    /// UCI's bag of words: a line for each document, word and count.
    Uci,
    /// A sparse matrix of documents x words.
    MatrixMarket,
    /// SVMlight, which also has each document's label and id.
    Svmlight,
}

/// Writes the counts of the vocabulary's words, and beside them, as `PATH.vocab`, the words.
pub fn export_counts(
    corpus: &Corpus,
    vocabulary: &Vocabulary,
    format: CountFormat,
    path: &Path,
) -> Result<()> {
    let counts = vocabulary
        .known_words(corpus)?
        .all_counts(0..corpus.document_count())?;
    let words_path = path.with_added_extension("vocab");
    let mut list = Draft::new(&words_path)?;
    list.fill(|out| {
        write_lines(vocabulary.words().iter(), out)
            .map_err(|cause| Error::write(words_path.display(), cause))
    })?;
    let documents = counts.len();
    let words = vocabulary.len();
    let entries = counts.entries.len();
    let mut matrix = Draft::new(path)?;
    matrix.fill(|out| {
        match format {
            CountFormat::LdaC => lda_c(&counts, out),
            CountFormat::Uci => writeln!(out, "{documents}\n{words}\n{entries}")
                .and_then(|()| coordinates(&counts, out)),
            // gensim refuses `integer`.
            CountFormat::MatrixMarket => writeln!(
                out,
                "%%MatrixMarket matrix coordinate real general\n{documents} {words} {entries}"
            )
            .and_then(|()| coordinates(&counts, out)),
            CountFormat::Svmlight => svmlight(&counts, corpus, out),
        }
        .map_err(|cause| Error::write(path.display(), cause))
    })?;
    Draft::commit_all(vec![matrix, list])
}

fn lda_c(counts: &Counts, out: &mut dyn Write) -> io::Result<()> {
    for row in (0..counts.len()).map(|document| counts.row(document)) {
        write!(out, "{}", row.len())?;
        row.iter()
            .try_for_each(|entry| write!(out, " {}:{}", entry.word, entry.count))?;
        writeln!(out)?;
    }
    Ok(())
}

fn coordinates(counts: &Counts, out: &mut dyn Write) -> io::Result<()> {
    for document in 0..counts.len() {
        for entry in counts.row(document) {
            writeln!(out, "{} {} {}", document + 1, entry.word + 1, entry.count)?;
        }
    }
    Ok(())
}

/// A label must be a number there, so others are numbered from 0, and named in the header.
fn svmlight(counts: &Counts, corpus: &Corpus, out: &mut dyn Write) -> io::Result<()> {
    let labels = corpus
        .column("label", "")
        .map(|column| column.as_labels().values);
    let label = |document: usize| labels.as_ref().map_or("0", |labels| &labels[document]);
    let mut names = Vec::from_iter(BTreeSet::from_iter((0..counts.len()).map(label)));
    if names
        .iter()
        .all(|name| name.parse().is_ok_and(f64::is_finite))
    {
        names.clear();
    }
    writeln!(out, "# {SVMLIGHT_ONE_BASED}")?;
    for (number, name) in names.iter().enumerate() {
        writeln!(out, "# label {number} = {}", printable(name))?;
    }
    for document in 0..counts.len() {
        match names.binary_search(&label(document)) {
            Ok(number) => write!(out, "{number}"),
            Err(_) => write!(out, "{}", label(document)),
        }?;
        counts
            .row(document)
            .iter()
            .try_for_each(|entry| write!(out, " {}:{}", entry.word + 1, entry.count))?;
        writeln!(out, " # {}", printable(&corpus.ids()[document]))?;
    }
    Ok(())
}
