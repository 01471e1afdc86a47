//! The part of a dynamic model's page about its words over time.

use serde_json::{Value, json};

use super::{Work, rounded, short};
use crate::analysis::{WordCourse, WordHistory};
use crate::models::topic::{Ranking, TopicModel};

const PERIOD_WORDS: usize = 8;
/// The lines in each chart.
const CHARTED_WORDS: usize = 5;

/// Null unless the model is dynamic.
pub(super) fn word_history(model: &TopicModel, work: &Work) -> Value {
    let Some(history) = WordHistory::of(model) else {
        return Value::Null;
    };
    let shows = |word| work.disclosure.shows(word);
    let timeline = &history.periods.timeline;
    let by_period = history.by_period(Ranking::Probability, PERIOD_WORDS, shows);
    let changes = history.changes(CHARTED_WORDS, shows);
    let lines = |courses: &[WordCourse]| {
        Vec::from_iter(courses.iter().map(|course| {
            let heights = Vec::from_iter(course.probabilities.iter().copied().map(rounded));
            json!({ "word": course.word, "probabilities": heights })
        }))
    };
    let topics = by_period.iter().zip(&changes).map(|(periods, changes)| {
        let words = periods
            .iter()
            .map(|one| Vec::from_iter(one.words.iter().map(|(word, _)| word)));
        json!({
            "shares": Vec::from_iter(periods.iter().map(|one| one.share.map(rounded))),
            "words": Vec::from_iter(words),
            "rising": lines(&changes.rising),
            "falling": lines(&changes.falling),
        })
    });
    json!({
        "column": short(timeline.column()),
        "names": Vec::from_iter((0..timeline.len()).map(|period| timeline.name(period))),
        "places": timeline.starts(),
        "charted": timeline.without_strays(),
        "topics": Vec::from_iter(topics),
    })
}
