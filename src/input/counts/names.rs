//! The vocabulary file beside a count file.

use std::path::PathBuf;

use crate::input::lines::Lines;
use crate::input::stream::TextStream;
use crate::input::{ReadOptions, Source};
use crate::{Error, Result};

pub(super) struct Names {
    /// For messages.
    pub file: String,
    pub words: Vec<String>,
}

impl Names {
    /// The file that the options name, or else the one that gensim writes beside a corpus.
    pub fn find(source: &Source, options: &ReadOptions) -> Result<Option<Self>> {
        let beside = || match source {
            Source::Path(path) => {
                let mut name = path.clone().into_os_string();
                name.push(".vocab");
                Some(PathBuf::from(name)).filter(|path| path.is_file())
            }
            Source::Stdin => None,
        };
        let Some(path) = options.vocabulary.clone().or_else(beside) else {
            return Ok(None);
        };
        let stream = TextStream::open(&Source::Path(path), options.encoding)?;
        stream.refuse_binary()?;
        let mut reader = Lines::new(stream);
        let lines = std::iter::from_fn(|| reader.next_line().transpose());
        let trimmed = |line: String| line.trim_ascii().to_owned();
        let mut lines: Vec<String> = lines.map(|line| line.map(trimmed)).collect::<Result<_>>()?;
        while lines.pop_if(|line| line.is_empty()).is_some() {}

        let file = reader.name;
        let words = match lines.get(1).and_then(|line| dictionary_entry(line)) {
            Some(_) => from_dictionary(&lines, &file)?,
            None => from_list(lines, &file)?,
        };
        Ok(Some(Self { file, words }))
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
    Ok(lines)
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
