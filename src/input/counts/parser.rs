//! LDA-C, UCI and Matrix Market. Nothing is allocated on the word of a header.

use std::fmt::Display;

use super::names::Names;
use crate::input::lines::Lines;
use crate::message::field_is;
use crate::store::{Charge, FEWER_DOCUMENTS};
use crate::{Error, Result};

/// One word of one document. Both are numbered from 0, whatever the file does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cell {
    pub document: u32,
    pub word: u32,
    pub count: u32,
}

/// A corpus holds 4 bytes for each token that a count stands for.
const MAX_TOKENS: u64 = i32::MAX as u64;
/// A header may announce this many documents beyond its entries.
const MAX_EMPTY_DOCUMENTS: u64 = 10_000_000;

pub(super) struct Parser<'a> {
    pub lines: Lines,
    pub names: Option<&'a Names>,
    pub cells: Vec<Cell>,
    tokens: u64,
    memory: Charge,
}

impl<'a> Parser<'a> {
    pub fn new(lines: Lines, names: Option<&'a Names>) -> Self {
        Self {
            lines,
            names,
            cells: Vec::new(),
            tokens: 0,
            memory: Charge::growing(),
        }
    }

    /// UCI or Matrix Market. Returns the numbers of documents and of words.
    pub fn matrix(&mut self, is_uci: bool) -> Result<(usize, Option<usize>)> {
        let has_values = is_uci || self.banner()?;
        let sizes = if is_uci {
            self.uci_header()?
        } else {
            self.matrix_sizes()?
        };
        self.check_sizes(sizes)?;
        self.coordinates(sizes, has_values)?;
        Ok((sizes[0] as usize, Some(sizes[1] as usize)))
    }

    pub fn lda_c(&mut self) -> Result<usize> {
        let form = format!(
            "An LDA-C line is a number of pairs, then that many `word:count` pairs. \
            For prose, use {}.",
            field_is("input_format", "text")
        );
        let mut documents = 0;
        while let Some(line) = self.next_filled_line()? {
            if self.lines.number != documents + 1 {
                let problem = "the line is blank; an empty document is written as `0`";
                return Err(Error::input_line(
                    &self.lines.origin.name,
                    documents + 1,
                    problem,
                ));
            }
            let mut fields = line.split_ascii_whitespace();
            let stated = self.whole(fields.next().unwrap_or_default(), "number of pairs")?;
            let mut pairs = 0;
            for field in fields {
                let Some((word, count)) = field.split_once(':') else {
                    return Err(self.fault(format_args!("`{field:.40}` is not a pair\n  {form}")));
                };
                self.add(documents, self.whole(word, "word number")?, count, 0)?;
                pairs += 1;
            }
            if pairs != stated {
                let problem = format!("it announces {stated} pairs, but has {pairs}\n  {form}");
                return Err(self.fault(problem));
            }
            documents += 1;
        }
        if documents == 0 {
            return Err(Error::input(
                &self.lines.origin.name,
                "there are no documents",
            ));
        }
        Ok(documents as usize)
    }

    fn uci_header(&mut self) -> Result<[u64; 3]> {
        let mut sizes = [0; 3];
        for (size, name) in sizes.iter_mut().zip(SIZE_NAMES) {
            let line = self.header_line()?;
            *size = self.whole(line.trim_ascii(), name)?;
        }
        Ok(sizes)
    }

    /// Whether the matrix has values, and is not a mere pattern.
    fn banner(&mut self) -> Result<bool> {
        let line = self.header_line()?.to_lowercase();
        match line.split_ascii_whitespace().collect::<Vec<_>>()[..] {
            [
                "%%matrixmarket",
                "matrix",
                "coordinate",
                field @ ("real" | "double" | "integer" | "unsigned-integer" | "pattern"),
                "general",
            ] => Ok(field != "pattern"),
            _ => Err(self.fault(
                "semlat reads `%%MatrixMarket matrix coordinate real general`, or the same with \
                 `integer` or `pattern`\n  With SciPy, give mmwrite a sparse matrix and symmetry=\"general\".",
            )),
        }
    }

    fn matrix_sizes(&mut self) -> Result<[u64; 3]> {
        let line = self.header_line_without_comments()?;
        let [documents, words, entries] = line.split_ascii_whitespace().collect::<Vec<_>>()[..]
        else {
            return Err(self.fault("expected the numbers of documents, words and entries"));
        };
        let size = |field, index: usize| self.whole(field, SIZE_NAMES[index]);
        Ok([size(documents, 0)?, size(words, 1)?, size(entries, 2)?])
    }

    fn check_sizes(&self, [documents, words, entries]: [u64; 3]) -> Result<()> {
        if documents == 0 {
            return Err(self.fault("there are no documents"));
        }
        if documents > (entries + MAX_EMPTY_DOCUMENTS).min(u32::MAX.into()) {
            return Err(self.fault(format_args!(
                "the header announces {documents} documents for {entries} entries, \
                 and at most {MAX_EMPTY_DOCUMENTS} may be empty"
            )));
        }
        let Some(Names { file, words: named }) = self.names else {
            return Ok(());
        };
        let named = named.len() as u64;
        if named != words && named == documents {
            return Err(self.fault(format_args!(
                "the matrix is {documents} x {words}, and {file} has {named} words, so its rows \
                 seem to be words\n  Transpose it: semlat takes a row for each document."
            )));
        }
        if named < words {
            let problem = format!("the header announces {words} words, but {file} has {named}");
            return Err(self.fault(problem));
        }
        Ok(())
    }

    fn coordinates(
        &mut self,
        [documents, words, entries]: [u64; 3],
        has_values: bool,
    ) -> Result<()> {
        let mut found = 0;
        while let Some(line) = self.next_filled_line()? {
            if line.starts_with('%') {
                continue;
            }
            found += 1;
            if found > entries {
                let problem =
                    format!("this is past the {entries} entries that the header announces");
                return Err(self.fault(problem));
            }
            let mut fields = line.split_ascii_whitespace();
            let (document, word, count) = match ([(); 4].map(|()| fields.next()), has_values) {
                ([Some(document), Some(word), Some(count), None], true) => (document, word, count),
                ([Some(document), Some(word), None, _], false) => (document, word, "1"),
                (_, true) => return Err(self.fault("expected a document, a word and a count")),
                (_, false) => return Err(self.fault("expected a document and a word")),
            };
            let document = self.place(document, "document number", documents)?;
            self.add(document, self.place(word, "word number", words)?, count, 1)?;
        }
        if found < entries {
            return Err(self.fault(format_args!(
                "the file ends after {found} of the {entries} entries that the header announces"
            )));
        }
        Ok(())
    }

    /// `first` is the file's number for word 0.
    pub(super) fn add(&mut self, document: u64, word: u64, count: &str, first: u64) -> Result<()> {
        let number = word + first;
        let count = self.whole(count, "count")?;
        if let Some(Names { file, words }) = self.names.filter(|n| word >= n.words.len() as u64) {
            let last = words.len() as u64 - 1 + first;
            let problem = format!("there is no word {number}; {file} has words {first} to {last}");
            return Err(self.fault(problem));
        }
        self.tokens += count;
        if self.tokens > MAX_TOKENS {
            return Err(self.fault(format_args!(
                "the counts have reached {} tokens, and a count file may hold at most {MAX_TOKENS}",
                self.tokens
            )));
        }
        let (Ok(document), Ok(word)) = (u32::try_from(document), u32::try_from(word)) else {
            let problem = format!("documents and words may be numbered up to {}", u32::MAX);
            return Err(self.fault(problem));
        };
        let bytes = size_of_val(&self.cells[..]);
        self.memory
            .grow_to(bytes, "reading the counts", FEWER_DOCUMENTS)?;
        self.cells.extend((count > 0).then_some(Cell {
            document,
            word,
            count: count as u32,
        }));
        Ok(())
    }

    /// A number from 1 to `most`, as a place from 0.
    fn place(&self, field: &str, name: &str, most: u64) -> Result<u64> {
        match self.whole(field, name)? {
            number if (1..=most).contains(&number) => Ok(number - 1),
            number => Err(self.fault(format_args!(
                "the {name} is {number}, and by the header it must be from 1 to {most}"
            ))),
        }
    }

    /// It may be written as a decimal, as in `2.0` or `1e+06`.
    pub(super) fn whole(&self, field: &str, name: &str) -> Result<u64> {
        const LARGEST_EXACT: f64 = (1u64 << 53) as f64;
        let problem = match field.parse::<f64>() {
            Ok(number @ 0.0..=LARGEST_EXACT) if number.fract() == 0.0 => return Ok(number as u64),
            Ok(0.0..=LARGEST_EXACT) if name == "count" => {
                "is not a whole number\n  Topic models need raw counts, not weights such as TF-IDF."
            }
            Ok(..0.0) => "is negative",
            Ok(LARGEST_EXACT..) => "is too large",
            _ => "is not a whole number",
        };
        Err(self.fault(format_args!("the {name} `{field:.40}` {problem}")))
    }

    pub(super) fn next_filled_line(&mut self) -> Result<Option<String>> {
        loop {
            match self.lines.next_line()? {
                Some(line) if line.trim_ascii().is_empty() => {}
                line => return Ok(line),
            }
        }
    }

    fn header_line(&mut self) -> Result<String> {
        let line = self.next_filled_line()?;
        line.ok_or_else(|| self.fault("the file ends inside its header"))
    }

    fn header_line_without_comments(&mut self) -> Result<String> {
        loop {
            let line = self.header_line()?;
            if !line.starts_with('%') {
                return Ok(line);
            }
        }
    }

    pub(super) fn fault(&self, problem: impl Display) -> Error {
        self.lines.fault(problem)
    }
}

const SIZE_NAMES: [&str; 3] = [
    "number of documents",
    "number of words",
    "number of entries",
];
