//! MALLET's files of a topic model: its state in, and its topic-keys and doc-topics out.

use std::io::Write;

use foldhash::HashMap;

use super::escape::{inert, printable};
use crate::input::{Lines, TextStream};
use crate::message::command;
use crate::models::lda::Lda;
use crate::models::topic::{
    MAX_TOPICS, Method, PRIOR_RANGE, Priors, TopicModel, Training, WordTopics,
};
use crate::{Corpus, Engine, Error, Observer, Result, Tokenizer, Vocabulary};

pub(super) const STATE_HEADER: &str = "#doc source pos typeindex type topic";
/// As many as MALLET lists by default.
const KEY_WORDS: usize = 20;

/// What MALLET's `--output-state` writes: the priors, and a line for each token.
pub(super) fn read_state(stream: TextStream) -> Result<TopicModel> {
    let mut lines = Lines::new(stream);
    if lines
        .next_line()?
        .is_none_or(|line| line.trim() != STATE_HEADER)
    {
        return Err(lines.fault(format_args!(
            "a MALLET state file starts with `{STATE_HEADER}`"
        )));
    }
    let alpha = priors(&mut lines, "#alpha")?;
    let beta = priors(&mut lines, "#beta")?[0];
    let topics = alpha.len();
    // Each word's text and its count in each topic, by MALLET's number.
    let mut words = HashMap::<u32, (String, HashMap<usize, u32>)>::default();
    let mut texts = Vec::<String>::new();
    let mut last = None;
    while let Some(line) = lines.next_line()? {
        if line.trim().is_empty() {
            continue;
        }
        let Some((document, number, word, topic)) = token(&line).filter(|token| token.3 < topics)
        else {
            let problem = format!(
                "expected a document, its source, a position, a word's number, the word, and a topic under {topics}"
            );
            return Err(lines.fault(problem));
        };
        let (known, counts) = words
            .entry(number)
            .or_insert_with(|| (word.to_owned(), HashMap::default()));
        if known != word {
            return Err(lines.fault(format_args!(
                "word {number} is both `{known:.40}` and `{word:.40}`"
            )));
        }
        *counts.entry(topic).or_default() += 1;
        if last.replace(document) != Some(document) {
            texts.push(String::new());
        }
        texts
            .last_mut()
            .into_iter()
            .for_each(|text| text.extend([word, " "]));
    }
    // MALLET lists the later of two words with equal counts first, and semlat the earlier.
    let mut words = Vec::from_iter(words);
    words.sort_unstable_by_key(|word| std::cmp::Reverse(word.0));
    let mut table = WordTopics::new();
    let mut totals = Vec::new();
    for (_, (_, counts)) in &words {
        let mut row = Vec::from_iter(counts.iter().map(|(&topic, &count)| (topic, count)));
        row.sort_unstable();
        totals.push(row.iter().map(|cell| u64::from(cell.1)).sum());
        table.push_word(row);
    }
    if words.is_empty() {
        return Err(lines.fault("the state has no tokens"));
    }
    let vocabulary =
        Vocabulary::verbatim(words.iter().map(|(_, (word, _))| word).collect(), totals);
    let corpus = Corpus::from_texts(texts, Tokenizer::Pretokenized);
    let mut training = Training::begin(Some(Method::Gibbs), 0, &vocabulary.known_words(&corpus)?)?;
    training.learned_priors = alpha.iter().any(|&value| value != alpha[0]);
    Ok(TopicModel::new(
        vocabulary,
        topics,
        Lda::new(Priors { alpha, beta }),
        table.widened(),
        training,
    ))
}

/// At least one. MALLET lets the alpha of a dead topic sink below semlat's range.
fn priors(lines: &mut Lines, name: &str) -> Result<Vec<f64>> {
    let line = lines.next_line()?.unwrap_or_default();
    let values = line
        .strip_prefix(name)
        .and_then(|rest| rest.trim_start().strip_prefix(':'));
    let prior = |value: &str| {
        let value = value
            .parse()
            .ok()
            .filter(|value| (0.0..=*PRIOR_RANGE.end()).contains(value))?;
        Some(PRIOR_RANGE.start().max(value))
    };
    let values = values.and_then(|values| {
        values
            .split_whitespace()
            .take(MAX_TOPICS + 1)
            .map(prior)
            .collect::<Option<Vec<f64>>>()
    });
    values
        .filter(|values| (1..=MAX_TOPICS).contains(&values.len()))
        .ok_or_else(|| {
            lines.fault(format_args!(
                "expected `{name} :` and up to {MAX_TOPICS} numbers from 0 to {}",
                PRIOR_RANGE.end()
            ))
        })
}

/// The document, the word's number, the word and its topic. The source between them may hold spaces.
fn token(line: &str) -> Option<(u64, u32, &str, usize)> {
    let (document, rest) = line.trim_end().split_once(' ')?;
    let mut fields = rest.rsplitn(5, ' ');
    let topic = fields.next()?;
    let word = fields.next()?;
    let number = fields.next()?;
    fields
        .next()?
        .parse::<u64>()
        .ok()
        .filter(|_| !word.is_empty())?;
    Some((
        document.parse().ok()?,
        number.parse().ok()?,
        word,
        topic.parse().ok()?,
    ))
}

/// A line for each topic: its number, its alpha (0 in pLSI) and its top words. `name` is what errors call `out`.
pub(crate) fn export_topic_keys(model: &TopicModel, out: &mut dyn Write, name: &str) -> Result<()> {
    for (topic, ids) in model.top_words(KEY_WORDS).into_iter().enumerate() {
        let is_held = |&word: &u32| {
            model
                .counts()
                .row(word as usize)
                .any(|cell| cell.0 == topic)
        };
        let words = ids
            .into_iter()
            .filter(is_held)
            .map(|word| model.vocabulary().words()[word as usize].replace(' ', "_") + " ");
        let alpha = model.priors().map_or(0.0, |priors| priors.alpha[topic]);
        let written = writeln!(
            out,
            "{topic}\t{alpha:.5}\t{}",
            inert(&printable(&String::from_iter(words)))
        );
        written.map_err(|cause| Error::write(name, cause))?;
    }
    Ok(())
}

/// A line for each document: its number from 0, its id and its share of each topic.
pub(crate) fn export_doc_topics(
    (model, corpus): (&TopicModel, &Corpus),
    engine: &Engine,
    observer: &dyn Observer,
    (out, name): (&mut dyn Write, &str),
) -> Result<()> {
    let mut empty = 0;
    model.transform_in_batches(corpus, engine, observer, |batch| {
        empty += batch.tokens.iter().filter(|&&tokens| tokens == 0).count();
        let mut rows = batch.documents.zip(batch.shares.rows());
        let written = rows.try_for_each(|(document, shares)| {
            write!(
                out,
                "{document}\t{}",
                inert(&printable(&corpus.ids()[document]))
            )?;
            shares
                .iter()
                .try_for_each(|share| write!(out, "\t{share}"))?;
            writeln!(out)
        });
        written.map_err(|cause| Error::write(name, cause))
    })?;
    if empty > 0 {
        let outside = model.outside_dropped();
        let shares = match model.has_dropped_topics() {
            true => "rest on no word",
            false => "are the prior's as in MALLET",
        };
        observer.warn(&format!(
            "documents with no known word{outside}, whose shares {shares}: {empty}\n  \
             {} marks them, with 0 tokens.",
            command("transform")
        ))?;
    }
    Ok(())
}
