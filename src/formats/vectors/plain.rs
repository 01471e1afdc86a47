//! The files with a word and a vector in each row: word2vec's two, and GloVe's.
//!
//! Only an ASCII space or a tab ends a field, since real words hold other white space.

use std::fmt::Display;
use std::io::Write;

use rayon::prelude::*;

use super::{Bytes, MAX_DIMENSIONS, VectorFormat, Words};
use crate::models::vectors::{Parts, WordVectors};
use crate::{Error, Result, Vocabulary};

fn fields(line: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    line.split(|byte| b" \t\r\n".contains(byte))
        .filter(|field| !field.is_empty())
}

fn parse<T: std::str::FromStr>(field: &[u8]) -> Option<T> {
    str::from_utf8(field).ok()?.parse().ok()
}

fn is_like_number(field: &[u8]) -> bool {
    let digit = field.iter().find(|byte| !b"+-.".contains(byte));
    digit.is_some_and(u8::is_ascii_digit) || parse::<f32>(field).is_some()
}

/// The numbers of words and of dimensions.
pub(super) fn header(line: &[u8]) -> Option<(u64, u64)> {
    match fields(line).take(3).collect::<Vec<_>>()[..] {
        [words, dimensions] => parse(words).zip(parse(dimensions)),
        _ => None,
    }
}

/// Whether most of what follows the first field is numbers. The line may have been cut off.
pub(super) fn starts_like_row(line: &[u8]) -> bool {
    let values = || fields(line).skip(1).take(100);
    2 * values().filter_map(parse::<f32>).count() > values().count()
}

fn read_header(bytes: &mut Bytes) -> Result<(u64, usize)> {
    let mut line = Vec::new();
    bytes.until(bytes.line_ending, &mut line)?;
    let problem = match header(&line) {
        Some((words, dimensions)) if (1..=MAX_DIMENSIONS as u64).contains(&dimensions) => {
            return Ok((words, dimensions as usize));
        }
        Some((_, dimensions)) => {
            format!("vectors may have 1 to {MAX_DIMENSIONS} dimensions, not {dimensions}")
        }
        None => "expected word2vec's header: the numbers of words and of dimensions".to_owned(),
    };
    Err(Error::input_line(&bytes.name, 1, problem))
}

fn parts(vocabulary: Vocabulary, dimensions: usize, table: Vec<f32>) -> Parts {
    Parts {
        vocabulary,
        dimensions,
        ngrams: None,
        table,
        training: None,
    }
}

pub(super) fn read_binary(mut bytes: Bytes, mut words: Words) -> Result<Parts> {
    let (announced, dimensions) = read_header(&mut bytes)?;
    let mut table = Vec::new();
    let mut field = Vec::new();
    for number in 1..=announced {
        bytes.until(b' ', &mut field)?;
        let Some(word) = field.strip_suffix(b" ") else {
            return Err(bytes.cut(format_args!("word {number} of {announced}")));
        };
        // The C tool ends each vector with a line feed, and gensim does not.
        let word = word.strip_prefix(b"\n").unwrap_or(word);
        let shown = String::from_utf8_lossy(word);
        let place = format_args!("the vector of `{shown:.40}`, word {number} of {announced}");
        bytes.vector(dimensions, &mut table, place)?;
        if !words.add(word, 0)? {
            table.truncate(table.len() - dimensions);
        }
    }
    bytes.until(b' ', &mut field)?;
    if !field.trim_ascii().is_empty() {
        return Err(bytes.fault(format_args!(
            "the file goes on after the {announced} vectors of {dimensions} dimensions that its header announces"
        )));
    }
    Ok(parts(words.finish(&bytes.name)?, dimensions, table))
}

pub(super) fn read_text(mut bytes: Bytes, mut words: Words, has_header: bool) -> Result<Parts> {
    const BATCH_BYTES: usize = 1 << 22;
    let header = has_header.then(|| read_header(&mut bytes)).transpose()?;
    let announced = header.map(|h| h.0);
    let mut dimensions = header.map_or(0, |h| h.1);
    let mut table = Vec::new();
    let mut line_number = u64::from(has_header);
    let mut rows = 0;
    loop {
        bytes.reserve(&table)?;
        let mut batch = Vec::new();
        let mut filled = 0;
        while filled < BATCH_BYTES {
            let mut line = Vec::new();
            bytes.until(bytes.line_ending, &mut line)?;
            if line.is_empty() {
                break;
            }
            (line_number, filled) = (line_number + 1, filled + line.len());
            batch.extend((!line.trim_ascii().is_empty()).then_some((line_number, line)));
        }
        if filled == 0 {
            break;
        }
        if let (0, Some((_, line))) = (dimensions, batch.first()) {
            let word_fields = 1 + fields(line)
                .skip(1)
                .take_while(|field| !is_like_number(field))
                .count();
            dimensions = (fields(line).count() - word_fields).clamp(1, MAX_DIMENSIONS);
        }
        let parsed: Vec<_> = batch
            .par_iter()
            .map(|(_, line)| parse_row(line, dimensions))
            .collect();
        for ((line, _), row) in batch.iter().zip(parsed) {
            let fault = |problem: &dyn Display| Error::input_line(&bytes.name, *line, problem);
            let (word, vector) = row.map_err(|problem| fault(&problem))?;
            rows += 1;
            // GloVe's header leaves out the last row, which is for unknown words.
            let is_extra =
                |announced: &u64| rows > announced.saturating_add(u64::from(word == b"<unk>"));
            if let Some(announced) = announced.filter(is_extra) {
                return Err(fault(&format_args!(
                    "this is past the {announced} words that the header announces"
                )));
            }
            if words.add(&word, 0)? {
                table.extend(vector);
            }
        }
    }
    if let Some(announced) = announced.filter(|&announced| rows < announced) {
        let problem = format!(
            "the file ends after {rows} of its {announced} words; it may have been cut short"
        );
        return Err(Error::input_line(&bytes.name, line_number, problem));
    }
    Ok(parts(words.finish(&bytes.name)?, dimensions, table))
}

/// The last fields are the vector. A word may hold spaces, but nothing like a number after one.
fn parse_row(line: &[u8], dimensions: usize) -> std::result::Result<(Vec<u8>, Vec<f32>), String> {
    let fields: Vec<&[u8]> = fields(line).collect();
    let (word, values) = fields.split_at(fields.len().saturating_sub(dimensions));
    let shown = |field: &[u8]| format!("`{:.40}`", String::from_utf8_lossy(field));
    if word.is_empty() || word[1..].iter().any(|field| is_like_number(field)) {
        let word = shown(fields[0]);
        let found = fields.len() - 1;
        return Err(format!(
            "{word} has {found} values, but the vectors have {dimensions}"
        ));
    }
    let value = |field: &&[u8]| {
        let value = parse::<f32>(field).filter(|value| value.is_finite());
        value.ok_or_else(|| format!("{} is not a finite number", shown(field)))
    };
    Ok((
        word.join(&b' '),
        values
            .iter()
            .map(value)
            .collect::<std::result::Result<_, _>>()?,
    ))
}

pub(super) fn write(
    model: &WordVectors,
    format: VectorFormat,
    put: &mut dyn FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    const VALUES_TOGETHER: usize = 1 << 20;
    let words = model.vocabulary().words();
    let dimensions = model.dimensions();
    if format != VectorFormat::Glove {
        put(format!("{} {dimensions}\n", words.len()).as_bytes())?;
    }
    let together = VALUES_TOGETHER.div_ceil(dimensions);
    for first in (0..words.len()).step_by(together) {
        let vectors = model.rows(first..words.len().min(first + together))?;
        let rows = vectors
            .par_chunks(dimensions)
            .enumerate()
            .map(|(row, vector)| {
                let mut line = super::spelling(model, &words[first + row])
                    .as_bytes()
                    .to_vec();
                if format == VectorFormat::Word2vecBinary {
                    line.push(b' ');
                    line.extend(bytemuck::cast_slice(vector));
                } else {
                    // The fewest digits that read back as the same value. Writing to memory cannot fail.
                    vector
                        .iter()
                        .for_each(|value| drop(write!(line, " {value}")));
                }
                line.push(b'\n');
                line
            });
        rows.collect::<Vec<_>>()
            .iter()
            .try_for_each(|line| put(line))?;
    }
    Ok(())
}
