//! Finding the column that holds the prose, where none is called `text`.
//!
//! A column's score is the number of its words that are new in their context, so that a canned reply
//! or a repeated question counts once. Names count little and codes next to nothing. The column's own
//! name then scales the score.

use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::fast::FixedState;

use super::cell::list_items;
use super::columns::{find_column, listed, missing_column};
use super::header;
use super::options::ReadOptions;
use super::row::{Naming, Value};
use super::sample::Sampled;
use crate::message::{field, switch};
use crate::text::Tokenizer;

/// A column is clearly the one if it has this many times the score of any other.
const LEAD: f64 = 3.0;
const MIN_MEAN_WORDS: f64 = 2.0;
/// Of one cell. More says nothing new.
const MAX_COUNTED_WORDS: usize = 2000;

/// What a capitalised word counts for after a cell's first. Addresses and lists of authors have little else.
const NAME_WEIGHT: f64 = 0.25;
/// What a number, an id, a link or a path counts for.
const CODE_WEIGHT: f64 = 0.01;

/// The last words of names for the text itself.
const TEXT_NAMES: &str = "text fulltext selftext content body message comment review abstract tweet post answer \
    response feedback transcript speech document article sentence paragraph passage narrative lyric token \
    texte texto testo tekst inhalt contenu contenido kommentar commentaire comentario текст 内容 本文 正文";
/// The last words of names for what only describes a document.
const METADATA_NAMES: &str = "id name author affiliation address location url link path reference keyword tag bio agent signature";
/// Words that make a name one for someone else's text, as in `replyContent` and `user_description`.
const OTHERS_QUALIFIERS: &str = "reply quoted retweeted parent profile owner developer author user";

/// The column that was taken for the text.
#[derive(Clone)]
pub(super) struct Guess {
    pub column: String,
    example: String,
}

impl Guess {
    /// As it would follow "took".
    pub fn note(&self) -> String {
        let Self { column, example } = self;
        format!(
            "the column `{column:.60}` as the text, such as `{example}` ({} overrides it)",
            field("text_column")
        )
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum NameKind {
    Text,
    Neutral,
    Metadata,
}

impl NameKind {
    fn of(name: &str) -> Self {
        let words = words_of_name(name);
        let Some((last, qualifiers)) = words.split_last() else {
            return Self::Neutral;
        };
        let is_among = |list: &str, word: &str| {
            let singular = word.strip_suffix('s').unwrap_or(word);
            list.split(' ')
                .any(|entry| entry == word || entry == singular)
        };
        // A survey's question is no compound name.
        if qualifiers.len() > 3 {
            Self::Neutral
        } else if is_among(METADATA_NAMES, last)
            || qualifiers
                .iter()
                .any(|word| is_among(OTHERS_QUALIFIERS, word))
        {
            Self::Metadata
        } else if is_among(TEXT_NAMES, last) {
            Self::Text
        } else {
            Self::Neutral
        }
    }

    /// A name for the text is not enough to beat as much prose under a neutral name.
    fn weight(self) -> f64 {
        match self {
            Self::Text => 2.0,
            Self::Neutral => 1.0,
            Self::Metadata => 0.25,
        }
    }
}

/// In small letters, from `replyContent`, `reply_content` or `Reply content`.
fn words_of_name(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in name.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    let words = spaced.split(|c: char| !c.is_alphabetic());
    words
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

struct Candidate {
    guess: Guess,
    score: f64,
    /// Whether its cells could be documents, however the other columns are.
    is_prose: bool,
    /// Whether it is one notice or question in every row.
    is_boilerplate: bool,
}

impl Candidate {
    fn new(name: &str, cells: &[&Value]) -> Self {
        let mut contexts = HashSet::default();
        let mut total = 0.0;
        let mut new = 0.0;
        for cell in cells {
            let mut context = [0; 3];
            for word in words(cell) {
                context = [context[1], context[2], word.hash];
                total += word.weight;
                if contexts.insert(context) {
                    new += word.weight;
                }
            }
        }
        let kind = NameKind::of(name);
        let is_constant =
            cells.len() > 2 && cells.iter().all(|cell| cell.as_str() == cells[0].as_str());
        let is_wordy = total >= MIN_MEAN_WORDS * cells.len() as f64;
        Self {
            guess: Guess {
                column: name.to_owned(),
                example: cells
                    .first()
                    .map(|cell| excerpt(cell.as_str()))
                    .unwrap_or_default(),
            },
            score: new * kind.weight(),
            is_prose: kind == NameKind::Text || is_wordy,
            is_boilerplate: is_constant && kind != NameKind::Text,
        }
    }
}

fn excerpt(text: &str) -> String {
    const MAX_CHARS: usize = 40;
    let start = Vec::from_iter(text.split_whitespace().take(MAX_CHARS)).join(" ");
    let more = if start.chars().count() > MAX_CHARS {
        "..."
    } else {
        ""
    };
    format!("{start:.MAX_CHARS$}{more}")
}

/// An error is what to tell the user.
pub(super) fn choose(sample: &Sampled, options: &ReadOptions) -> Result<Guess, String> {
    let names = sample.fields.names();
    let mut values = vec![Vec::new(); names.len()];
    for (column, value) in sample.rows.iter().flat_map(|row| &row.cells) {
        let is_filled = !matches!(value, Value::Missing(_)) && !value.as_str().trim().is_empty();
        values[*column].extend(is_filled.then_some(value));
    }
    let taken = options
        .named_columns()
        .filter_map(|name| find_column(names, name));
    let taken = Vec::from_iter(taken);
    let columns = (0..names.len()).filter(|column| !taken.contains(column));
    let mut ranked =
        Vec::from_iter(columns.map(|column| Candidate::new(&names[column], &values[column])));
    let is_only = ranked.len() == 1;
    ranked.retain(|candidate| candidate.score > 0.0 && (is_only || !candidate.is_boilerplate));
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
    let rivals = ranked.partition_point(|other| LEAD * other.score > ranked[0].score);
    let best = match &ranked[..rivals] {
        [best] if best.is_prose || is_only => Some(&best.guess),
        _ => None,
    };
    let is_sentence = best.is_some_and(|best| header::is_sentence(&best.column));
    if sample.fields.naming() == Naming::Header && may_be_data(names, &values, is_sentence) {
        return Err(format!(
            "its first row looks like data, not like a header\n  \
             If it is data, give {}. If it is the header, name the text's column with {}: {}.",
            switch("no_header"),
            field("text_column"),
            listed(names)
        ));
    }
    best.cloned().ok_or_else(|| {
        let advice = if names.len() > 1 {
            " Repeat it to join several."
        } else {
            ""
        };
        missing_column("text", names, &field("text_column"))
            + advice
            + &shortlist(&ranked[..rivals])
    })
}

/// Whether the supposed header may be a row like the others. `is_sentence` is of the text column's name.
fn may_be_data(names: &[String], values: &[Vec<&Value>], is_sentence: bool) -> bool {
    let cells = |column: usize| values[column].iter().map(|value| value.as_str());
    let is_data = |column: usize| header::is_like_its_cells(&names[column], cells(column));
    let is_proof = |column: usize| header::is_unlike_its_cells(&names[column], cells(column));
    !(0..names.len()).any(is_proof) && (is_sentence || (0..names.len()).any(is_data))
}

/// A line for each of the first columns that might be the text.
fn shortlist(rivals: &[Candidate]) -> String {
    const MAX_SHOWN: usize = 4;
    let plausible = rivals.iter().filter(|rival| rival.is_prose).take(MAX_SHOWN);
    let line = |Guess { column, example }: &Guess| {
        format!("\n  `{column:.60}` could be the text, such as `{example}`.")
    };
    plausible.map(|rival| line(&rival.guess)).collect()
}

/// Whether the rows have enough words to be documents, whichever column holds them.
pub(super) fn is_wordy(sample: &Sampled) -> bool {
    const MIN_WORDS: f64 = 4.0;
    let is_wordy =
        |cell: &Value| words(cell).iter().map(|word| word.weight).sum::<f64>() >= MIN_WORDS;
    let wordy = sample
        .rows
        .iter()
        .filter(|row| row.cells.iter().any(|cell| is_wordy(&cell.1)));
    2 * wordy.count() > sample.rows.len()
}

struct Word {
    hash: u64,
    weight: f64,
}

/// A record has none, even where it was saved as a string.
fn words(cell: &Value) -> Vec<Word> {
    let text = cell.as_str().trim();
    let joined = list_items(text).map(|items| items.join(" "));
    let is_record = || {
        let inside = text.trim_start_matches('[').trim_start();
        matches!(cell, Value::Json(_)) || (inside.starts_with('{') && text.ends_with(['}', ']']))
    };
    if joined.is_none() && is_record() {
        return Vec::new();
    }
    let mut words = Vec::new();
    let pieces = joined.as_deref().unwrap_or(text).split_whitespace();
    for (place, piece) in pieces
        .filter(|piece| piece.contains(char::is_alphabetic))
        .enumerate()
    {
        let is_capitalised =
            piece.starts_with(char::is_uppercase) && piece.contains(char::is_lowercase);
        let is_code =
            piece.is_ascii() && piece.contains(|c: char| c.is_ascii_digit() || "/\\@=".contains(c));
        let weight = match (is_code, is_capitalised && place > 0) {
            (true, _) => CODE_WEIGHT,
            (false, true) => NAME_WEIGHT,
            (false, false) => 1.0,
        };
        let mut add = |word: &str| {
            let hash = FixedState::default().hash_one(word);
            words.push(Word { hash, weight });
        };
        match piece.is_ascii() {
            true => add(piece),
            // Some scripts have no spaces.
            false => Tokenizer::Unicode.tokenize(piece, add),
        }
        if words.len() >= MAX_COUNTED_WORDS {
            break;
        }
    }
    words
}
