//! Word and topic intrusion (Chang, Boyd-Graber, Gerrish, Wang and Blei, 2009): whether people can tell
//! the word that does not belong to a topic, and the topic that does not belong to a document.

mod answers;
mod scores;
mod topic_tasks;
mod word_tasks;

pub(crate) use answers::{Answer, labelled_option};
pub use scores::IntrusionScore;
pub(crate) use topic_tasks::topic_tasks;
pub(crate) use word_tasks::word_tasks;

use crate::compute::random::{Shuffle, mix64};
use crate::models::topic::TopicModel;

/// Codes have no vowel and no digit, so that a spreadsheet takes none for a date or a number.
const CODE_LETTERS: &[u8; 16] = b"bcdfghjkmnpqrstv";
const CODE_LEN: usize = 8;

/// What an [`IntrusionTask`] asks for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum IntrusionKind {
    /// The word that does not belong with a topic's top words.
    Word,
    /// The topic that does not belong to a document.
    Topic,
}

impl IntrusionKind {
    /// As rows write it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Word => "word",
            Self::Topic => "topic",
        }
    }

    /// How many options a task has, with the intruder.
    pub const fn option_count(self) -> usize {
        match self {
            Self::Word => 6,
            Self::Topic => 4,
        }
    }
}

/// One question, with its answer.
#[derive(Debug, Clone, PartialEq)]
pub struct IntrusionTask {
    /// The sheet's code and the task's place in it, such as `bkrtsmnp-3`.
    pub id: String,
    /// What it asks for.
    pub kind: IntrusionKind,
    /// The topic that is tested, or the document's largest.
    pub topic: usize,
    /// The document's id. Empty in a word task.
    pub document: String,
    /// What is shown of the document. Empty in a word task, and in a key.
    pub text: String,
    /// In the order in which they are shown.
    pub options: Vec<IntrusionOption>,
    /// The intruder's place among them.
    pub intruder: usize,
}

/// A word or a topic that may be picked.
#[derive(Debug, Clone, PartialEq)]
pub struct IntrusionOption {
    /// The word, or the topic's top words.
    pub text: String,
    /// The topic that it is, or that it was taken from.
    pub topic: usize,
    /// The word's probability in the tested topic, or the document's share of the topic.
    pub probability: f64,
}

impl IntrusionTask {
    /// The letter of the option at this place, from `A`.
    pub(crate) fn letter(place: usize) -> char {
        char::from(b'A' + place as u8)
    }

    /// An option as it is shown. After its letter, no word is a date, a number or a formula to a spreadsheet.
    pub(crate) fn shown(&self, place: usize) -> String {
        format!("{}) {}", Self::letter(place), self.options[place].text)
    }

    /// The code of the sheet that an id is from, if it has an id's form.
    pub(crate) fn sheet_of(id: &str) -> Option<&str> {
        let (code, number) = id.split_once('-')?;
        let is_code = code.len() == CODE_LEN && code.bytes().all(|it| CODE_LETTERS.contains(&it));
        (is_code && number.parse::<usize>().is_ok()).then_some(code)
    }
}

/// The topics that have any counts. The others have no words to show, and are on no sheet.
pub(crate) fn filled_topics(model: &TopicModel) -> Vec<usize> {
    Vec::from_iter((0..model.topic_count()).filter(|&topic| model.has_counts(topic)))
}

/// Tells models apart by their words and counts. Naming the topics does not change it.
pub(crate) fn model_code(model: &TopicModel) -> String {
    let counts = model.counts();
    let mut checksum = crc32fast::Hasher::new();
    for word in model.vocabulary().words().iter() {
        checksum.update(word.as_bytes());
    }
    checksum.update(bytemuck::cast_slice(&counts.offsets));
    checksum.update(bytemuck::cast_slice(&counts.topics));
    checksum.update(bytemuck::cast_slice(&counts.counts));
    code(checksum)
}

fn code(checksum: crc32fast::Hasher) -> String {
    let bits = mix64(checksum.finalize().into());
    let letter = |at: usize| char::from(CODE_LETTERS[(bits >> (4 * at)) as usize % 16]);
    (0..CODE_LEN).map(letter).collect()
}

/// Shuffles each task's options, and gives the tasks ids that no other sheet has.
fn into_sheet(mut tasks: Vec<IntrusionTask>, model: &TopicModel, seed: u64) -> Vec<IntrusionTask> {
    let mut checksum = crc32fast::Hasher::new();
    checksum.update(model_code(model).as_bytes());
    for (step, task) in (0..).zip(&mut tasks) {
        let places = 0..task.options.len();
        let order = Shuffle::new(places.len(), mix64(seed), step);
        let order = Vec::from_iter(places.map(|place| order.at(place)));
        let intruder = order.iter().position(|&old| old == task.intruder);
        task.intruder = intruder.expect("a shuffle has every place");
        task.options = order.iter().map(|&old| task.options[old].clone()).collect();
        checksum.update(task.text.as_bytes());
        for option in &task.options {
            checksum.update(option.text.as_bytes());
        }
    }
    let code = code(checksum);
    for (number, task) in (1..).zip(&mut tasks) {
        task.id = format!("{code}-{number}");
    }
    tasks
}
