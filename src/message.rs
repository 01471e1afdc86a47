//! Text for people that names options and commands without spelling them.
//!
//! The library knows an option by its field, such as `min_df`. The command line spells that
//! `--min-df`, and Python may call it something else, so each front end supplies a [`Spelling`].

use std::fmt::{self, Display};

// A name lies between these, so that `format!` can put a message together. They are noncharacters,
// which Unicode sets aside for use inside a program.
const FIELD: char = '\u{FDD0}';
const SWITCH: char = '\u{FDD1}';
const COMMAND: char = '\u{FDD2}';
const END: char = '\u{FDD3}';

/// The text of an error or a notice. `Display` spells its names as a Rust caller knows them.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Message(String);

/// Something that a message names, and that each front end spells its own way.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Name<'a> {
    /// A field of a request or of settings, and any value that the message gives it.
    Field(&'a str, Option<&'a str>),
    /// A field that is either on or off, where the message means on.
    Switch(&'a str),
    /// A task, such as `split` or `train lda`.
    Command(&'a str),
}

/// How a front end writes names.
pub type Spelling<'a> = &'a dyn Fn(Name<'_>) -> String;

impl Message {
    /// The whole text, with each name as `spelling` writes it.
    pub fn spell(&self, spelling: Spelling) -> String {
        let spell = |(text, name): (&str, Option<Name>)| {
            text.to_owned() + &name.map(spelling).unwrap_or_default()
        };
        self.parts().map(spell).collect()
    }

    /// The fields that it names, in order. In an error, these are what the caller may change.
    pub fn fields(&self) -> impl Iterator<Item = &str> {
        self.parts().filter_map(|(_, name)| match name? {
            Name::Field(field, _) | Name::Switch(field) => Some(field),
            Name::Command(_) => None,
        })
    }

    /// For work that one field stood in for another in, such as `reference_where` for `where`.
    pub(crate) fn renaming(&self, old: &str, new: &str) -> Self {
        Self(self.spell(&|name| match name {
            Name::Field(field, value) if field == old => Name::Field(new, value).marked(),
            name => name.marked(),
        }))
    }

    /// For putting into another message, which `Display` is not.
    pub(crate) fn unspelt(&self) -> &str {
        &self.0
    }

    /// Each stretch of plain text, and the name that follows it.
    fn parts(&self) -> impl Iterator<Item = (&str, Option<Name<'_>>)> {
        self.0.split_inclusive(END).map(|part| {
            let split = part.strip_suffix(END).and_then(|part| {
                let start = part.rfind([FIELD, SWITCH, COMMAND])?;
                Some(part.split_at(start))
            });
            split.map_or((part, None), |(text, name)| (text, Name::parse(name)))
        })
    }
}

impl<'a> Name<'a> {
    fn parse(marked: &'a str) -> Option<Self> {
        let mut characters = marked.chars();
        let kind = characters.next()?;
        let name = characters.as_str();
        Some(match (kind, name.split_once('=')) {
            (FIELD, Some((field, value))) => Self::Field(field, Some(value)),
            (FIELD, None) => Self::Field(name, None),
            (SWITCH, _) => Self::Switch(name),
            _ => Self::Command(name),
        })
    }

    fn marked(self) -> String {
        match self {
            Self::Field(field, None) => format!("{FIELD}{field}{END}"),
            Self::Field(field, Some(value)) => format!("{FIELD}{field}={value}{END}"),
            Self::Switch(field) => format!("{SWITCH}{field}{END}"),
            Self::Command(command) => format!("{COMMAND}{command}{END}"),
        }
    }
}

/// Names a field inside a message.
pub(crate) fn field(name: &str) -> String {
    Name::Field(name, None).marked()
}

/// Names a field with a value, as in `--method online`.
pub(crate) fn field_is(name: &str, value: impl Display) -> String {
    Name::Field(name, Some(&value.to_string())).marked()
}

/// Names a field that is turned on, as in `pretokenized=True`.
pub(crate) fn switch(name: &str) -> String {
    Name::Switch(name).marked()
}

/// Names a task, as in `semlat split`.
pub(crate) fn command(name: &str) -> String {
    Name::Command(name).marked()
}

impl<Text: Into<String>> From<Text> for Message {
    fn from(text: Text) -> Self {
        Self(text.into())
    }
}

impl Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spell(&|name| match name {
            Name::Field(field, None) => format!("`{field}`"),
            Name::Field(field, Some(value)) => format!("`{field}: {value}`"),
            Name::Switch(field) => format!("`{field}: true`"),
            Name::Command(command) => format!("the task `{command}`"),
        }))
    }
}

/// Something that the user should hear of, and that does not stop the work.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Notice {
    /// How much it matters.
    pub kind: NoticeKind,
    /// What it says.
    pub message: Message,
}

/// What a [`Notice`] is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NoticeKind {
    /// The result may be other than was meant.
    Warning,
    /// A choice about the input that was made for the user. Its message follows "took".
    Guess,
    /// What `auto` has found out about a GPU, and chooses the engine by.
    Auto,
    /// A line of the summary, under a heading such as `read` or `filtered`.
    Summary(&'static str),
}

impl NoticeKind {
    /// The word that the summary lists it under.
    pub fn heading(self) -> &'static str {
        match self {
            Self::Warning => "warning",
            Self::Guess => "took",
            Self::Auto => "auto",
            Self::Summary(heading) => heading,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_spelt_by_the_reader_and_other_text_is_left_alone() {
        let message = Message::from(format!(
            "`--x` in a cell{END}: lower {}, or give {} and {}",
            field("min_df"),
            field_is("where", "a=b"),
            switch("stem"),
        ));
        let expected = format!(
            "`--x` in a cell{END}: lower `min_df`, or give `reference_where: a=b` and `stem: true`"
        );
        let renamed = message.renaming("where", "reference_where");
        assert_eq!(renamed.to_string(), expected);
        assert_eq!(
            Vec::from_iter(message.fields()),
            ["min_df", "where", "stem"]
        );
    }
}
