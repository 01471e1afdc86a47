//! Finding the column that holds the prose, where none is called `text`.

use super::columns::{find_column, missing_column};
use super::options::ReadOptions;
use super::row::{Naming, Value};
use super::sample::Sampled;
use super::{header, lists};
use crate::text::Tokenizer;

/// A column is clearly the one if it has this many times the words of any other.
const LEAD: usize = 3;
const LEAST_MEAN_WORDS: usize = 2;
/// Of one cell. More says nothing new.
const MOST_COUNTED_BYTES: usize = 1 << 16;

/// The column's name, or what to tell the user.
pub(super) fn choose(sample: &Sampled, options: &ReadOptions) -> Result<String, String> {
    let names = sample.fields.names();
    let mut values = vec![Vec::new(); names.len()];
    for (column, value) in sample.rows.iter().flat_map(|row| &row.cells) {
        values[*column].extend((!value.as_str().trim().is_empty()).then_some(value));
    }
    let is_data = |(name, values): (&String, &Vec<&Value>)| {
        header::is_like_its_cells(name, values.iter().map(|value| value.as_str()))
    };
    let is_proof = |(name, values): (&String, &Vec<&Value>)| {
        header::is_unlike_its_cells(name, values.iter().map(|value| value.as_str()))
    };
    let is_doubtful =
        sample.fields.naming() == Naming::Header && !names.iter().zip(&values).any(is_proof);
    let taken = options
        .named_columns()
        .filter_map(|name| find_column(names, name));
    let taken = Vec::from_iter(taken);
    let columns = (0..names.len()).filter(|column| !taken.contains(column));
    let words = |column: usize| {
        values[column]
            .iter()
            .map(|value| words(value))
            .sum::<usize>()
    };
    let mut ranked = Vec::from_iter(columns.map(|column| (words(column), column)));
    ranked.sort_unstable_by(|a, b| b.cmp(a));
    let best = match ranked[..] {
        [(1.., only)] => Some(only),
        [(most, best), (next, _), ..]
            if most
                >= (LEAD * next)
                    .max(LEAST_MEAN_WORDS * values[best].len())
                    .max(1) =>
        {
            Some(best)
        }
        _ => None,
    };
    let is_sentence = best.is_some_and(|best| header::is_sentence(&names[best]));
    if is_doubtful && (is_sentence || names.iter().zip(&values).any(is_data)) {
        return Err(format!(
            "its first row looks like data, not like a header\n  \
             If it is data, give --no-header. If it is the header, name the text's column with --text-column: {}.",
            super::columns::listed(names)
        ));
    }
    best.map(|best| names[best].clone()).ok_or_else(|| {
        let advice = if names.len() > 1 {
            " Repeat it to join several."
        } else {
            ""
        };
        missing_column("text", names, "--text-column") + advice
    })
}

/// Whether the rows have enough words to be documents, whichever column holds them.
pub(super) fn is_wordy(sample: &Sampled) -> bool {
    const LEAST_WORDS: usize = 4;
    let wordy = sample
        .rows
        .iter()
        .filter(|row| row.cells.iter().any(|cell| words(&cell.1) >= LEAST_WORDS));
    2 * wordy.count() > sample.rows.len()
}

fn words(value: &Value) -> usize {
    let joined;
    let text = match value {
        Value::Text(text) | Value::Missing(text) => text,
        Value::Json(list) => {
            joined = lists::joined_strings(list).unwrap_or_default();
            &joined
        }
    };
    let mut count = 0;
    Tokenizer::Unicode.tokenize(
        &text[..text.floor_char_boundary(MOST_COUNTED_BYTES)],
        |_| count += 1,
    );
    // The parts of a path or of a long id are not words of a sentence.
    if text.is_ascii() && !text.trim().contains(char::is_whitespace) {
        count.min(1)
    } else {
        count
    }
}
