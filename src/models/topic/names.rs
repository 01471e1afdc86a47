//! What topics are called.

use super::{Ranking, SeedTopic, TopicModel};
use crate::{Error, Result};

impl TopicModel {
    /// A topic's name, if it has one from its seed words or from
    /// [`name_topics`](Self::name_topics).
    pub fn topic_name(&self, topic: usize) -> Option<&str> {
        self.names
            .get(topic)
            .map(String::as_str)
            .filter(|name| !name.is_empty())
    }

    /// The topic that has this number, name or [column's name](Self::column_names). A name may differ in case.
    pub fn find_topic(&self, key: &str) -> Result<usize> {
        let key = key.trim();
        let number = key.strip_prefix("topic_").unwrap_or(key).parse::<usize>();
        if let Ok(number) = number
            && number < self.topic_count()
        {
            return Ok(number);
        }
        let columns = self.column_names();
        let named = |fold: fn(&str) -> String| {
            let is_it = |&topic: &usize| {
                let mut names = self.topic_name(topic).into_iter().chain([&*columns[topic]]);
                names.any(|name| fold(name) == fold(key))
            };
            Vec::from_iter((0..self.topic_count()).filter(is_it))
        };
        let exact = Some(named(str::to_owned)).filter(|found| !found.is_empty());
        let problem = match (
            &exact.unwrap_or_else(|| named(str::to_lowercase))[..],
            number,
        ) {
            (&[topic], _) => return Ok(topic),
            ([], Ok(number)) => return Err(self.no_topic(number)),
            ([], _) if self.has_names() => format!("no topic is named `{key:.60}`"),
            ([], _) => format!("`{key:.60}` is no topic's number, and the topics have no names"),
            ([first, second, ..], _) => format!(
                "topics {first} and {second} are both named `{key:.60}`; give their numbers"
            ),
        };
        Err(Error::setting(problem))
    }

    /// The error for a number that no topic has.
    pub(super) fn no_topic(&self, topic: usize) -> Error {
        Error::setting(format!(
            "there is no topic {topic}; they are numbered from 0 to {}",
            self.topic_count() - 1
        ))
    }

    /// Whether any topic has a name.
    pub fn has_names(&self) -> bool {
        !self.names.is_empty()
    }

    /// Gives the first topics the names of their seed words.
    pub(crate) fn name_seeded_topics(&mut self, seeds: &[SeedTopic]) -> Result<()> {
        self.name_topics(seeds.iter().map(|seed| seed.name.clone()).enumerate())
    }

    /// Names the topics with these numbers. Other topics keep their names, and an empty name takes
    /// one away.
    pub fn name_topics(&mut self, names: impl IntoIterator<Item = (usize, String)>) -> Result<()> {
        let topics = self.topic_count();
        let mut all = self.names.clone();
        all.resize(topics, String::new());
        for (topic, name) in names {
            let problem = || {
                format!(
                    "there is no topic {topic} to name; they are numbered from 0 to {}",
                    topics - 1
                )
            };
            name.trim().clone_into(
                all.get_mut(topic)
                    .ok_or_else(|| Error::setting(problem()))?,
            );
        }
        all.truncate(
            all.iter()
                .rposition(|name| !name.is_empty())
                .map_or(0, |last| last + 1),
        );
        self.names = all;
        Ok(())
    }

    /// Each topic's number, and its name or else three of its words.
    pub fn topic_labels(&self) -> Vec<String> {
        let topics = self.topics(Ranking::Probability, 3).into_iter();
        Vec::from_iter(topics.map(|topic| {
            let name = topic
                .name
                .map_or_else(|| topic.words.join(", "), str::to_owned);
            format!("{} {name}", topic.number)
        }))
    }

    /// The header of a table with a column for each topic: `topic_0`, or with a name
    /// `topic_0_space`.
    pub fn column_names(&self) -> Vec<String> {
        Vec::from_iter(
            (0..self.topic_count()).map(|topic| match self.topic_name(topic) {
                Some(name) => format!(
                    "topic_{topic}_{}",
                    Vec::from_iter(name.split_whitespace()).join("_")
                ),
                None => format!("topic_{topic}"),
            }),
        )
    }
}
