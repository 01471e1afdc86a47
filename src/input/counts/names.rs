//! The vocabulary file beside a count file.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::input::lines::Lines;
use crate::input::options::ReadOptions;
use crate::input::source::Source;
use crate::input::stream::TextStream;
use crate::input::words::NotWords;
use crate::{Error, Result};

pub(super) struct Names {
    /// For messages.
    pub file: String,
    pub words: Vec<String>,
}

/// The vocabulary that gensim writes beside a count file, which may since have been packed.
pub(crate) fn vocabulary_beside(counts: &Path) -> Option<PathBuf> {
    let unzipped = counts
        .extension()
        .filter(|&packed| packed == "gz" || packed == "zst")
        .map(|_| counts.with_extension("vocab"));
    let mut candidates = [counts.with_added_extension("vocab")]
        .into_iter()
        .chain(unzipped);
    candidates.find(|path| path.is_file())
}

impl Names {
    /// The file that the options name, or else the one that gensim writes beside a corpus.
    /// `listed` are its words, if it is a table.
    pub fn find(
        source: &Source,
        options: &ReadOptions,
        listed: Option<Vec<String>>,
    ) -> Result<Option<Self>> {
        let beside = || match source {
            Source::Path(path) => vocabulary_beside(path),
            Source::Stdin | Source::Memory(_) => None,
        };
        let Some(path) = options.vocabulary.clone().or_else(beside) else {
            return Ok(None);
        };
        if let Some(words) = listed {
            let file = path.display().to_string();
            return Ok(Some(Self { file, words }));
        }
        let stream = TextStream::open(&Source::Path(path), options.encoding)?;
        if let [0x80, 2..=5, ..] = stream.head() {
            let problem = "this is a Python pickle; write a gensim dictionary with save_as_text";
            return Err(Error::input(&stream.origin.name, problem));
        }
        stream.refuse_binary()?;
        let mut reader = Lines::new(stream);
        let lines = std::iter::from_fn(|| reader.next_line().transpose());
        let trimmed = |line: String| line.trim_ascii().to_owned();
        let mut lines: Vec<String> = lines.map(|line| line.map(trimmed)).collect::<Result<_>>()?;
        while lines.pop_if(|line| line.is_empty()).is_some() {}

        let file = reader.origin.name;
        let words = match lines.get(1).and_then(|line| dictionary_entry(line)) {
            Some(_) => from_dictionary(&lines, &file)?,
            None => from_list(lines, &file)?,
        };
        // What gensim writes when it is given no words.
        let names_nothing = words
            .iter()
            .zip(0u64..)
            .all(|(word, id)| word.parse() == Ok(id));
        Ok((!names_nothing).then_some(Self { file, words }))
    }

    /// What is doubtful about them, for a count file that has `words` words.
    pub fn warnings(&self, words: usize, source: &Source) -> Vec<String> {
        let file = &self.file;
        let named = self.words.len();
        let mut seen = HashSet::new();
        let spare = (words < named).then(|| {
            format!(
                "{file} has {named} words, and {source} only {words}\n  \
                 Check that they belong together, and that no header line shifts the words."
            )
        });
        let repeated = self.words.iter().find(|word| !seen.insert(*word));
        let repeated = repeated.map(|word| {
            format!("{file} repeats words, such as `{word:.40}`; their counts are added")
        });
        let odd = NotWords::find(self.words.iter().map(String::as_str));
        let odd = odd.map(|(kind, example)| format!("{file}: {}", kind.describe(example)));
        spare.into_iter().chain(repeated).chain(odd).collect()
    }
}

fn from_list(lines: Vec<String>, file: &str) -> Result<Vec<String>> {
    let problem = |line: &String| match line.as_str() {
        "" => Some("the line is empty, so the words after it may have the wrong numbers"),
        line if line.contains('\t') => Some("a vocabulary has one word a line, and no columns"),
        _ => None,
    };
    if let Some((number, problem)) = (1..).zip(&lines).find_map(|(n, l)| Some((n, problem(l)?))) {
        return Err(Error::input_line(file, number, problem));
    }
    if lines.is_empty() {
        return Err(Error::input(file, "the vocabulary has no words"));
    }
    let is_json = lines[0].starts_with(['{', '[']) && lines[lines.len() - 1].ends_with(['}', ']']);
    let fault = match NotWords::find(lines.iter().map(String::as_str)) {
        _ if is_json => "this is JSON".to_owned(),
        None | Some((NotWords::Numbers, _)) => return Ok(lines),
        Some((kind, example)) => kind.describe(example),
    };
    let problem = format!(
        "{fault}\n  A vocabulary has one word a line and nothing else, in the order of their numbers."
    );
    Err(Error::input(file, problem))
}

/// `id`, `word` and `documents`, as gensim's `Dictionary.save_as_text` writes them.
fn dictionary_entry(line: &str) -> Option<(usize, &str)> {
    let (id, rest) = line.split_once('\t')?;
    let (word, documents) = rest.rsplit_once('\t')?;
    documents.parse::<u64>().ok()?;
    Some((id.parse().ok()?, word))
}

fn from_dictionary(lines: &[String], file: &str) -> Result<Vec<String>> {
    // Its first line is the number of documents.
    let skipped = usize::from(lines[0].parse::<u64>().is_ok());
    let mut words = vec![String::new(); lines.len() - skipped];
    for (number, line) in (1..).zip(lines).skip(skipped) {
        let slot = dictionary_entry(line).and_then(|(id, word)| Some((words.get_mut(id)?, word)));
        let Some((slot, word)) = slot.filter(|(slot, word)| slot.is_empty() && !word.is_empty())
        else {
            let problem = "in a gensim dictionary a line is an id, a word and a count, \
                and the ids run from 0 without gaps";
            return Err(Error::input_line(file, number, problem));
        };
        word.clone_into(slot);
    }
    Ok(words)
}
