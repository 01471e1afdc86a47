//! Text for people that names options and commands without spelling them.
//!
//! The library knows an option by its field, such as `min_df`. The command line spells that
//! `--min-df`, and Python may call it something else, so each front end supplies a [`Spelling`].

use std::fmt::{self, Display};
use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

/// A name lies between two of these, so that `format!` can put a message together. Messages quote
/// users' text, which cannot hold the mark because it is drawn at random and never leaves the
/// process. Its first character is one that Unicode sets aside for use inside a program.
static MARK: LazyLock<String> =
    LazyLock::new(|| format!("\u{FDD0}{:016x}", RandomState::new().hash_one(())));

/// The text of an error or a notice. `Display` spells its names as a Rust caller knows them.
#[derive(Clone, Default, PartialEq, Eq)]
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
    /// The documentation of a task.
    Help(&'a str),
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
            Name::Command(_) | Name::Help(_) => None,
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

    /// The value that it gives `field`, if any.
    pub(crate) fn value_of(&self, field: &str) -> Option<&str> {
        self.parts().find_map(|(_, name)| match name? {
            Name::Field(named, value) if named == field => value,
            _ => None,
        })
    }

    /// The text as files and rows hold it, which must not depend on the front end that wrote them.
    pub(crate) fn as_stored(&self) -> String {
        self.spell(&|name| name.as_stored())
    }

    /// Reverses [`as_stored`](Self::as_stored) for a text that is one field, or has no name in it.
    pub(crate) fn from_stored_name(stored: &str) -> Self {
        let Some(name) = stored.strip_prefix("--") else {
            return stored.into();
        };
        Self(match name.split_once(' ') {
            Some((name, value)) => field_is(&name.replace('-', "_"), value),
            None => field(&name.replace('-', "_")),
        })
    }

    /// Each stretch of plain text, and the name that follows it.
    fn parts(&self) -> impl Iterator<Item = (&str, Option<Name<'_>>)> {
        let mut pieces = self.0.split(MARK.as_str());
        std::iter::from_fn(move || Some((pieces.next()?, pieces.next().and_then(Name::parse))))
    }
}

impl<'a> Name<'a> {
    /// The spelling in model files, checkpoints, reports and rows. It is part of their format, and
    /// is the command line's long form.
    pub(crate) fn as_stored(self) -> String {
        let option = |field: &str| format!("--{}", field.replace('_', "-"));
        match self {
            Self::Field(field, None) | Self::Switch(field) => option(field),
            Self::Field(field, Some(value)) => format!("{} {value}", option(field)),
            Self::Command(command) => format!("`semlat {command}`"),
            Self::Help(command) => format!("`semlat {command} --help`"),
        }
    }

    fn parse(between_marks: &'a str) -> Option<Self> {
        let (kind, name) = between_marks.split_once(':')?;
        Some(match (kind, name.split_once('=')) {
            ("field", Some((field, value))) => Self::Field(field, Some(value)),
            ("field", None) => Self::Field(name, None),
            ("switch", _) => Self::Switch(name),
            ("help", _) => Self::Help(name),
            _ => Self::Command(name),
        })
    }

    fn marked(self) -> String {
        let mark = MARK.as_str();
        match self {
            Self::Field(field, None) => format!("{mark}field:{field}{mark}"),
            Self::Field(field, Some(value)) => format!("{mark}field:{field}={value}{mark}"),
            Self::Switch(field) => format!("{mark}switch:{field}{mark}"),
            Self::Command(command) => format!("{mark}command:{command}{mark}"),
            Self::Help(command) => format!("{mark}help:{command}{mark}"),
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

/// Names a task's documentation.
pub(crate) fn help(task: &str) -> String {
    Name::Help(task).marked()
}

/// A count with its thousands marked, as in `12,345`.
pub(crate) fn grouped(count: u64) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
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
            Name::Help(command) => format!("the documentation of the task `{command}`"),
        }))
    }
}

impl fmt::Debug for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.to_string(), f)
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
            "`--x` in a cell: lower {}, or give {} and {}",
            field("min_df"),
            field_is("where", "a=b"),
            switch("stem"),
        ));
        let expected =
            "`--x` in a cell: lower `min_df`, or give `reference_where: a=b` and `stem: true`";
        let renamed = message.renaming("where", "reference_where");
        assert_eq!(renamed.to_string(), expected);
        assert_eq!(
            Vec::from_iter(message.fields()),
            ["min_df", "where", "stem"]
        );
    }

    #[test]
    fn quoted_text_cannot_pose_as_a_name() {
        let mark = "\u{FDD0}0000000000000000";
        let cell = format!("{mark}field:seed{mark}\u{FDD0}");
        let message = Message::from(format!("{cell}{}{cell}", field_is("where", &cell)));
        assert_eq!(message.to_string(), format!("{cell}`where: {cell}`{cell}"));
        assert_eq!(Vec::from_iter(message.fields()), ["where"]);
    }

    #[test]
    fn a_stored_name_is_read_back() {
        for name in [
            field("alpha_sum"),
            field_is("min_df", 5),
            "bare numbers".into(),
        ] {
            let name = Message::from(name);
            assert_eq!(Message::from_stored_name(&name.as_stored()), name);
        }
        assert_eq!(
            Message::from(field_is("min_df", 5)).as_stored(),
            "--min-df 5"
        );
    }
}
