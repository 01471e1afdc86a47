//! Which option a person means by what they have typed.

use super::{IntrusionKind, IntrusionTask};
use crate::input::{is_missing_mark, label_key};

/// The most options that a task has.
const MAX_OPTIONS: usize = IntrusionKind::Word.option_count();

/// One person's pick in one task.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Answer {
    /// The task's place in the key.
    pub task: usize,
    pub rater: usize,
    /// The option's place.
    pub choice: usize,
}

/// What the spellings of one option have in common, whatever their case, spacing and quotation marks.
pub(super) fn folded(text: &str) -> String {
    // By way of capitals, `ß` meets `SS` and `ı` meets `I`.
    let lower = label_key(text).to_uppercase().to_lowercase();
    let plain = lower.replace('\u{307}', "").replace('’', "'");
    let words = plain.split(|c: char| c.is_whitespace() || c == ',' || c == ';');
    let words = words.map(|word| word.trim_matches(['\'', '"', '“', '”']));
    Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ")
}

/// The option that a letter or a number from 1 stands for, as in `b`, `(B)`, `option_b`, `2` or `2.0`.
pub(super) fn place_named(text: &str) -> Option<usize> {
    let text = text.trim().to_lowercase();
    let text = text.strip_prefix("option").unwrap_or(&text);
    let text = text.trim_matches(['(', ')', '.', ':', '_', ' ', '\'', '"']);
    let place = match (text.as_bytes(), number(text)) {
        (&[letter @ b'a'..=b'z'], _) => usize::from(letter - b'a'),
        (_, Some(number)) if number >= 1.0 && number.fract() == 0.0 => number as usize - 1,
        _ => return None,
    };
    (place < MAX_OPTIONS).then_some(place)
}

fn number(text: &str) -> Option<f64> {
    let number = text.trim().replace(',', ".").parse().ok();
    number.filter(|number: &f64| number.is_finite())
}

/// The place and the text of an option as it is shown, such as `B) comet`.
pub(crate) fn labelled_option(cell: &str) -> Option<(usize, &str)> {
    let (label, text) = cell.split_once(')')?;
    Some((place_named(label)?, text.trim()))
}

impl IntrusionTask {
    /// The place of the option that an answer picks, or None if the task was skipped. An error is the
    /// cause, for the user.
    pub(crate) fn choice(&self, answer: &str) -> Result<Option<usize>, String> {
        let count = self.options.len();
        if let Some(place) = place_named(answer).filter(|&place| place < count) {
            return Ok(Some(place));
        }
        let advice = format!(
            "Answer with one letter, from A to {}.",
            Self::letter(count - 1)
        );
        let cause = match self.options_called(answer)[..] {
            [place] => return Ok(Some(place)),
            [_, _, ..] => "fits several options",
            [] if matches!(answer, "" | "?" | "-" | "#N/A") => return Ok(None),
            [] if answer.starts_with('#') && is_missing_mark(answer) => {
                "is what a spreadsheet makes of a word that it takes for a formula"
            }
            [] if is_missing_mark(answer) => return Ok(None),
            [] => {
                let parts = answer
                    .trim_start_matches('(')
                    .split_once([')', '.', ':', ' ']);
                match parts.and_then(|(label, text)| Some((place_named(label)?, text))) {
                    Some((place, text)) if self.options_called(text).contains(&place) => {
                        return Ok(Some(place));
                    }
                    Some((_, text)) if !self.options_called(text).is_empty() => {
                        "has the letter of one option and the text of another"
                    }
                    _ if answer.len() > 2 && answer.contains(|c: char| c.is_ascii_digit()) => {
                        "is none of the options; a spreadsheet may have made a date or a number of a word"
                    }
                    _ => "is none of the options",
                }
            }
        };
        Err(format!("the answer `{answer:.60}` {cause}\n  {advice}"))
    }

    /// The options that have this text, or failing that its value as a number, or one of a topic's words.
    fn options_called(&self, text: &str) -> Vec<usize> {
        let wanted = folded(text);
        let value = number(text);
        let is_same = |own: &str| folded(own) == wanted;
        let has_value = |own: &str| value.is_some() && number(own) == value;
        let has_word =
            |own: &str| self.kind == IntrusionKind::Topic && own.split(", ").any(is_same);
        let tests: [&dyn Fn(&str) -> bool; 3] = [&is_same, &has_value, &has_word];
        let found = tests.into_iter().map(|fits| {
            let places = 0..self.options.len();
            Vec::from_iter(places.filter(|&place| fits(&self.options[place].text)))
        });
        let mut found = found.filter(|places| !places.is_empty() && !wanted.is_empty());
        found.next().unwrap_or_default()
    }

    /// Whether the options in a row's cells are another task's, as after sorting only some columns.
    pub(crate) fn differs_from(&self, cells: &[String]) -> bool {
        let mut same = 0;
        let mut other = 0;
        for (place, text) in cells.iter().filter_map(|cell| labelled_option(cell)) {
            // Saving in another encoding may change any other text.
            match self.options.get(place).filter(|it| it.text.is_ascii()) {
                Some(option) if folded(&option.text) == folded(text) => same += 1,
                Some(_) => other += 1,
                None => {}
            }
        }
        other > 1 && other > same
    }
}
