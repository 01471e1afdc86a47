//! How the command line writes the fields and tasks that a message names.

use crate::{Message, Name};

pub fn spell(message: &Message) -> String {
    message.spell(&|name| match name {
        Name::Field("output", None) => "-o".to_owned(),
        Name::Field("output", Some(value)) => format!("-o {value}"),
        name => name.as_stored(),
    })
}
