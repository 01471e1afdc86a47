//! What a model says of itself, as `info` lists it.

/// Each fact with its name, in the order to show them.
pub type Facts = Vec<(&'static str, Fact)>;

/// Something that training found.
#[derive(Debug, Clone, PartialEq)]
pub enum Fact {
    /// A number that the model does not record.
    Missing,
    /// Yes or no.
    Flag(bool),
    /// A whole number.
    Count(u64),
    /// Any other number.
    Number(f64),
    /// A name, such as that of a method.
    Text(String),
    /// A number for each topic, dimension or step.
    Numbers(Vec<f64>),
    /// A name for each topic or class.
    Words(Vec<String>),
}

/// Who the facts are for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// For a person, who is spared the training curve and empty names.
    Brief,
    /// For a program, which gets every fact.
    Full,
}

impl Fact {
    pub(crate) fn count(count: usize) -> Self {
        Self::Count(count as u64)
    }

    /// The sum of counts, which in an imported file may be anything.
    pub(crate) fn total(counts: impl IntoIterator<Item = u64>) -> Self {
        Self::Count(counts.into_iter().fold(0, u64::saturating_add))
    }
}
