//! The five arrays of `pyLDAvis.prepare`, as a NumPy archive under the names of its arguments.

use std::io::{self, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::NpyWriter;
use super::export::write_topics;
use super::npy_header::write_header;
use crate::models::topic::{Shares, TopicModel};
use crate::{Corpus, Engine, Error, Observer, Result};

/// `name` is what errors call `out`.
pub(crate) fn export_pyldavis(
    (model, corpus): (&TopicModel, &Corpus),
    engine: &Engine,
    observer: &dyn Observer,
    (out, name): (&mut dyn Write, &str),
) -> Result<()> {
    let _memory = model.reserve_shares(corpus)?;
    let shares = model.transform(corpus, engine, observer)?;
    if shares.tokens.iter().all(|&tokens| tokens == 0) {
        return Err(Error::input(
            corpus.name(),
            format!(
                "no document has a word that the model knows{}",
                model.outside_dropped()
            ),
        ));
    }
    write_archive(model, &shares, out).map_err(|cause| Error::write(name, cause))
}

fn write_archive(model: &TopicModel, shares: &Shares, out: &mut dyn Write) -> io::Result<()> {
    let mut archive = ZipWriter::new_stream(out);
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Stored)
        .large_file(true);
    let mut add = |name: &str, write: &dyn Fn(&mut dyn Write) -> io::Result<()>| {
        archive.start_file(format!("{name}.npy"), options)?;
        let mut out = io::BufWriter::new(&mut archive);
        write(&mut out).and_then(|()| out.flush())
    };
    add("topic_term_dists", &|out| write_topics(model, out))?;
    add("doc_topic_dists", &|out| {
        let mut matrix = NpyWriter::new(out, shares.tokens.len(), model.topic_count())?;
        shares
            .shares
            .iter()
            .try_for_each(|&share| matrix.write(&[f64::from(share)]))
    })?;
    add("doc_lengths", &|out| {
        write_counts(shares.tokens.iter().map(|&tokens| tokens as u64), out)
    })?;
    add("term_frequency", &|out| {
        write_counts(model.vocabulary().counts().iter().copied(), out)
    })?;
    add("vocab", &|out| {
        let words = model.vocabulary().words();
        let width = words
            .iter()
            .map(|word| word.chars().count())
            .max()
            .unwrap_or(1);
        write_header(&format!("<U{width}"), &[words.len()], out)?;
        let mut characters = words
            .iter()
            .flat_map(|word| word.chars().chain(std::iter::repeat('\0')).take(width));
        characters.try_for_each(|c| out.write_all(&u32::from(c).to_le_bytes()))
    })?;
    archive.finish()?.flush()
}

fn write_counts(
    mut counts: impl ExactSizeIterator<Item = u64>,
    out: &mut dyn Write,
) -> io::Result<()> {
    write_header("<i8", &[counts.len()], out)?;
    counts.try_for_each(|count| out.write_all(&count.to_le_bytes()))
}
